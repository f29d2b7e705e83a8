// Choosing a source from the matches, on any form that has a collection's fields.

/** @param {string} name */
export function showChosen(name) {
  const line = Object.assign(document.createElement("p"), { className: "chosen", textContent: name });
  document.getElementById("sources")?.replaceChildren(line);
}

const source = /** @type {HTMLInputElement | null} */ (document.querySelector("[data-searching]"));
if (source) source.placeholder = source.dataset.searching ?? "";

document.addEventListener("click", (event) => {
  const pick = /** @type {Element} */ (event.target).closest(".picks button");
  if (!(pick instanceof HTMLButtonElement) || !pick.form) return;
  const { source, quantity, unlisted } = pick.form;
  source.value = pick.dataset.code;
  if (unlisted) unlisted.checked = false;
  showChosen(pick.querySelector("span")?.textContent ?? "");
  quantity.focus();
});

// The list closes once the person has moved on. Never on a button: it would move from under their thumb.
document.addEventListener("focusin", ({ target }) => {
  const field = /** @type {HTMLInputElement} */ (target);
  const source = field.form?.source;
  if (!source || field === source || !field.matches("input:not([type=checkbox]), textarea")) return;
  stopSearching(source);
  const picks = [...document.querySelectorAll(".picks button")];
  const exact = picks.find((pick) => pick.getAttribute("data-code") === source.value.trim());
  if (exact) showChosen(exact.querySelector("span")?.textContent ?? "");
  else document.querySelector(".picks")?.remove();
});

document.addEventListener("keydown", (event) => {
  const field = /** @type {HTMLInputElement} */ (event.target);
  if (event.key !== "Enter" || !field.matches("[data-searching]")) return;
  event.preventDefault();
  field.form?.quantity.focus();
});

/** @param {HTMLInputElement} source */
function stopSearching(source) {
  source.dispatchEvent(new CustomEvent("htmx:abort", { bubbles: true, detail: { elt: source } }));
}

// A search that was waiting for a pause in the typing must not open the list again.
document.addEventListener("htmx:confirm", (event) => {
  const field = /** @type {Element} */ (event.target);
  if (field.matches("[data-searching]:not(:focus)")) event.preventDefault();
});
