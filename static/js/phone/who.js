// Who has the phone. The server says so in a cookie, which a page from the cache can read too.

import { makingRoom } from "./album.js";
import { result } from "./database.js";
import { forgetNumbers } from "./itinerary.js";
import * as store from "./store.js";

/** @typedef {{id: string, name: string, noPassword?: boolean}} User */

/** The fact that names someone who had the phone before. @param {string} id */
export const formerName = (id) => `name of ${id}`;

/** @returns {string | undefined} */
export const current = () =>
  document.cookie.includes("signed_out=1") ? undefined : document.cookie.match(/signed_in_as=([\w-]+)/)?.[1];

/** It is also stored, for the name and for the service worker, but works where nothing can be.
 * @param {DOMStringMap} page @returns {Promise<User | undefined>} */
export async function whose(page) {
  const id = page.user ?? current();
  if (!id) {
    handTo().catch(() => {}); // They may have signed out on the server's own page.
    return;
  }
  const last = await store.fact("user").catch(() => undefined);
  const noPassword = Boolean(document.querySelector("[data-no-password]"));
  const known = last?.id === id ? last : { id, name: "" };
  const user = page.name === undefined ? known : { id, name: page.name, noPassword };
  if (JSON.stringify(last) !== JSON.stringify(user)) await handTo(user).catch(() => {});
  return user;
}

/** Sources' phone numbers are kept only for the person who has the phone. It is one transaction, since
 * the page may be left, or another tab sign out, between any two. @param {User} [user] */
const handTo = (user) =>
  makingRoom("readwrite", async (_, facts) => {
    const last = await result(facts.get("user"));
    if (user?.id !== current() || !(user || last)) return;
    facts.put(user, "user");
    if (!last || last.id === user?.id) return;
    facts.put(last.name, formerName(last.id));
    await forgetNumbers(facts, last.id);
  });

/** The server ends the session as soon as it sees either change, however much later that is. */
export async function signOut() {
  for (const cookie of ["signed_out=1; max-age=34560000", "signed_in_as=; max-age=0"]) {
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS.
    document.cookie = `${cookie}; path=/; samesite=lax`;
  }
  await handTo().catch(() => {});
}
