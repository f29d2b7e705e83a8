// Who has the phone. The server says so in a cookie, which a page from the cache can read too.

import * as store from "./store.js";

/** @typedef {{id: string, name: string}} User */

/** @returns {string | undefined} */
export const current = () =>
  document.cookie.includes("signed_out=1") ? undefined : document.cookie.match(/signed_in_as=([\w-]+)/)?.[1];

/** It is also stored, for the name and for the service worker, but works where nothing can be.
 * @param {DOMStringMap} page @returns {Promise<User | undefined>} */
export async function whose(page) {
  const id = page.user ?? current();
  if (!id) return;
  const last = await store.fact("user").catch(() => undefined);
  const user = { id, name: page.name ?? (last?.id === id ? last.name : "") };
  if (id === current() && (last?.id !== id || last.name !== user.name))
    await store.changeFact("user", () => user).catch(() => {});
  return user;
}

/** The server ends the session as soon as it sees the cookie, however much later that is. */
export async function signOut() {
  for (const cookie of ["signed_out=1; max-age=34560000", "signed_in_as=; max-age=0"]) {
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS.
    document.cookie = `${cookie}; path=/; samesite=lax`;
  }
  await store.changeFact("user", () => undefined).catch(() => {});
}
