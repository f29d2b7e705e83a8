// Typed text, as in records/values/text.py.

// What Python takes for a space. JavaScript's own idea differs by six characters.
const SPACE = "[\\p{White_Space}\\x1c-\\x1f]";
const SPACES = new RegExp(`${SPACE}+`, "u");
const OUTER_SPACES = new RegExp(`^${SPACE}+|${SPACE}+$`, "gu");

/** @param {string} text */
export const strip = (text) => text.replace(OUTER_SPACES, "");

/** @param {string} text */
export const words = (text) => text.split(SPACES).filter(Boolean);

/** @param {string} text */
export const tidy = (text) => strip(text.replace(/\r\n?/g, "\n").normalize());

/** The server's database takes neither NUL nor half of a surrogate pair. @param {string} text */
export const storable = (text) => text.replace(/[\0\p{Surrogate}]/gu, "\ufffd");

/**
 * Releases differ in which fields they have and in their order, so a missing field is a blank one.
 * @param {Record<string, string>} one @param {Record<string, string>} other
 */
export const sameContent = (one, other) =>
  Object.keys({ ...one, ...other }).every((name) => tidy(one[name] ?? "") === tidy(other[name] ?? ""));
