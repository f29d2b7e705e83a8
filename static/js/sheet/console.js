// Typing a sheet: the keys, the running total, and a draft of what is not yet sent. Its name keeps it off phones.

import { readQuantity, thousandths } from "../phone/numbers.js";

/** @typedef {HTMLInputElement | HTMLSelectElement} Control */
/** @typedef {{source?: string, cells: Record<string, string>, sent?: boolean}} Typed One row of the draft. */
/** @typedef {Record<string, Typed>} Draft By each row's name. */

const CELLS = "input:not([type]), select";

const sheet = () => /** @type {HTMLFormElement} */ (document.getElementById("sheet"));
const rows = () => [...sheet().querySelectorAll("tbody")];
/** @param {Element} row */
const cellsOf = (row) => /** @type {Control[]} */ ([...row.querySelectorAll(CELLS)]);
/** @param {Control} cell */
const fieldOf = (cell) => cell.name.slice(0, cell.name.lastIndexOf("."));
/** @param {Element} row @param {string} field */
const cellIn = (row, field) => cellsOf(row).find((cell) => fieldOf(cell) === field);
/** @param {Element} row */
const nameOf = (row) => row.id.replace("row-", "");
/** @param {Element} row */
const isEmpty = (row) => cellsOf(row).every((cell) => !cell.value);

/** It has an entry, and so a cell for the quantity alone. @param {Element} row */
const isDone = (row) => cellsOf(row).length === 1;

/** In thousandths, or nothing if it cannot be read. @param {string} typed */
function amount(typed) {
  const { decimals, mark = "." } = sheet().dataset;
  const { number } = readQuantity(typed, Number(decimals), mark);
  return number === undefined ? undefined : thousandths(number);
}

// The total

/** @param {string} id @param {number} quantity */
function show(id, quantity) {
  const { mark, sample = "", unit } = sheet().dataset;
  const [whole, fraction] = String(quantity / 1000).split(".");
  const grouped = whole.replace(/\B(?=(\d{3})+$)/g, sample.match(/\D/)?.[0] ?? "");
  document.getElementById(id)?.replaceChildren(`${grouped}${fraction ? mark + fraction : ""} ${unit}`);
}

/** What is typed for a stop that is done takes the place of its record, so the total is the paper's. */
function addUp() {
  let [typed, total] = [0, 0];
  for (const row of rows()) {
    const text = cellIn(row, "quantity")?.value;
    const quantity = text ? amount(text) : undefined;
    typed += quantity ?? 0;
    total += quantity ?? Number(row.dataset.recorded ?? 0);
  }
  show("typed", typed);
  show("total", total);
}

// The rows

/** There is always an empty row at the end. */
function spareRow() {
  const last = rows()[rows().length - 1];
  if (isEmpty(last)) return last;
  const [row, name] = [/** @type {typeof last} */ (last.cloneNode(true)), Number(nameOf(last)) + 1];
  row.id = `row-${name}`;
  for (const cell of cellsOf(row)) {
    cell.name = `${fieldOf(cell)}.${name}`;
    cell.value = "";
    cell.removeAttribute("aria-invalid");
  }
  last.after(row);
  return row;
}

/** A row with no source yet is entered there, and left by its quantity. @param {Control} cell @param {number} step */
function neighbour(cell, step) {
  const row = rows()[rows().findIndex((each) => each.contains(cell)) + step];
  const source = row && cellIn(row, "source");
  if (source && !source.value) return source;
  return row && (cellIn(row, fieldOf(cell)) ?? cellIn(row, "quantity"));
}

/** A stop that is done has no note, and a reason typed after its 0 would land in the next stop. @param {Element} row */
function addNote(row) {
  const note = document.createElement("input");
  note.name = `note.${nameOf(row)}`;
  note.ariaLabel = `${sheet().dataset.note}: ${row.querySelector("th bdi")?.textContent}`;
  row.querySelector(".said")?.append(note);
  return note;
}

/** Enter stays in a row that needs more: a source its quantity, and a 0 its reason. @param {Control} cell */
function afterEnter(cell) {
  const [row, field] = [/** @type {Element} */ (cell.closest("tbody")), fieldOf(cell)];
  const [quantity, note] = [cellIn(row, "quantity"), cellIn(row, "note")];
  const nothing = quantity && amount(quantity.value) === 0;
  if (field === "source" && cell.value) return quantity;
  if (field === "quantity" && nothing && !note?.value) return note ?? addNote(row);
  return neighbour(field === "note" && nothing ? quantity : cell, 1);
}

