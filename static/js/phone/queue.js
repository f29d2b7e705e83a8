// Sending entries and following them afterwards. It knows nothing of the page, so the service worker runs it too.
// There is no lock: the server takes each key once, so two tabs sending the same entry do no harm.

import { arrived, dueForCheck, fit, MOST, newest, wire } from "./batches.js";
import { exchange, Failure } from "./exchange.js";
import { newKey } from "./keys.js";
import * as store from "./store.js";
import { photoIsMissed, transition } from "./transitions.js";

/**
 * @typedef {import("./store.js").Entry} Entry
 * @typedef {import("./exchange.js").Answer} Answer
 * @typedef {{why?: string, catalog?: number}} Result `why` if it must be tried again.
 */

/** The fact that holds when the server last said what had changed. @param {string} owner */
const sinceMark = (owner) => `last answer for ${owner}`;

/** @param {Entry[]} entries @param {import("./transitions.js").Happening} happened */
const apply = (entries, happened) => store.update(entries, (entry) => transition(entry, happened));

/**
 * A lean round: one request with one entry, and no report. The office goes on believing the last report,
 * so this is only for when that said that nothing was unsent.
 * @param {Entry} entry @param {() => void} onChange @returns {Promise<Result>}
 */
export const leanRound = (entry, onChange) =>
  round(entry.owner, onChange, async () => {
    await leave([entry], onChange);
    const answer = await exchange(entry.owner, { entries: [wire(entry)] });
    return { why: await absorb(answer, [entry]) };
  });

/**
 * A full round: send everything pending, ask after what was sent before, and report on the phone.
 * @param {string} owner
 * @param {{doubtful: boolean, onChange: () => void}} options `doubtful` if there may be no connection.
 * @returns {Promise<Result>}
 */
export const fullRound = (owner, { doubtful, onChange }) =>
  round(owner, onChange, async () => {
    // Ask with nothing first: if that fails, the entries never left, and can truthfully say so.
    // It checks none, so it vouches for none: the server may have been away to be restored.
    if (doubtful) await exchange(owner, await report(owner, await store.list(owner, 1), [], []));
    return drain(owner, onChange);
  });

/** @param {string} owner @param {() => void} onChange @param {() => Promise<Result>} work */
async function round(owner, onChange, work) {
  try {
    return await work();
  } catch (error) {
    const why = error instanceof Failure ? error.message : "storage";
    await apply(await store.list(owner, 1), { what: "failed", why });
    return { why };
  } finally {
    onChange();
  }
}

/** @param {string} owner @param {() => void} onChange @returns {Promise<Result>} */
async function drain(owner, onChange) {
  /** @type {Set<number>} */
  const tried = new Set();
  let confirmed = await store.list(owner, 0);
  let checks = newest(confirmed, await store.fact(sinceMark(owner)));
  /** @type {Answer | undefined} */
  let answer;
  let why, began;
  let alone = 0;
  for (;;) {
    // One reading gives both the batch and the rest. A second could count as unsent an entry that another
    // tab is sending in a lean request, and no report would follow to take that back.
    const pending = await store.list(owner, 1);
    const untried = pending.filter(({ number }) => !tried.has(number));
    const batch = fit(untried, alone ? 1 : MOST.entries);
    if (answer && !batch.length && !checks.length) break;
    await leave(batch, onChange);
    try {
      const unsent = pending.filter((entry) => !batch.includes(entry));
      const told = await report(owner, unsent, checks, confirmed);
      answer = await exchange(owner, { ...told, entries: batch.map(wire) });
      const { now } = answer;
      began ??= now;
      await doubt(answer, [...batch, ...checks], confirmed, began);
      why = (await absorb(answer, [...batch, ...checks])) ?? why;
      // A phone that could not store a name for itself was answered as if lean, with no word of changes.
      if (told.phone) await store.changeFact(sinceMark(owner), () => now);
      confirmed = await store.list(owner, 0);
      checks = dueForCheck(confirmed, now, checks);
    } catch (error) {
      if (!(error instanceof Failure && error.aboutContent && batch.length)) throw error;
      // One entry must not block the others, so these go again one at a time.
      if (batch.length > 1) {
        alone = batch.length;
        continue;
      }
      why = error.message;
      await apply(batch, { what: "failed", why });
    }
    for (const { number } of batch) tried.add(number);
    alone = Math.max(0, alone - 1);
  }
  const aged = /** @type {const} */ ({ what: "aged", now: answer.now });
  const old = confirmed.filter((entry) => transition(entry, aged));
  await apply(old, aged);
  return { why, catalog: answer.catalog };
}

/** @param {Entry[]} batch @param {() => void} onChange */
async function leave(batch, onChange) {
  await apply(batch, { what: "leaving" }).catch(() => {}); // A phone that is full must still be able to send.
  onChange();
}

/** What makes a request full. @param {string} owner @param {Entry[]} unsent @param {Entry[]} checks @param {Entry[]} confirmed */
const report = async (owner, unsent, checks, confirmed) => ({
  phone: await store.changeFact("phone", (name) => name ?? newKey()).catch(() => undefined),
  since: await store.fact(sinceMark(owner)),
  unsent: unsent.length,
  oldest_unsent: unsent[0]?.saved_at,
  arrived: arrived(confirmed),
  checks: checks.map(({ key, number, fingerprint }) => ({ key, number, fingerprint })),
  entries: [],
});

/**
 * Mark the entries that an answer gives cause to ask after.
 * @param {Answer} answer @param {Entry[]} asked @param {Entry[]} confirmed
 * @param {number} began When this round did. What was heard of since needs no asking again.
 */
function doubt(answer, asked, confirmed, began) {
  const changed = new Set(answer.changed);
  const forgotten = answer.entries.some(
    ({ state, number, photo }) =>
      state === "unknown" || asked.some((entry) => entry.number === number && photoIsMissed(entry, photo)),
  );
  const answered = new Set(asked.map(({ number }) => number));
  const suspect = confirmed.filter(
    ({ number, about = [], checked = 0 }) =>
      !answered.has(number) && checked < began && (forgotten || about.some((id) => changed.has(id))),
  );
  return apply(suspect, { what: "doubted" });
}

/**
 * @param {Answer} answer @param {Entry[]} asked As they were before they left.
 * @returns {Promise<string | undefined>} Why some entry is still pending.
 */
async function absorb({ now, entries }, asked) {
  const said = new Map(entries.map((each) => [`${each.key} ${each.number}`, each]));
  const neverLeft = new Set(asked.filter(({ left }) => !left).map(({ number }) => number));
  /** @type {string | undefined} */
  let why;
  await store.update(asked, (entry) => {
    const status = transition(entry, {
      what: "answered",
      now,
      clock: Date.now(),
      said: said.get(`${entry.key} ${entry.number}`),
      firstTry: neverLeft.has(entry.number),
    });
    if (typeof status === "object") why = status.why ?? why;
    return status;
  });
  await store.changeFact("server time", () => now);
  return why;
}
