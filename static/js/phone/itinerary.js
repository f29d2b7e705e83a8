// Each person's rounds, kept on the phone as the server last told them.

import { call } from "./exchange.js";
import * as store from "./store.js";
import { DAY } from "./times.js";

/**
 * From records/phones/rounds.py. Its days and hours are the site's.
 * @typedef {{code: string, name: string, usual: string | null}} Stop
 * @typedef {import("./standing.js").Span & {id: string, day: string, edition: number, name: string, fee: boolean,
 *   hours: string, known: Record<string, import("./standing.js").Fact[]>}} Day
 * @typedef {{version: number, at: number, days: Day[], stops: Record<number, Stop[]>}} Itinerary
 */

/** @param {string} owner */
const name = (owner) => `rounds of ${owner}`;

/** @param {string} owner @returns {Promise<Itinerary | undefined>} */
export const load = (owner) => store.fact(name(owner));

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
  await store.changeFact(name(owner), () => told);
  return true;
}
