// Each person's rounds, kept on the phone as the server last told them.

import { makingRoom } from "./album.js";
import { result } from "./database.js";
import { call } from "./exchange.js";
import * as store from "./store.js";
import { DAY } from "./times.js";

/**
 * From records/phones/rounds.py. Its days and hours are the site's.
 * @typedef {{code: string, name: string, usual: string | null}} Stop
 * @typedef {import("./standing.js").Span & {id: string, day: string, edition: number, name: string, fee: boolean,
 *   hours: string, keep_until: number, known: Record<string, import("./standing.js").Fact[]>}} Day
 * @typedef {{version: number, at: number, days: Day[], stops: Record<number, Stop[]>,
 *   phones?: Record<string, Record<string, string>>}} Itinerary `phones` is by edition, and then by source.
 */

/** @param {string} owner */
const name = (owner) => `rounds of ${owner}`;

/** @param {string} owner @returns {Promise<Itinerary | undefined>} */
export async function load(owner) {
  const kept = await store.fact(name(owner));
  const lean = withoutPastNumbers(kept);
  if (lean !== kept) await store.changeFact(name(owner), withoutPastNumbers).catch(() => {});
  return lean;
}

/** A loan ends with no word from the server. @param {Itinerary | undefined} kept */
function withoutPastNumbers(kept) {
  if (!kept?.phones) return kept;
  const toCome = kept.days.filter(({ keep_until }) => keep_until > Date.now());
  const all = Object.entries(kept.phones);
  const theirs = all.filter(([id]) => toCome.some(({ edition }) => String(edition) === id));
  return theirs.length === all.length ? kept : { ...kept, phones: Object.fromEntries(theirs) };
}

/** They come again with the person's next sign-in. @param {IDBObjectStore} facts @param {string} owner */
export async function forgetNumbers(facts, owner) {
  const kept = await result(facts.get(name(owner)));
  if (kept) facts.put({ ...kept, phones: {} }, name(owner));
}

/** @param {string} owner @param {string} [code] A source's. */
export async function phoneNumber(owner, code) {
  const numbers = Object.values((await load(owner))?.phones ?? {}).flatMap((its) => Object.entries(its));
  return numbers.find(([source]) => source === code)?.[1] ?? "";
}

/**
 * Someone with no round asks once a day, and when the set-up has changed.
 * @param {string} owner @param {number} version The server's. @param {boolean} withStops Ask what became of each.
 * @returns {Promise<boolean>} Whether it asked.
 */
export async function refresh(owner, version, withStops) {
  const kept = await load(owner);
  const holds = kept?.version === version && Math.abs(Date.now() - kept.at) < DAY;
  if (holds && !(withStops && kept.days.length)) return false;
  const told = await call("/phone/rounds", {}, (answer) => answer.owner === owner);
  // While the answer was on its way, another tab may have had a newer one, or the phone changed hands.
  await makingRoom("readwrite", async (_, facts) => {
    const [now, holder] = await Promise.all([result(facts.get(name(owner))), result(facts.get("user"))]);
    if (now?.at !== kept?.at && now?.at > told.at) return;
    facts.put(holder?.id === owner ? told : { ...told, phones: {} }, name(owner));
  });
  return true;
}
