// A source's receipt, over the page: to show, print, share or send as an SMS. It loads when one is asked for.

import { button, el, modal, say, show, site } from "./dom.js";
import * as itinerary from "./itinerary.js";
import { factsOf, worded } from "./slip_text.js";
import * as store from "./store.js";
import { current } from "./who.js";

/** @typedef {import("./slip_text.js").Facts} Facts */

const LATEST = 500;

export class Slip {
  paper = el("div", { "aria-live": "polite" });
  sms = el("a", { class: "button" });
  message = "";
  isOpen = false;
  leaving = false;

  /** @param {import("./who.js").User} user @param {number} number An entry's, or 0 for this page's record. */
  constructor(user, number) {
    this.user = user;
    this.number = number;
  }

  /** @returns {Promise<void>} Once it is closed. */
  async open() {
    this.isOpen = true;
    const styles = el("link", { rel: "stylesheet", href: new URL("../../slip.css", import.meta.url).href });
    try {
      await new Promise((resolve, reject) => {
        styles.addEventListener("load", resolve);
        styles.addEventListener("error", reject);
        document.head.append(styles);
      });
      await this.draw();
      if (current() !== this.user.id) return; // The phone changed hands while this was loading.
      const remove = modal(say("slip"), [this.paper, this.actions()], () => this.close(), "veil slip");
      history.pushState(null, ""); // So that Back closes it.
      await new Promise((resolve) => addEventListener("popstate", resolve, { once: true }));
      remove();
    } finally {
      styles.remove(); // They would hide the page from its own printer.
      this.isOpen = false;
    }
  }

  close() {
    if (!this.paper.isConnected || this.leaving) return;
    this.leaving = true;
    history.back();
  }

  actions() {
    // It fails when the person backs out.
    const share = () => navigator.share({ text: this.message }).catch(() => {});
    return el(
      "div",
      { class: "slip-actions no-print" },
      button(say("slip-close"), "quiet", () => this.close()),
      button(say("slip-print"), "quiet", () => print()),
      "share" in navigator && button(say("slip-share"), "quiet", share),
      this.sms,
    );
  }

  /** @returns {Promise<Facts>} */
  async facts() {
    const { user, number } = this;
    if (number) return factsOf(await store.get(user.id, number), user.name, site);
    /** @type {Facts} */
    const written = JSON.parse(document.getElementById("slip-facts")?.textContent ?? "");
    const entries = await store.latest(user.id, LATEST).catch(() => []);
    const news = entries.find(
      ({ url, checked = 0, state, record }) =>
        url === location.pathname &&
        checked > Number(written.as_of) &&
        (state !== written.state || JSON.stringify(record) !== JSON.stringify(written.summary)),
    );
    return news ? factsOf(news, written.collector, site) : written;
  }

  /** Call it when the entry or the rounds may have changed. */
  async draw() {
    const facts = await this.facts();
    const number = await itinerary.phoneNumber(this.user.id, facts.summary.source_code).catch(() => "");
    const said = worded(facts, site);
    this.message = said.message;
    show(this.paper, paper(facts, said));
    // Android reads "?body", and an iPhone "&body".
    this.sms.setAttribute("href", `sms:${number}?&body=${encodeURIComponent(said.message)}`);
    show(this.sms, el("span", {}, number ? say("slip-sms-to", { number }) : say("slip-sms")));
  }
}

/** @param {Facts} facts @param {ReturnType<typeof worded>} said */
function paper({ state, summary }, { standing, amount, from, rows }) {
  const struck = state === "void" || state === "discarded" ? " struck" : "";
  const facts = rows.map(([label, text]) =>
    el("div", {}, el("dt", {}, label), el("dd", {}, el("bdi", {}, text))),
  );
  return el(
    "article",
    { class: "receipt" },
    el(
      "header",
      {},
      site.name && el("p", { class: "slip-site", dir: "auto" }, site.name),
      el("span", { class: "state", "data-state": state === "unsent" ? "waiting" : state }, standing),
      el("p", { class: `amount${struck}` }, amount),
      el("p", {}, el("bdi", {}, summary.type), el("br", {}), el("bdi", {}, from)),
    ),
    el("h1", {}, el("small", {}, say("slip")), el("span", { class: "code" }, summary.receipt)),
    el("dl", { class: "facts" }, ...facts),
    site.contact && el("p", { class: "slip-contact", dir: "auto" }, site.contact),
  );
}
