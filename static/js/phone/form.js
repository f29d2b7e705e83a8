// The record form, saving to the queue.

import { showChosen } from "../picking.js";
import * as catalogs from "./catalog.js";
import * as controls from "./controls.js";
import { amount, item } from "./display.js";
import { ask, button, el, say, show, site } from "./dom.js";
import * as drafts from "./drafts.js";
import { newKey } from "./keys.js";
import { check } from "./kinds.js";
import { isPlausible } from "./numbers.js";
import * as own from "./own.js";
import { Photo } from "./photo.js";
import { named } from "./search.js";
import * as store from "./store.js";
import { showSuggestions } from "./suggestions.js";
import { HOUR } from "./times.js";
import { current } from "./who.js";

const { byId } = controls;
const SAME_TAP = 3000;

/** @param {string[]} names @returns {Record<string, import("./kinds.js").Problem>} */
const halfTimes = (names) => Object.fromEntries(names.map((name) => [name, ["half-time"]]));

export class RecordForm {
  /** @type {import("./catalog.js").Catalog | undefined} */
  catalog;
  /** @type {string[]} */
  recent = [];
  /** @type {import("./store.js").Entry | undefined} The one on the ticket above the form. */
  last;
  serverTime = 0;
  busy = false;
  emptiedAt = -Infinity;
  /** When it was last typed in. Only an entry saved since then can be what it shows. */
  typedAt = 0;
  /** @type {typeof import("./place.js") | undefined} Once a type has asked for one. */
  place;

