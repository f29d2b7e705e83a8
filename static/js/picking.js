// Choosing a source from the matches, on any form that has a collection's fields.

/** With its code, since two sources may have one name. @param {string} code @param {string} name */
export function showChosen(code, name) {
  const line = Object.assign(document.createElement("p"), { className: "chosen" });
  line.append(Object.assign(document.createElement("bdi"), { textContent: name }), ` (${code})`);
  const place = document.getElementById("sources");
  if (!place) return;
  place.textContent = ""; // This also runs in browsers that are too old for replaceChildren.
  place.append(line);
}

/** @param {HTMLButtonElement} pick @param {boolean} fillIn */
function choose({ dataset: { code = "" }, form, children }, fillIn) {
  if (form && fillIn) form.source.value = code;
  showChosen(code, children[1].textContent ?? "");
}

const source = /** @type {HTMLInputElement | null} */ (document.querySelector("[data-searching]"));
if (source) source.placeholder = source.dataset.searching ?? "";

document.addEventListener("click", (event) => {
  const pick = /** @type {Element} */ (event.target).closest(".picks button");
  if (!(pick instanceof HTMLButtonElement) || !pick.form) return;
  const { quantity, unlisted } = pick.form;
  if (unlisted) unlisted.checked = false;
  choose(pick, true);
  quantity.focus();
});

// The list closes once the person has moved on. Never on a button: it would move from under their thumb.
document.addEventListener("focusin", ({ target }) => {
  const field = /** @type {HTMLInputElement} */ (target);
  const source = field.form?.source;
  if (!source || field === source || !field.matches("input:not([type=checkbox]), textarea")) return;
  stopSearching(source);
  const pick = document.querySelector(".picks [data-named]");
  // The list may still be the one for earlier text.
  const meant = pick?.getAttribute("data-named") === source.value.trim() && pick;
  const unlisted = field.form?.unlisted;
  // Where "not listed" can still be ticked, the name must stay as it was typed.
  if (meant instanceof HTMLButtonElement && !unlisted?.checked) choose(meant, !unlisted);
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
