import assert from "node:assert/strict";
import { test } from "node:test";
import { arrived, dueForCheck, fit, MOST, newest } from "../../static/js/phone/batches.js";
import { DAY } from "../../static/js/phone/times.js";

const checkedAt = (...times) => times.map((checked, n) => ({ number: n + 1, checked }));
const numbers = (entries) => entries.map(({ number }) => number);

test("a batch is cut by count and by size, but always takes one", () => {
  const sized = (...sizes) =>
    sizes.map((size, n) => ({ number: n + 1, content: { note: "é".repeat(size) } }));
  assert.deepEqual(numbers(fit(sized(1, 1, 1), 2)), [1, 2]);
  assert.deepEqual(numbers(fit(sized(40_000, 40_000, 40_000, 1), 50)), [1, 2]);
  assert.deepEqual(numbers(fit(sized(200_000, 1), 50)), [1]);
});

test("a full round asks after the newest five, and lean saves do not push them out", () => {
  const before = Array(7).fill(10);
  assert.deepEqual(numbers(newest(checkedAt(...before), undefined)), [3, 4, 5, 6, 7]);
  assert.deepEqual(numbers(newest(checkedAt(...before), 10)), [3, 4, 5, 6, 7]);
  assert.deepEqual(numbers(newest(checkedAt(...before, 11, 12), 10)), [3, 4, 5, 6, 7, 8, 9]);
  assert.equal(newest(checkedAt(...Array(999).fill(11)), 10).length, MOST.checks);
});

test("each is asked after daily, but not again and again in one round", () => {
  const confirmed = checkedAt(0, DAY - 1, DAY);
  const due = dueForCheck(confirmed, 2 * DAY, []);
  assert.deepEqual(numbers(due), [1, 2]);
  assert.deepEqual(dueForCheck(confirmed, 2 * DAY, due), []);
});

test("one in doubt is not reported as arrived", () => {
  assert.deepEqual(arrived(checkedAt(0, 5, 5, 0)), [[2, 3]]);
});
