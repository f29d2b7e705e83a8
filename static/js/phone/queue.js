// Sending entries and following them afterwards. It knows nothing of the page, so the service worker runs it too.
// There is no lock: the server takes each key once, so two tabs sending the same entry do no harm.

import { newKey } from "./keys.js";
import * as store from "./store.js";

/** @typedef {import("./store.js").Entry} Entry */

const DAY = 86400_000;
const BATCH = { entries: 50, bytes: 180_000, checks: 300 };
const PATIENCE = 20_000;

class Failure extends Error {
  /** @param {string} why @param {boolean} [aboutContent] Something in this batch may be the cause. */
  constructor(why, aboutContent = false) {
    super(why);
    this.aboutContent = aboutContent;
  }
}

/**
 * One round: send everything pending, and ask after what was sent before.
 * @param {string} owner
 * @param {{doubtful: boolean, onChange: () => void}} options `doubtful` if there may be no connection.
 * @returns {Promise<{why?: string, catalog?: number}>} `why` if it must be tried again.
 */
export async function sync(owner, { doubtful, onChange }) {
  /** @type {Set<number>} */
  const tried = new Set();
  let confirmed = await store.list(owner, 0);
  // A restore loses the newest first, so these are asked after every time.
  let checks = confirmed.slice(-5);
  /** @type {any} */
  let answer;
  let why, began;
  let alone = 0;
  try {
    // Ask with nothing first: if that fails, the entries never left, and can truthfully say so.
    if (doubtful) await exchange(owner, [], []);
    for (;;) {
      const untried = (await store.list(owner, 1)).filter(({ number }) => !tried.has(number));
      const batch = fit(untried, alone ? 1 : BATCH.entries);
      if (answer && !batch.length && !checks.length) break;
      // A phone that is full must still be able to send.
      await store
        .update(batch, (entry) => (entry.pending ? { state: "unconfirmed", left: true } : undefined))
        .catch(() => {});
      onChange();
      try {
        answer = await exchange(owner, batch, checks);
        began ??= answer.now;
        why = (await absorb(answer, [...batch, ...checks], confirmed, began)) ?? why;
        confirmed = await store.list(owner, 0);
        checks = dueForCheck(confirmed, answer.now, checks);
      } catch (error) {
        if (!(error instanceof Failure && error.aboutContent && batch.length)) throw error;
        // One entry must not block the others, so these go again one at a time.
        if (batch.length > 1) {
          alone = batch.length;
          continue;
        }
        why = error.message;
        await store.update(batch, (entry) => (entry.pending ? { why: error.message } : undefined));
      }
      for (const { number } of batch) tried.add(number);
      alone = Math.max(0, alone - 1);
    }
    const old = confirmed.filter(
      (entry) => entry.state !== "held" && Number(entry.confirmed) < answer.now - 30 * DAY,
    );
    await store.update(old, (entry) => (entry.pending ? undefined : "remove"));
    return { why, catalog: answer.catalog };
  } catch (error) {
    const why = error instanceof Failure ? error.message : "storage";
    await store.update(await store.list(owner, 1), (entry) => {
      const state = why === "signin" ? "signin" : entry.left ? "unconfirmed" : "waiting";
      return entry.pending && (entry.state !== state || entry.why !== why) ? { state, why } : undefined;
    });
    return { why };
  } finally {
    onChange();
  }
}

/** An entry as the server and a rescue file take it. @param {Entry} entry */
export const wire = ({ format, key, number, content, saved_at, clock_went_back, was }) => ({
  format,
  key,
  number,
  content,
  saved_at,
  clock_went_back,
  was,
});

/** @param {Entry[]} entries @param {number} most */
function fit(entries, most) {
  let bytes = 0;
  return entries.slice(0, most).filter((entry, index) => {
    bytes += new TextEncoder().encode(JSON.stringify(wire(entry))).length;
    return index === 0 || bytes < BATCH.bytes;
  });
}

