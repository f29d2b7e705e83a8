// The photos that go into a rescue file.

import * as pictures from "./pictures.js";
import { dataAddress } from "./shrink.js";

const MOST_BYTES = 6_000_000; // A third more as text, and still small enough to pass on in a message.
const MOST_PHOTOS = 60; // As in rescue_files.py.

/**
 * As far as they fit: those that wait, oldest first, and then those that were sent, newest first.
 * @param {import("./store.js").Entry[]} entries In the order of saving.
 */
export async function gather(entries) {
  /** By entry number, in Base64. @type {Record<number, string>} */
  const photos = {};
  const waiting = entries.filter(({ photo_state }) => photo_state === "waiting");
  const sent = entries.filter(({ photo_state }) => photo_state === "kept").reverse();
  let room = MOST_BYTES;
  let leftOut = 0;
  for (const entry of [...waiting, ...sent]) {
    const picture = await pictures.leaving(entry).catch(() => undefined);
    if (!picture && entry.photo_state === "kept") continue; // The phone has dropped its copy.
    if (!picture || picture.bytes.byteLength > room || Object.keys(photos).length === MOST_PHOTOS) {
      leftOut += 1;
      continue;
    }
    room -= picture.bytes.byteLength;
    photos[entry.number] = (await dataAddress(pictures.asBlob(picture))).split(",")[1];
  }
  return { photos, leftOut };
}
