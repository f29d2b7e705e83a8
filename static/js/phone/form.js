// The record form: what it shows, and who is told when that changes. save.js saves it, and unsaved.js keeps its draft.

import { showChosen } from "../picking.js";
import { Already } from "./already.js";
import * as catalogs from "./catalog.js";
import * as controls from "./controls.js";
import { button, say, show } from "./dom.js";
import * as drafts from "./drafts.js";
import * as itineraries from "./itinerary.js";
import { newKey } from "./keys.js";
import { Outcome } from "./outcome.js";
import { Photo } from "./photo.js";
import { save, sendDirectly } from "./save.js";
import { named } from "./search.js";
import * as store from "./store.js";
import { showSuggestions } from "./suggestions.js";
import * as unsaved from "./unsaved.js";
import { current } from "./who.js";

/** @typedef {import("./store.js").Entry} Entry */

const { byId } = controls;
const SAME_TAP = 3000;
const LATEST = 200;

export class RecordForm {
  /** @type {import("./catalog.js").Catalog | undefined} */
  catalog;
  /** @type {number | undefined | null} That the phone had when last asked, and null until then. */
  catalogVersion = null;
  loading = Promise.resolve();
  /** @type {Entry[]} The latest, newest first. */
  entries = [];
  outcome = new Outcome();
  serverTime = 0;
  busy = false;
  emptiedAt = -Infinity;
  /** When it was last typed in. Only an entry saved since then can be what it shows. */
  typedAt = 0;
  /** @type {typeof import("./place.js") | undefined} Once a type has asked for one. */
  place;
  /** @type {import("./round.js").Round | undefined} Only for someone who has one. */
  round;
  /** @type {{text: string, catalog?: object, source?: import("./search.js").Source} | undefined} */
  meant;

  /** @param {HTMLFormElement} element @param {(entry: Entry) => void} onSaved */
  constructor(element, onSaved) {
    this.element = element;
    this.onSaved = onSaved;
    /** @type {string} */
    this.owner = element.owner.value || current() || "";
    // A form from the cache has no token, but after Back its address may.
    this.key = element.token.value || location.pathname.match(/[0-9a-f]{32}/)?.[0] || newKey();
    // A browser would restore some fields and not others. The draft restores all or none.
    element.autocomplete = "off";
    element.noValidate = true;
    controls.dropReadings();
    this.listen();
    this.already = new Already(this.owner, () => this.draw());
    this.photo = new Photo({ onChange: () => this.typed(), save: () => this.submit() });
    this.followType();
    this.loaded = this.followCatalog()
      .catch(() => {}) // Save will say if storage is failing.
      .then(() => unsaved.resume(this));
  }

