// Installing the service worker, and saying truthfully what this browser will do with no signal.

import { button, el, say, show, site } from "./dom.js";
import * as store from "./store.js";

const SHELLS = ["/phone/form", "/phone/day"];

/** By support.js. */
export const canQueue = "canQueue" in document.documentElement.dataset;

const warning = el("div", { class: "banner warn", "data-erasable": "", hidden: "" });
/** @type {(Event & {prompt: () => void}) | undefined} Chromium's offer to install, good for one use. */
let offer;

/** @param {string} state */
function tell(state) {
  const line = document.getElementById("offline");
  if (!line) return;
  line.dataset.offline = state;
  line.textContent = say(`offline-${state}`);
  line.hidden = false;
}

export const isPreparing = () => Boolean(document.querySelector("[data-offline=preparing]"));

/** Run again whenever a missing piece may have arrived.
 * @param {() => unknown} catchUp Gives the page what the phone has, before it is called ready. */
export async function prepare(catchUp) {
  askToPersist();
  if (!navigator.serviceWorker) return tell("unavailable");
  try {
    if (!document.querySelector("[data-offline=ready]")) tell("preparing");
    await register();
    await navigator.serviceWorker.ready;
    const shells = await Promise.all(SHELLS.map((path) => caches.match(path, { ignoreVary: true })));
    if (shells.every(Boolean) && (await store.fact("catalog version")) !== undefined) {
      await catchUp();
      tell("ready");
    }
    if (shells.some((shell) => shell?.headers.get("Content-Language") !== document.documentElement.lang)) {
      navigator.serviceWorker.ready.then(({ active }) => active?.postMessage(site.release));
    }
  } catch {
    tell("unavailable");
  }
}

/** Only a module can run the queue, and only Chromium wakes a worker to do so. The rest get a classic one. */
function register() {
  const classic = () => navigator.serviceWorker.register("/sw.js?classic");
  if (!("SyncManager" in window)) return classic();
  return navigator.serviceWorker.register("/sw.js", { type: "module" }).catch(classic);
}

/** The warning stands until the browser agrees. Firefox asks the person, who may never answer. */
async function askToPersist() {
  const installed = matchMedia("(display-mode: standalone)").matches;
  const how = offer ? button(say("install"), "quiet", install) : el("p", {}, say("install-how"));
  show(warning, el("p", {}, say("erasable")), !installed && how);
  warning.hidden = await navigator.storage?.persisted?.().catch(() => false);
  warning.hidden = await navigator.storage?.persist?.().catch(() => false);
}

function install() {
  offer?.prompt();
  offer = undefined;
  askToPersist();
}

addEventListener("beforeinstallprompt", (event) => {
  offer = /** @type {any} */ (event);
  askToPersist();
});
addEventListener("appinstalled", askToPersist);

/** What stands under entries that could not be sent. @param {Element} rescueButton */
export const whileWaiting = (rescueButton) =>
  el("div", {}, warning, el("p", { class: "links" }, rescueButton));
