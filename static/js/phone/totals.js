// Today's totals, for the list that opens with no signal. Only that page loads this.

import { amount, onceEach } from "./display.js";
import { el, say, show, site } from "./dom.js";
import { thousandths } from "./numbers.js";
import { collectedAt } from "./standing.js";
import { wallClock } from "./times.js";

/** @typedef {import("./store.js").Entry} Entry */

/** What the server has confirmed is kept apart from what it has not. @param {Element} section @param {Entry[]} entries */
export function showTotals(section, entries) {
  const today = wallClock(Date.now(), site.zone).slice(0, 10);
  /** @type {Map<string, {type: string, unit: string, sums: [number, number]}>} */
  const types = new Map();
  for (const entry of onceEach(entries)) {
    const { type, type_code = entry.content.type, unit, quantity } = entry.record ?? entry.summary;
    const live = entry.record && entry.state !== "void";
    if (!wallClock(collectedAt(entry, site.zone), site.zone).startsWith(today) || !(entry.pending || live))
      continue;
    const total = types.get(`${type_code} ${unit}`) ?? { type, unit, sums: [0, 0] };
    total.sums[entry.pending] += thousandths(quantity);
    types.set(`${type_code} ${unit}`, total);
  }
  section.toggleAttribute("hidden", !types.size);
  const figures = [...types.values()].map(({ type, unit, sums: [confirmed, pending] }) =>
    el(
      "li",
      {},
      el("span", {}, type),
      el("strong", {}, amount(confirmed / 1000, unit)),
      pending > 0 && el("small", {}, say("plus-pending", { amount: amount(pending / 1000, unit) })),
    ),
  );
  show(/** @type {Element} */ (section.querySelector("ul")), ...figures);
}
