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
  source.dispatchEvent(new CustomEvent("htmx:abort", { bubbles: true, detail: { elt: source } }));
  source.value = pick.dataset.code;
  if (unlisted) unlisted.checked = false;
  showChosen(pick.querySelector("span")?.textContent ?? "");
  quantity.focus();
});
