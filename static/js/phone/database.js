// Opening the phone's IndexedDB, and running a transaction in it.

/** @type {Promise<IDBDatabase> | undefined} */
let opened;

const PATIENCE = 8000;
const PATIENCE_WHEN_STUCK = 2000; // Save makes several calls in a row, and must still answer soon.
let stuck = false;

/** @type {Set<IDBTransaction>} */
const running = new Set();
/** @type {WeakSet<IDBTransaction>} Those undone because the page was left. */
const undone = new WeakSet();
/** @type {Promise<unknown> | undefined} While the page is left: its return. */
let away;

/** @template T @param {IDBRequest<T>} request @returns {Promise<T>} */
export function result(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function open() {
  const request = indexedDB.open("counterfoil", 1);
  request.onupgradeneeded = () => {
    const entries = request.result.createObjectStore("entries", { keyPath: ["owner", "number"] });
    entries.createIndex("key", ["owner", "key"]);
    entries.createIndex("pending", ["owner", "pending"]);
    request.result.createObjectStore("facts");
  };
  const database = await result(request);
  database.onclose = database.onversionchange = () => {
    opened = undefined;
    database.close();
  };
  return database;
}

/** The next call opens it afresh. */
function close() {
  opened?.then((database) => database.close()).catch(() => {});
  opened = undefined;
}

/** False if it has ended, or is being committed. @param {IDBTransaction} transaction */
function abort(transaction) {
  try {
    transaction.abort();
    return true;
  } catch {
    return false;
  }
}

// WebKit freezes a page in its back-forward cache with its transactions open, and every other page
// would wait behind them for good. So they are undone, and run again if the page comes back.
addEventListener("pagehide", () => {
  away = new Promise((resolve) => addEventListener("pageshow", resolve, { once: true })).then(() => {
    away = undefined;
  });
  for (const transaction of running) if (abort(transaction)) undone.add(transaction);
  close();
});

/**
 * Resolves once the transaction is on disk, and throws if that takes too long. A write that was already
 * being committed may then still land, so each must be safe to repeat.
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(entries: IDBObjectStore, facts: IDBObjectStore) => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function transact(mode, work) {
  if (away) await away;
  let timer = 0;
  /** @type {Promise<never>} */
  const tooLong = new Promise((_, reject) => {
    const giveUp = () => {
      stuck = true;
      reject(new Error("Storage did not answer"));
    };
    timer = setTimeout(giveUp, stuck ? PATIENCE_WHEN_STUCK : PATIENCE);
  });
  let transaction;
  try {
    opened ??= open();
    const opening = opened;
    const database = await Promise.race([opening, tooLong]);
    // It was closed meanwhile.
    if (opening !== opened) return transact(mode, work);
    // Without `strict`, the browser would report the commit before the disk has it.
    transaction = database.transaction(["entries", "facts"], mode, { durability: "strict" });
    running.add(transaction);
    const outcome = await Promise.race([complete(transaction, work), tooLong]);
    stuck = false;
    return outcome;
  } catch (error) {
    if (transaction && undone.has(transaction)) return transact(mode, work);
    if (transaction) abort(transaction);
    if (stuck || !transaction) close();
    throw error;
  } finally {
    clearTimeout(timer);
    if (transaction) running.delete(transaction);
  }
}

/**
 * @template T
 * @param {IDBTransaction} transaction
 * @param {(entries: IDBObjectStore, facts: IDBObjectStore) => Promise<T>} work
 */
async function complete(transaction, work) {
  const committed = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error ?? new Error("Storage was interrupted"));
  });
  const done = work(transaction.objectStore("entries"), transaction.objectStore("facts"));
  return (await Promise.all([done, committed]))[0];
}
