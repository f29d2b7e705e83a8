// The phone's database. Every later release must open what this one stored.

import { drop, dropSome, isFull, makingRoom, markName, shelve, under } from "./album.js";
import { result, transact } from "./database.js";
import { sameContent } from "./text.js";
import { HOUR } from "./times.js";

/**
 * What was saved. It is never altered.
 * @typedef {object} Saved
 * @property {1} format
 * @property {string} owner
 * @property {number} number Counts from 1 for each owner, so the office can see a gap.
 * @property {string} key
 * @property {Record<string, string>} content
 * @property {number} saved_at
 * @property {boolean} clock_went_back
 * @property {Summary} summary
 * @property {{latitude: number, longitude: number, accuracy: number}} [location]
 * @property {string} [photo] The id of its picture.
 *
 * @typedef {{type: string, unit: string, source: string, quantity: string, collected_at?: number, receipt?: string,
 *   type_code?: string, source_code?: string, fields?: [string, string][]}} Summary
 *
 * Where it has got to.
 * @typedef {object} Status
 * @property {0 | 1} pending 1 until the server names it with an outcome. A number, so it can be indexed.
 * @property {string} state
 * @property {boolean} [left] It has left the phone at least once, so it may have arrived.
 * @property {boolean} [late] The same content was recorded long before it was saved.
 * @property {string} [why] What stopped the last try.
 * @property {string} [was] Its state before the server forgot it.
 * @property {number} [confirmed] This and the next are by the server's clock.
 * @property {number} [checked]
 * @property {number} [heard] When its outcome last changed, by the phone's clock.
 * @property {string} [fingerprint]
 * @property {string} [reason]
 * @property {string} [url]
 * @property {string[]} [about] The ids of its record and its dispute.
 * @property {Summary} [record]
 * @property {"waiting" | "kept" | "other" | "refused" | "lost"} [photo_state] `lost` if the phone has not kept it.
 * @property {string} [photo_why] Why it was refused, or what stopped the last try.
 *
 * @typedef {Saved & Status} Entry
 */

/** @param {string} name */
export const fact = (name) => transact("readonly", (_, facts) => result(facts.get(name)));

/** @param {string} name @param {(value: any) => any} change */
export const changeFact = (name, change) =>
  makingRoom("readwrite", async (_, facts) => {
    const before = await result(facts.get(name));
    const after = change(before);
    if (after !== before) facts.put(after, name);
    return after;
  });

/**
 * Add an entry, unless its key is in use and `again` is not set.
 * @typedef {Omit<Saved, "format" | "number" | "clock_went_back" | "photo"> & {photoOf?: string}} Fresh
 * @param {Fresh} saved `photoOf` is the key of the draft whose photo it takes. @param {boolean} again
 * @returns {Promise<{entry: Entry, added: boolean}>} The new entry, or the earlier one.
 */
export async function add(saved, again) {
  try {
    return await insert(saved, again);
  } catch (error) {
    // The collection matters more than its photo.
    const its = saved.photoOf && IDBKeyRange.only(markName("draft", saved.owner, saved.photoOf));
    if (!isFull(error) || !its || !(await dropSome(its))) throw error;
    return insert(saved, again);
  }
}

/** In the entry's own transaction, so that no second entry can take the same photo.
 * @param {IDBObjectStore} facts @param {Entry} entry @param {string} draftKey */
async function takePhoto(facts, entry, draftKey) {
  const draft = markName("draft", entry.owner, draftKey);
  entry.photo = await result(facts.get(draft));
  entry.photo_state = entry.photo ? "waiting" : "lost";
  facts.delete(draft);
  shelve(facts, entry);
}

