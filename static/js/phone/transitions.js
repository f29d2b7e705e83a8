// How an entry's status changes. It is pure: no storage, network, clock or page.

import { DAY } from "./times.js";

/**
 * @typedef {import("./store.js").Entry} Entry
 * @typedef {import("./store.js").Status} Status
 *
 * What an answer says of one entry: its outcome, or the state "unknown", or why to `retry`.
 * @typedef {Pick<Partial<Status>, "state" | "fingerprint" | "reason" | "url" | "about" | "record" | "late">
 *   & {retry?: string, photo?: "kept" | "waiting"}} Said
 * `firstTry` if the entry had never left the phone before this request.
 * @typedef {{what: "answered", now: number, said?: Said, firstTry?: boolean, clock?: number}} Answered
 *
 * Each `now` is by the server's clock, and `clock` is the phone's.
 * @typedef {{what: "leaving"} | {what: "failed", why: string} | Answered | {what: "doubted"}
 *   | {what: "aged", now: number} | {what: "photo", state: Status["photo_state"], why?: string}} Happening
 */

const KEPT = 30 * DAY;

/**
 * @param {Entry} entry As it stands now: another tab may have got further than the caller knows.
 * @param {Happening} happened
 * @returns {Partial<Status> | "remove" | undefined} What changes, if anything.
 */
export function transition(entry, happened) {
  switch (happened.what) {
    // Stored before the request goes, so that a crash cannot leave it claiming never to have left.
    case "leaving":
      return entry.pending ? { state: "unconfirmed", left: true } : undefined;
    case "failed":
      return entry.pending ? failed(entry, happened.why) : undefined;
    case "answered":
      return answered(entry, happened);
    // The office changed something of its, or the server has forgotten others. It is due to be asked after.
    case "doubted":
      return { checked: 0 };
    case "photo": {
      const { state, why } = happened;
      const news = entry.photo_state === "waiting" && (state !== "waiting" || why !== entry.photo_why);
      return news ? { photo_state: state, photo_why: why } : undefined;
    }
    case "aged": {
      const settled = !entry.pending && entry.state !== "held" && entry.photo_state !== "waiting";
      return settled && Number(entry.confirmed) < happened.now - KEPT ? "remove" : undefined;
    }
  }
}

/** @param {Entry} entry @param {string} why */
function failed(entry, why) {
  const stuck = entry.left ? "unconfirmed" : "waiting";
  const state = why === "signin" ? "signin" : stuck;
  return entry.state === state && entry.why === why ? undefined : { state, why };
}

/**
 * An entry stops being sent only if the answer names it with an outcome.
 * @param {Entry} entry @param {Answered} answer @returns {Partial<Status> | undefined}
 */
function answered(entry, { now, said = {}, firstTry, clock }) {
  const { state, retry = "server", fingerprint, reason, url, about, record, late } = said;
  if (!entry.pending && Number(entry.checked) > now) return; // Another tab has heard since.
  if (!state) return entry.pending ? { why: retry } : undefined;
  if (state === "unknown") {
    if (entry.pending) return;
    const forgotten = { was: entry.state, record: undefined, url: undefined };
    return { pending: 1, state: "waiting", left: false, ...forgotten, ...photoAfter(entry, "waiting") };
  }
  const news = state !== entry.state || JSON.stringify(record) !== JSON.stringify(entry.record);
  return {
    pending: 0,
    // Long since recorded, though this entry had never been sent: it may be a second collection.
    late: entry.late || (late && firstTry && !entry.was),
    why: undefined,
    confirmed: entry.pending || state !== entry.state ? now : entry.confirmed,
    checked: now,
    heard: news ? clock : entry.heard,
    state,
    fingerprint,
    reason,
    url,
    about,
    record,
    ...photoAfter(entry, said.photo),
  };
}

/** The server once had a photo for it, and now has none. @param {Entry} entry @param {Said["photo"]} onServer */
export const photoIsMissed = ({ photo_state }, onServer) =>
  onServer === "waiting" && (photo_state === "kept" || photo_state === "other");

/**
 * That the server has a photo never confirms this one, which may be another.
 * @param {Entry} entry @param {Said["photo"]} onServer @returns {Partial<Status> | undefined}
 */
function photoAfter(entry, onServer) {
  if (photoIsMissed(entry, onServer)) return { photo_state: "waiting" };
  // One was added from the receipt, so there is nothing left to warn of.
  const failed = entry.photo_state === "lost" || entry.photo_state === "refused";
  if (onServer === "kept" && failed) return { photo_state: undefined, photo_why: undefined };
}
