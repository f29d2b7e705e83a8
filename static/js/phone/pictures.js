// Storing and reading the pictures themselves. album.js says where they lie.

import { drop, makingRoom, markName, marks, pictureName, RESERVE, under } from "./album.js";
import { result, transact } from "./database.js";
import { newKey } from "./keys.js";

/**
 * Bytes and not a Blob, which Safari can lose from its database.
 * @typedef {object} Picture
 * @property {string} id
 * @property {ArrayBuffer} bytes
 * @property {string} type
 * @property {boolean} [raw] As the camera gave it. Until it first leaves, a shrunk one may take its place.
 *
 * @typedef {{owner: string, key: string}} Draft
 * @typedef {import("./store.js").Entry} Entry
 */

const MOST_KEPT = /** @type {const} */ ([
  ["spare", 200], // About 30 MB.
  ["draft", 20],
]);

/** Random, or the browser would compress it. */
const megabyte = () => Array.from({ length: 16 }, () => crypto.getRandomValues(new Uint8Array(2 ** 16)));

/** Ids sort by age. */
export const newId = () => `${String(Date.now()).padStart(14, "0")} ${newKey()}`;

/** @param {Picture} picture */
export const asBlob = ({ bytes, type }) => new Blob([bytes], { type });

/** @param {string} id @param {Blob} blob @returns {Promise<Picture>} */
export const fromBlob = async (id, blob) => ({ id, bytes: await blob.arrayBuffer(), type: blob.type });

/** @param {Draft} draft */
const draftMark = ({ owner, key }) => markName("draft", owner, key);

/** @param {IDBObjectStore} facts @param {string} [id] @returns {Promise<Picture | undefined>} */
const read = async (facts, id) => (id ? result(facts.get(pictureName(id))) : undefined);

/** @param {Entry} entry */
const ofEntry = ({ photo }) => transact("readonly", (_, facts) => read(facts, photo));

/** @param {Draft} draft */
export const ofDraft = (draft) =>
  transact("readonly", async (_, facts) => read(facts, await result(facts.get(draftMark(draft)))));

/** Make it the draft's photo, in place of any other. @param {Draft} draft @param {Picture} [picture] */
export const give = (draft, picture) =>
  // No sent photo is dropped for the sake of a large one that is about to be shrunk.
  (picture?.raw ? transact : makingRoom)("readwrite", async (_, facts) => {
    const name = draftMark(draft);
    const id = await result(facts.get(name));
    if (id) drop(facts, { name, id });
    if (!picture) return;
    if (!(await result(facts.count(RESERVE)))) facts.put(megabyte(), RESERVE);
    facts.put(picture, pictureName(picture.id));
    facts.put(picture.id, name);
  });

/** In place of the raw one with its id, whether that is still a draft's or an entry's by now. @param {Picture} small */
export const replaceRaw = (small) =>
  makingRoom("readwrite", async (_, facts) => {
    if ((await read(facts, small.id))?.raw) facts.put(small, pictureName(small.id));
  });

/** The bytes to send. Every later try sends the same, or the server would take them for another photo.
 * @param {Entry} entry */
export async function leaving(entry) {
  const picture = await ofEntry(entry);
  if (!picture?.raw) return picture;
  return transact("readwrite", async (_, facts) => {
    const latest = await read(facts, picture.id);
    if (latest?.raw) facts.put({ ...latest, raw: false }, pictureName(latest.id));
    return latest;
  });
}

/** The entries whose photos wait, oldest first. @param {string} owner @returns {Promise<Entry[]>} */
export const waiting = (owner) =>
  transact("readonly", async (entries, facts) => {
    const found = await marks(facts, under("photo", "waiting", owner));
    const read = await Promise.all(found.map(({ name }) => result(entries.get(name.slice(2)))));
    return read.filter(Boolean);
  });

/** Drop the oldest of those that no entry waits to send. */
export const trim = () =>
  transact("readwrite", async (_, facts) => {
    for (const [shelf, most] of MOST_KEPT)
      for (const mark of (await marks(facts, under("photo", shelf))).slice(0, -most)) drop(facts, mark);
  });
