// What can be told to be wrong before saving, while the collector is still there to mend it.

import { find } from "./catalog.js";
import { readQuantity } from "./numbers.js";

const LONGEST = { source: 200, reference: 64, note: 2000 };
const TYPED_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?)?$/;

/** Like 2025-03-30T14:05, on the site's clock. @param {number} time @param {string} zone */
export const wallClock = (time, zone) =>
  new Date(time).toLocaleString("sv", { timeZone: zone }).replace(" ", "T").slice(0, 16);

/**
 * @param {Record<string, string>} content
 * @param {{decimals?: number, catalog?: import("./catalog.js").Catalog, mark: string, zone: string, now?: number}} known
 *   `now` is left out where the phone's clock is known to be wrong.
 */
export function check(content, { decimals, catalog, mark, zone, now }) {
  /** @type {Record<string, [string, Record<string, string | number>?]>} */
  const problems = {};
  if (decimals === undefined) problems.type = ["type"];

  const source = catalog && !content.unlisted ? find(catalog, content.source) : undefined;
  if (!content.source) problems.source = [content.unlisted ? "source-unnamed" : "source-empty"];
  else if (catalog && !source && !content.unlisted) problems.source = ["source-unknown"];

  const { number = "", problem, values } = readQuantity(content.quantity, decimals ?? 3, mark);
  if (problem) problems.quantity = [problem, values];

  if (content.collected_at) {
    const [, day, time = "00:00", offset] = TYPED_TIME.exec(content.collected_at) ?? [];
    const latest = (now ?? Infinity) + 3600_000;
    if (!day || day < "1900" || Number.isNaN(Date.parse(`${day}T${time}`))) problems.collected_at = ["time"];
    else if (
      now &&
      (offset ? Date.parse(content.collected_at) > latest : `${day}T${time}` > wallClock(latest, zone))
    ) {
      problems.collected_at = ["future"];
    }
  }
  for (const [name, longest] of Object.entries(LONGEST)) {
    if ([...content[name]].length > longest) problems[name] = ["long", { longest }];
  }
  return { problems, quantity: number, source: source?.[1] ?? content.source };
}