/** @param {Entry[]} confirmed @param {number} now @param {Entry[]} justAsked */
function dueForCheck(confirmed, now, justAsked) {
  const due = confirmed.filter(({ checked = 0 }) => checked < now - DAY).slice(-BATCH.checks);
  // If asking did not settle the very same ones, asking again would go on for ever.
  const stuck =
    due.length === justAsked.length && due.every((entry, n) => entry.number === justAsked[n].number);
  return stuck ? [] : due;
}

/** @param {string} owner @param {Entry[]} batch @param {Entry[]} checks */
async function exchange(owner, batch, checks) {
  const sending = new Set(batch.map(({ number }) => number));
  const rest = (await store.list(owner, 1)).filter(({ number }) => !sending.has(number));
  const body = JSON.stringify({
    owner,
    phone: await store.changeFact("phone", (name) => name ?? newKey()).catch(() => undefined),
    clock: Date.now(),
    since: await store.fact(`last answer for ${owner}`),
    unsent: rest.length,
    oldest_unsent: rest[0]?.saved_at,
    entries: batch.map(wire),
    checks: checks.map(({ key, number, fingerprint }) => ({ key, number, fingerprint })),
  });
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), PATIENCE);
  let response, text;
  try {
    const headers = { "Content-Type": "application/json" };
    response = await fetch("/phone/sync", {
      method: "POST",
      headers,
      body,
      redirect: "manual",
      signal: giveUp.signal,
    });
    text = await response.text();
  } catch {
    throw new Failure("no-answer");
  } finally {
    clearTimeout(timer);
  }
  const ours = response.headers.has("Counterfoil-Release");
  if (ours && response.status === 401) throw new Failure("signin");
  if (response.status >= 400) throw new Failure("server", [400, 403, 413, 500].includes(response.status));
  // A captive portal answers 200 as well. Only JSON that names the owner is the server's word.
  try {
    const answer = JSON.parse(text);
    if (answer.owner === owner && Array.isArray(answer.entries)) return answer;
  } catch {}
  throw new Failure("portal");
}

/**
 * Take in an answer. An entry stops being sent only if the answer names it with an outcome.
 * @param {any} answer @param {Entry[]} asked  @param {Entry[]} confirmed
 * @param {number} began When this round did. What was heard of since needs no asking again.
 * @returns {Promise<string | undefined>} Why some entry is still pending.
 */
async function absorb(answer, asked, confirmed, began) {
  const said = new Map(answer.entries.map((/** @type {any} */ each) => [`${each.key} ${each.number}`, each]));
  const changed = new Set(answer.changed);
  const forgotten = answer.entries.some((/** @type {any} */ each) => each.state === "unknown");
  const answered = new Set(asked.map(({ number }) => number));
  const suspect = confirmed.filter(
    ({ number, about = [], checked = 0 }) =>
      !answered.has(number) && checked < began && (forgotten || about.some((id) => changed.has(id))),
  );
  await store.update(suspect, () => ({ checked: 0 }));

  const firstTime = new Set(asked.filter(({ left, was }) => !left && !was).map(({ number }) => number));
  let why;
  await store.update(asked, (entry) => {
    const {
      state,
      retry = "server",
      fingerprint,
      reason,
      url,
      about,
      record,
      late,
    } = said.get(`${entry.key} ${entry.number}`) ?? {};
    if (!entry.pending && Number(entry.checked) > answer.now) return; // Another tab has heard since.
    if (state === "unknown") {
      return entry.pending
        ? undefined
        : { pending: 1, state: "waiting", left: false, was: entry.state, record: undefined, url: undefined };
    }
    if (!state) {
      if (entry.pending) why = retry;
      return entry.pending ? { why: retry } : undefined;
    }
    const confirmed = entry.pending || state !== entry.state ? answer.now : entry.confirmed;
    return {
      pending: 0,
      // Long since recorded, though this entry had never been sent: it may be a second collection.
      late: entry.late || (late && firstTime.has(entry.number)),
      why: undefined,
      confirmed,
      checked: answer.now,
      state,
      fingerprint,
      reason,
      url,
      about,
      record,
    };
  });
  await store.changeFact(`last answer for ${answer.owner}`, () => answer.now);
  await store.changeFact("server time", () => answer.now);
  return why;
}
