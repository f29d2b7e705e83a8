// The photos that go into a rescue file.

import * as pictures from "./pictures.js";
import { dataAddress } from "./shrink.js";

const MOST_BYTES = 6_000_000; // A third more as text, and still small enough to pass on in a message.
const MOST_PHOTOS = 60; // As in rescue_files.py.

/**
 * Those that wait, oldest first, as far as they fit. `confirmed` are their entries that are not pending.
 * @param {string} owner
 */
export async function gather(owner) {
  /** By entry number, in Base64. @type {Record<number, string>} */
  const photos = {};
  const confirmed = [];
  let room = MOST_BYTES;
  let leftOut = 0;
  for (const entry of await pictures.waiting(owner)) {
    const picture = await pictures.leaving(entry).catch(() => undefined);
    if (!picture || picture.bytes.byteLength > room || Object.keys(photos).length === MOST_PHOTOS) {
      leftOut += 1;
      continue;
    }
    room -= picture.bytes.byteLength;
    photos[entry.number] = (await dataAddress(pictures.asBlob(picture))).split(",")[1];
    if (!entry.pending) confirmed.push(entry);
  }
  return { photos, confirmed, leftOut };
}
