// The place above the record form: the last entry's ticket, or why nothing was saved.

import * as controls from "./controls.js";
import { item } from "./display.js";
import { el, say, show } from "./dom.js";

export class Outcome {
  element = controls.byId("outcome");
  /** @type {import("./store.js").Entry | undefined} The one on the ticket. */
  last;

  /** @param {import("./store.js").Entry} entry @param {number} [nextTry] */
  showLast(entry, nextTry) {
    this.last = entry;
    show(this.element, el("ul", { class: "entries" }, item(entry, nextTry)));
  }

  /** @param {Element} [banner] */
  tell(banner) {
    this.last = undefined;
    show(this.element, banner);
  }

  /** @param {Record<string, import("./kinds.js").Problem>} problems @returns {boolean} Whether there are any. */
  showProblems(problems) {
    for (const banner of document.querySelectorAll("main > .banner, #record > .banner:not([id])"))
      banner.remove();
    controls.showProblems(problems);
    const links = Object.entries(problems).map(([name, problem]) =>
      el("li", {}, el("a", { href: `#${name}` }, controls.sentence(problem))),
    );
    if (links.length) this.notSaved(el("ul", {}, ...links));
    return links.length > 0;
  }

  /** They were about another stop. */
  dropProblems() {
    controls.showProblems({});
    this.element.querySelector(".banner.bad")?.remove();
  }

  /** @param {(string | HTMLElement)[]} why */
  notSaved(...why) {
    this.last = undefined;
    const parts = why.map((part) => (typeof part === "string" ? el("p", {}, part) : part));
    this.element.replaceChildren(
      el("div", { class: "banner bad" }, el("strong", {}, say("not-saved")), ...parts),
    );
    this.element.focus();
  }
}
