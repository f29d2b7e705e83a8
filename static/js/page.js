// What every page gains from scripts. None of it protects a write: the server does that.

// Progress. The button stays enabled, since a second press is harmless and may be what gets through.
document.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if ("progress" in form.dataset && !event.defaultPrevented) event.submitter?.classList.add("busy");
});
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll(".busy")) button.classList.remove("busy");
});

for (const button of document.querySelectorAll("[data-print]")) {
  button.removeAttribute("hidden");
  button.addEventListener("click", () => print());
}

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
