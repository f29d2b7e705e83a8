// The phone's side of tests/cases. tests/records/values/test_cases.py is the server's.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { arrived, MOST } from "../../static/js/phone/batches.js";
import { fold } from "../../static/js/phone/folding.js";
import { writeMoment, writeNumber } from "../../static/js/phone/formats.js";
import { receipt } from "../../static/js/phone/keys.js";
import { check } from "../../static/js/phone/kinds.js";
import { isPlausible, readQuantity } from "../../static/js/phone/numbers.js";
import { index, named, suggest } from "../../static/js/phone/search.js";
import { tidy } from "../../static/js/phone/text.js";
import { readTime } from "../../static/js/phone/times.js";

const read = (name) => JSON.parse(readFileSync(new URL(`../cases/${name}.json`, import.meta.url))).cases;

/** The last item of a case is what `rule` must make of the others. */
function holds(title, cases, rule) {
  test(title, () => {
    assert.ok(cases.length);
    const found = cases.map((each) => [...each.slice(0, -1), rule(...each.slice(0, -1))]);
    assert.deepEqual(found, cases);
  });
}

holds("a number is read as meant or refused", read("quantities"), (mark, decimals, typed) => {
  const { problem, number } = readQuantity(typed, decimals, mark);
  return problem ?? number;
});

const formats = JSON.parse(readFileSync(new URL("../cases/formats.json", import.meta.url), "utf8")).locales;
holds("a quantity is shown in the reader's locale", read("amounts"), (locale, quantity) =>
  writeNumber(quantity, formats[locale]),
);

holds("a day is named in the reader's locale", read("days"), (locale, day) =>
  writeMoment(Date.parse(`${day}T06:40Z`), "Africa/Nairobi", formats[locale]).replace(", 09:40", ""),
);

holds("a quantity outside its type's range is asked about", read("plausible"), (low, high, quantity) =>
  isPlausible(quantity, { low, high }),
);

holds("a receipt follows from its key", read("receipts"), receipt);

holds("text is tidied", read("tidying"), tidy);

holds("a time is read as meant or refused", read("times"), (zone, typed) => {
  const time = readTime(typed, zone);
  return time === undefined ? null : new Date(time).toISOString().replace(".000", "");
});

holds("each kind of field says what is wrong", read("kinds"), (kind, longest, typed, differences) => {
  const usual = {
    mark: ".",
    zone: "Africa/Nairobi",
    now: Date.parse("2025-03-30T14:05+03:00"),
    type: { decimals: 2 },
    sources: [index(["00417", "Mary Kamau", ""])],
  };
  const { problems } = check([{ name: "any", kind, longest }], { any: typed }, { ...usual, ...differences });
  return problems.any?.filter(Boolean) ?? null;
});

holds("text is folded for searching", read("folding"), fold);

const { sources, searches } = read("suggestions");
holds("sources are offered in order", searches, (typed, recent) =>
  suggest(
    sources.map((each) => index(each)),
    typed,
    recent,
  ).map(([code]) => code),
);

const naming = read("naming");
const listed = naming.sources.map((each) => index(each, new Map(naming.merged)));
holds("text names one source or none", naming.named, (typed) => named(listed, typed)?.[0] ?? null);
holds("whole matches come first", naming.first, (typed, recent) => suggest(listed, typed, recent)[0][0]);

const { most, runs } = read("batches");
holds("numbers that arrived make runs", runs, (numbers) =>
  arrived(numbers.map((number) => ({ number, checked: 1 }))),
);

test("a request holds no more than the server takes", () => {
  assert.deepEqual({ entries: MOST.entries, checks: MOST.checks }, most);
});
