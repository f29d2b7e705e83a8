// When a page sends: on demand, on coming online, and on a timer that backs off.

import * as catalog from "./catalog.js";
import { sync } from "./queue.js";

const LONGEST_WAIT = 300_000;

export class Sender {
  failures = 0;
  running = false;
  again = false;
  stopped = false;
  timer = 0;
  /** @type {number | undefined} */
  nextTry;
  /** @type {string | undefined} */
  why;
  /** @type {Promise<unknown> | undefined} */
  fetching;

  /** @param {string} owner @param {() => void} onChange @param {() => void} onCatalog */
  constructor(owner, onChange, onCatalog) {
    this.owner = owner;
    this.onChange = onChange;
    this.onCatalog = onCatalog;
    addEventListener("online", () => this.send());
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) this.send();
      else if (this.running || this.failures) askForBackgroundSync();
    });
  }

  async send() {
    this.again = true; // If a round is running, it may have missed what was just saved.
    if (this.running || this.stopped) return;
    this.running = true;
    clearTimeout(this.timer);
    this.nextTry = undefined;
    while (this.again) {
      this.again = false;
      const options = { doubtful: this.failures > 0 || !navigator.onLine, onChange: this.onChange };
      const round = await sync(this.owner, options).catch(() => ({ why: "storage", catalog: undefined }));
      this.why = round.why;
      this.failures = round.why ? this.failures + 1 : 0;
      // Not awaited: a slow download must not hold up the next entry.
      if (round.catalog !== undefined) this.refresh(round.catalog);
    }
    this.running = false;
    // The jitter keeps a whole team's phones from returning in step.
    const wait = this.failures
      ? Math.min(LONGEST_WAIT, 1000 * 2 ** this.failures) * (0.5 + Math.random() / 2)
      : LONGEST_WAIT;
    this.timer = setTimeout(() => this.send(), wait);
    if (this.failures) {
      this.nextTry = Date.now() + wait;
      askForBackgroundSync();
    }
    this.onChange();
  }

  /** @param {number} version */
  refresh(version) {
    this.fetching ??= catalog
      .refresh(version)
      .then((changed) => changed && this.onCatalog())
      .catch(() => {}) // The next round tries again.
      .finally(() => {
        this.fetching = undefined;
      });
  }
}

/** Only Chromium has it, so the page never counts on it. */
function askForBackgroundSync() {
  navigator.serviceWorker?.ready
    .then((/** @type {any} */ worker) => worker.sync?.register("send"))
    .catch(() => {});
}
