// Opening the phone's IndexedDB, and running a transaction in it.

/** @type {Promise<IDBDatabase> | undefined} */
let opened;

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

/**
 * Resolves once the transaction is on disk. Without `strict`, the browser would say so sooner.
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(entries: IDBObjectStore, facts: IDBObjectStore) => Promise<T>} work
 */
export async function transact(mode, work) {
  opened ??= open();
  const database = await opened.catch((error) => {
    opened = undefined;
    throw error;
  });
  const transaction = database.transaction(["entries", "facts"], mode, { durability: "strict" });
  const committed = new Promise((resolve, reject) => {
    transaction.oncomplete = resolve;
    transaction.onabort = () => reject(transaction.error);
  });
  const done = work(transaction.objectStore("entries"), transaction.objectStore("facts")).catch((error) => {
    if (!transaction.error) transaction.abort();
    throw error;
  });
  return (await Promise.all([done, committed]))[0];
}
