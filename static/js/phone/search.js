// Finding sources by what someone types, as in records/catalog/search.py and records/values/folding.py.

import { storable, strip, words } from "./text.js";

/** @typedef {[code: string, name: string, area: string, folded: string]} Source */

const SUGGESTIONS = 8;
const MOST_WORDS = 5;

/**
 * Whether it has a combining class, as accents and Arabic vowel marks do and most Indic vowel signs do not.
 * JavaScript cannot ask. But normalising sorts such marks by class, and these two have the highest and lowest.
 * @param {string} mark
 */
function combines(mark) {
  const between = `\u0345${mark}\u0334`;
  return between.normalize("NFD") !== between;
}

/** Without case or accents. @param {string} text */
export const fold = (text) =>
  text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/\p{M}/gu, (mark) => (combines(mark) ? "" : mark));

/** @param {string[]} source @returns {Source} */
export const index = ([code, name, area]) => [code, name, area, fold(`${code} ${name} ${area}`)];

/**
 * The exact code, then recent ones, then others.
 * @param {Source[]} sources In order of code. @param {string} text @param {string[]} recent Codes, latest first.
 */
export function suggest(sources, text, recent) {
  const wanted = words(fold(storable(text))).slice(0, MOST_WORDS);
  const fitting = sources.filter((source) => wanted.every((word) => source[3].includes(word)));
  const ranks = new Map([...new Set([strip(text), ...recent])].map((code, rank) => [code, rank]));
  const first = fitting
    .filter(([code]) => ranks.has(code))
    .sort(([a], [b]) => Number(ranks.get(a)) - Number(ranks.get(b)));
  return [...new Set([...first, ...fitting.slice(0, SUGGESTIONS)])].slice(0, SUGGESTIONS);
}
