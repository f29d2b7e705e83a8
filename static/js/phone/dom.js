// Words and elements. Text always goes in as text.

/**
 * From records/web/words.
 * @type {{formats: import("./formats.js").Formats, mark: string, zone: string, release: string, fields: import("./kinds.js").Field[],
 *   name: string, contact: string, words: Record<string, string>}}
 */
export const site = /** @type {any} */ (self).counterfoil;

/** @param {string} name @param {Record<string, string | number>} [values] */
export const say = (name, values = {}) =>
  site.words[name].replace(/%\((\w+)\)s/g, (_, key) => String(values[key]));

/**
 * @param {string} tag @param {Record<string, string | undefined>} attributes
 * @param {(Node | string | false | undefined)[]} children
 */
export function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined) element.setAttribute(name, value);
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} label @param {string} style @param {() => void} action */
export function button(label, style, action) {
  const element = el("button", { type: "button", class: style }, label);
  element.addEventListener("click", action);
  return element;
}

/** Unless the page came with it. @param {string} name A stylesheet's. */
export function addStyles(name) {
  const { pathname } = new URL(`../../${name}`, import.meta.url);
  if (!document.querySelector(`link[href="${pathname}"]`))
    document.head.append(el("link", { rel: "stylesheet", href: pathname }));
}

/** Only if it differs, so that a screen reader does not repeat it. @param {Element} element @param {string} text */
export function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** Leaves alone what has not changed, so that a tap or a screen reader is not interrupted.
 * @param {Element} parent @param {(Element | false | undefined)[]} children */
export function show(parent, ...children) {
  const wanted = /** @type {Element[]} */ (children.filter(Boolean));
  const same =
    wanted.length === parent.children.length &&
    wanted.every((child, n) => child.isEqualNode(parent.children[n]));
  if (!same) parent.replaceChildren(...wanted);
}

/** How to back out of each dialog that is open. @type {Set<() => void>} */
const escapes = new Set();

export function escapeAll() {
  for (const onEscape of escapes) onEscape();
}

/**
 * Safari before 15.4 knows no <dialog>, so nothing here counts on what the element does by itself.
 * @param {string} label @param {Element[]} parts @param {() => void} onEscape
 * @returns {() => void} Takes it away.
 */
export function modal(label, parts, onEscape, style = "veil") {
  const before = /** @type {HTMLElement | null} */ (document.activeElement);
  const behind = [...document.body.children];
  const dialog = el(
    "dialog",
    { open: "", role: "dialog", "aria-modal": "true", "aria-label": label },
    ...parts,
  );
  const veil = el("div", { class: style }, dialog);
  const controls = /** @type {HTMLElement[]} */ ([...dialog.querySelectorAll("button, a")]);

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    if (event.key === "Escape") onEscape();
    if (event.key !== "Tab") return;
    event.preventDefault();
    const at = controls.indexOf(/** @type {HTMLElement} */ (document.activeElement));
    controls[(at + (event.shiftKey ? controls.length - 1 : 1)) % controls.length].focus();
  }

  addEventListener("keydown", onKey);
  escapes.add(onEscape);
  for (const part of behind) part.setAttribute("inert", "");
  document.body.append(veil);
  controls[0].focus();
  return () => {
    removeEventListener("keydown", onKey);
    escapes.delete(onEscape);
    veil.remove();
    for (const part of behind) part.removeAttribute("inert");
    before?.focus();
  };
}

/** @param {string} question @param {string[]} answers Names of words. @returns {Promise<string>} The one chosen, or none. */
export function ask(question, ...answers) {
  return new Promise((resolve) => {
    const buttons = answers.map((answer) => button(say(answer), "quiet", () => close(answer)));
    const remove = modal(question, [el("p", {}, question), ...buttons], () => close(""));

    /** @param {string} answer */
    function close(answer) {
      remove();
      resolve(answer);
    }
  });
}
