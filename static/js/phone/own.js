// The chosen type's own fields, on any form of a collection. They are built as records/web/own_controls.py does.

import { el, say, site, write } from "./dom.js";
import { tidy } from "./text.js";

/** @typedef {import("./kinds.js").Field} Field @typedef {Record<string, string>} Values */

const MOST_BUTTONS = 5;
const select = /** @type {HTMLSelectElement | null} */ (
  document.querySelector("select#type[data-collected]")
);
const isNew = select?.dataset.collected === "new";
/** What was typed for the types that are no longer chosen. @type {Map<string, Values>} */
const aside = new Map();

/** @param {Element} [option] @returns {import("./catalog.js").Asks} */
export const asksOf = (option) => JSON.parse(option?.getAttribute("data-asks") ?? "{}");

const fieldsOf = (option = select?.selectedOptions[0]) => asksOf(option).fields ?? [];

/** Whose fields are on the screen, and what they were then. */
let shown = { type: "", fields: /** @type {Field[]} */ ([]) };

/** A correction must send each of these, even empty, or the record would keep its value. */
const had = isNew
  ? []
  : [...document.querySelectorAll("#own [name]")].map((each) => each.getAttribute("name"));

/** Those that are filled. Not by FormData, which is too slow for every drawing. @returns {Values} */
export function read() {
  const all = /** @type {HTMLInputElement[]} */ ([...(select?.form?.elements ?? [])]);
  const own = all.filter(({ name, type, checked }) => name.startsWith("x_") && (type !== "radio" || checked));
  return Object.fromEntries(
    own.map(({ name, value }) => [name, tidy(value ?? "")]).filter(([, text]) => text),
  );
}

/** What the type asks for, and whatever else has a value, so that it can be seen and emptied.
 * @param {Values} values @returns {Field[]} */
export function fields(values) {
  const asked = shown.fields.filter(({ name, retired }) => !retired || values[name] || had.includes(name));
  const strays = Object.keys(values).filter(
    (name) => name.startsWith("x_") && values[name] && !asked.some((field) => field.name === name),
  );
  const stray = { kind: "line", longest: null, optional: true, retired: true };
  return [...asked, ...strays.map((name) => ({ ...stray, name, label: name.slice(2) }))];
}

/** @param {Field} field @param {string} value */
function control({ name, label, kind, optional, retired, choices }, value) {
  const hint = optional && el("small", {}, say(retired ? "not-asked" : "optional"));
  const error = el("p", { class: "error", id: `${name}-error` });
  const named = { id: name, name, "aria-describedby": error.id };
  /** @param {HTMLElement} input */
  const labelled = (input) =>
    el("div", { class: "control" }, el("label", { for: name }, label, " ", hint), error, input);
  if (!choices) {
    const inputmode = kind === "number" ? "decimal" : undefined;
    return labelled(el("input", { ...named, value, inputmode, spellcheck: "false" }));
  }
  const all = !value || choices.includes(value) ? choices : [...choices, value];
  const mayBeBlank = optional || !(isNew || value); // An old record may lack what is required now.
  /** @param {string} choice */
  const ifChosen = (choice) => (choice === value ? "" : undefined);
  if (choices.length > MOST_BUTTONS) {
    const blank =
      (mayBeBlank || !value) && el("option", { value: "" }, say(mayBeBlank ? "no-answer" : "choose"));
    const options = all.map((choice) => el("option", { value: choice, selected: ifChosen(choice) }, choice));
    return labelled(el("select", named, blank, ...options));
  }
  const buttons = (mayBeBlank ? [...all, ""] : all).map((choice) => {
    const radio = el("input", { type: "radio", name, value: choice, checked: ifChosen(choice) });
    return el("label", {}, radio, el("span", {}, choice || say("no-answer")));
  });
  return el(
    "fieldset",
    { ...named, name: undefined, class: "control" },
    el("legend", {}, label, " ", hint),
    error,
    el("div", { class: "buttons" }, ...buttons),
  );
}

/** @param {Values} values */
function build(values) {
  shown = { type: select?.value ?? "", fields: fieldsOf() };
  const controls = fields(values).map((field) => control(field, values[field.name] ?? ""));
  let box = document.getElementById("own");
  if (!box && !controls.length) return;
  if (!box) {
    box = el("div", { id: "own" });
    document.getElementById("quantity")?.closest(".control")?.after(box);
  }
  const focused = box.contains(document.activeElement) && document.activeElement?.id;
  box.replaceChildren(el("input", { type: "hidden", name: "fields_of", value: shown.type }), ...controls);
  if (focused) document.getElementById(focused)?.focus();
}

/** New fields may come in the middle of a number, whose next digit must not land in front. @param {Values} values */
function rebuild(values) {
  const before = document.activeElement;
  build(values);
  const after = document.activeElement;
  if (after === before || !(before instanceof HTMLInputElement && after instanceof HTMLInputElement)) return;
  after.value = before.value;
  after.setSelectionRange(before.selectionStart, before.selectionEnd);
}

/** Money is an amount. */
function nameQuantity() {
  const label = document.querySelector("label[for=quantity]");
  if (label) write(label, say(asksOf(select?.selectedOptions[0]).money ? "label-amount" : "label-quantity"));
}

/** For another collection, whose type is chosen already. @param {Values} content */
export function fill(content) {
  nameQuantity();
  aside.clear();
  build(content);
}

/** Call it when the type, or what it asks for, may have changed. */
export function follow() {
  nameQuantity();
  const values = read();
  if (select?.value === shown.type) {
    if (JSON.stringify(fieldsOf()) !== JSON.stringify(shown.fields)) rebuild(values);
    return;
  }
  aside.set(shown.type, values);
  // Where a wrong or missing type is put right, the readings that came with it still hold.
  const stillHold = isNew && shown.type ? [] : fieldsOf();
  const carried = Object.fromEntries(stillHold.map(({ name }) => [name, values[name]]));
  build(aside.get(select?.value ?? "") ?? carried);
}

/** After Back a browser puts back the type, but not what was typed in controls that a script made.
 * @param {HTMLSelectElement} select */
function surviveBack(select) {
  select.form?.addEventListener("input", () => {
    if (document.getElementById("own"))
      history.replaceState({ ...history.state, own: [shown.type, read()] }, "");
  });
  addEventListener("pageshow", () =>
    setTimeout(() => {
      const [type, values] = history.state?.own ?? [];
      if (type !== shown.type && type === select.value) aside.set(type, values);
      follow();
    }),
  );
}

// In a browser that is too old, the server shows another type's fields.
if (select && site && "replaceChildren" in select) {
  const rendered = [...select.options].find((option) => option.defaultSelected) ?? select.options[0];
  shown = { type: rendered?.value ?? "", fields: fieldsOf(rendered) };
  select.addEventListener("input", follow);
  if (select.form?.id === "record") follow();
  else surviveBack(select);
}
