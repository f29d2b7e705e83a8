// Types and sources, kept on the phone.

import * as store from "./store.js";

/**
 * @typedef {{code: string, name: string, unit: string, decimals: number, low: number | null, high: number | null}} Type
 * @typedef {[code: string, name: string, area: string, folded: string]} Source
 * @typedef {{version: number, types: Type[], sources: Source[]}} Catalog
 */

const SUGGESTIONS = 8;

/** Without case or accents. @param {string} text */
const fold = (text) =>
  text
    .toLowerCase()
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "");

/** @returns {Promise<Catalog | undefined>} */
export const load = () => store.fact("catalog");

/** Fetch it if the server's has changed. @param {number} version @returns {Promise<boolean>} Whether it did. */
export async function refresh(version) {
  if (version === (await store.fact("catalog version"))) return false;
  /** @type {Catalog} */
  const catalog = await (await fetch("/phone/catalog", { redirect: "error" })).json();
  for (const source of catalog.sources) source[3] = fold(source.join(" "));
  await store.changeFact("catalog", () => catalog);
  await store.changeFact("catalog version", () => catalog.version);
  return true;
}

/** @param {Catalog} catalog @param {string} code */
export const find = (catalog, code) => catalog.sources.find((source) => source[0] === code);

/** The exact code, then recent ones, then others. @param {Catalog} catalog @param {string} text @param {string[]} recent */
export function suggest(catalog, text, recent) {
  const words = fold(text).split(/\s+/);
  const fitting = catalog.sources.filter((source) => words.every((word) => source[3].includes(word)));
  const ranks = new Map([...new Set([text.trim(), ...recent])].map((code, rank) => [code, rank]));
  const first = fitting
    .filter(([code]) => ranks.has(code))
    .sort(([a], [b]) => Number(ranks.get(a)) - Number(ranks.get(b)));
  return [...new Set([...first, ...fitting.slice(0, SUGGESTIONS)])].slice(0, SUGGESTIONS);
}
