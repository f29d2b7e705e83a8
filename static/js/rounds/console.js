// Typing down a column of a round's stops. By its name, a phone does not keep this file.

const STEPS = new Map([
  ["Enter", 1],
  ["ArrowDown", 1],
  ["ArrowUp", -1],
]);

document.addEventListener("keydown", (event) => {
  const field = event.target;
  if (!(field instanceof HTMLInputElement) || event.isComposing) return;
  if (event.key === "Enter" && field.matches(".round [type=search]")) {
    event.preventDefault(); // The matches are there already, and nothing was meant to be saved.
    /** @type {HTMLElement | null} */ (document.querySelector("#matches input:not(:checked)"))?.focus();
    return;
  }
  const step = STEPS.get(event.key);
  const cell = /** @type {HTMLTableCellElement | null} */ (field.closest("[data-columns] td"));
  if (!step || !cell) return;
  event.preventDefault();
  const row = step > 0 ? cell.parentElement?.nextElementSibling : cell.parentElement?.previousElementSibling;
  const next = row?.children[cell.cellIndex].querySelector("input");
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey || !next)) {
    field.form?.requestSubmit();
  } else {
    next?.focus();
    next?.select();
  }
});
