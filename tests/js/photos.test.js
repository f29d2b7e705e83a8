import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY } from "../../static/js/phone/times.js";
import { transition } from "../../static/js/phone/transitions.js";

const entry = (photo_state) => ({ pending: 0, state: "accepted", confirmed: 1, checked: 1, photo_state });
const after = (before, said) =>
  ({ ...entry(before), ...transition(entry(before), { what: "answered", now: 2, said }) }).photo_state;

test("only its own upload confirms a photo", () => {
  assert.equal(after("waiting", { state: "accepted", photo: "kept" }), "waiting");
});

test("a photo that the server has lost waits again, unless it was refused", () => {
  assert.equal(after("kept", { state: "accepted", photo: "waiting" }), "waiting");
  assert.equal(after("kept", { state: "unknown" }), "waiting");
  assert.equal(after("refused", { state: "accepted", photo: "waiting" }), "refused");
});

test("a refusal is no longer shown once another photo is there", () => {
  assert.equal(after("refused", { state: "accepted", photo: "kept" }), undefined);
});

test("a failure in one tab does not undo what another has sent", () => {
  assert.equal(transition(entry("kept"), { what: "photo", state: "waiting", why: "no-answer" }), undefined);
});

test("an old entry stays while its photo waits", () => {
  const aged = { what: "aged", now: 40 * DAY };
  assert.equal(transition(entry("waiting"), aged), undefined);
  assert.equal(transition(entry("kept"), aged), "remove");
});
