// What is typed on the record form: kept as a draft, put back, and cleared once another page has saved it.

import * as controls from "./controls.js";
import { button, el, say } from "./dom.js";
import * as drafts from "./drafts.js";
import { current } from "./who.js";

/** @typedef {import("./form.js").RecordForm} RecordForm */

/** @param {RecordForm} form @param {boolean} [sent] Past the queue, so only Back brings it again. */
export function keep(form, sent) {
  const draft = { content: controls.read(), at: form.typedAt, sent, halfTyped: controls.halfTyped() };
  drafts.keep(form.owner, form.key, form.isBlank() && !form.photo.begun ? undefined : draft);
}

/** The entries, under any key, that hold all of this and were saved after it was typed.
 * @param {import("./store.js").Entry[]} entries @param {Record<string, string>} content @param {number} typedAt */
export const savedSince = (entries, content, typedAt) =>
  entries.filter((entry) => entry.saved_at >= typedAt && drafts.isPartOf(content, entry.content));

/** Another page may have saved what this one shows. @param {RecordForm} form */
async function clearIfSaved(form) {
  const { key, typedAt } = form;
  const content = controls.read();
  const saved = drafts.isBlank(content) ? [] : savedSince(await form.latest(), content, typedAt);
  const entry = saved.find((each) => each.key === key);
  if (entry && !form.busy && key === form.key) form.startNext(entry);
}

/** It had this draft too. If it saved something else, what is typed here still needs keeping.
 * @param {RecordForm} form */
export async function followOtherTab(form) {
  await clearIfSaved(form);
  const kept = drafts.of(form.owner).some(({ key }) => key === form.key);
  if (!kept && !form.isBlank()) keep(form);
}

/** Put back this key's draft or, in an empty form, the owner's latest with its own key. @param {RecordForm} form */
export async function resume(form) {
  const { owner } = form;
  await clearIfSaved(form);
  // Also one that was typed again on another form. Offered as unsaved, it would be saved twice.
  for (const { key, content, at } of drafts.of(owner)) {
    // A photo with nothing typed would be part of any entry.
    const holdsIt = (/** @type {{key: string}} */ entry) => entry.key === key || !drafts.isBlank(content);
    if (savedSince(await form.latest(), content, at).some(holdsIt)) drafts.keep(owner, key);
  }
  const all = drafts.of(owner);
  const blank = form.isBlank();
  const draft = all.find(({ key }) => key === form.key) ?? all.find(({ sent }) => blank && !sent);
  if (!draft || owner !== current()) return;
  if (draft.key === form.key && JSON.stringify(draft.content) === JSON.stringify(controls.read())) return;
  form.take(draft.key, draft.content);
  form.typedAt = draft.at;
  controls.showProblems(controls.halfTimes(draft.halfTyped ?? []));
  form.round?.adopt();
  const clear = button(say("clear"), "link", () => {
    form.empty();
    form.outcome.tell();
    form.round?.openNext();
  });
  form.outcome.tell(el("div", { class: "banner info draft" }, say("draft"), " ", clear));
}
