// What is typed and not yet saved, by owner and key. Unlike IndexedDB, localStorage has it before the page can go.

import { tidy } from "./text.js";

/** @typedef {{key: string, content: Record<string, string>, at: number, sent?: boolean, halfTyped?: string[]}} Draft */

/** @param {string} owner @param {string} key @param {Omit<Draft, "key">} [draft] None removes it. */
export function keep(owner, key, draft) {
  const name = `draft ${owner} ${key}`;
  try {
    localStorage.removeItem(name); // If the phone is full, no draft is better than an older one.
    if (draft) localStorage.setItem(name, JSON.stringify({ ...draft, key }));
  } catch {}
}

/** Newest first. @param {string} owner @returns {Draft[]} */
export function of(owner) {
  try {
    return Object.keys(localStorage)
      .filter((name) => name.startsWith(`draft ${owner} `))
      .map((name) => JSON.parse(localStorage[name]))
      .sort((a, b) => b.at - a.at);
  } catch {
    return [];
  }
}

/** The type alone is nothing typed: the form starts with one. @param {Record<string, string>} content */
export const isBlank = (content) => Object.entries(content).every(([name, text]) => name === "type" || !text);

/** Whether all of it is in what was saved. @param {Record<string, string>} content @param {Record<string, string>} saved */
export const isPartOf = (content, saved) =>
  Object.entries(content).every(([name, text]) => !text || text === tidy(saved[name] ?? ""));
