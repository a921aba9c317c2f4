// One user's pending files, kept in IndexedDB so that they outlive the page.

const STORE = "files";

function open() {
  return new Promise((resolve, reject) => {
    const request = indexedDB.open("earmark");
    request.onupgradeneeded = () =>
      request.result.createObjectStore(STORE, { keyPath: "id", autoIncrement: true });
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** Waits for the commit, as only then does a full disk show. */
async function transact(mode, ask) {
  const database = await open();
  return new Promise((resolve, reject) => {
    const transaction = database.transaction(STORE, mode);
    const request = ask(transaction.objectStore(STORE));
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  }).finally(() => database.close());
}

export class KeptFiles {
  #user;

  constructor(user) {
    this.#user = user;
  }

  /** `{id, file}`, oldest first. A browser that keeps nothing has none. */
  async all() {
    const kept = await transact("readonly", (store) => store.getAll()).catch(() => []);
    return kept.filter(({ user }) => user === this.#user);
  }

  /** Resolves to its id, or to null if the browser cannot keep it. */
  add(file) {
    const entry = { user: this.#user, file };
    return transact("readwrite", (store) => store.add(entry)).catch(() => null);
  }

  async remove(id) {
    if (id) await transact("readwrite", (store) => store.delete(id));
  }

  async clear() {
    await Promise.all((await this.all()).map(({ id }) => this.remove(id)));
  }

  /** Runs `send`, unless another tab has dealt with the file. Resolves to whether it ran. */
  claim(id, send) {
    const run = () => send().then(() => true);
    // Locks need HTTPS or localhost. Without them two tabs may send it, and it is stored once.
    if (!id || !navigator.locks) return run();
    return navigator.locks.request(`earmark.file.${id}`, async () => {
      const left = await transact("readonly", (store) => store.count(id)).catch(() => 1);
      return left > 0 && run();
    });
  }
}
