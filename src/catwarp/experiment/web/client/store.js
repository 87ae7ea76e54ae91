// What outlasts a reload, a closed tab or a power cut. It is in IndexedDB, because localStorage reaches the disk late.

/** Another tab has written an entry of this number, so the session is that tab's now. */
export class Overtaken extends Error {}

export class Store {
  #database;

  /** @param {IDBDatabase} database */
  constructor(database) {
    this.#database = database;
  }

  /** @param {string} name One for each study and ID. */
  static async open(name) {
    const request = indexedDB.open(name, 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("visit");
      request.result.createObjectStore("entries", { keyPath: "n" });
    };
    return new Store(await resultOf(request));
  }

  /** @returns {Promise<[Visit | undefined, Entry[]]>} */
  read() {
    const transaction = this.#database.transaction(["visit", "entries"]);
    const visit = transaction.objectStore("visit").get("visit");
    return Promise.all([resultOf(visit), resultOf(transaction.objectStore("entries").getAll())]);
  }

  /** @param {Visit} visit */
  keepVisit(visit) {
    return this.#write((transaction) => transaction.objectStore("visit").put(visit, "visit"));
  }

  /** @param {Entry[]} entries */
  addEntries(entries) {
    return this.#write((transaction) => {
      for (const entry of entries) transaction.objectStore("entries").add(entry);
    });
  }

  /** Replace any earlier task, which the host has in full, by this one. @param {Visit} visit */
  beginAfresh(visit) {
    return this.#write((transaction) => {
      transaction.objectStore("entries").clear();
      transaction.objectStore("visit").put(visit, "visit");
    });
  }

  clear() {
    return this.#write((transaction) => {
      transaction.objectStore("visit").clear();
      transaction.objectStore("entries").clear();
    });
  }

  /** @param {(transaction: IDBTransaction) => void} change @returns {Promise<void>} */
  #write(change) {
    return new Promise((resolve, reject) => {
      const transaction = this.#database.transaction(["visit", "entries"], "readwrite", { durability: "strict" });
      transaction.oncomplete = () => resolve();
      transaction.onabort = () =>
        reject(transaction.error?.name === "ConstraintError" ? new Overtaken() : transaction.error);
      change(transaction);
      transaction.commit(); // now, in case the tab is closing
    });
  }
}

/** @template Result @param {IDBRequest<Result>} request @returns {Promise<Result>} */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
