// My list as the server wrote it, joined to what the phone has heard since.

import { photoState } from "./display.js";
import { thousandths } from "./numbers.js";

/** @typedef {import("./store.js").Entry} Entry */

/** The news that the page was fetched again for. @type {Set<string>} */
const fetchedFor = new Set();
/** @param {Entry} entry */
const news = ({ number, heard }) => `${number} ${heard}`;
let fetching = false;

/** Heard of since the page was asked for, so the server may have written it too soon. @param {Entry} entry */
export const isNews = (entry) =>
  !entry.pending && Number(entry.heard) >= performance.timeOrigin && !fetchedFor.has(news(entry));

/** Whether the server's list has it, though its answer may be lost. @param {Entry} entry @param {Entry[]} all */
export function isListed({ url, left, key, number, summary }, all) {
  if (url) return Boolean(document.querySelector(`[data-listed] > [href="${url}"]`));
  const first = !all.some((other) => other.key === key && other.number < number);
  const row = `[data-listed="${key} ${thousandths(summary.quantity)}"]`;
  return Boolean(left && first && document.querySelector(row));
}

/** Only the phone knows what has become of a photo that the server lacks. @param {Entry[]} entries */
export function showPhotos(entries) {
  for (const entry of entries.filter(({ url, photo_state }) => url && photo_state)) {
    const row = document.querySelector(`[data-listed] > [href="${entry.url}"]`);
    for (const old of row?.querySelectorAll("[data-photo], [data-photo-why]") ?? []) old.remove();
    row?.append(...photoState(entry));
  }
}

/** @param {Entry[]} entries The news. @param {Element} source @param {() => void} onFetched */
export async function fetchAgain(entries, source, onFetched) {
  if (fetching || !entries.length) return;
  fetching = true;
  const before = document.querySelector("main");
  const swap = { source, target: "main", select: "main", swap: "outerHTML" };
  await /** @type {any} */ (window).htmx.ajax("GET", location.href, swap).catch(() => {});
  fetching = false;
  if (document.querySelector("main") === before) return; // The next round tries again.
  for (const entry of entries) fetchedFor.add(news(entry));
  onFetched();
}
