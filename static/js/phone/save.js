// Saving the record form: check it, ask what must be asked, and add it to the queue.

import * as controls from "./controls.js";
import { amount } from "./display.js";
import { ask, el, say, site } from "./dom.js";
import * as drafts from "./drafts.js";
import { newKey } from "./keys.js";
import { check } from "./kinds.js";
import { isPlausible } from "./numbers.js";
import * as own from "./own.js";
import * as store from "./store.js";
import { HOUR } from "./times.js";
import * as unsaved from "./unsaved.js";
import { current } from "./who.js";

/** @typedef {import("./form.js").RecordForm} RecordForm */

/** If storage is slow, show it, and let nothing be typed over what is being saved.
 * @template T @param {RecordForm} form @param {Promise<T>} work */
function waitFor({ element }, work) {
  /** @param {boolean} slow */
  const mark = (slow) => {
    element.inert = slow;
    element.lastElementChild?.classList.toggle("busy", slow);
  };
  const timer = setTimeout(mark, 300, true);
  return work.finally(() => {
    clearTimeout(timer);
    mark(false);
  });
}

/** @param {RecordForm} form @returns {Promise<import("./store.js").Entry | undefined>} If it was saved. */
export async function save(form) {
  // As they were at the tap, whatever loads meanwhile.
  const content = controls.read();
  const type = controls.chosenType();
  const its = own.fields(content);
  const location = type?.place ? form.place?.location() : undefined;
  await waitFor(form, form.loaded);
  const photo = await waitFor(form, form.photo.read());
  if (!drafts.isBlank(content)) {
    // A name could mean another source by the time that it arrives.
    content.source = controls.byId("source").value = form.nameSource(content) ?? content.source;
    unsaved.keep(form);
  }
  const { values, problems } = check([...site.fields, ...its], content, {
    mark: site.mark,
    zone: site.zone,
    now: Date.now() < form.serverTime - HOUR ? undefined : Date.now(),
    type,
    sources: form.catalog?.sources,
    unlisted: Boolean(content.unlisted),
  });
  Object.assign(
    problems,
    controls.halfTimes(controls.halfTyped()),
    values.quantity !== "0" && photo.problems,
  );
  const wrong = form.outcome.showProblems(problems);
  for (const [name, [problem, readings = {}]] of Object.entries(problems)) {
    const of = its.find((field) => field.name === name) ?? type;
    if (of && problem === "two-ways") controls.offerReadings(name, readings, of, () => form.submit());
  }
  if (wrong || !type) return;
  const summary = { type: type.name, unit: type.unit, source: values.source, quantity: values.quantity };
  if (its.length) Object.assign(summary, { fields: controls.facts(its, values) });
  if (!isPlausible(summary.quantity, type) && !form.round?.isUsual(summary.quantity)) {
    const question = say("plausible", { amount: amount(summary.quantity, type.unit) });
    if ((await ask(question, "no", "yes")) !== "yes") return;
  }
  await waitFor(form, form.latest()); // Another tab may have saved this, or done this stop.
  if (form.round && !(await form.round.maySave())) return;
  if (form.owner !== current()) {
    form.outcome.notSaved(say("other-user"));
    return;
  }
  return enqueue(form, { content, summary, ...(location && { location }), ...photo.saved });
}

/** @param {RecordForm} form @param {Omit<import("./store.js").Fresh, "owner" | "key" | "saved_at">} what */
async function enqueue(form, what) {
  const { owner, typedAt } = form;
  /** @param {string} key @param {boolean} again */
  const add = (key, again) => waitFor(form, store.add({ owner, key, saved_at: Date.now(), ...what }, again));
  // If it was saved on another form while this one waited, it goes under that key, and so is asked about.
  const [twin] = typedAt ? unsaved.savedSince(form.entries, what.content, typedAt) : [];
  const key = twin?.key ?? form.key;
  const { entry, added } = await add(key, false);
  if (added) return entry;
  const answer = await ask(say("used"), "same", "another", "cancel");
  if (answer !== "another" && answer !== "same") return;
  // The same collection with other content goes under the same key, for the office to judge.
  return (await add(answer === "same" ? key : newKey(), true)).entry;
}

/** As a plain form, under the same key, in case the failed save did reach the disk. @param {RecordForm} form */
export function sendDirectly(form) {
  const { element } = form;
  if (!element.reportValidity()) return;
  unsaved.keep(form, true);
  element.token.value = form.key;
  element.owner.value = form.owner;
  element.prepend(el("input", { type: "hidden", name: "confirmed", value: "yes" }));
  element.submit();
}
