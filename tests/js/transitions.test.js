import assert from "node:assert/strict";
import { test } from "node:test";
import { DAY } from "../../static/js/phone/times.js";
import { transition } from "../../static/js/phone/transitions.js";

const NOW = 100 * DAY;
const OUTCOMES = ["accepted", "held", "corrected", "void", "discarded"];
const SAVED = {
  format: 1,
  owner: "amina",
  number: 1,
  key: "k",
  content: { type: "milk", source: "00417", quantity: "12.5" },
  saved_at: NOW - 1000,
  clock_went_back: false,
  summary: { type: "Milk", unit: "L", source: "Mary Kamau", quantity: "12.5" },
};
const saved = { ...SAVED, pending: 1, state: "saved" };

const leaving = { what: "leaving" };
const doubted = { what: "doubted" };
const failed = (why) => ({ what: "failed", why });
const aged = (now) => ({ what: "aged", now });
const answered = (said, more) => ({ what: "answered", now: NOW, said, ...more });
const outcome = (state, more) => answered({ state, fingerprint: "f", url: "/r/", about: ["r"] }, more);
const forgotten = answered({ state: "unknown" });

/** As the store applies them. The entry is frozen, so a transition that alters it throws. */
function after(entry, ...happenings) {
  let now = entry;
  for (const happened of happenings) {
    const change = transition(Object.freeze(now), happened);
    if (change === "remove") return undefined;
    now = { ...now, ...change };
  }
  return now;
}

function has(entry, expected) {
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, entry[name]])), expected);
}

const accepted = after(saved, leaving, outcome("accepted"));

test("an entry that is leaving may arrive, so it is unconfirmed", () => {
  has(after(saved, leaving), { pending: 1, state: "unconfirmed", left: true });
});

test("a failure leaves waiting only an entry that never left", () => {
  for (const why of ["no-answer", "portal", "server", "storage"]) {
    has(after(saved, failed(why)), { pending: 1, state: "waiting", why });
    has(after(saved, leaving, failed(why)), { pending: 1, state: "unconfirmed", why });
  }
});

test("an ended sign-in is said, and it is not forgotten whether the entry left", () => {
  has(after(saved, failed("signin")), { state: "signin", why: "signin" });
  has(after(saved, failed("signin"), failed("portal")), { state: "waiting" });
  has(after(saved, leaving, failed("signin")), { state: "signin" });
  has(after(saved, leaving, failed("signin"), failed("portal")), { state: "unconfirmed" });
});

test("the same failure again writes nothing", () => {
  assert.equal(transition(after(saved, failed("portal")), failed("portal")), undefined);
});

test("each outcome ends the sending, and is kept as the server gave it", () => {
  for (const state of OUTCOMES) {
    const said = { state, fingerprint: "f", reason: "why", url: "/r/", about: ["r"], record: { unit: "L" } };
    const entry = after(saved, leaving, failed("server"), answered(said));
    has(entry, { ...said, pending: 0, why: undefined, confirmed: NOW, checked: NOW });
  }
});

test("an answer that gives no outcome leaves it pending, and says why", () => {
  has(after(saved, leaving, answered(undefined)), { pending: 1, state: "unconfirmed", why: "server" });
  has(after(saved, leaving, answered({ retry: "too-many" })), { pending: 1, why: "too-many" });
});

test("a slower tab cannot unsettle what is confirmed", () => {
  const older = { now: NOW - 1 };
  const stale = [outcome("held", older), answered({ state: "unknown" }, older), answered(undefined)];
  for (const happened of [leaving, failed("no-answer"), failed("signin"), ...stale]) {
    assert.equal(transition(accepted, happened), undefined);
  }
});

test("a check renews the time of confirming only if the state has changed", () => {
  const later = { now: NOW + DAY };
  has(after(accepted, outcome("accepted", later)), { confirmed: NOW, checked: later.now });
  has(after(accepted, outcome("void", later)), { state: "void", confirmed: later.now, checked: later.now });
});

test("one in doubt keeps its state until the server says more", () => {
  has(after(accepted, doubted), { pending: 0, state: "accepted", checked: 0 });
  has(after(accepted, doubted, outcome("corrected")), { state: "corrected", checked: NOW });
});

test("one that the server forgot is sent again, and tells what it had been", () => {
  for (const state of OUTCOMES) {
    const lost = after(saved, leaving, answered({ state, url: "/r/", record: {} }), forgotten);
    has(lost, { pending: 1, state: "waiting", left: false, was: state, record: undefined, url: undefined });
    assert.equal(transition(lost, forgotten), undefined);
    has(after(lost, leaving, outcome("accepted")), { pending: 0, state: "accepted", was: state });
  }
});

test("a server whose clock went back with its restore can still confirm what it lost", () => {
  has(after(accepted, forgotten, leaving, outcome("accepted", { now: NOW - DAY })), { pending: 0 });
});

test("a late repeat is pointed out only if this entry had never been sent, and then for good", () => {
  const late = (firstTry) => answered({ state: "accepted", late: true }, { firstTry });
  assert.ok(after(saved, leaving, late(true)).late);
  assert.ok(after(saved, leaving, late(true), outcome("corrected")).late);
  assert.ok(!after(saved, leaving, late(false)).late);
  assert.ok(!after(saved, leaving, outcome("accepted", { firstTry: true })).late);
  assert.ok(!after(accepted, forgotten, leaving, late(true)).late);
});

test("a settled entry goes after 30 days, and a held one stays", () => {
  for (const state of OUTCOMES) {
    const entry = after(saved, leaving, outcome(state));
    assert.equal(transition(entry, aged(NOW + 30 * DAY)), undefined);
    assert.equal(transition(entry, aged(NOW + 30 * DAY + 1)), state === "held" ? undefined : "remove");
  }
});

test("in any order of happenings nothing is lost, altered or falsely confirmed", () => {
  const happenings = [
    ...[leaving, doubted, forgotten, aged(NOW + 365 * DAY), answered(undefined)],
    ...["no-answer", "signin"].map(failed),
    ...OUTCOMES.flatMap((state) => [outcome(state), outcome(state, { now: NOW + DAY })]),
  ];
  // Every status that can be reached: a Map's iteration takes in what is added to it.
  const reached = new Map([[JSON.stringify(saved), saved]]);
  for (const entry of reached.values()) {
    for (const happened of happenings) {
      const next = after(entry, happened);
      if (!next) {
        assert.ok(!entry.pending && entry.state !== "held" && happened.what === "aged");
        continue;
      }
      has(next, SAVED);
      assert.equal(next.pending, OUTCOMES.includes(next.state) ? 0 : 1);
      if (!next.pending && next.state !== entry.state) assert.equal(next.state, happened.said?.state);
      if (next.pending && !entry.pending) assert.equal(happened, forgotten);
      if (["saved", "waiting"].includes(next.state)) assert.ok(!next.left);
      reached.set(JSON.stringify(next), next);
    }
  }
  const states = new Set([...reached.values()].map(({ state }) => state));
  assert.deepEqual(states, new Set(["saved", "waiting", "unconfirmed", "signin", ...OUTCOMES]));
});
