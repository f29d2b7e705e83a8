// Entries, totals and the line that counts what is not yet confirmed.

import { button, el, say, show, site } from "./dom.js";
import { writeMoment, writeNumber } from "./formats.js";
import { receipt } from "./keys.js";
import { collectedAt } from "./standing.js";
import { toTheSecond } from "./times.js";

/** @typedef {import("./store.js").Entry} Entry */

/** @param {string | number} quantity @param {string} unit */
export const amount = (quantity, unit) => `${writeNumber(quantity, site.formats)}\u00a0${unit}`;

/** The numbers of the entries that are unfolded, so that they stay so when redrawn. @type {Set<number>} */
const unfolded = new Set();

/** @param {Entry} entry @param {number} [nextTry] @param {boolean} [advise] */
export function item(entry, nextTry, advise = true) {
  const { record, content, pending, state } = entry;
  const now = record ?? entry.summary;
  const code = record ? record.source_code : !content.unlisted && content.source;
  const advice = pending === 1 && advise && entry.why && [say(`why-${entry.why}`), say("safe")].join(" ");
  const retry = pending === 1 && state !== "signin" && nextTry;
  const sameSlip = entry.about?.length === 1 && record?.receipt && record.receipt !== receipt(entry.key);
  const row = [
    el(
      "span",
      { class: "what" },
      el("bdi", {}, now.source),
      " ",
      code && code !== now.source && el("span", { class: "muted" }, "(", el("bdi", {}, code), ")"),
    ),
    el(
      "strong",
      { class: ["void", "discarded"].includes(state) ? "struck" : undefined },
      amount(now.quantity, now.unit),
    ),
    el(
      "small",
      {},
      `${writeMoment(collectedAt(entry, site.zone), site.zone, site.formats)} · `,
      el("bdi", {}, now.type),
      " · ",
      el("span", { class: "code" }, now.receipt ?? receipt(entry.key)),
    ),
    entry.summary.fields?.length && state !== "corrected" ? ownFields(entry.summary.fields) : undefined,
    el("span", { class: "state", "data-state": state }, say(state)),
    ...photoState(entry),
    !pending && entry.reason && el("small", {}, el("q", {}, entry.reason)),
    !pending && entry.was && el("small", {}, say("recovered")),
    sameSlip && el("small", { class: "error" }, say("same-slip")),
    entry.late && el("small", { class: "error" }, say("late")),
    advice && el("small", {}, advice),
    !!retry && el("small", {}, say("next-try", { time: toTheSecond(retry, site.zone).slice(11) })),
  ];
  const onlyHere = pending || state === "held";
  const body = onlyHere ? foldable(entry, el("summary", {}, ...row)) : el("a", { href: entry.url }, ...row);
  const slip = el(
    "button",
    { type: "button", class: "link", "data-slip": String(entry.number) },
    say("slip"),
  );
  return el("li", { "data-key": entry.key }, body, slip);
}

/** As they were typed. @param {[string, string][]} fields */
const ownFields = (fields) =>
  el(
    "small",
    {},
    ...fields.flatMap(([label, text], n) => [n > 0 && " · ", el("bdi", {}, `${label}: ${text}`)]),
  );

const PHOTO_TONES = { waiting: "info", kept: "good", other: "warn", refused: "bad", lost: "bad" };

/** The name of the words that explain its photo's state. @param {Entry} entry */
function photoReason({ photo_state: state, photo_why: why, pending }) {
  if (state === "waiting" && why && !pending) return `why-${why}`;
  if (state === "refused") return why?.startsWith("too-") ? "photo-too-large" : "photo-unfit";
  if (state === "other") return "photo-has-other";
  if (state === "lost") return "photo-add";
}

/** @param {Entry} entry */
export function photoState(entry) {
  const state = entry.photo_state;
  if (!state) return [];
  const words = say(`photo-${state === "other" ? "refused" : state}`);
  const badge = el("span", { class: `state ${PHOTO_TONES[state]}`, "data-photo": state }, words);
  const reason = photoReason(entry);
  return reason ? [badge, el("small", { "data-photo-why": "" }, say(reason))] : [badge];
}

/** It opens with no signal, to all that was saved. @param {Entry} entry @param {Element} summary */
function foldable({ number, content, summary: shown, url }, summary) {
  const details = el("details", { open: unfolded.has(number) ? "" : undefined }, summary);
  const fill = () => {
    unfolded[details.hasAttribute("open") ? "add" : "delete"](number);
    while (summary.nextSibling) summary.nextSibling.remove();
    if (!unfolded.has(number)) return;
    const facts = site.fields.map(({ name, kind }) => {
      const typed = kind === "time" ? content[name]?.replace("T", " ") : content[name];
      const text =
        kind === "type" ? shown.type : kind === "quantity" ? amount(shown.quantity, shown.unit) : typed;
      return text && el("div", {}, el("dt", {}, say(`label-${name}`)), el("dd", {}, el("bdi", {}, text)));
    });
    details.append(
      el("dl", { class: "facts" }, ...facts),
      el("p", { class: "hint" }, url ? el("a", { href: url }, say("see-why")) : say("if-wrong")),
    );
  };
  details.addEventListener("toggle", fill);
  fill();
  return details;
}

/** Entries that became one record are one row. @param {Entry[]} entries @param {Entry} [shown] Elsewhere. */
export function onceEach(entries, shown) {
  const seen = new Set([shown?.url]);
  return entries.filter(({ url }) => !url || (!seen.has(url) && seen.add(url)));
}

/** @param {Element} section @param {Entry[]} entries @param {number} [nextTry] @param {Entry} [ticket] */
export function list(section, entries, nextTry, ticket) {
  // The same advice is given once.
  const given = new Set([ticket?.why]);
  const items = onceEach(entries, ticket).map((entry) =>
    item(entry, nextTry, !given.has(entry.why) && !!given.add(entry.why)),
  );
  section.toggleAttribute("hidden", !items.length);
  show(/** @type {Element} */ (section.querySelector("ul")), ...items);
}

/**
 * @param {Element} line @param {Entry[]} pending
 * @param {{others: number, photos: number, signIn: boolean}} besides @param {() => void} send
 */
export function count(line, pending, besides, send) {
  const { others, photos } = besides;
  const count = pending.length;
  line.classList.toggle("warn", count + others + photos > 0);
  line.setAttribute("data-photos", String(photos));
  line.setAttribute("data-pending", String(count));
  const signIn = pending.some(({ state }) => state === "signin") || besides.signIn;
  const ofPhotos = photos > 0 && say("photos-waiting", { count: photos });
  const words = count
    ? say("pending", { count })
    : ofPhotos || say(others ? "yours-confirmed" : "all-confirmed");
  show(
    line,
    el("span", { role: "status" }, words),
    signIn ? signInLink() : count + photos > 0 && button(say("send-now"), "link", send),
    count > 0 && photos > 0 && el("small", {}, ofPhotos),
    others > 0 && el("small", {}, say("others", { count: others })),
  );
}

export const signInLink = () => el("a", { href: "/accounts/login/" }, say("sign-in"));