document.addEventListener("keydown", (event) => {
  const cell = /** @type {Control} */ (event.target);
  if (!cell.closest("#sheet tbody") || !cell.name || event.altKey || event.isComposing) return;
  if (!["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
    /** @type {HTMLElement} */ (sheet().querySelector(".running button")).click();
    return;
  }
  const up = event.key === "ArrowUp" || event.shiftKey;
  const next = event.key === "Enter" && !up ? afterEnter(cell) : neighbour(cell, up ? -1 : 1);
  next?.focus();
  next?.scrollIntoView({ block: "nearest" });
  if (next instanceof HTMLInputElement) next.select();
});

// The draft. It only fills inputs: whether a row counts is for the server to say.

const draftName = () => `sheet ${document.body.dataset.user} ${sheet().getAttribute("action")}`;

/** @returns {Draft} */
function readDraft() {
  try {
    return JSON.parse(localStorage.getItem(draftName()) ?? "{}");
  } catch {
    return {};
  }
}

/** Read afresh each time, since another tab may have this sheet too. @param {(draft: Draft) => void} change */
function changeDraft(change) {
  const draft = readDraft();
  change(draft);
  try {
    if (Object.keys(draft).length) localStorage.setItem(draftName(), JSON.stringify(draft));
    else localStorage.removeItem(draftName());
    // With a draft, the browser's own restoring would bring back rows that were sent.
    sheet().autocomplete = "off";
  } catch {
    sheet().autocomplete = "on";
  }
}

/** @param {Draft} draft @param {HTMLElement} row */
function keep(draft, row) {
  const filled = cellsOf(row).filter((cell) => cell.value);
  const cells = Object.fromEntries(filled.map((cell) => [fieldOf(cell), cell.value]));
  if (filled.length) draft[nameOf(row)] = { source: row.dataset.source, cells };
  else delete draft[nameOf(row)];
}

/** Its answer was lost, or a phone has sent the same since. @param {Typed} typed */
function hasArrived({ source, cells, sent }) {
  const row = rows().find((each) => each.dataset.source === (source ?? cells.source));
  if (!row || !isDone(row) || Number(row.dataset.recorded) !== amount(cells.quantity ?? "")) return false;
  return Boolean(source && (sent || Object.keys(cells).length === 1));
}

/** @param {HTMLElement} row @param {Typed} typed */
function fill(row, { source = "", cells }) {
  /** @type {Record<string, string>} */
  const values = { source, ...cells };
  for (const cell of cellsOf(row)) cell.value = values[fieldOf(cell)] ?? "";
  spareRow();
}

/** @param {Draft} draft @returns {boolean} Whether it had anything to put back. */
function restore(draft) {
  const homeless = [];
  for (const [name, typed] of Object.entries(draft)) {
    const row = document.getElementById(`row-${name}`);
    if (row && Object.keys(typed.cells).every((field) => cellIn(row, field))) {
      fill(row, typed);
      continue;
    }
    delete draft[name];
    if (!hasArrived(typed)) homeless.push(typed);
  }
  // Its stop has no such cells now, or has left the round. In a blank row it is seen, and the server asks about it.
  for (const typed of homeless) {
    const row = rows().find((each) => cellIn(each, "source") && isEmpty(each)) ?? spareRow();
    fill(row, typed);
    keep(draft, row);
  }
  return Object.keys(draft).length > 0;
}

/** @param {boolean} announce */
function start(announce) {
  if (!sheet()) return;
  // A reload must open this sheet and its draft, though the round was lent since or midnight has passed.
  history.replaceState(history.state, "", sheet().getAttribute("action"));
  const returned = rows().filter((row) => row.matches(".returned"));
  changeDraft((draft) => {
    if (restore(draft) && announce) document.getElementById("restored")?.removeAttribute("hidden");
    for (const row of returned) keep(draft, row);
  });
  addUp();
  const first = returned[0] ?? rows().find((row) => !isDone(row) && isEmpty(row));
  const cell = first?.querySelector("[aria-invalid]") ?? first?.querySelector(CELLS);
  // After a send, what became of it is at the top and must stay in sight.
  if (cell instanceof HTMLElement)
    cell.focus({ preventScroll: Boolean(document.querySelector("main > .good")) });
}

document.addEventListener("input", ({ target }) => {
  const row = /** @type {Element} */ (target).closest("#sheet tbody");
  if (!(row instanceof HTMLElement)) return;
  changeDraft((draft) => keep(draft, row));
  spareRow();
  addUp();
});

/** @type {Draft} */
let sending = {};

document.addEventListener("htmx:beforeRequest", ({ target }) => {
  if (target !== sheet()) return;
  sending = {};
  for (const row of rows()) keep(sending, row);
  changeDraft((draft) => {
    for (const [name, typed] of Object.entries(sending)) draft[name] = { ...typed, sent: true };
  });
});

// Once the server has answered for the rows, only what was typed meanwhile is still a draft.
document.addEventListener("htmx:beforeOnLoad", (event) => {
  const { xhr, elt } = /** @type {CustomEvent} */ (event).detail;
  if (elt !== sheet() || !xhr.getResponseHeader("Counterfoil-Sheet")) return;
  changeDraft((draft) => {
    for (const name of Object.keys(sending)) if (draft[name]?.sent) delete draft[name];
  });
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (target instanceof Element && target.matches("main")) start(false);
});
start(true);
