// The service worker. It keeps the app's files and two pages that belong to nobody, and never an answer
// to a signed-in request. It imports nothing, since not every browser takes a worker that is a module.
// records/web/offline.py serves it with a call of `start` added.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const PATIENCE = 2000;

/** @param {{release: string, files: string[], form: string, day: string}} app */
// biome-ignore lint/correctness/noUnusedVariables: the server adds the call.
function start(app) {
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

  worker.addEventListener("install", (event) => event.waitUntil(install()));
  worker.addEventListener("activate", (event) => event.waitUntil(activate()));
  // A page sends this when the kept pages are in another language than it is.
  worker.addEventListener("message", (event) => event.data === app.release && event.waitUntil(keepPages()));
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
