// The service worker. It keeps the app's files and two pages that belong to nobody, and never an answer
// to a signed-in request. It does not touch the queue except to send it.

import { fullRound } from "./queue.js";
import * as store from "./store.js";

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const PATIENCE = 2000;

/** @param {{release: string, files: string[], form: string, day: string}} app */
export function start(app) {
  async function keepPages() {
    const cache = await caches.open(app.release);
    for (const path of [app.form, app.day]) {
      const page = await fetch(path);
      if (!page.ok || page.headers.get("Counterfoil-Release") !== app.release)
        throw new Error(`${path} is not of this release`);
      await cache.put(path, page);
    }
  }

  async function install() {
    await (await caches.open(app.release)).addAll(app.files);
    await keepPages();
    await worker.skipWaiting();
  }

  async function activate() {
    for (const name of await caches.keys()) if (name !== app.release) await caches.delete(name);
    await worker.clients.claim();
  }

  /** @param {string} path */
  const kept = (path) => caches.match(path, { cacheName: app.release, ignoreVary: true });

  /** @param {Request} request @param {URL} url */
  async function navigate(request, url) {
    const isForm = url.pathname === "/" || url.pathname.startsWith("/records/new/");
    const hurry = isForm || (url.pathname === "/records/" && !url.search);
    /** @type {Promise<undefined>} */
    const tooSlow = new Promise((resolve) => hurry && setTimeout(resolve, PATIENCE));
    const network = fetch(request);
    const page = await Promise.race([network.catch(() => undefined), tooSlow]);
    const ours =
      page &&
      (page.type === "opaqueredirect" || (page.headers.has("Counterfoil-Release") && page.status < 500));
    return ours ? page : ((await kept(isForm ? app.form : app.day)) ?? network);
  }

  async function sendInBackground() {
    const user = await store.fact("user");
    if (!user || !(await store.countPending(user.id))) return;
    const pages = await worker.clients.matchAll();
    if (pages.some((page) => /** @type {WindowClient} */ (page).visibilityState === "visible"))
      throw new Error("a page is sending");
    const tabs = new BroadcastChannel("counterfoil");
    const { why } = await fullRound(user.id, { doubtful: true, onChange: () => tabs.postMessage("") });
    if (why && why !== "signin") throw new Error(why); // So that the browser tries again.
  }

  worker.addEventListener("install", (event) => event.waitUntil(install()));
  worker.addEventListener("activate", (event) => event.waitUntil(activate()));
  // A page sends this when the kept pages are in another language than it is.
  worker.addEventListener("message", (event) => event.data === app.release && event.waitUntil(keepPages()));
  worker.addEventListener("sync", (event) =>
    /** @type {ExtendableEvent} */ (event).waitUntil(sendInBackground()),
  );
  worker.addEventListener("fetch", (event) => {
    const { request } = event;
    const url = new URL(request.url);
    if (request.method !== "GET" || url.origin !== location.origin) return;
    if (app.files.includes(url.pathname)) {
      event.respondWith(kept(url.pathname).then((file) => file ?? fetch(request)));
    } else if (request.mode === "navigate" && /^\/($|records\/|disputes\/|accounts\/)/.test(url.pathname)) {
      event.respondWith(navigate(request, url));
    }
  });
}
