// One request to the server, and whether what came back is the server's word.

const PATIENCE = 20_000;
const LONGEST_BACKOFF = 300_000;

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

/** The server reads these when they are left out. @param {string} _name @param {unknown} value */
const unlessBlank = (_name, value) => (value === "" || value === false ? undefined : value);

/** @param {string} owner @param {object} request @returns {Promise<Answer>} Or a Failure is thrown. */
export function exchange(owner, request) {
  const body = JSON.stringify({ owner, clock: Date.now(), ...request }, unlessBlank);
  const sent = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  return call("/phone/sync", sent, (answer) => answer.owner === owner && Array.isArray(answer.entries));
}

/**
 * @param {string} address @param {RequestInit} sent
 * @param {(answer: any) => boolean} echoes A captive portal answers 200 as well. Only JSON that names what was
 * sent is the server's word.
 */
export async function call(address, sent, echoes, patience = PATIENCE) {
  const giveUp = new AbortController();
  const timer = setTimeout(() => giveUp.abort(), patience);
  let response, text;
  try {
    response = await fetch(address, { ...sent, referrer: "", redirect: "manual", signal: giveUp.signal });
    text = await response.text();
  } catch {
    throw new Failure("no-answer");
  } finally {
    clearTimeout(timer);
  }
  try {
    const answer = JSON.parse(text);
    if (echoes(answer)) return answer;
  } catch {}
  const ours = response.headers.has("Counterfoil-Release");
  if (ours && response.status === 401) throw new Failure("signin");
  if (response.status >= 400) throw new Failure("server", [400, 403, 413, 500].includes(response.status));
  throw new Failure("portal");
}

/** The jitter keeps a whole team's phones from returning in step. @param {number} failures */
export const backoff = (failures) =>
  Math.min(LONGEST_BACKOFF, 1000 * 2 ** failures) * (0.5 + Math.random() / 2);
