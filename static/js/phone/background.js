// The part of the service worker that sends the queue while the app is closed.

import { fullRound } from "./queue.js";
import * as store from "./store.js";

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

async function send() {
  const user = await store.fact("user");
  if (!user || !(await store.countPending(user.id))) return;
  const pages = await worker.clients.matchAll({ type: "window" });
  if (pages.some((page) => page.visibilityState === "visible")) throw new Error("a page is sending");
  const tabs = new BroadcastChannel("counterfoil");
  const { why } = await fullRound(user.id, { doubtful: true, onChange: () => tabs.postMessage("") });
  if (why && why !== "signin") throw new Error(why); // So that the browser tries again.
}

worker.addEventListener("sync", (event) => /** @type {ExtendableEvent} */ (event).waitUntil(send()));
