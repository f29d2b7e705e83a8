// Sending photos, each after its entry and on its own retries. The service worker runs this too.
// There is no lock: the server takes the same photo twice as once.

import { backoff, call, Failure } from "./exchange.js";
import * as pictures from "./pictures.js";
import * as store from "./store.js";
import { transition } from "./transitions.js";

/** @typedef {import("./store.js").Entry} Entry */

const OUTCOMES = ["kept", "other", "refused", "unknown"];
const AT_ONCE = 2; // One that hangs leaves a way for the rest. More would starve each other on a weak signal.
const PATIENCE = 30_000;
const SLOWEST = 1.5; // Bytes a millisecond, as on a poor 2G line.

/** The server cannot take a photo before its entry. @param {string} owner */
const sendable = async (owner) => (await pictures.waiting(owner)).filter(({ pending }) => !pending);

/** @param {Entry} entry @returns {Promise<{photo: Entry["photo_state"] | "unknown", reason?: string}>} */
async function put(entry) {
  const picture = await pictures.leaving(entry);
  if (!picture) return { photo: "lost" };
  const { owner, key, fingerprint = "" } = entry;
  const body = pictures.asBlob(picture);
  return call(
    `/phone/photo?${new URLSearchParams({ owner, key, fingerprint })}`,
    { method: "PUT", body },
    (answer) => answer.key === key && answer.fingerprint === fingerprint && OUTCOMES.includes(answer.photo),
    PATIENCE + body.size / SLOWEST,
  );
}

/** One try. @param {Entry} entry @returns {Promise<string | undefined>} Why it must be tried again. */
async function upload(entry) {
  /** @param {import("./transitions.js").Happening} happened */
  const apply = (happened) => store.update([entry], (current) => transition(current, happened));
  try {
    const { photo, reason } = await put(entry);
    if (photo === "unknown") {
      await apply({ what: "doubted" });
      return photo;
    }
    await apply({ what: "photo", state: photo, why: reason });
    await pictures.trim();
  } catch (error) {
    const why = error instanceof Failure ? error.message : "storage";
    await apply({ what: "photo", state: "waiting", why }).catch(() => {});
    return why;
  }
}

/** One try for each, those that have failed before last. @param {string} owner @param {() => void} onChange
 * @returns {Promise<boolean>} Whether any is left. */
export async function sendEach(owner, onChange) {
  const entries = await sendable(owner);
  entries.sort((a, b) => Number(Boolean(a.photo_why)) - Number(Boolean(b.photo_why)));
  let left = false;
  const lane = async () => {
    for (let entry = entries.shift(); entry; entry = entries.shift()) {
      if (await upload(entry)) left = true;
      onChange();
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  return left;
}

/** When a page sends them. */
export class Uploader {
  /** By entry number. @type {Map<number, {count: number, next: number}>} */
  failures = new Map();
  /** @type {Set<number>} */
  sending = new Set();
  left = false;
  timer = 0;

  /**
   * @param {{owner: string, stopped: boolean, why?: string, failures: number, send(): void, onChange(): void}} sender
   * Of the entries. @param {() => void} onFailure
   */
  constructor(sender, onFailure) {
    this.sender = sender;
    this.onFailure = onFailure;
  }

  hurry() {
    for (const failure of this.failures.values()) failure.next = 0;
  }

  /** Start those that are due, and set the timer for the next. */
  async wake() {
    const { sender, failures, sending } = this;
    const busy = new Set(sending); // One that ends during the reading may still be read as waiting.
    const entries = await sendable(sender.owner);
    this.left = entries.length > 0;
    clearTimeout(this.timer);
    // While not even a small request gets through, the sender's own retries find out when one does.
    if (sender.stopped || ["no-answer", "portal", "signin"].includes(sender.why ?? "")) return;
    /** @param {Entry} entry */
    const next = ({ number }) => failures.get(number)?.next ?? -1;
    const idle = entries.filter(({ number }) => !busy.has(number) && !sending.has(number));
    for (const entry of idle.sort((a, b) => next(a) - next(b))) {
      if (sending.size >= AT_ONCE) return;
      const wait = next(entry) - performance.now();
      if (wait > 0) {
        this.timer = setTimeout(() => this.wake().catch(() => {}), wait);
        return;
      }
      this.send(entry).catch(() => {}); // The sender's next round wakes this again.
    }
  }

  /** @param {Entry} entry */
  async send(entry) {
    const { sender, failures, sending } = this;
    sending.add(entry.number);
    const why = await upload(entry);
    sending.delete(entry.number);
    const count = (failures.get(entry.number)?.count ?? 0) + 1;
    if (why) {
      failures.set(entry.number, { count, next: performance.now() + backoff(count) });
      this.onFailure();
    } else failures.delete(entry.number);
    sender.onChange();
    // A round tells a bad photo from a bad network, and sends again an entry that the server has lost.
    if (why && !sender.failures && (count === 1 || why === "unknown")) sender.send();
    await this.wake();
  }
}
