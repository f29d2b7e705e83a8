// The operator's shortcuts.

document.addEventListener("keydown", (event) => {
  const typing = /** @type {Element} */ (event.target).matches("textarea, select, input:not([type=radio])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const control = document.querySelector(`[data-key="${CSS.escape(event.key)}"]`);
  if (!(control instanceof HTMLElement)) return;
  event.preventDefault();
  control.click();
  if (control.matches("[type=radio]")) document.getElementById("reason")?.focus();
});

document.addEventListener("change", ({ target }) => {
  if (!(target instanceof HTMLInputElement && "selectAll" in target.dataset)) return;
  for (const row of target.form?.querySelectorAll("[name=rows]") ?? []) {
    /** @type {HTMLInputElement} */ (row).checked = target.checked;
  }
});
