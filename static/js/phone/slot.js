// One draft's photo. Work that ends late changes this, and never the next draft's.

import * as pictures from "./pictures.js";
import { dataAddress, shrink } from "./shrink.js";

/** @typedef {import("./pictures.js").Picture} Picture */

const LARGEST_RAW = 10_000_000; // The server takes no more.

export class Slot {
  /** @type {Picture | undefined} */
  picture;
  preview = "";
  /** The name of the words that say what went wrong. */
  problem = "";
  shrinking = 0;
  opened = false;
  waived = false;
  closed = false;
  /** One step at a time, in the order of the taps. */
  work = Promise.resolve();

  /** @param {import("./photo.js").Draft} draft */
  constructor({ owner, key }) {
    this.owner = owner;
    this.key = key;
  }

  /** Another tab may have changed it, or saved it. */
  async reload() {
    const picture = await pictures.ofDraft(this);
    if (picture?.raw) await this.shrinkStored(picture);
    else await this.showPicture(picture);
  }

  /** @param {Picture} [picture] */
  async showPicture(picture) {
    this.preview = picture ? await dataAddress(pictures.asBlob(picture)) : "";
    this.picture = picture;
  }

  /** The page went before it was shrunk. @param {Picture} raw */
  async shrinkStored(raw) {
    this.picture = raw;
    await this.take(pictures.asBlob(raw), raw.id);
  }

  /** @param {Blob} file @param {string} [storedAs] */
  async take(file, storedAs) {
    const before = storedAs ? undefined : this.picture;
    const id = storedAs ?? pictures.newId();
    const stored = Boolean(storedAs) || (await this.keepRaw(id, file));
    let small;
    try {
      small = await pictures.fromBlob(id, await shrink(file));
    } catch {
      this.problem = "photo-unreadable";
      if (stored && !this.closed) await pictures.give(this, before);
      return this.showPicture(before);
    }
    try {
      if (stored) await pictures.replaceRaw(small);
      else if (!this.closed) await pictures.give(this, small);
    } catch {
      if (!stored) {
        this.problem = "photo-full";
        return;
      }
    }
    await this.showPicture(small);
  }

  /** Shrinking takes seconds on a cheap phone, and the page may go meanwhile. @param {string} id @param {Blob} file */
  async keepRaw(id, file) {
    if (file.size > LARGEST_RAW || this.closed) return false;
    try {
      await pictures.give(this, { ...(await pictures.fromBlob(id, file)), raw: true });
      return true;
    } catch {
      return false;
    }
  }

  async remove() {
    await pictures.give(this);
    await this.showPicture();
  }
}
