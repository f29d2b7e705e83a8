// Installing the service worker, and saying truthfully whether the form will open with no signal.

import { say, site } from "./dom.js";
import * as store from "./store.js";

const SHELLS = ["/phone/form", "/phone/day"];

/** @param {string} state */
function tell(state) {
  const line = document.getElementById("offline");
  if (!line) return;
  line.dataset.offline = state;
  line.textContent = say(`offline-${state}`);
  line.hidden = false;
}

/** Run again whenever a missing piece may have arrived. */
export async function prepare() {
  if (!navigator.serviceWorker) return tell("unavailable");
  try {
    if (!document.querySelector("[data-offline=ready]")) tell("preparing");
    await navigator.serviceWorker.register("/sw.js", { type: "module" });
    await navigator.serviceWorker.ready;
    const shells = await Promise.all(SHELLS.map((path) => caches.match(path, { ignoreVary: true })));
    if (shells.every(Boolean) && (await store.fact("catalog version")) !== undefined) tell("ready");
    if (shells.some((shell) => shell?.headers.get("Content-Language") !== document.documentElement.lang)) {
      navigator.serviceWorker.ready.then(({ active }) => active?.postMessage(site.release));
    }
    navigator.storage?.persist?.();
  } catch {
    tell("unavailable");
  }
}
