// Joins the queue to whichever page is open, for whoever has the phone now.

import * as display from "./display.js";
import { ask, el, escapeAll, say, show } from "./dom.js";
import { RecordForm } from "./form.js";
import { canQueue, isPreparing, prepare, whileWaiting } from "./offline.js";
import { rescueButton } from "./rescue.js";
import { Sender } from "./sender.js";
import * as store from "./store.js";
import * as who from "./who.js";

/** @typedef {import("./who.js").User} User */

const page = document.body.dataset;
const personal = Boolean(page.user) || "shell" in page;
const inField = personal && document.body.classList.contains("field");
const signingIn = !personal && /^\/(accounts|link)\//.test(location.pathname);
const line = /** @type {HTMLElement} */ (document.getElementById("queue"));
const tabs = "BroadcastChannel" in window ? new BroadcastChannel("counterfoil") : undefined;

/** @param {User} user @param {RecordForm} [form] */
function run(user, form) {
  const rescue = whileWaiting(rescueButton(user));
  /** To someone who must sign in, and may not be able to. @type {Element | undefined} */
  let offer;
  let drawing = Promise.resolve();
  let queued = false;
  let others = 0;
  let photos = 0;
  let most = 0; // That were pending at once.
  /** @type {import("./store.js").Entry[]} */
  let pending = [];
  /** @type {import("./slip.js").Slip | undefined} */
  let slip;

  /** A phone that is full cannot store that it is. @param {import("./store.js").Entry} entry */
  const explained = (entry) =>
    entry.pending && sender.why === "storage" ? { ...entry, why: "storage" } : entry;

  function showCount() {
    const signIn = sender.why === "signin" && (photos > 0 || Boolean(offer && personal));
    display.count(line, pending, { others, photos, signIn }, () => sender.sendNow());
  }

  /** @param {boolean} wanted */
  async function showOffer(wanted) {
    if (wanted === Boolean(offer)) return;
    offer?.remove();
    offer = wanted ? await (await import("./rescue_offers.js")).toOwner(user) : undefined;
    if (offer) document.querySelector("main")?.append(offer);
  }

  function settleInherited() {
    if (personal) import("./inherited.js").then(({ settle }) => settle(user.id)).then(redraw, () => {});
  }
  addEventListener("focus", () => others && settleInherited());

  const refreshForm = () => form?.refresh().catch(() => {}); // Save will say if storage is failing.

  async function draw() {
    queued = false;
    if (who.current() !== user.id) {
      sender.stopped = true;
      escapeAll();
      showOffer(false);
      return hideEverything();
    }
    sender.stopped = false;
    delete page.nobody;
    refreshForm();
    if (slip?.isOpen) slip.draw().catch(() => slip?.close());
    // Only the server's list needs it.
    const day = document.querySelector("[data-entries=pending]") && (await import("./day.js"));
    const before = pending;
    const [read, theirs, myPhotos] = await Promise.all([
      store.list(user.id, 1),
      store.countOthers(user.id),
      store.countPhotos(user.id),
    ]);
    const section = document.querySelector("[data-entries]");
    const kind = section?.getAttribute("data-entries");
    most = Math.max(most, read.length);
    const wanted = kind === "latest" ? 5 : Math.max(500, most);
    const latest = section ? (await store.latest(user.id, wanted)).map(explained) : [];
    if (pending !== before) return; // Something was saved meanwhile, and another drawing follows.
    const older = read.filter(({ number }) => !latest.some((entry) => entry.number === number));
    const all = [...latest, ...older.map(explained).reverse()];
    pending = all.filter((entry) => entry.pending && !day?.isListed(entry, all));
    if (theirs && !others) settleInherited();
    others = theirs;
    photos = myPhotos;
    line.hidden = !pending.length && !others && !photos && !inField;
    showCount();
    const photoIsStuck = photos > 0 && (sender.why || sender.photos?.failures.size);
    const stuck = !signingIn && (pending.some(({ why }) => why) || photoIsStuck);
    if (stuck) document.querySelector("main")?.append(rescue);
    else rescue.remove();

    if (section && day) {
      const missing = all.filter(
        (entry) => (entry.pending || day.isNews(entry)) && !day.isListed(entry, all),
      );
      display.list(section, missing, sender.nextTry);
      day.showPhotos(all);
      if (!sender.running) day.fetchAgain(all.filter(day.isNews), line, redraw);
    } else if (section) {
      const last = latest.find(({ number }) => number === form?.outcome.last?.number);
      if (last) form?.outcome.showLast(last, sender.nextTry);
      const entries = (kind === "all" ? all : latest).filter((entry) => entry !== last);
      display.list(section, entries, sender.nextTry, last);
      const today = document.getElementById("today");
      if (today) (await import("./totals.js")).showTotals(today, entries);
    }
    await showOffer(signingIn || (!stuck && sender.why === "signin"));
    showCount();
  }

  // One at a time, so that an older reading never paints over a newer one.
  function redraw() {
    if (!queued) drawing = drawing.then(draw).catch(() => {});
    queued = true;
  }

  /** @param {number} number */
  async function openSlip(number) {
    const { Slip } = await import("./slip.js");
    if (slip?.isOpen) return;
    slip = new Slip(user, number);
    await slip.open();
    if (form?.round?.stop) form.round.card.focus();
  }

  document.addEventListener("click", ({ target }) => {
    const number = /** @type {Element} */ (target).closest("[data-slip]")?.getAttribute("data-slip");
    if (number) openSlip(Number(number)).catch(() => ask(say("slip-failed"), "slip-close"));
  });

  const changed = () => {
    redraw();
    tabs?.postMessage("");
  };
  const sender = new Sender(user.id, changed, () => isPreparing() && prepare(refreshForm));
  tabs?.addEventListener("message", redraw);
  for (const name of ["pageshow", "focus"]) addEventListener(name, redraw);
  document.getElementById("who")?.replaceChildren(user.name);
  redraw();
  if (inField) prepare(refreshForm);
  unsent(user).then(([count, photos]) => {
    if (count || photos || inField) sender.send();
  });
  return (/** @type {import("./store.js").Entry} */ entry) => {
    pending = entry.pending ? [...pending.filter(({ number }) => number !== entry.number), entry] : pending;
    showCount();
    changed();
    sender.send({ justSaved: true });
  };
}

