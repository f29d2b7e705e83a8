// Words and elements. Text always goes in as text.

/**
 * From records/web/words.
 * @type {{formats: import("./formats.js").Formats, mark: string, zone: string, release: string, fields: import("./kinds.js").Field[],
 *   words: Record<string, string>}}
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

/** Leaves alone what has not changed, so that a tap or a screen reader is not interrupted.
 * @param {Element} parent @param {(Element | false | undefined)[]} children */
export function show(parent, ...children) {
  const wanted = /** @type {Element[]} */ (children.filter(Boolean));
  const same =
    wanted.length === parent.children.length &&
    wanted.every((child, n) => child.isEqualNode(parent.children[n]));
  if (!same) parent.replaceChildren(...wanted);
}

/** @param {string} question @param {string[]} answers Names of words. @returns {Promise<string>} The one chosen, or none. */
export function ask(question, ...answers) {
  return new Promise((resolve) => {
    const before = /** @type {HTMLElement | null} */ (document.activeElement);
    const behind = [...document.body.children];
    const buttons = answers.map((answer) => button(say(answer), "quiet", () => close(answer)));
    // Safari before 15.4 knows no <dialog>, so nothing here counts on what the element does by itself.
    const modal = { open: "", role: "dialog", "aria-modal": "true", "aria-label": question };
    const veil = el("div", { class: "veil" }, el("dialog", modal, el("p", {}, question), ...buttons));

    /** @param {KeyboardEvent} event */
    function onKey(event) {
      if (event.key === "Escape") close("");
      if (event.key !== "Tab") return;
      event.preventDefault();
      const at = buttons.indexOf(/** @type {HTMLElement} */ (document.activeElement));
      buttons[(at + (event.shiftKey ? buttons.length - 1 : 1)) % buttons.length].focus();
    }

    /** @param {string} answer */
    function close(answer) {
      removeEventListener("keydown", onKey);
      veil.remove();
      for (const part of behind) part.removeAttribute("inert");
      before?.focus();
      resolve(answer);
    }

    addEventListener("keydown", onKey);
    for (const part of behind) part.setAttribute("inert", "");
    document.body.append(veil);
    buttons[0].focus();
  });
}
