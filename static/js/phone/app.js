// Joins the queue to whichever page is open, for whoever has the phone now.

import * as display from "./display.js";
import { ask, el, say, show } from "./dom.js";
import { RecordForm } from "./form.js";
import { prepare } from "./offline.js";
import { Sender } from "./sender.js";
import * as store from "./store.js";
import * as who from "./who.js";

/** @typedef {import("./who.js").User} User */

const page = document.body.dataset;
const personal = Boolean(page.user) || "shell" in page;
const inField = personal && document.body.classList.contains("field");
const line = /** @type {HTMLElement} */ (document.getElementById("queue"));
const tabs = "BroadcastChannel" in window ? new BroadcastChannel("counterfoil") : undefined;

/** @param {User} user @param {RecordForm} [form] */
function run(user, form) {
  const rescue = el("p", { class: "links" }, display.rescueButton(user));
  let drawing = Promise.resolve();
  let queued = false;
  let most = 0; // Pending since the server's list was fetched.
  /** @type {import("./store.js").Entry[]} */
  let pending = [];

  /** A phone that is full cannot store that it is. @param {import("./store.js").Entry} entry */
  const explained = (entry) =>
    entry.pending && sender.why === "storage" ? { ...entry, why: "storage" } : entry;

  async function draw() {
    queued = false;
    if (who.current() !== user.id) {
      sender.stopped = true;
      return hideEverything();
    }
    sender.stopped = false;
    delete page.nobody;
    const before = pending;
    const read = await store.list(user.id, 1);
    if (pending !== before) return; // Something was saved meanwhile, and another drawing follows.
    pending = read.map(explained);
    line.hidden = !pending.length && !inField;
    display.count(line, pending, () => sender.send());
    if (pending.some(({ why }) => why)) document.querySelector("main")?.append(rescue);
    else rescue.remove();

    const section = document.querySelector("[data-entries]");
    const kind = section?.getAttribute("data-entries");
    if (section && kind === "pending") {
      display.list(section, [...pending].reverse(), sender.nextTry);
      if (pending.length < most && !sender.running) refreshList().then(redraw, redraw);
      most = sender.running ? Math.max(most, pending.length) : pending.length;
    } else if (section) {
      const latest = (await store.latest(user.id, kind === "all" ? 500 : 5)).map(explained);
      const last = latest.find(({ number }) => number === form?.last?.number);
      if (last) form?.showLast(last, sender.nextTry);
      const older =
        kind === "all"
          ? pending.filter(({ number }) => number < (latest[latest.length - 1]?.number ?? Infinity)).reverse()
          : [];
      const entries = [...latest, ...older].filter((entry) => entry !== last);
      display.list(section, entries, sender.nextTry, last);
      const today = document.getElementById("today");
      if (today) display.totals(today, entries);
    }
  }

  // One at a time, so that an older reading never paints over a newer one.
  function redraw() {
    if (!queued) drawing = drawing.then(draw).catch(() => {});
    queued = true;
  }

  const changed = () => {
    redraw();
    tabs?.postMessage("");
  };
  const sender = new Sender(user.id, changed, () => {
    form?.load();
    if (inField) prepare();
  });
  tabs?.addEventListener("message", redraw);
  for (const name of ["pageshow", "focus"]) addEventListener(name, redraw);
  document.getElementById("who")?.replaceChildren(user.name);
  redraw();
  if (inField) prepare();
  store.countPending(user.id).then((count) => {
    if (count || inField) sender.send();
  });
  return (/** @type {import("./store.js").Entry} */ entry) => {
    pending = entry.pending ? [...pending.filter(({ number }) => number !== entry.number), entry] : pending;
    display.count(line, pending, () => sender.send());
    changed();
    sender.send({ justSaved: true });
  };
}

/** @returns {Promise<void>} */
const refreshList = () =>
  /** @type {any} */ (window).htmx.ajax("GET", location.href, {
    source: line,
    target: "main",
    select: "main",
    swap: "outerHTML",
  });

/** The page belongs to someone who no longer has the phone. It is hidden and not emptied, in case they return. */
function hideEverything() {
  line.hidden = !personal;
  if (line.hidden) return;
  page.nobody = "";
  line.className = "warn";
  show(line, el("span", {}, say("signed-out")), display.signInLink());
}

/** @param {User | undefined} user */
async function signOut(user) {
  const count = user ? await store.countPending(user.id).catch(() => 0) : 0;
  if (count || "shell" in page || !navigator.onLine) {
    const warning = `${count ? say("unsent", { count }) : ""} ${say("need-signal")}`;
    if ((await ask(warning, "stay", "sign-out")) !== "sign-out") return;
  }
  await who.signOut();
  tabs?.postMessage("");
  hideEverything();
  location.replace("/accounts/login/");
}

// With no IndexedDB at all, the form stays a plain form.
if (window.indexedDB) {
  const user = who.whose(page);
  tabs?.postMessage("");
  const element = /** @type {HTMLFormElement | null} */ (document.getElementById("record"));
  /** @type {ReturnType<typeof run>} */
  let saved = () => {};
  const owner = user.then((known) => element?.owner.value || known?.id);
  const form = element ? new RecordForm(element, owner, (entry) => saved(entry)) : undefined;
  user.then((known) => {
    if (known) saved = run(known, form);
    else hideEverything();
  });
  document.querySelectorAll("[data-sign-out]").forEach((control) => {
    control.addEventListener("click", async (event) => {
      event.preventDefault();
      signOut(await user);
    });
  });
}
