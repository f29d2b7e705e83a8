// Typed times and the site's clock, as in records/values/times.py. A time is in milliseconds since 1970.

export const HOUR = 3600_000;
export const DAY = 24 * HOUR;

// ISO 8601, with or without its dashes and colons. Any one character may part the date from the time.
const DATE = /^(\d{4})(-?)(?:(\d\d)\2(\d\d)|W(\d\d)(?:\2(\d))?)(?:.(.+))?$/su;
const TIME_AND_OFFSET = /^([\d:.,]+) ?(?:(Z)|([+-])([\d:.,]+))?$/;
const CLOCK = /^([01]\d|2[0-3])(?:(:?)([0-5]\d)(?:\2([0-5]\d)(?:[.,](\d+))?)?)?$/;

/** By zone. They are kept, because one is slow to make. @type {Record<string, Intl.DateTimeFormat>} */
const clocks = {};
const PARTS = ["year", "month", "day", "hour", "minute", "second"].map((part) => [part, "numeric"]);

/** Like 2025-03-30T14:05:09. @param {number} time @param {string} zone */
export function toTheSecond(time, zone) {
  clocks[zone] ??= new Intl.DateTimeFormat("sv", { timeZone: zone, ...Object.fromEntries(PARTS) });
  return clocks[zone].format(time).replace(" ", "T");
}

/** Like 2025-03-30T14:05, on the site's clock. @param {number} time @param {string} zone */
export const wallClock = (time, zone) => toTheSecond(time, zone).slice(0, 16);

/** @param {string} typed @param {string} zone For one with no offset. @returns {number | undefined} */
export function readTime(typed, zone) {
  const [, year, , month, day, week, weekday = "1", rest = "00"] = DATE.exec(typed) ?? [];
  // Outside these years it is a slip of the finger.
  if (!(+year >= 1900 && +year < 9999)) return;
  const [, clock = "", utc, sign, offset] = TIME_AND_OFFSET.exec(rest) ?? [];
  const date = week ? weekDate(+year, +week, +weekday) : calendarDate(+year, +month, +day);
  const wall = date + sinceMidnight(clock);
  const ahead = sign ? sinceMidnight(offset) * (sign === "+" ? 1 : -1) : 0;
  if (Number.isNaN(wall - ahead)) return;
  return utc || sign ? wall - ahead : inZone(wall, zone);
}

/** NaN if there is no such day. @param {number} year @param {number} month @param {number} day */
function calendarDate(year, month, day) {
  const date = Date.UTC(year, month - 1, day);
  return new Date(date).getUTCMonth() === month - 1 ? date : NaN;
}

/** A week belongs to the year of its Thursday. @param {number} year @param {number} week @param {number} weekday */
function weekDate(year, week, weekday) {
  const firstThursday = 1 + ((11 - new Date(Date.UTC(year, 0, 1)).getUTCDay()) % 7);
  const thursday = Date.UTC(year, 0, firstThursday + 7 * (week - 1));
  const exists = new Date(thursday).getUTCFullYear() === year && weekday >= 1 && weekday <= 7;
  return exists ? thursday + (weekday - 4) * DAY : NaN;
}

/** NaN if no clock reads so. @param {string} clock */
function sinceMidnight(clock) {
  const [, hours, , minutes = "0", seconds = "0", fraction = "0"] = CLOCK.exec(clock) ?? [];
  return +hours * HOUR + +minutes * 60_000 + +seconds * 1000 + +fraction.padEnd(3, "0").slice(0, 3);
}

/** An hour that comes twice, or never, is read by the clock as it was before it changed.
 * @param {number} wall What the clock reads, as if in UTC. @param {string} zone */
function inZone(wall, zone) {
  /** @param {number} time */
  const ahead = (time) => Date.parse(`${toTheSecond(time, zone)}Z`) - Math.floor(time / 1000) * 1000;
  const [before, after] = [ahead(wall - DAY), ahead(wall + DAY)];
  const changed = ahead(wall - before) !== before && ahead(wall - after) === after;
  return wall - (changed ? after : before);
}
