// The record form's controls. They alone hold what will be saved.

import { button, el, say, show, site } from "./dom.js";
import { writeNumber } from "./formats.js";
import { readQuantity } from "./numbers.js";
import * as own from "./own.js";
import { tidy } from "./text.js";

/** @param {string} id */
export const byId = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** Every field's text, and the tick beside the source. @returns {Record<string, string>} */
export const read = () => ({
  ...Object.fromEntries(site.fields.map(({ name }) => [name, tidy(byId(name).value)])),
  unlisted: byId("unlisted").checked ? "yes" : "",
  ...own.read(),
});

/** The fields that hold a date with no time. Such a one reads as empty, which would mean now. */
export const halfTyped = () =>
  site.fields.map(({ name }) => name).filter((name) => byId(name).validity.badInput);

/** @param {string[]} names @returns {Record<string, import("./kinds.js").Problem>} */
export const halfTimes = (names) => Object.fromEntries(names.map((name) => [name, ["half-time"]]));

/** A type that is not offered leaves none chosen. @param {Record<string, string>} content */
export function fill(content) {
  for (const { name } of site.fields) byId(name).value = content[name] ?? "";
  own.fill(content);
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
  const options = types.map((type) => {
    const { code, name, unit, decimals, low, high } = type;
    const option = el("option", { value: code }, `${name} (${unit})`);
    Object.assign(option.dataset, {
      unit,
      decimals,
      low: low ?? "",
      high: high ?? "",
      asks: asksIn(type),
    });
    return option;
  });
  show(byId("type"), !listed && el("option", { value: "" }, say("choose")), ...options);
  byId("type").value = listed?.code ?? "";
  own.follow();
}

/** For a page that is older than the catalog. @param {import("./catalog.js").Type[]} types */
export function renewAsks(types) {
  for (const option of byId("type").querySelectorAll("option")) {
    const type = types.find(({ code }) => code === option.value);
    if (type) option.dataset.asks = asksIn(type);
  }
  own.follow();
}

/** @param {import("./catalog.js").Type} type */
const asksIn = ({ fields, place, photo, money }) => JSON.stringify({ fields, place, photo, money });

/** Where the type has no row, this names it. @param {string} [instead] */
export function hintQuantity(instead) {
  const only = document.querySelector("#type > [data-unit]:only-child");
  byId("quantity").placeholder = instead ?? only?.textContent.trim() ?? "";
}

/** From its option, since the catalog may not have come yet. */
export function chosenType() {
  const option = /** @type {HTMLElement | null} */ (document.querySelector("#type :checked"));
  const { unit = "", decimals, low, high } = option?.dataset ?? {};
  if (!option || !decimals) return;
  return {
    ...own.asksOf(option),
    name: option.textContent.trim().replace(` (${unit})`, ""),
    unit,
    decimals: Number(decimals),
    low: low ? Number(low) : null,
    high: high ? Number(high) : null,
  };
}

/** @param {import("./kinds.js").Problem} problem */
export const sentence = ([name, values]) => (values?.field ? `${values.field}: ` : "") + say(name, values);

/** @param {Record<string, import("./kinds.js").Problem>} problems */
export function showProblems(problems) {
  dropReadings();
  const ownNames = [...document.querySelectorAll("#own .error")].map(({ id }) => id.replace(/-error$/, ""));
  for (const name of [...site.fields.map((field) => field.name), ...ownNames]) {
    const line = byId(`${name}-error`);
    line.textContent = problems[name] ? sentence(problems[name]) : "";
    line.parentElement?.classList.toggle("wrong", name in problems);
    if (problems[name]) line.closest("details")?.setAttribute("open", "");
  }
}

export function dropReadings() {
  for (const readings of document.querySelectorAll(".readings")) readings.remove();
}

/**
 * For a number that reads two ways, since some keypads lack one of the marks.
 * @param {string} name @param {Record<string, string | number>} readings @param {{decimals?: number, unit?: string}} of
 * @param {() => void} save
 */
export function offerReadings(name, { large, small }, { decimals = 0, unit }, save) {
  const choices = [large, small].map(String).map((typed) => {
    const { number } = readQuantity(typed, decimals, site.mark);
    if (!number) return false;
    // Ungrouped, or it would read two ways again.
    const shown = writeNumber(number, { ...site.formats, group: "" });
    return button(unit ? `${shown}\u00a0${unit}` : shown, "quiet", () => {
      byId(name).value = typed;
      save();
    });
  });
  const whyNot = !choices[1] && el("small", {}, say(decimals ? "decimals" : "whole", { decimals }));
  byId(name).after(el("p", { class: "readings" }, ...choices, whyNot));
}

/** The labels and values of those that are filled, as the entry will show them.
 * @param {import("./kinds.js").Field[]} fields @param {Record<string, string>} values @returns {[string, string][]} */
export const facts = (fields, values) =>
  fields
    .filter(({ name }) => values[name])
    .map(({ name, label = "", kind }) => [
      label,
      kind === "number" ? writeNumber(values[name], site.formats) : values[name],
    ]);