/** How many entries, and how many photos. @param {User} user */
const unsent = ({ id }) => Promise.all([store.countPending(id), store.countPhotos(id)]).catch(() => [0, 0]);

/** The page belongs to someone who no longer has the phone. It is hidden and not emptied, in case they return. */
async function hideEverything() {
  const signedOut = personal ? [el("span", {}, say("signed-out")), display.signInLink()] : [];
  if (personal) page.nobody = "";
  line.className = "warn";
  line.hidden = !personal;
  show(line, ...signedOut);
  const count = await store.countOthers().catch(() => 0);
  if (count) line.hidden = false;
  show(line, ...signedOut, count > 0 && el("small", {}, say("anyones", { count })));
}

/** @param {User | undefined} user */
async function signOut(user) {
  const [count, photos] = user ? await unsent(user) : [0, 0];
  if (count || photos || user?.noPassword || "shell" in page || !navigator.onLine) {
    const toReturn = say(user?.noPassword ? "need-code" : "need-signal");
    const parts = [
      count && say("unsent", { count }),
      photos && say("photos-unsent", { count: photos }),
      toReturn,
    ];
    const warning = parts.filter(Boolean).join(" ");
    if ((await ask(warning, "stay", "sign-out")) !== "sign-out") return;
  }
  await who.signOut();
  tabs?.postMessage("");
  hideEverything();
  location.replace("/accounts/login/");
}

/** For a form with no catalog. @param {Element} source */
function searchOnServer(source) {
  const address = document.querySelector("[name=htmx-script]");
  if (!address) return;
  address.remove();
  const script = el("script", { src: address.getAttribute("content") ?? "" });
  script.addEventListener("load", () => {
    const { htmx } = /** @type {any} */ (window);
    htmx.process(source);
    htmx.trigger(source, "focus"); // For what was typed meanwhile.
  });
  document.head.append(script);
}

// A browser cannot point at a field that is folded away, and would refuse the form without a word.
document.addEventListener(
  "invalid",
  ({ target }) => /** @type {Element} */ (target).closest("details")?.setAttribute("open", ""),
  true,
);

/** @type {RecordForm | undefined} */
let form;
const source = document.querySelector("#record #source");
for (const name of ["focus", "input"])
  source?.addEventListener(name, () => form?.catalog || searchOnServer(source));

// In a browser that is too old, the form stays a plain form.
if (canQueue) {
  const user = who.whose(page);
  tabs?.postMessage("");
  const element = /** @type {HTMLFormElement | null} */ (document.getElementById("record"));
  /** @type {ReturnType<typeof run>} */
  let saved = () => {};
  form = element ? new RecordForm(element, (entry) => saved(entry)) : undefined;
  user.then((known) => {
    if (known) saved = run(known, form);
    else hideEverything();
    const place = document.getElementById("left-here");
    if (place) import("./rescue_offers.js").then(({ toOperator }) => toOperator(place)).catch(() => {});
  });
  document.querySelectorAll("[data-sign-out]").forEach((control) => {
    control.addEventListener("click", async (event) => {
      event.preventDefault();
      signOut(await user);
    });
  });
}
