// The record form, saving to the queue.

import * as catalogs from "./catalog.js";
import { amount, item } from "./display.js";
import { ask, button, el, say, show, site } from "./dom.js";
import { newKey } from "./keys.js";
import { check } from "./kinds.js";
import { isPlausible } from "./numbers.js";
import * as store from "./store.js";
import { showSuggestions } from "./suggestions.js";
import { tidy } from "./text.js";
import { HOUR } from "./times.js";
import { current } from "./who.js";

/** @param {string} id */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

export class RecordForm {
  /** @type {import("./catalog.js").Catalog | undefined} */
  catalog;
  /** @type {string[]} */
  recent = [];
  /** @type {import("./store.js").Entry | undefined} The one on the ticket above the form. */
  last;
  serverTime = 0;
  busy = false;
  untouched = false;
  direct = false;

  /** @param {HTMLFormElement} form @param {Promise<string | undefined>} owner
   * @param {(entry: import("./store.js").Entry) => void} onSaved */
  constructor(form, owner, onSaved) {
    this.form = form;
    this.owner = owner;
    this.onSaved = onSaved;
    // A form from the cache has no token. But after Back its address may, and the browser restores the values.
    this.key = form.token.value || location.pathname.match(/[0-9a-f]{32}/)?.[0] || newKey();
    form.addEventListener("submit", (event) => {
      if (this.direct) return;
      event.preventDefault();
      this.submit();
    });
    form.addEventListener("input", () => {
      this.untouched = false;
    });
    for (const name of ["input", "focus"]) form.source.addEventListener(name, () => this.suggest());
    form.source.addEventListener(
      "htmx:confirm",
      (/** @type {Event} */ event) => this.catalog && event.preventDefault(),
    );
    this.loaded = this.load().catch(() => {}); // Save will say if storage is failing.
  }

  async load() {
    const owner = await this.owner;
    const latest = owner ? await store.latest(owner, 200) : [];
    this.recent = latest.map(({ content }) => content.source);
    this.serverTime = (await store.fact("server time")) ?? 0;
    this.catalog = await catalogs.load();
    if (document.activeElement === this.form.source) this.suggest();
    if (!this.catalog || !("shell" in document.body.dataset)) return;
    const { types } = this.catalog;
    const chosen = this.form.type.value || latest[0]?.content.type;
    this.form.type.replaceChildren(
      ...(types.length === 1 || types.some(({ code }) => code === chosen)
        ? []
        : [el("option", { value: "" }, say("choose"))]),
      ...types.map(({ code, name, unit, decimals, low, high }) =>
        el(
          "option",
          {
            value: code,
            "data-unit": unit,
            "data-decimals": String(decimals),
            "data-low": String(low ?? ""),
            "data-high": String(high ?? ""),
            selected: code === chosen ? "" : undefined,
          },
          `${name} (${unit})`,
        ),
      ),
    );
  }

  suggest() {
    if (!this.catalog) return;
    showSuggestions(byId("sources"), this.catalog.sources, this.form.source.value, this.recent);
  }

  async submit() {
    // Taps that come during a save, or just after it on the emptied form, are the same tap.
    if (this.busy || this.untouched) return;
    this.busy = true;
    try {
      await this.save();
    } catch {
      this.notSaved(
        say("storage"),
        button(say("send-directly"), "quiet", () => this.sendDirectly()),
      );
    } finally {
      this.busy = false;
    }
  }

  /** Every field's text, and the tick beside the source. */
  content() {
    const typed = new FormData(this.form);
    const names = [...site.fields.map(({ name }) => name), "unlisted"];
    return Object.fromEntries(names.map((name) => [name, tidy(String(typed.get(name) ?? ""))]));
  }