  listen() {
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      this.submit();
    });
    this.element.addEventListener("input", ({ target }) => {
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
    addEventListener("pageshow", ({ persisted }) => persisted && unsaved.resume(this));
    addEventListener("storage", ({ key }) => key?.endsWith(this.key) && unsaved.followOtherTab(this));
    for (const name of ["resize", "scroll"]) window.visualViewport?.addEventListener(name, clearKeyboard);
  }

  /** Any tab may have fetched a new one. */
  async followCatalog() {
    const version = await store.fact("catalog version");
    if (version !== this.catalogVersion)
      this.loading = this.load(this.catalogVersion !== null).catch(() => {});
    this.catalogVersion = version;
    await this.loading;
  }

  /** @param {boolean} isNews At first, the phone's catalog may be older than the page. */
  async load(isNews) {
    await this.read();
    this.serverTime = (await store.fact("server time")) ?? 0;
    this.catalog = await catalogs.load();
    if (document.activeElement === byId("source")) this.suggest();
    else if (document.querySelector(".chosen")) this.nameSource();
    if (this.catalog && "shell" in document.body.dataset) this.offerTypes(this.catalog);
    else if (this.catalog && isNews) controls.renewAsks(this.catalog.types);
    this.followType();
  }

  async read() {
    this.entries = await store.latest(this.owner, LATEST + (this.round?.size ?? 0));
  }

  /** As they are now, or as last read if storage is failing. Save will say if it is. */
  async latest() {
    await this.read().catch(() => {});
    return this.entries;
  }

  /** Call it when the entries, the catalog or the rounds may have changed. */
  async refresh() {
    await this.loaded;
    await this.followCatalog();
    const itinerary = await itineraries.load(this.owner);
    if (itinerary?.days.length) {
      const { Round } = await import("./round.js");
      this.round ??= new Round(this, itinerary);
    }
    if (itinerary && this.round) this.round.itinerary = itinerary;
    await this.read();
    if (this.round) this.round.follow();
    else this.draw();
  }

  /** @param {import("./catalog.js").Catalog} catalog */
  offerTypes({ types }) {
    const content = controls.read();
    // A type is never chosen for something that is typed already.
    const usual = types.length === 1 ? types[0].code : content.type || this.entries[0]?.content.type;
    controls.offerTypes(types, drafts.isBlank(content) ? usual : content.type);
  }

  /** Call it when the type or the key may have changed. */
  async followType() {
    this.photo.follow(this.owner, this.key, controls.chosenType()?.photo);
    this.draw();
    // If it does not arrive, entries go without a place.
    if (controls.chosenType()?.place) this.place ??= await import("./place.js").catch(() => undefined);
    this.place?.follow(Boolean(controls.chosenType()?.place));
  }

  /** What depends on the chosen type and source. */
  draw() {
    const { type, source, unlisted } = controls.read();
    const atStop = this.round?.stop;
    const code = atStop?.code ?? this.meaning(source, unlisted)?.[0];
    // A stop's state came with its round, so that going on to the next costs no request.
    this.already.ask(type, atStop ? "" : code);
    const standing = code
      ? (this.round?.standingNow() ??
        this.already.today(this.entries, type, this.codesOf(code), this.round?.heardOf(type, code)))
      : undefined;
    this.already.show(standing, controls.chosenType()?.unit);
    controls.hintQuantity();
    this.round?.drawStop(standing);
  }

  /** The source that a text means. A search is slow, and most keys change another field.
   * @param {string} text @param {string} unlisted */
  meaning(text, unlisted) {
    if (!text || unlisted) return;
    const { catalog } = this;
    if (this.meant?.text !== text || this.meant.catalog !== catalog)
      this.meant = { text, catalog, source: named(catalog?.sources ?? [], text) };
    return this.meant.source;
  }

  /** With those of the sources that were merged into it. @param {string} code */
  codesOf(code) {
    return [code, ...(this.catalog?.merged?.find(([into]) => into === code)?.[1] ?? [])];
  }

  suggest() {
    if (this.catalog)
      showSuggestions(byId("sources"), this.catalog.sources, byId("source").value, this.entries);
  }

  /** Show which source the text means, and return its code. */
  nameSource({ source, unlisted } = controls.read()) {
    const meant = this.meaning(source, unlisted);
    if (meant) showChosen(meant[0], meant[1]);
    else document.querySelector(".chosen")?.remove();
    return meant?.[0];
  }

  /** A stop's source was not typed. */
  isBlank() {
    return drafts.isBlank({ ...controls.read(), ...(this.round?.stop && { source: "" }) });
  }

  typed() {
    this.typedAt = Date.now();
    unsaved.keep(this);
    this.draw();
  }

  /** @param {string} key @param {Record<string, string>} content */
  take(key, content) {
    this.key = this.element.token.value = key;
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
    if (this.busy) return;
    this.round?.fillFee();
    // Taps that come during a save, or just after it on the emptied form, are the same tap.
    if (performance.now() - this.emptiedAt < SAME_TAP && this.isBlank()) return;
    this.busy = true;
    try {
      const entry = await save(this);
      if (!entry) return;
      this.startNext(entry);
      this.onSaved(entry);
    } catch {
      this.outcome.notSaved(
        say("storage"),
        button(say("send-directly"), "quiet", () => sendDirectly(this)),
      );
    } finally {
      this.busy = false;
    }
  }

  /** @param {Entry} entry */
  startNext(entry) {
    this.entries = [entry, ...this.entries.filter(({ number }) => number !== entry.number)];
    this.empty();
    this.emptiedAt = performance.now();
    this.outcome.showLast(entry);
    scrollTo(0, 0);
    this.round?.openNext(entry.content.source);
    if (!this.round?.stop) this.outcome.element.focus({ preventScroll: true });
  }
}

/** Safari lays its keyboard over the page, and Save must stay above it. */
function clearKeyboard() {
  const { height, offsetTop, scale } = /** @type {VisualViewport} */ (window.visualViewport);
  const covered = scale > 1.01 ? 0 : Math.max(0, innerHeight - height - offsetTop);
  document.documentElement.style.setProperty("--keyboard", `${covered}px`);
}
