// Where photos lie among the phone's facts. They have no store of their own: adding one would need an upgrade,
// which an old tab can hold up, and which an older release could not open.
//
// A picture is kept for as long as a mark names its id. The mark's shelf says what it is kept for:
// a `draft` (by its key), an entry whose photo is `waiting`, or one that can `spare` it (both by number).

import { result, transact } from "./database.js";

/** @typedef {"draft" | "waiting" | "spare"} Shelf */

const DROPPED_AT_ONCE = 10;
/** Room that photos must leave, so that a phone that they fill still takes entries. */
export const RESERVE = "room for entries";

/** @param {string} id */
export const pictureName = (id) => ["picture", id];

/** @param {Shelf} shelf @param {string} owner @param {string | number} which */
export const markName = (shelf, owner, which) => ["photo", shelf, owner, which];

/** The names that begin so. @param {string[]} start */
export const under = (...start) => IDBKeyRange.bound(start, [...start, []]);

/** @param {IDBObjectStore} facts @param {IDBKeyRange} range @returns {Promise<{name: any, id: string}[]>} Oldest first. */
export async function marks(facts, range) {
  const [names, ids] = await Promise.all([result(facts.getAllKeys(range)), result(facts.getAll(range))]);
  return names.map((name, n) => ({ name, id: ids[n] })).sort((a, b) => (a.id < b.id ? -1 : 1));
}

/** @param {IDBObjectStore} facts @param {{name: IDBValidKey, id: string}} mark */
export function drop(facts, { name, id }) {
  facts.delete(name);
  facts.delete(pictureName(id));
}

/** Move an entry's mark to where its status now puts it.
 * @param {IDBObjectStore} facts @param {import("./store.js").Entry} entry */
export function shelve(facts, { owner, number, photo, photo_state }) {
  if (!photo) return;
  const waiting = photo_state === "waiting";
  facts.delete(markName(waiting ? "spare" : "waiting", owner, number));
  facts.put(photo, markName(waiting ? "waiting" : "spare", owner, number));
}

/** A write that a full phone makes room for, by dropping photos that have been sent. @type {typeof transact} */
export async function makingRoom(mode, work) {
  try {
    return await transact(mode, work);
  } catch (error) {
    if (!isFull(error) || !((await dropSome(under("photo", "spare"))) || (await freeReserve()))) throw error;
    return makingRoom(mode, work);
  }
}

const freeReserve = () =>
  transact("readwrite", async (_, facts) => {
    const held = await result(facts.count(RESERVE));
    facts.delete(RESERVE);
    return held > 0;
  });

/** @param {any} error */
export const isFull = (error) => error?.name === "QuotaExceededError";

/** Whether there were any. @param {IDBKeyRange} range */
export const dropSome = (range) =>
  transact("readwrite", async (_, facts) => {
    const oldest = (await marks(facts, range)).slice(0, DROPPED_AT_ONCE);
    for (const mark of oldest) drop(facts, mark);
    return oldest.length > 0;
  });
