// What a source's receipt says. It is pure.

import { writeNumber } from "./formats.js";
import { receipt } from "./keys.js";
import { collectedAt } from "./standing.js";
import { wallClock } from "./times.js";

/**
 * From an entry, or from records/web/receipts.py.
 * @typedef {object} Facts
 * @property {string} state One of the server's, or "unsent".
 * @property {import("./store.js").Summary} summary
 * @property {string} collector
 * @property {[string, string][]} details Labels and texts. Never the note, which is for the office.
 * @property {number} [as_of] When the server said so.
 *
 * @typedef {Pick<typeof import("./dom.js").site, "name" | "contact" | "zone" | "formats" | "words">} Site
 */

/** @param {import("./store.js").Entry} entry @param {string} collector @param {Site} site @returns {Facts} */
export function factsOf(entry, collector, { zone, words }) {
  const { pending, state, record, summary, content, about = [] } = entry;
  const typed = { ...summary, source_code: content.unlisted ? "" : content.source };
  // The phone is not told what the office made of these.
  const asTyped = !record || (state === "accepted" && about.length === 1);
  /** @type {Facts["details"]} */
  const details = [[words["label-reference"], content.reference], ...(summary.fields ?? [])];
  return {
    state: pending ? "unsent" : state,
    summary: { receipt: receipt(entry.key), ...(record ?? typed), collected_at: collectedAt(entry, zone) },
    collector,
    details: asTyped ? details : [],
    as_of: pending ? undefined : entry.checked || entry.confirmed,
  };
}

/** @param {Facts} facts @param {Site} site */
export function worded({ state, summary, collector, details, as_of }, site) {
  const { words } = site;
  const { source, source_code: code, type, quantity, unit } = summary;
  const moment = (time = 0) => (time ? wallClock(time, site.zone).replace("T", " ") : "");
  const standing = words[`slip-${state}`] ?? words[state];
  const amount = `${writeNumber(quantity, site.formats)}\u00a0${unit}`;
  const from = code && code !== source ? `${source} (${code})` : source;
  const when = moment(summary.collected_at);
  const rows = [
    [words["slip-collected"], when],
    [words["slip-collector"], collector],
    ...details,
    [words["slip-as-of"], moment(as_of)],
  ].filter(([, text]) => text);
  const lines = [site.name, standing, `${type} ${amount}`, from, when, `${words.slip} ${summary.receipt}`];
  // One no-break space would cut an SMS from 160 letters to 70.
  const message = lines
    .filter(Boolean)
    .join("\n")
    .replace(/[\u00a0\u202f]/g, " ");
  return { standing, amount, from, rows, message };
}
