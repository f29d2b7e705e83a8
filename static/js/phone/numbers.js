// Quantities, as in records/values/quantities.py. One has fifteen digits at most, which a float holds exactly.

import { strip } from "./text.js";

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
  const text = strip(typed)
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

/** @param {string} quantity With a dot. */
export const thousandths = (quantity) => Math.round(Number(quantity) * 1000);

/**
 * Zero always is: it means visited, and nothing collected.
 * @param {string} quantity @param {{low: number | null, high: number | null}} type In thousandths.
 */
export function isPlausible(quantity, { low, high }) {
  const amount = thousandths(quantity);
  return !amount || (amount >= (low ?? 0) && amount <= (high ?? Infinity));
}