  /** From its option, since the catalog may not have come yet. */
  chosenType() {
    const option = this.form.type.selectedOptions[0];
    const { unit = "", decimals, low, high } = option?.dataset ?? {};
    if (!decimals) return;
    return {
      name: option.textContent.trim().replace(` (${unit})`, ""),
      unit,
      decimals: Number(decimals),
      low: low ? Number(low) : null,
      high: high ? Number(high) : null,
    };
  }

  async save() {
    await this.loaded;
    const content = this.content();
    const type = this.chosenType();
    const { values, problems } = check(site.fields, content, {
      mark: site.mark,
      zone: site.zone,
      now: Date.now() < this.serverTime - HOUR ? undefined : Date.now(),
      type,
      sources: this.catalog?.sources,
      unlisted: Boolean(content.unlisted),
    });
    if (this.showProblems(problems) || !type) return;
    const summary = { type: type.name, unit: type.unit, source: values.source, quantity: values.quantity };
    if (!isPlausible(summary.quantity, type)) {
      const question = say("plausible", { amount: amount(summary.quantity, type.unit) });
      if ((await ask(question, "no", "yes")) !== "yes") return;
    }
    const owner = await this.owner;
    if (!owner || owner !== current()) return this.notSaved(say("other-user"));

    /** @param {string} key @param {boolean} again */
    const add = (key, again) => store.add({ owner, key, content, summary, saved_at: Date.now() }, again);
    let { entry, added } = await add(this.key, false);
    if (!added) {
      const answer = await ask(say("used"), "another", "same", "cancel");
      if (answer !== "another" && answer !== "same") return;
      // The same collection with other content goes under the same key, for the office to judge.
      ({ entry } = await add(answer === "same" ? this.key : newKey(), true));
    }
    this.startNext(entry);
    this.onSaved(entry);
  }

  /** @param {import("./store.js").Entry} entry */
  startNext(entry) {
    // The type stays: the next collection is mostly of the same.
    for (const { name, kind } of site.fields) if (kind !== "type") this.form[name].value = "";
    this.form.unlisted.checked = false;
    this.form.querySelector("details")?.removeAttribute("open");
    show(byId("sources"));
    this.untouched = true;
    this.recent.unshift(entry.content.source);
    this.key = this.form.token.value = newKey();
    history.replaceState(null, "", `/records/new/${this.key}/`);
    this.last = entry;
    this.showLast(entry);
    byId("outcome").focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  /** @param {import("./store.js").Entry} entry @param {number} [nextTry] */
  showLast(entry, nextTry) {
    show(byId("outcome"), el("ul", { class: "entries" }, item(entry, nextTry)));
  }

  /** @param {Record<string, import("./kinds.js").Problem>} problems */
  showProblems(problems) {
    for (const banner of document.querySelectorAll("main > .banner, #record > .banner")) banner.remove();
    for (const { name } of site.fields) {
      const line = byId(`${name}-error`);
      line.textContent = problems[name] ? say(...problems[name]) : "";
      line.parentElement?.classList.toggle("wrong", name in problems);
      if (problems[name]) line.closest("details")?.setAttribute("open", "");
    }
    const links = Object.entries(problems).map(([name, problem]) =>
      el("li", {}, el("a", { href: `#${name}` }, say(...problem))),
    );
    if (links.length) this.notSaved(el("ul", {}, ...links));
    return links.length > 0;
  }

  /** @param {(string | HTMLElement)[]} why */
  notSaved(...why) {
    this.last = undefined;
    const parts = why.map((part) => (typeof part === "string" ? el("p", {}, part) : part));
    byId("outcome").replaceChildren(
      el("div", { class: "banner bad" }, el("strong", {}, say("not-saved")), ...parts),
    );
    byId("outcome").focus();
  }

  /** As a plain form, under the same key, in case the failed save did reach the disk. */
  async sendDirectly() {
    this.form.token.value = this.key;
    this.form.owner.value ||= await this.owner;
    this.form.append(el("input", { type: "hidden", name: "confirmed", value: "yes" }));
    this.direct = true;
    this.form.requestSubmit();
  }
}
