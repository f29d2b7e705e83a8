// Entries, totals and the line that counts what is not yet confirmed.

import { wire } from "./batches.js";
import { button, el, say, show, site } from "./dom.js";
import { writeMoment, writeNumber } from "./formats.js";
import { receipt } from "./keys.js";
import { thousandths } from "./numbers.js";
import * as store from "./store.js";
import { readTime, toTheSecond, wallClock } from "./times.js";

/** @typedef {import("./store.js").Entry} Entry */

/** @param {string | number} quantity @param {string} unit */
export const amount = (quantity, unit) => `${writeNumber(quantity, site.formats)}\u00a0${unit}`;

/** @param {Entry} entry @param {number} [nextTry] @param {boolean} [advise] */
export function item(entry, nextTry, advise = true) {
  const now = entry.record ?? entry.summary;
  const stuck = entry.pending === 1 && advise && entry.why;
  const advice = stuck && [say(`why-${entry.why}`), say("safe")].join(" ");
  const retry = entry.pending === 1 && entry.state !== "signin" && nextTry;
  return el(
    "li",
    { "data-key": entry.key },
    el(
      entry.url ? "a" : "div",
      { href: entry.url },
      el("span", { class: "what" }, now.source),
      el(
        "strong",
        { class: ["void", "discarded"].includes(entry.state) ? "struck" : undefined },
        amount(now.quantity, now.unit),
      ),
      el(
        "small",
        {},
        `${writeMoment(entry.saved_at, site.zone, site.formats)} · ${now.type} · `,
        el("span", { class: "code" }, now.receipt ?? receipt(entry.key)),
      ),
      el("span", { class: "state", "data-state": entry.state }, say(entry.state)),
      !entry.pending && entry.reason && el("small", {}, el("q", {}, entry.reason)),
      !entry.pending && entry.was && el("small", {}, say("recovered")),
      entry.late && el("small", { class: "error" }, say("late")),
      advice && el("small", {}, advice),
      !!retry && el("small", {}, say("next-try", { time: toTheSecond(retry, site.zone).slice(11) })),
    ),
  );
}

/** @param {Element} section @param {Entry[]} entries @param {number} [nextTry] @param {Entry} [advised] */
export function list(section, entries, nextTry, advised) {
  section.toggleAttribute("hidden", !entries.length);
  // The same advice is given once.
  const given = new Set([advised?.why]);
  const items = entries.map((entry) => item(entry, nextTry, !given.has(entry.why) && !!given.add(entry.why)));
  show(/** @type {Element} */ (section.querySelector("ul")), ...items);
}

/** What the server has confirmed is kept apart from what it has not. @param {Element} section @param {Entry[]} entries */
export function totals(section, entries) {
  const today = wallClock(Date.now(), site.zone).slice(0, 10);
  /** @type {Map<string, {unit: string, sums: [number, number]}>} */
  const types = new Map();
  const counted = new Set();
  for (const entry of entries) {
    const { type, unit, quantity, collected_at } = entry.record ?? entry.summary;
    const when = collected_at ?? readTime(entry.content.collected_at, site.zone) ?? entry.saved_at;
    const day = wallClock(when, site.zone);
    const live = entry.record && entry.state !== "void" && !counted.has(entry.url);
    if (!day.startsWith(today) || !(entry.pending || live)) continue;
    counted.add(entry.url);
    const total = types.get(type) ?? { unit, sums: [0, 0] };
    total.sums[entry.pending] += thousandths(quantity);
    types.set(type, total);
  }
  section.toggleAttribute("hidden", !types.size);
  const figures = [...types].map(
    ([
      type,
      {
        unit,
        sums: [confirmed, pending],
      },
    ]) =>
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

/** @param {Element} line @param {Entry[]} pending @param {() => void} send */
export function count(line, pending, send) {
  line.classList.toggle("warn", pending.length > 0);
  line.setAttribute("data-pending", String(pending.length));
  const signIn = pending.some(({ state }) => state === "signin");
  show(
    line,
    el(
      "span",
      { role: "status" },
      pending.length ? say("pending", { count: pending.length }) : say("all-confirmed"),
    ),
    signIn ? signInLink() : pending.length > 0 && button(say("send-now"), "link", send),
  );
}

export const signInLink = () => el("a", { href: "/accounts/login/" }, say("sign-in"));

/** @param {{id: string, name: string}} user */
export function rescueButton(user) {
  return button(say("rescue"), "link", async () => {
    const entries = (await store.list(user.id, 1)).map(wire);
    const file = {
      counterfoil_rescue: 1,
      owner: user.id,
      name: user.name,
      phone: await store.fact("phone"),
      entries,
    };
    const href = URL.createObjectURL(new Blob([JSON.stringify(file, null, 1)], { type: "application/json" }));
    el("a", {
      href,
      download: `counterfoil-rescue-${wallClock(Date.now(), site.zone).slice(0, 10)}.json`,
    }).click();
  });
}
