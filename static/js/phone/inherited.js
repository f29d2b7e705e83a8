// What waits here under an account that a restore lost, and that the office has since brought in as this person's.

import { call } from "./exchange.js";
import * as store from "./store.js";

const AT_ONCE = 50; // The keys go in the address.

/** Nobody can sign in to send those, so they would be counted as waiting for ever. @param {string} heir */
export async function settle(heir) {
  for (const owner of await store.otherOwners(heir)) {
    const all = await store.latest(owner, Infinity);
    // The answer goes by key, so it cannot speak for two versions of one.
    const waiting = all
      .filter(({ pending, photo_state }) => pending || photo_state === "waiting")
      .filter((entry) => !all.some((other) => other !== entry && other.key === entry.key));
    while (waiting.length) {
      const some = waiting.splice(0, AT_ONCE);
      const query = new URLSearchParams(some.map(({ key }) => ["key", key]));
      const { photos } = await call(`/phone/rescued?${query}`, {}, (answer) => answer.owner === heir);
      const arrived = some.filter(({ key }) => key in photos);
      if (!arrived.length) break; // They are another collector's, who will send them.
      await store.update(arrived, ({ key, pending, photo_state }) => ({
        ...(pending && { pending: 0, state: "held" }),
        ...(photo_state === "waiting" && photos[key] && { photo_state: "kept" }),
      }));
    }
  }
}
