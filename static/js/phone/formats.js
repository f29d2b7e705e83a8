// Numbers and dates as the server writes them for this reader. A browser may lack the locale, so the server
// sends its marks and names.

import { wallClock } from "./times.js";

/**
 * @typedef {object} Formats
 * @property {string} decimal
 * @property {string} group
 * @property {[number, number]} grouping The size of the last group of digits, and of those before it.
 * @property {string[]} months
 * @property {string} day With {day} and {month} in it.
 */

/** @param {string | number} quantity With a dot. @param {Formats} formats */
export function writeNumber(quantity, { decimal, group, grouping: [last, earlier] }) {
  const [whole, fraction] = Number(quantity).toFixed(3).split(".");
  const groups = [whole.slice(-last)];
  for (let end = whole.length - last; end > 0; end -= earlier) {
    groups.unshift(whole.slice(Math.max(0, end - earlier), end));
  }
  return [groups.join(group), fraction.replace(/0+$/, "")].filter(Boolean).join(decimal);
}

/** Like "30 Mar, 14:05". @param {number} time @param {string} zone @param {Formats} formats */
export function writeMoment(time, zone, { months, day }) {
  const [, month, date, clock] = wallClock(time, zone).split(/[-T]/);
  return `${day.replace("{day}", String(Number(date))).replace("{month}", months[Number(month) - 1])}, ${clock}`;
}