  /** @param {HTMLFormElement} form @param {(entry: import("./store.js").Entry) => void} onSaved */
  constructor(form, onSaved) {
    this.form = form;
    this.onSaved = onSaved;
    /** @type {string} */
    this.owner = form.owner.value || current() || "";
    // A form from the cache has no token, but after Back its address may.
    this.key = form.token.value || location.pathname.match(/[0-9a-f]{32}/)?.[0] || newKey();
    // A browser would restore some fields and not others. The draft restores all or none.
    form.autocomplete = "off";
    form.noValidate = true;
    controls.dropReadings();
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit();
    });
    form.addEventListener("input", ({ target }) => {
      controls.dropReadings();
      if (target === byId("unlisted")) this.nameSource();
      if (target === byId("type")) this.followType();
      this.typed();
    });
    // Picking a source fills it in with no input event.
    document.addEventListener("click", ({ target }) => {
      if (/** @type {Element} */ (target).closest("[data-code]")) this.typed();
    });
    for (const name of ["input", "focus"]) byId("source").addEventListener(name, () => this.suggest());
    byId("source").addEventListener("htmx:confirm", (event) => this.catalog && event.preventDefault());
    addEventListener("pageshow", ({ persisted }) => persisted && this.resume());
    addEventListener("storage", ({ key }) => key?.endsWith(this.key) && this.followOtherTab());
    this.photo = new Photo({ onChange: () => this.typed(), save: () => this.submit() });
    this.followType();
    this.loaded = this.load()
      .catch(() => {}) // Save will say if storage is failing.
      .then(() => this.resume());
  }

  async load() {
    const isNews = Boolean(this.loaded); // At first, the phone's catalog may be older than the page.
    const latest = await store.latest(this.owner, 200);
    this.recent = latest.map(({ content }) => content.source);
    this.serverTime = (await store.fact("server time")) ?? 0;
    this.catalog = await catalogs.load();
    if (document.activeElement === byId("source")) this.suggest();
    else if (document.querySelector(".chosen")) this.nameSource();
    if (this.catalog && "shell" in document.body.dataset) this.offerTypes(this.catalog, latest[0]);
    else if (this.catalog && isNews) controls.renewAsks(this.catalog.types);
    this.followType();
  }

  /** @param {import("./catalog.js").Catalog} catalog @param {import("./store.js").Entry} [latest] */
  offerTypes({ types }, latest) {
    const content = controls.read();
    // A type is never chosen for something that is typed already.
    const usual = types.length === 1 ? types[0].code : content.type || latest?.content.type;
    controls.offerTypes(types, drafts.isBlank(content) ? usual : content.type);
  }

  /** Call it when the type or the key may have changed. */
  async followType() {
    this.photo.follow(this.owner, this.key, controls.chosenType()?.photo);
    // If it does not arrive, entries go without a place.
    if (controls.chosenType()?.place) this.place ??= await import("./place.js").catch(() => undefined);
    this.place?.follow(Boolean(controls.chosenType()?.place));
  }

  suggest() {
    if (this.catalog)
      showSuggestions(byId("sources"), this.catalog.sources, byId("source").value, this.recent);
  }

  /** Show which source the text means, and return its code. */
  nameSource({ source, unlisted } = controls.read()) {
    const meant = source && !unlisted ? named(this.catalog?.sources ?? [], source) : undefined;
    if (meant) showChosen(meant[0], meant[1]);
    else document.querySelector(".chosen")?.remove();
    return meant?.[0];
  }

  typed() {
    this.typedAt = Date.now();
    this.keep();
  }

  /** @param {boolean} [sent] Past the queue, so only Back brings it again. */
  keep(sent) {
    const content = controls.read();
    const draft = { content, at: this.typedAt, sent, halfTyped: controls.halfTyped() };
    drafts.keep(this.owner, this.key, drafts.isBlank(content) && !this.photo.begun ? undefined : draft);
  }

  /** The entries, under any key, that hold all of this and were saved after it was typed.
   * @param {Record<string, string>} content @param {number} typedAt */
  async savedSince(content, typedAt) {
    const entries = await store.latest(this.owner, 200).catch(() => []);
    return entries.filter((entry) => entry.saved_at >= typedAt && drafts.isPartOf(content, entry.content));
  }

  /** Another page may have saved what this one shows. */
  async clearIfSaved() {
    const { key } = this;
    const content = controls.read();
    const saved = drafts.isBlank(content) ? [] : await this.savedSince(content, this.typedAt);
    const entry = saved.find((each) => each.key === key);
    if (entry && !this.busy && key === this.key) this.startNext(entry);
  }

  /** It had this draft too. If it saved something else, what is typed here still needs keeping. */
  async followOtherTab() {
    await this.clearIfSaved();
    const kept = drafts.of(this.owner).some(({ key }) => key === this.key);
    if (!kept && !drafts.isBlank(controls.read())) this.keep();
  }

  /** Put back this key's draft or, in an empty form, the owner's latest with its own key. */
  async resume() {
    await this.clearIfSaved();
    // Also one that was typed again on another form. Offered as unsaved, it would be saved twice.
    for (const { key, content, at } of drafts.of(this.owner)) {
      // A photo with nothing typed would be part of any entry.
      const holdsIt = (/** @type {{key: string}} */ entry) => entry.key === key || !drafts.isBlank(content);
      if ((await this.savedSince(content, at)).some(holdsIt)) drafts.keep(this.owner, key);
    }
    const all = drafts.of(this.owner);
    const blank = drafts.isBlank(controls.read());
    const draft = all.find(({ key }) => key === this.key) ?? all.find(({ sent }) => blank && !sent);
    if (!draft || this.owner !== current()) return;
    if (draft.key === this.key && JSON.stringify(draft.content) === JSON.stringify(controls.read())) return;
    this.take(draft.key, draft.content);
    this.typedAt = draft.at;
    controls.showProblems(halfTimes(draft.halfTyped ?? []));
    const clear = button(say("clear"), "link", () => {
      this.empty();
      show(byId("outcome"));
    });
    this.last = undefined;
    show(byId("outcome"), el("div", { class: "banner info draft" }, say("draft"), " ", clear));
  }

  /** @param {string} key @param {Record<string, string>} content */
  take(key, content) {
    this.key = this.form.token.value = key;
    history.replaceState(null, "", `/records/new/${key}/`);
    controls.fill(content);
    show(byId("sources"));
    this.nameSource();
    this.followType();
  }

  /** The type stays: the next collection is mostly of the same. */
  empty() {
    this.photo.discard();
    drafts.keep(this.owner, this.key);
    this.take(newKey(), { type: byId("type").value });
  }

  async submit() {
    // Taps that come during a save, or just after it on the emptied form, are the same tap.
    const justEmptied = performance.now() - this.emptiedAt < SAME_TAP && drafts.isBlank(controls.read());
    if (this.busy || justEmptied) return;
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

  /** If storage is slow, show it, and let nothing be typed over what is being saved.
   * @template T @param {Promise<T>} work */
  waitFor(work) {
    /** @param {boolean} slow */
    const mark = (slow) => {
      this.form.inert = slow;
      this.form.lastElementChild?.classList.toggle("busy", slow);
    };
    const timer = setTimeout(mark, 300, true);
    return work.finally(() => {
      clearTimeout(timer);
      mark(false);
    });
  }

  async save() {
    // As they were at the tap, whatever loads meanwhile.
    const content = controls.read();
    const type = controls.chosenType();
    const its = own.fields(content);
    const location = type?.place ? this.place?.location() : undefined;
    await this.waitFor(this.loaded);
    const photo = await this.waitFor(this.photo.read());
    if (!drafts.isBlank(content)) {
      // A name could mean another source by the time that it arrives.
      content.source = byId("source").value = this.nameSource(content) ?? content.source;
      this.keep();
    }
    const { values, problems } = check([...site.fields, ...its], content, {
      mark: site.mark,
      zone: site.zone,
      now: Date.now() < this.serverTime - HOUR ? undefined : Date.now(),
      type,
      sources: this.catalog?.sources,
      unlisted: Boolean(content.unlisted),
    });
    Object.assign(problems, halfTimes(controls.halfTyped()), photo.problems);
    const wrong = this.showProblems(problems);
    for (const [name, [problem, readings = {}]] of Object.entries(problems)) {
      const of = its.find((field) => field.name === name) ?? type;
      if (of && problem === "two-ways") controls.offerReadings(name, readings, of, () => this.submit());
    }
    if (wrong || !type) return;
    const summary = { type: type.name, unit: type.unit, source: values.source, quantity: values.quantity };
    if (its.length) Object.assign(summary, { fields: controls.facts(its, values) });
    if (!isPlausible(summary.quantity, type)) {
      const question = say("plausible", { amount: amount(summary.quantity, type.unit) });
      if ((await ask(question, "no", "yes")) !== "yes") return;
    }
    const { owner } = this;
    if (owner !== current()) return this.notSaved(say("other-user"));

    const beside = { ...(location && { location }), ...photo.saved };
    /** @param {string} key @param {boolean} again */
    const add = (key, again) =>
      this.waitFor(store.add({ owner, key, content, summary, saved_at: Date.now(), ...beside }, again));
    // If it was saved on another form while this one waited, it goes under that key, and so is asked about.
    const [twin] = this.typedAt ? await this.waitFor(this.savedSince(content, this.typedAt)) : [];
    const key = twin?.key ?? this.key;
    let { entry, added } = await add(key, false);
    if (!added) {
      const answer = await ask(say("used"), "same", "another", "cancel");
      if (answer !== "another" && answer !== "same") return;
      // The same collection with other content goes under the same key, for the office to judge.
      ({ entry } = await add(answer === "same" ? key : newKey(), true));
    }
    this.startNext(entry);
    this.onSaved(entry);
  }

  /** @param {import("./store.js").Entry} entry */
  startNext(entry) {
    this.empty();
    this.emptiedAt = performance.now();
    this.recent.unshift(entry.content.source);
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
    controls.showProblems(problems);
    const links = Object.entries(problems).map(([name, problem]) =>
      el("li", {}, el("a", { href: `#${name}` }, controls.sentence(problem))),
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
  sendDirectly() {
    if (!this.form.reportValidity()) return;
    this.keep(true);
    this.form.token.value = this.key;
    this.form.owner.value = this.owner;
    this.form.prepend(el("input", { type: "hidden", name: "confirmed", value: "yes" }));
    this.form.submit();
  }
}
