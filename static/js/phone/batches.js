// What goes into a request: which entries are sent, asked after and reported as arrived. It is pure.

import { DAY } from "./times.js";

/** @typedef {import("./store.js").Entry} Entry */

export const MOST = { entries: 50, bytes: 180_000, checks: 300 };
const ALWAYS_CHECKED = 5;

/** An entry as the server and a rescue file take it. @param {Entry} entry */
export function wire(entry) {
  const { format, key, number, content, saved_at, clock_went_back, was, location, photo } = entry;
  const sent = { format, key, number, content, saved_at, clock_went_back, was, location };
  // A server that lost the entry may have lost its source too, and given the code to another.
  return { ...sent, photo: photo ? true : undefined, source_name: was && entry.summary?.source };
}

/** @param {Entry[]} entries @param {number} most */
export function fit(entries, most) {
  let bytes = 0;
  return entries.slice(0, most).filter((entry, index) => {
    bytes += new TextEncoder().encode(JSON.stringify(wire(entry))).length;
    return index === 0 || bytes < MOST.bytes;
  });
}

/**
 * What a full round always asks after. A restore loses the newest first, but it may have come at any moment
 * since the last full answer. So these are the newest at that answer, and all that went in lean requests since.
 * @param {Entry[]} confirmed @param {number} [since]
 */
export function newest(confirmed, since = Infinity) {
  const earlier = confirmed.filter(({ checked = 0 }) => checked <= since);
  const later = confirmed.filter(({ checked = 0 }) => checked > since);
  return [...earlier.slice(-ALWAYS_CHECKED), ...later].slice(0, MOST.checks);
}

/** @param {Entry[]} confirmed @param {number} now @param {Entry[]} justAsked */
export function dueForCheck(confirmed, now, justAsked) {
  const due = confirmed.filter(({ checked = 0 }) => checked < now - DAY).slice(-MOST.checks);
  // If asking did not settle the very same ones, asking again would go on for ever.
  const stuck =
    due.length === justAsked.length && due.every((entry, n) => entry.number === justAsked[n].number);
  return stuck ? [] : due;
}

/**
 * Their numbers as runs of [first, last]. One in doubt is left out: the server may have lost it.
 * @param {Entry[]} confirmed In the order of saving.
 */
export function arrived(confirmed) {
  /** @type {[number, number][]} */
  const runs = [];
  for (const { number } of confirmed.filter(({ checked }) => checked)) {
    const run = runs[runs.length - 1];
    if (run?.[1] === number - 1) run[1] = number;
    else runs.push([number, number]);
  }
  return runs;
}
