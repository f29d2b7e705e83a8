// The part of the service worker that sends the queue while the app is closed.

import { fullRound } from "./queue.js";
import * as store from "./store.js";
import { sendEach } from "./uploads.js";

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

async function send() {
  const user = await store.fact("user");
  if (!user || !((await store.countPending(user.id)) || (await store.countPhotos(user.id)))) return;
  const pages = await worker.clients.matchAll({ type: "window" });
  if (pages.some((page) => page.visibilityState === "visible")) throw new Error("a page is sending");
  const tabs = new BroadcastChannel("counterfoil");
  const onChange = () => tabs.postMessage("");
  const { why } = await fullRound(user.id, { doubtful: true, onChange });
  if (why === "signin") return;
  const photosLeft = why !== "no-answer" && (await sendEach(user.id, onChange));
  if (why || photosLeft) throw new Error(why ?? "photos are waiting"); // So that the browser tries again.
}

worker.addEventListener("sync", (event) => /** @type {ExtendableEvent} */ (event).waitUntil(send()));
