// Types and sources, kept on the phone.

import { site } from "./dom.js";
import { index } from "./search.js";
import * as store from "./store.js";

/**
 * @typedef {{code: string, name: string, unit: string, decimals: number, low: number | null, high: number | null}} Type
 * @typedef {object} Catalog
 * @property {number} version
 * @property {Type[]} types
 * @property {import("./search.js").Source[]} sources
 * @property {[string, string[]][]} [merged] A source's code, and those of the ones merged into it.
 * @property {string} [indexed_by]
 */

/** Another release may have folded the names in another way. @param {Catalog | undefined} catalog */
function indexed(catalog) {
  if (!catalog || catalog.indexed_by === site.release) return catalog;
  const merged = new Map(catalog.merged);
  const sources = catalog.sources.map((source) => index(source, merged));
  return { ...catalog, sources, indexed_by: site.release };
}

/** @returns {Promise<Catalog | undefined>} */
export async function load() {
  const kept = await store.fact("catalog");
  const catalog = indexed(kept);
  if (catalog !== kept) {
    // Unless a newer one came meanwhile. A phone that is full indexes it again next time.
    await store
      .changeFact("catalog", (now) => (now.version === kept.version ? catalog : now))
      .catch(() => {});
  }
  return catalog;
}

/** Fetch it if the server's has changed. @param {number} version @returns {Promise<boolean>} Whether it did. */
export async function refresh(version) {
  if (version === (await store.fact("catalog version"))) return false;
  /** @type {Catalog} */
  const catalog = await (await fetch("/phone/catalog", { redirect: "error" })).json();
  await store.changeFact("catalog", () => indexed(catalog));
  await store.changeFact("catalog version", () => catalog.version);
  return true;
}
