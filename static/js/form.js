// Choosing a source from the matches.

const source = /** @type {HTMLInputElement} */ (document.getElementById("source"));
const matches = /** @type {HTMLElement} */ (document.getElementById("sources"));
source.placeholder = source.dataset.searching ?? "";

matches.addEventListener("click", (event) => {
  const pick = /** @type {Element} */ (event.target).closest("button");
  if (!pick) return;
  source.dispatchEvent(new CustomEvent("htmx:abort", { bubbles: true, detail: { elt: source } }));
  source.value = pick.dataset.code ?? "";
  const name = pick.querySelector("span")?.textContent;
  matches.replaceChildren(Object.assign(document.createElement("p"), { className: "chosen", textContent: name }));
  document.getElementById("quantity")?.focus();
});
