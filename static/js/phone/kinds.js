// What can be told to be wrong before saving, while the collector is still there to mend it.
// There is one checker for each kind in records/values/kinds.py. The server sends the list of fields.

import { readQuantity } from "./numbers.js";
import { named } from "./search.js";
import { storable } from "./text.js";
import { HOUR, readTime } from "./times.js";

/**
 * @typedef {{name: string, kind: string, longest: number | null, optional?: boolean} & Own} Field
 * @typedef {{label?: string, retired?: boolean, decimals?: number, choices?: string[]}} Own Of a type's own.
 *
 * What reading a field depends on, besides its text.
 * @typedef {object} Setting
 * @property {string} mark The site's decimal mark.
 * @property {string} zone
 * @property {number} [now] Left out where the phone's clock is known to be wrong.
 * @property {{decimals: number}} [type] The one chosen.
 * @property {import("./search.js").Source[]} [sources] Left out until the phone has fetched them.
 * @property {boolean} [unlisted]
 *
 * A problem is the name of a sentence in records/values/problems.py, and the values that fill it.
 * @typedef {[string, Record<string, string | number>?]} Problem
 * @typedef {{value?: string, problem?: Problem}} Reading The value is what the entry is listed by.
 * @typedef {(typed: string, field: Field, setting: Setting) => Reading} Checker
 */

/** @type {Checker} */
function text(typed, { longest }) {
  if (longest && [...typed].length > longest) return { problem: ["long", { longest }] };
  return storable(typed) === typed ? { value: typed } : { problem: ["unstorable"] };
}

/** @type {Record<string, Checker>} */
const CHECKERS = {
  line: text,
  paragraph: text,

  type: (typed, _, { type }) => (type ? { value: typed } : { problem: ["type"] }),

  source(typed, field, setting) {
    const { sources, unlisted } = setting;
    if (!typed) return { problem: [unlisted ? "source-unnamed" : "source-empty"] };
    const asText = text(typed, field, setting);
    if (asText.problem || unlisted || !sources) return asText;
    const source = named(sources, typed);
    return source ? { value: source[1] } : { problem: ["source-unknown"] };
  },

  quantity(typed, _, { type, mark }) {
    const { number, problem, values } = readQuantity(typed, type?.decimals ?? 3, mark);
    return problem ? { problem: [problem, values] } : { value: number };
  },

  number(typed, { decimals = 0 }, { mark }) {
    const { number, problem, values } = readQuantity(typed, decimals, mark);
    return problem ? { problem: [problem === "digits" ? "number" : problem, values] } : { value: number };
  },

  choice: (typed, { choices }) =>
    choices?.includes(typed) ? { value: typed } : { problem: ["choice", { typed }] },

  time(typed, _, { zone, now = Infinity }) {
    if (!typed) return { value: "" };
    const time = readTime(typed, zone);
    if (time === undefined) return { problem: ["time"] };
    return time > now + HOUR ? { problem: ["future"] } : { value: typed };
  },
};

/** There may be twelve, so a problem names its field. @type {Checker} */
function own(typed, field, setting) {
  /** @type {Reading} */
  let reading = { problem: [typed ? "field-retired" : "required"] };
  if (typed && !field.retired) reading = CHECKERS[field.kind](typed, field, setting);
  const { problem } = reading;
  return problem ? { problem: [problem[0], { ...problem[1], field: field.label ?? "" }] } : reading;
}

/** Both answers are by field name. @param {Field[]} fields @param {Record<string, string>} content @param {Setting} setting */
export function check(fields, content, setting) {
  /** @type {Record<string, string>} */
  const values = {};
  /** @type {Record<string, Problem>} */
  const problems = {};
  for (const field of fields) {
    // With nothing collected, there is nothing to measure. The quantity comes before a type's own fields.
    const excused = field.optional || (field.label && values.quantity === "0");
    if (excused && !content[field.name]) continue;
    const checker = field.label ? own : CHECKERS[field.kind];
    const { value = "", problem } = checker(content[field.name], field, setting);
    if (problem) problems[field.name] = problem;
    else values[field.name] = value;
  }
  return { values, problems };
}
