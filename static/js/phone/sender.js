// When a page sends: on demand, on coming online, and on a timer that backs off.

import * as catalog from "./catalog.js";
import { backoff } from "./exchange.js";
import * as itinerary from "./itinerary.js";
import { fullRound, leanRound } from "./queue.js";
import * as store from "./store.js";

const LONGEST_WAIT = 300_000; // Between full rounds, which tell the office that the phone is there.

export class Sender {
  failures = 0;
  running = false;
  again = false;
  fullIsDue = false;
  reported = -Infinity; // When the last full round ended.
  stopped = false;
  timer = 0;
  /** @type {number | undefined} */
  nextTry;
  /** @type {string | undefined} */
  why;
  fetching = false;
  /** @type {{version: number, withStops: boolean} | undefined} What is still to be fetched. */
  wanted;
  /** @type {import("./uploads.js").Uploader | undefined} */
  photos;

  /** @param {string} owner @param {() => void} onChange
   * @param {() => void} onCatalog The phone has the server's catalog, whichever tab fetched it. */
  constructor(owner, onChange, onCatalog) {
    this.owner = owner;
    this.onChange = onChange;
    this.onCatalog = onCatalog;
    addEventListener("online", () => this.sendNow());
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) this.send();
      else if (this.running || this.failures || this.photos?.left) askForBackgroundSync();
    });
  }

  /** A full round, or after a save a lean one if that will do. @param {{justSaved?: boolean}} [cause] */
  async send({ justSaved = false } = {}) {
    if (!justSaved) this.fullIsDue = true;
    this.again = true; // If a round is running, it may have missed what was just saved.
    if (this.running || this.stopped) return;
    this.running = true;
    this.nextTry = undefined;
    while (this.again) {
      this.again = false;
      const notForSave = this.fullIsDue;
      /** @type {import("./queue.js").Result} */
      const { why, catalog } = await this.round().catch(() => ({ why: "storage" }));
      this.why = why;
      this.failures = why ? this.failures + 1 : 0;
      // Not awaited: a slow download must not hold up the next entry.
      if (catalog !== undefined) this.refresh(catalog, notForSave);
    }
    this.running = false;
    this.setTimer();
    this.onChange();
    this.sendPhotos().catch(() => {}); // The next round tries again.
  }

  /** Apart from the rounds, so that no entry waits for one. */
  async sendPhotos() {
    if (!(await store.countPhotos(this.owner))) return;
    const { Uploader } = await import("./uploads.js");
    this.photos ??= new Uploader(this, askForBackgroundSync);
    await this.photos.wake();
  }

  /** A person who asks is not kept waiting for a photo's next try. */
  sendNow() {
    this.photos?.hurry();
    this.send();
  }

  async round() {
    clearTimeout(this.timer);
    const pending = await store.list(this.owner, 1);
    // A new page has met no failure yet, and one in another tab is known only by the entries that it stopped.
    const untested = pending.some(({ left, why }) => !left && (why || this.reported < 0));
    const doubtful = this.failures > 0 || !navigator.onLine || untested;
    if (!this.fullIsDue && !doubtful && this.untilReport() > 0) {
      if (pending.length === 0) return {}; // The round before took it.
      // One that another tab has tried may be in a report as unsent, which only a full round takes back.
      if (pending.length === 1 && pending[0].state === "saved") return leanRound(pending[0], this.onChange);
    }
    this.fullIsDue = false;
    const result = await fullRound(this.owner, { doubtful, onChange: this.onChange });
    this.reported = Date.now();
    return result;
  }

  /** Counted from the last full round, so that lean ones never put the next off. */
  untilReport() {
    const passed = Date.now() - this.reported;
    return passed < 0 ? 0 : Math.max(0, LONGEST_WAIT - passed); // A clock that was set back measures nothing.
  }

  setTimer() {
    const wait = this.failures ? backoff(this.failures) : this.untilReport();
    this.timer = setTimeout(() => this.send(), wait);
    if (this.failures) {
      this.nextTry = Date.now() + wait;
      askForBackgroundSync();
    }
  }

  /** @param {number} version @param {boolean} withStops Not after a save, which is one request. */
  async refresh(version, withStops) {
    // An answer that is on its way may be older than this news, so another is fetched after it.
    this.wanted = { version, withStops: withStops || Boolean(this.wanted?.withStops) };
    if (this.fetching) return;
    this.fetching = true;
    while (this.wanted) {
      const { wanted } = this;
      this.wanted = undefined;
      await this.fetch(wanted).catch(() => {}); // The next round tries again.
    }
    this.fetching = false;
  }

  /** @param {{version: number, withStops: boolean}} wanted */
  async fetch({ version, withStops }) {
    if (await catalog.refresh(version)) this.onChange();
    this.onCatalog();
    // After the catalog, so that no stop names a source that the form lacks.
    if (await itinerary.refresh(this.owner, version, withStops)) this.onChange();
  }
}

/** Only Chromium has it, so the page never counts on it. */
function askForBackgroundSync() {
  navigator.serviceWorker?.ready
    .then((/** @type {any} */ worker) => worker.sync?.register("send"))
    .catch(() => {});
}
