// The rescue file. It comes with the page, since a browser with no service worker could not fetch it when stuck.

import { wire } from "./batches.js";
import { ask, button, el, say, site } from "./dom.js";
import * as store from "./store.js";
import { wallClock } from "./times.js";

/** @typedef {import("./store.js").Entry} Entry */

const MOST_ENTRIES = 5000; // As in rescue_files.py.
const MOST_BYTES = 10_000_000; // With the photos, within the 20 MB that the server takes.

/**
 * Confirmed entries go in too, since the server may have lost them. It leaves alone those that it has.
 * @param {import("./who.js").User} user @param {boolean} [withSentPhotos]
 */
export const rescueButton = (user, withSentPhotos) =>
  button(say("rescue"), "link", async () => {
    const all = await store.latest(user.id, Infinity);
    const kept = thatFit(all);
    const wanted = kept.filter((entry) => entry.photo && (withSentPhotos || entry.photo_state === "waiting"));
    // The entries go even if their photos cannot be read.
    const { photos = undefined, leftOut = 0 } = (await photosOf(wanted).catch(() => {})) ?? {};
    const file = {
      counterfoil_rescue: 1,
      owner: user.id,
      name: user.name,
      phone: await store.fact("phone"),
      entries: kept.map(written),
      photos,
    };
    const day = wallClock(Date.now(), site.zone).slice(0, 10);
    el("a", {
      href: URL.createObjectURL(new Blob([JSON.stringify(file)], { type: "application/json" })),
      download: `counterfoil-rescue-${[day, user.name].filter(Boolean).join("-")}.json`,
    }).click();
    const missing = [
      kept.length < all.length && say("entries-left-out", { count: all.length - kept.length }),
      leftOut && say("photos-left-out", { count: leftOut }),
    ].filter(Boolean);
    if (missing.length) ask(missing.join(" "), "photos-understood");
  });

/** With its last state, so that the office is told of a decision that was lost. @param {Entry} entry */
const written = (entry) => ({
  ...wire(entry.pending ? entry : { ...entry, was: entry.state }),
  source_name: entry.summary?.source,
});

/**
 * What still waits has first claim, and then the newest. They come back in the order of saving.
 * @param {Entry[]} entries
 */
function thatFit(entries) {
  const urgency = (/** @type {Entry} */ entry) => entry.pending * 2 + Number(entry.photo_state === "waiting");
  let room = MOST_BYTES;
  return [...entries]
    .sort((a, b) => urgency(b) - urgency(a) || b.number - a.number)
    .slice(0, MOST_ENTRIES)
    .filter((entry) => {
      room -= new TextEncoder().encode(JSON.stringify(written(entry))).length;
      return room >= 0;
    })
    .sort((a, b) => a.number - b.number);
}

/** @param {Entry[]} entries */
async function photosOf(entries) {
  if (entries.length) return (await import("./photo_rescue.js")).gather(entries);
}