/** @param {Fresh} fresh @param {boolean} again */
const insert = ({ photoOf, ...saved }, again) =>
  makingRoom("readwrite", async (entries, facts) => {
    const counter = `last number of ${saved.owner}`;
    /** @type {[Entry[], number | undefined, number | undefined]} */
    const [earlier, last = 0, serverTime = 0] = await Promise.all([
      result(entries.index("key").getAll([saved.owner, saved.key])),
      result(facts.get(counter)),
      result(facts.get("server time")),
    ]);
    const same = earlier.find((entry) => sameContent(entry.content, saved.content));
    if (same && again && photoOf && !same.photo) {
      await takePhoto(facts, same, photoOf); // It was saved on a form that did not have the photo.
      entries.put(same);
    }
    if (same || (earlier.length && !again)) return { entry: same ?? earlier[0], added: false };
    const clock_went_back = saved.saved_at < serverTime - HOUR;
    /** @type {Entry} */
    const entry = { ...saved, format: 1, number: last + 1, clock_went_back, pending: 1, state: "saved" };
    if (photoOf) await takePhoto(facts, entry, photoOf);
    entries.add(entry);
    facts.put(entry.number, counter);
    return { entry, added: true };
  });

/** @param {string} owner @param {number} number @returns {Promise<Entry>} */
export const get = (owner, number) => transact("readonly", (entries) => result(entries.get([owner, number])));

/** In the order of saving. @param {string} owner @param {0 | 1} pending @returns {Promise<Entry[]>} */
export const list = (owner, pending) =>
  transact("readonly", (entries) => result(entries.index("pending").getAll([owner, pending])));

/** @param {string} owner */
export const countPending = (owner) =>
  transact("readonly", (entries) => result(entries.index("pending").count([owner, 1])));

/** How many wait. @param {string} owner */
export const countPhotos = (owner) =>
  transact("readonly", (_, facts) => result(facts.count(under("photo", "waiting", owner))));

/** @param {IDBObjectStore} facts @param {string} [owner] */
const ownersBut = async (facts, owner) =>
  (await result(facts.getAllKeys()))
    .flatMap((name) => String(name).match(/^last number of (.+)/)?.[1] ?? [])
    .filter((other) => other !== owner);

/** Everyone else who has saved an entry on this phone. @param {string} [owner] */
export const otherOwners = (owner) => transact("readonly", (_, facts) => ownersBut(facts, owner));

/** What everyone else who has used this phone has pending, or waits to send the photo of. @param {string} [owner] */
export const countOthers = (owner) =>
  transact("readonly", async (entries, facts) => {
    let count = 0;
    for (const other of await ownersBut(facts, owner)) {
      const [pending, photos] = await Promise.all([
        result(entries.index("pending").getAllKeys([other, 1])),
        result(facts.getAllKeys(under("photo", "waiting", other))),
      ]);
      // Each of these names ends with the entry's number.
      count += new Set([...pending, ...photos].map((name) => /** @type {unknown[]} */ (name).pop())).size;
    }
    return count;
  });

/** Newest first. @param {string} owner @param {number} count @returns {Promise<Entry[]>} */
export const latest = (owner, count) =>
  transact("readonly", async (entries, facts) => {
    const last = (await result(facts.get(`last number of ${owner}`))) ?? 0;
    return (
      await result(entries.getAll(IDBKeyRange.bound([owner, last - count + 1], [owner, Infinity])))
    ).reverse();
  });

/**
 * Change the status of entries as they stand now, since another tab may have got further.
 * @param {Entry[]} some
 * @param {(entry: Entry) => Partial<Status> | "remove" | undefined} change
 */
export async function update(some, change) {
  if (!some.length) return;
  await makingRoom("readwrite", async (entries, facts) => {
    /** @type {(Entry | undefined)[]} */
    const current = await Promise.all(some.map(({ owner, number }) => result(entries.get([owner, number]))));
    for (const entry of current) {
      const status = entry && change(entry);
      if (!entry || !status) continue;
      const { owner, number, photo } = entry;
      if (status === "remove") {
        entries.delete([owner, number]);
        if (photo) drop(facts, { name: markName("spare", owner, number), id: photo });
      } else {
        entries.put({ ...entry, ...status });
        if (status.photo_state) shelve(facts, { ...entry, ...status });
      }
    }
  });
}
