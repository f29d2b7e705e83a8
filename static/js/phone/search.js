// Finding sources by what someone types, as in records/catalog/search.py.

import { fold } from "./folding.js";
import { storable, strip, words } from "./text.js";

/** @typedef {[code: string, name: string, area: string, folded: string, formerCodes: string[]]} Source */

export const SUGGESTIONS = 8;
const MOST_WORDS = 5;

/**
 * @param {[string, string, string, ...unknown[]]} source
 * @param {Map<string, string[]>} [merged] The former codes of each. @returns {Source}
 */
export function index([code, name, area], merged) {
  return [code, name, area, ` ${[code, name, area].map(fold).join(" \t ")} `, merged?.get(code) ?? []];
}

/** @param {Source[]} sources @param {string} text */
function byCode(sources, text) {
  const typed = strip(text);
  const exact = sources.filter((source) => source[0] === typed || source[4].includes(typed));
  if (exact.length) return exact;
  const folded = fold(typed);
  const start = ` ${folded} \t`;
  return sources.filter(
    (source) => source[3].startsWith(start) || source[4].some((code) => fold(code) === folded),
  );
}

/** @param {Source[]} sources @param {string} text */
function byName(sources, text) {
  const whole = `\t ${fold(text)} \t`;
  return sources.filter((source) => source[3].includes(whole));
}

/** The one source that this code or whole name can mean. @param {Source[]} sources @param {string} text */
export function named(sources, text) {
  const coded = byCode(sources, text);
  const found = coded.length ? coded : byName(sources, text);
  return found.length === 1 ? found[0] : undefined;
}

/**
 * The code, the whole name, recent ones, whole words, then others.
 * @param {Source[]} sources In order of code. @param {string} text @param {string[]} recent Codes, latest first.
 */
export function suggest(sources, text, recent, most = SUGGESTIONS) {
  const folded = fold(storable(text));
  const wanted = words(folded).slice(0, MOST_WORDS);
  const fitting = sources.filter((source) => wanted.every((word) => source[3].includes(word)));
  let coded = byCode(sources, text);
  if (!coded.length && /^\d+$/.test(folded)) {
    const padded = new RegExp(`^0+${folded}$`);
    coded = fitting.filter(([code]) => padded.test(code));
  }
  const ranks = new Map([...new Set(recent)].map((code, rank) => [code, rank]));
  const lately = fitting
    .filter(([code]) => ranks.has(code))
    .sort(([a], [b]) => Number(ranks.get(a)) - Number(ranks.get(b)));
  const whole = fitting.filter((source) => wanted.every((word) => source[3].includes(` ${word} `)));
  const tiers = [coded, byName(fitting, text), lately, whole, fitting];
  return [...new Set(tiers.flatMap((tier) => tier.slice(0, most)))].slice(0, most);
}
