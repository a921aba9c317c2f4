// Follows the user's record on the server, so that the views redraw when memory changes.

import { ApiError, route } from "./api.js";
import { numberVoices } from "./format.js";
import { Signal } from "./signal.js";

const BUSY_MS = 400;
const IDLE_MS = 1500;

export class Record {
  /** The answer of `GET /console/state`, or null until there is one. */
  state = new Signal(null);
  /** Set after each erasure, wherever it was asked for, and before `state`. */
  erased = new Signal(false);
  /** The entries that the change feed has just gained. Set before `state`. */
  changes = new Signal([]);
  #api;
  #timer;
  #stale = false;
  #working = 0;

  constructor(api) {
    this.#api = api;
    document.addEventListener("visibilitychange", () => this.#poll());
  }

  /** For after a change of this page's own. */
  refresh() {
    this.#stale = true;
    return this.#poll();
  }

  /** Follows closely while the server works on a long request. */
  async during(request) {
    this.#working++;
    this.#poll();
    try {
      return await request;
    } finally {
      this.#working--;
      this.refresh();
    }
  }

  #poll = coalesced(async () => {
    clearTimeout(this.#timer);
    try {
      await this.#read();
    } catch (error) {
      // The socket reports a server that is away, or that wants a key.
      if (!(error instanceof ApiError)) throw error;
    } finally {
      const busy = this.#working || this.state.value?.pending > this.state.value?.failing;
      this.#timer = setTimeout(this.#poll, busy && !document.hidden ? BUSY_MS : IDLE_MS);
    }
  });

  async #read() {
    const [before, stale] = [this.state.value, this.#stale];
    const state = await this.#api.get("/console/state");
    if (!stale && JSON.stringify(state) === JSON.stringify(before)) return;
    if (before && state.cursor !== before.cursor) {
      const entries = await this.#api.all(route`/changes?cursor=${before.cursor}`);
      this.changes.set(entries.filter(({ cursor }) => Number(cursor) <= Number(state.cursor)));
    }
    if (stale) this.#stale = false;
    numberVoices(state.speakers);
    if (before && state.erased !== before.erased) this.erased.set(true);
    this.state.set(state);
  }
}

/**
 * Wraps an async function so that calls never overlap. A call made during a run gets the next run,
 * and resolves when that has ended.
 */
export function coalesced(work) {
  let running = Promise.resolve();
  let next = null;
  function start() {
    next = null;
    return work();
  }
  return () => {
    // The caller of a run that failed has its error.
    next ??= running.then(start, start);
    running = next;
    return next;
  };
}
