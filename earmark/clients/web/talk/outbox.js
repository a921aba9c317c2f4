// What was typed, kept until the server has stored it. It survives a reload of the page.

import { Signal } from "../core/signal.js";

// The first time, and once more after a reconnection.
const SENDINGS = 2;

function newId() {
  const random = crypto.getRandomValues(new Uint32Array(3));
  return `typed_${[...random].map((part) => part.toString(36)).join("")}`;
}

export class Outbox {
  /** `{id, text, sent, problem}`, oldest first. The server stores an id only once. */
  messages;
  /** The id of the one that is on its way. */
  current = null;

  constructor(user) {
    const key = `earmark.outbox.${user}`;
    this.messages = new Signal(JSON.parse(sessionStorage.getItem(key)) ?? []);
    this.messages.watch((messages) => sessionStorage.setItem(key, JSON.stringify(messages)));
  }

  add(text) {
    this.messages.set([...this.messages.value, { id: newId(), text, sent: 0 }]);
  }

  /** The next to send, unless one is on its way. */
  take() {
    const message = !this.current && this.messages.value.find(({ problem }) => !problem);
    if (!message) return null;
    this.current = message.id;
    this.#change(message.id, { sent: message.sent + 1 });
    return message;
  }

  /** The connection is gone, so nothing is on its way. */
  interrupted() {
    const message = this.messages.value.find(({ id }) => id === this.current);
    if (message?.sent >= SENDINGS) this.fail("The connection was lost twice.");
    this.current = null;
  }

  fail(problem) {
    this.#change(this.current, { problem });
    this.current = null;
  }

  retry(id) {
    this.#change(id, { sent: SENDINGS - 1, problem: null });
  }

  remove(id) {
    if (id === this.current) this.current = null;
    this.messages.set(this.messages.value.filter((message) => message.id !== id));
  }

  #change(id, fields) {
    const changed = (message) => (message.id === id ? { ...message, ...fields } : message);
    this.messages.set(this.messages.value.map(changed));
  }
}
