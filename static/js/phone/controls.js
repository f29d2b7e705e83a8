// The record form's controls. They alone hold what will be saved.

import { button, el, say, show, site } from "./dom.js";
import { writeNumber } from "./formats.js";
import { readQuantity } from "./numbers.js";
import { tidy } from "./text.js";

/** @param {string} id */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** Every field's text, and the tick beside the source. @returns {Record<string, string>} */
export const read = () => ({
  ...Object.fromEntries(site.fields.map(({ name }) => [name, tidy(byId(name).value)])),
  unlisted: byId("unlisted").checked ? "yes" : "",
});

/** The fields that hold a date with no time. Such a one reads as empty, which would mean now. */
export const halfTyped = () =>
  site.fields.map(({ name }) => name).filter((name) => byId(name).validity.badInput);

/** A type that is not offered leaves none chosen. @param {Record<string, string>} content */
export function fill(content) {
  for (const { name } of site.fields) byId(name).value = content[name] ?? "";
  byId("unlisted").checked = Boolean(content.unlisted);
  const more = document.querySelector("#record details");
  more?.toggleAttribute(
    "open",
    site.fields.some(({ name }) => content[name] && more.contains(byId(name))),
  );
  showProblems({});
}

/** @param {import("./catalog.js").Type[]} types @param {string} [chosen] */
export function offerTypes(types, chosen) {
  const listed = types.find(({ code }) => code === chosen);
  const options = types.map(({ code, name, unit, decimals, low, high, ...asks }) => {
    const option = el("option", { value: code }, `${name} (${unit})`);
    Object.assign(option.dataset, {
      unit,
      decimals,
      low: low ?? "",
      high: high ?? "",
      asks: JSON.stringify(asks),
    });
    return option;
  });
  show(byId("type"), !listed && el("option", { value: "" }, say("choose")), ...options);
  byId("type").value = listed?.code ?? "";
}

/** From its option, since the catalog may not have come yet. */
export function chosenType() {
  const option = /** @type {HTMLElement | null} */ (document.querySelector("#type :checked"));
  const { unit = "", decimals, low, high, asks = "{}" } = option?.dataset ?? {};
  if (!option || !decimals) return;
  return {
    .../** @type {import("./catalog.js").Asks} */ (JSON.parse(asks)),
    name: option.textContent.trim().replace(` (${unit})`, ""),
    unit,
    decimals: Number(decimals),
    low: low ? Number(low) : null,
    high: high ? Number(high) : null,
  };
}

/** @param {Record<string, import("./kinds.js").Problem>} problems */
export function showProblems(problems) {
  dropReadings();
  for (const { name } of site.fields) {
    const line = byId(`${name}-error`);
    line.textContent = problems[name] ? say(...problems[name]) : "";
    line.parentElement?.classList.toggle("wrong", name in problems);
    if (problems[name]) line.closest("details")?.setAttribute("open", "");
  }
}

export const dropReadings = () => document.querySelector(".readings")?.remove();

/**
 * For a number that reads two ways, since some keypads lack one of the marks.
 * @param {Record<string, string | number>} readings @param {{decimals: number, unit: string}} type
 * @param {() => void} save
 */
export function offerReadings({ large, small }, { decimals, unit }, save) {
  const choices = [large, small].map(String).map((typed) => {
    const { number } = readQuantity(typed, decimals, site.mark);
    if (!number) return false;
    // Ungrouped, or it would read two ways again.
    const shown = writeNumber(number, { ...site.formats, group: "" });
    return button(`${shown}\u00a0${unit}`, "quiet", () => {
      byId("quantity").value = typed;
      save();
    });
  });
  const whyNot = !choices[1] && el("small", {}, say(decimals ? "decimals" : "whole", { decimals }));
  byId("quantity").after(el("p", { class: "readings" }, ...choices, whyNot));
}
