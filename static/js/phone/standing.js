// What has been collected from a source: the server's last word, joined to the phone's own entries. It is pure.

import { thousandths } from "./numbers.js";
import { readTime } from "./times.js";

/**
 * @typedef {import("./store.js").Entry} Entry
 * A record or a held entry, from records/phones/rounds.py. Only the collector's own have an id and a key.
 * @typedef {{id?: string, key?: string, quantity?: number, note?: string, held?: boolean}} Fact
 * @typedef {{type: string, from: number, until: number}} Span
 *
 * @typedef {object} Standing
 * @property {"due" | "done" | "nothing" | "held" | "unsent"} state
 * @property {number} quantity In thousandths.
 * @property {string} [note] The reason for nothing.
 * @property {Entry} [entry] The newest of the phone's own.
 * @property {Entry} [unsent] One that the server has not confirmed.
 */

/** @param {Entry} entry @param {string} zone */
export const collectedAt = ({ record, content, saved_at }, zone) =>
  record?.collected_at ?? readTime(content.collected_at, zone) ?? saved_at;

/** @param {Entry} entry @returns {Fact} */
const factOf = ({ state, record, summary, content }) =>
  state === "held"
    ? { held: true }
    : { quantity: thousandths((record ?? summary).quantity), note: content.note };

/**
 * The phone hears what becomes of its entries, so each takes the place of the server's word on it.
 * @param {Entry[]} entries Newest first. @param {Span} span @param {string} zone
 * @returns {(codes: string[], known?: Fact[]) => Standing} For a source, by its code and its former ones.
 */
export function standings(entries, { type, from, until }, zone) {
  const ids = new Set(entries.flatMap(({ about }) => about ?? []));
  const keys = new Set(entries.filter(({ pending }) => pending).map(({ key }) => key));
  const urls = new Set();
  const counting = entries.filter((entry) => {
    const { state, record, content, url } = entry;
    if (state === "void" || state === "discarded" || (content.unlisted && !record)) return false;
    const at = collectedAt(entry, zone);
    if ((record?.type_code ?? content.type) !== type || at < from || at >= until) return false;
    return !url || (!urls.has(url) && urls.add(url)); // Two entries may have become one record.
  });
  return (codes, known = []) => {
    const own = counting.filter(({ record, content }) =>
      codes.includes(record?.source_code ?? content.source),
    );
    const facts = [
      ...own.map(factOf),
      ...known.filter(({ id = "", key = "" }) => !ids.has(id) && !keys.has(key)),
    ];
    const live = facts.filter(({ held }) => !held);
    const quantity = live.reduce((sum, fact) => sum + Number(fact.quantity), 0);
    const unsent = own.find(({ pending }) => pending);
    /** @type {Standing["state"]} */
    let state = facts.length ? "held" : "due";
    if (live.length) state = quantity ? "done" : "nothing";
    if (unsent) state = "unsent";
    return { state, quantity, note: quantity ? undefined : live[0]?.note, entry: own[0], unsent };
  };
}
