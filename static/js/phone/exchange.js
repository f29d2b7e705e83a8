// One request to /phone/sync, and whether what came back is the server's word.

const PATIENCE = 20_000;

export class Failure extends Error {
  /** @param {string} why @param {boolean} [aboutContent] Something in this batch may be the cause. */
  constructor(why, aboutContent = false) {
    super(why);
    this.aboutContent = aboutContent;
  }
}

/**
 * Only the answer to a full report has `catalog` and `changed`.
 * @typedef {object} Answer
 * @property {number} now
 * @property {(import("./transitions.js").Said & {key: string, number: number})[]} entries
 * @property {number} [catalog]
 * @property {string[]} [changed]
 */

/** @param {string} owner @param {object} request @returns {Promise<Answer>} Or a Failure is thrown. */
export async function exchange(owner, request) {
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), PATIENCE);
  let response, text;
  try {
    response = await fetch("/phone/sync", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ owner, clock: Date.now(), ...request }),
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
