// Reads a typed quantity as records/quantities.py does. One file of cases tests both.

const TWO_WAYS = /^([1-9]\d{0,2})([.,])(\d{3})$/;
const ONE_WAY = /^(\d*|[1-9]\d{0,2}(['.,])(?:\d{3}\2)*\d{3}|[1-9]\d?,(?:\d\d,)+\d{3})(?:([.,٫])(\d*))?$/;
const DIGIT = /\p{Nd}/u;

/** Unicode keeps each script's digits in a run of ten. @param {string} digit */
function value(digit) {
  const code = digit.codePointAt(0) ?? 0;
  let start = code;
  while (DIGIT.test(String.fromCodePoint(start - 1))) start--;
  return String((code - start) % 10);
}

/** @param {string} whole @param {string} fraction */
const trimmed = (whole, fraction) => [
  whole.replace(/\D/g, "").replace(/^0+/, "") || "0",
  fraction.replace(/0+$/, ""),
];

/**
 * @param {string} typed @param {number} decimals @param {string} siteMark
 * @returns {{number?: string, problem?: string, values?: Record<string, string | number>}}
 */
export function readQuantity(typed, decimals, siteMark) {
  const text = typed
    .trim()
    .replace(/\p{Nd}/gu, value)
    .replace(/[ \u00a0\u202f\u2009’٬]/g, "'")
    .replace(/．/g, ".")
    .replace(/[，،]/g, ",");
  let parts;
  const two = TWO_WAYS.exec(text);
  if (two) {
    const [, head, mark, tail] = two;
    const small = trimmed(head, tail);
    if (mark === siteMark && decimals === 3) parts = small;
    else if (mark !== siteMark && decimals === 0) parts = [head + tail, ""];
    else
      return {
        problem: "two-ways",
        values: { typed, large: head + tail, small: small.filter(Boolean).join(siteMark) },
      };
  } else {
    const [, whole = "", , mark, fraction = ""] = ONE_WAY.exec(text) ?? [];
    if (!(whole || fraction) || (mark && whole.includes(mark))) return { problem: "digits" };
    parts = trimmed(whole, fraction);
  }
  if (parts[0].length > 12) return { problem: "large" };
  if (parts[1].length > decimals) return { problem: decimals ? "decimals" : "whole", values: { decimals } };
  return { number: parts.filter(Boolean).join(".") };
}
