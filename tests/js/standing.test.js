import assert from "node:assert/strict";
import { test } from "node:test";
import { standings } from "../../static/js/phone/standing.js";

const SPAN = { type: "milk", from: 100, until: 200 };
const content = { type: "milk", source: "1", quantity: "7.5", collected_at: "" };
const queued = { key: "k", pending: 1, state: "saved", saved_at: 150, content, summary: { quantity: "7.5" } };
const record = { type_code: "milk", source_code: "1", quantity: "7.5", collected_at: 150 };
const accepted = { ...queued, pending: 0, state: "accepted", about: ["r"], url: "/r", record };
const word = { id: "r", key: "k", quantity: 7500 };

const CASES = {
  "an entry whose answer was lost counts once, unconfirmed": [[queued], [word], "unsent", 7500],
  "an accepted entry counts once": [[accepted], [word], "done", 7500],
  "another's adds to it": [[accepted], [{ quantity: 1000 }], "done", 8500],
  "a void outlasts an older word": [[{ ...accepted, state: "void" }], [word], "due", 0],
  "so does a move to another source": [
    [{ ...accepted, record: { ...record, source_code: "2" } }],
    [word],
    "due",
    0,
  ],
  "a merged source's code counts": [
    [{ ...queued, content: { ...content, source: "old" } }],
    [],
    "unsent",
    7500,
  ],
  "two entries of one record count once": [[accepted, { ...accepted, key: "slip" }], [], "done", 7500],
  "the closing moment is outside": [[{ ...queued, saved_at: 200 }], [], "due", 0],
  "a held entry has no amount": [[{ ...queued, pending: 0, state: "held" }], [], "held", 0],
  "a record of 0 is nothing": [[], [{ quantity: 0 }], "nothing", 0],
};

for (const [name, [entries, known, ...expected]] of Object.entries(CASES)) {
  test(name, () => {
    const { state, quantity } = standings(entries, SPAN, "UTC")(["1", "old"], known);
    assert.deepEqual([state, quantity], expected);
  });
}
