// Types and sources, kept on the phone.

import { result, transact } from "./database.js";
import { site } from "./dom.js";
import { index } from "./search.js";
import * as store from "./store.js";

/**
 * @typedef {{fields?: import("./kinds.js").Field[], place?: boolean, photo?: "optional" | "required",
 *   money?: boolean}} Asks
 * @typedef {{code: string, name: string, unit: string, decimals: number, low: number | null, high: number | null} & Asks} Type
 * @typedef {object} Catalog
 * @property {number} version
 * @property {Type[]} types
 * @property {import("./search.js").Source[]} sources
 * @property {[string, string[]][]} [merged] A source's code, and those of the ones merged into it.
 * @property {string} [indexed_by]
 * @property {string} [cursor] The last change that it has.
 *
 * @typedef {{version: number, types: Type[], cursor: string, more: boolean, afresh: boolean,
 *   sources: [string, string, string][], retired: string[], merged: [string, string][]}} Piece
 */

const PIECE = "catalog after ";
const PATIENCE = 120000;

/** Another release may have folded the names in another way. @param {Catalog | undefined} catalog */
function indexed(catalog) {
  if (!catalog || catalog.indexed_by === site.release) return catalog;
  const merged = new Map(catalog.merged);
  const sources = catalog.sources.map((source) => index(source, merged));
  return { ...catalog, sources, indexed_by: site.release };
}

/** @returns {Promise<Catalog | undefined>} */
export async function load() {
  const kept = await store.fact("catalog");
  const catalog = indexed(kept);
  if (catalog !== kept) {
    // Unless a newer one came meanwhile. A phone that is full indexes it again next time.
    await store
      .changeFact("catalog", (now) => (now.version === kept.version ? catalog : now))
      .catch(() => {});
  }
  return catalog;
}

/** @param {string} cursor @returns {Promise<Piece>} */
async function fetchPiece(cursor) {
  const stop = new AbortController();
  setTimeout(() => stop.abort(), PATIENCE);
  const answer = await fetch(`/phone/catalog?after=${cursor}`, { redirect: "error", signal: stop.signal });
  const piece = await answer.json();
  if (typeof piece.cursor !== "string") throw new Error("Not a piece of the catalog");
  // Kept, so that a download that is cut off goes on from here.
  if (piece.more) await store.changeFact(PIECE + cursor, () => piece);
  return piece;
}

/** @param {Catalog | undefined} kept @param {Piece[]} pieces @returns {Catalog} */
function brought(kept, pieces) {
  const sources = new Map(kept?.sources.map((source) => [source[0], source]));
  const became = new Map();
  for (const [code, former] of kept?.merged ?? []) for (const each of former) became.set(each, code);
  for (const piece of pieces) {
    if (piece.afresh) for (const map of [sources, became]) map.clear();
    for (const source of piece.sources) sources.set(source[0], index(source));
    for (const code of piece.retired) sources.delete(code);
    for (const [code, into] of piece.merged) {
      sources.delete(code);
      became.set(code, into);
    }
  }
  const merged = new Map();
  for (const [code, into] of became) merged.set(into, [...(merged.get(into) ?? []), code]);
  for (const [code, source] of sources) source[4] = merged.get(code) ?? [];
  const { version, types, cursor } = pieces[pieces.length - 1];
  const inOrder = [...sources.values()].sort(([a], [b]) => (a < b ? -1 : 1));
  return { version, types, cursor, sources: inOrder, merged: [...merged], indexed_by: site.release };
}

/**
 * Fetch what has changed. The phone goes on using what it had until all of that has come.
 * @param {number} version The server's. @returns {Promise<boolean>} Whether anything had.
 */
export async function refresh(version) {
  const had = await store.fact("catalog version");
  if (version === had) return false;
  const kept = await load();
  const pieces = [];
  const passed = new Set(); // Stored pieces from before a restore must not lead round in a circle.
  let cursor = kept?.cursor ?? "";
  for (let more = true; more; ) {
    /** @type {Piece} */
    const piece = (!passed.has(cursor) && (await store.fact(PIECE + cursor))) || (await fetchPiece(cursor));
    pieces.push(piece);
    passed.add(cursor);
    ({ cursor, more } = piece);
  }
  const catalog = brought(kept, pieces);
  const overtaken = await transact("readwrite", async (_, facts) => {
    if ((await result(facts.get("catalog version"))) !== had) return true;
    facts.put(catalog, "catalog");
    facts.put(catalog.version, "catalog version");
    facts.delete(IDBKeyRange.bound(PIECE, `${PIECE}~`));
  });
  // Another tab stored one meanwhile, which may be the newer. So go on from that.
  if (overtaken) await refresh(catalog.version);
  return true;
}
