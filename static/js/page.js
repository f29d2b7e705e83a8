// What every page gains from scripts. None of it protects a write: the server does that.

import "./picking.js";
import "./phone/own.js";
import "./phone/app.js";

// Progress. The button stays enabled, since a second press is harmless and may be what gets through.
document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if ("progress" in form.dataset && !event.defaultPrevented) event.submitter?.classList.add("busy");
});
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll(".busy")) button.classList.remove("busy");
});

// After Back the browser puts typed text back, with no event and perhaps inside a fold. It will be sent, so it
// must be seen, and whatever follows it must be told.
addEventListener("pageshow", () =>
  setTimeout(() => {
    for (const control of document.querySelectorAll("details [name]")) {
      if (control.closest("#record") || !differsFromPage(/** @type {HTMLInputElement} */ (control))) continue;
      for (
        let fold = control.closest("details");
        fold;
        fold = fold.parentElement?.closest("details") ?? null
      ) {
        fold.open = true;
      }
      control.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }),
);

/** @param {HTMLInputElement | HTMLSelectElement} control */
function differsFromPage(control) {
  if (control instanceof HTMLInputElement && control.type === "radio")
    return control.checked !== control.defaultChecked;
  if (!(control instanceof HTMLSelectElement)) return control.value !== control.defaultValue;
  return [...control.options].some((option) => option.defaultSelected && !option.selected);
}

document.documentElement.classList.add("scripts");
document.addEventListener("click", ({ target }) => {
  if (/** @type {Element} */ (target).closest("[data-print]")) print();
});

/** @param {string} [kind] The one message to show, or none. */
function trouble(kind) {
  for (const message of document.querySelectorAll("[data-trouble]")) {
    message.toggleAttribute("hidden", message.getAttribute("data-trouble") !== kind);
  }
}

/** @param {string} name @param {(detail: any) => void} listener */
function onHtmx(name, listener) {
  document.addEventListener(`htmx:${name}`, (event) => {
    const { detail } = /** @type {CustomEvent} */ (event);
    if (!("quiet" in detail.elt.dataset)) listener(detail);
  });
}

// htmx shows nothing when a request fails.
onHtmx("beforeRequest", () => trouble());
onHtmx("sendError", () => trouble("no-answer"));
onHtmx("timeout", () => trouble("no-answer"));
onHtmx("responseError", ({ xhr: { status } }) => {
  if (status === 401) trouble("signed-out");
  else trouble(status >= 500 || status === 409 || status === 429 ? "failed" : "refused");
});

// Signing in again, in another tab, replaces the CSRF secret that this page was rendered with.
onHtmx("configRequest", ({ verb, parameters }) => {
  const secret = document.cookie.match(/(?:^|; )csrftoken=(\w+)/)?.[1];
  if (verb === "post" && secret) parameters.csrfmiddlewaretoken = secret;
});

// A captive portal answers 200 too. Every answer of ours has this header.
document.addEventListener("htmx:beforeSwap", (event) => {
  const { xhr, requestConfig, shouldSwap } = /** @type {CustomEvent} */ (event).detail;
  if (!shouldSwap || xhr.getResponseHeader("Counterfoil-Release")) return;
  event.preventDefault();
  if (!("quiet" in requestConfig.elt.dataset)) trouble("no-answer");
});
