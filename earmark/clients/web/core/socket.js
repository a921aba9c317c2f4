// The Realtime socket, which comes back by itself when it is lost.

import { ApiError } from "./api.js";
import { askForKey } from "./key.js";
import { Signal } from "./signal.js";

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 5000;
// Some seconds of audio. A link that is this far behind is as good as lost.
const MAX_BACKLOG_BYTES = 2 << 20;
// Seconds without a word from the server. They are counted, not read from the clock, so that a
// page that was frozen does not blame the server.
const QUIET_S = { ping: 1, stalled: 5, lost: 20 };
// The protocol has no ping. Cancelling a response that never was does nothing, and is answered.
const PING = { response_id: "ping", event_id: "ping" };

export class Socket {
  /** `{state: "connecting" | "open" | "stalled" | "lost", reason?}` */
  status = new Signal({ state: "connecting" });
  #api;
  #onEvent;
  #socket = null;
  #end = () => {};

  constructor(api, onEvent) {
    this.#api = api;
    this.#onEvent = onEvent;
  }

  get open() {
    return ["open", "stalled"].includes(this.status.value.state);
  }

  send(type, fields) {
    if (this.open) this.#socket.send(JSON.stringify({ type, ...fields }));
  }

  sendAudio(pcm) {
    if (!this.open) return;
    if (this.#socket.bufferedAmount > MAX_BACKLOG_BYTES) this.#end();
    else this.#socket.send(pcm);
  }

  async run() {
    let delay = FIRST_RETRY_MS;
    for (;;) {
      try {
        await this.#connect(await this.#protocols());
        if (this.open) delay = FIRST_RETRY_MS;
        this.status.set({ state: "lost" });
      } catch (error) {
        if (!(error instanceof ApiError)) throw error;
        if (error.status === 401 || (error.status === 403 && this.#api.key)) {
          this.#api.key = await askForKey(this.#api.key ? error.message : null);
          continue;
        }
        this.status.set({ state: "lost", reason: error.status ? error.message : null });
      }
      await new Promise((resolve) => setTimeout(resolve, delay));
      delay = Math.min(delay * 2, LAST_RETRY_MS);
    }
  }

  async #protocols() {
    // A browser is never told why a socket was refused, so ask a route that says.
    await this.#api.probe();
    let token = this.#api.key;
    if (!token) return ["realtime"];
    // A key may hold characters that a subprotocol cannot. A token never does.
    if (!/^[\w.~-]+$/.test(token)) {
      token = (await this.#api.send("POST", "/realtime/client_secrets")).value;
    }
    return ["realtime", `openai-insecure-api-key.${token}`];
  }

  /** Resolves when the socket ends, or is given up. */
  #connect(protocols) {
    const url = this.#api.url("/realtime?events=earmark");
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url, protocols);
    this.#socket = socket;
    let quiet = 0;
    socket.onmessage = ({ data }) => {
      const event = JSON.parse(data);
      quiet = 0;
      if (this.status.value.state !== "open") this.status.set({ state: "open" });
      if (event.error?.event_id !== PING.event_id) this.#onEvent(event);
    };
    const watchdog = setInterval(() => {
      quiet++;
      if (quiet === QUIET_S.ping) this.send("response.cancel", PING);
      if (quiet === QUIET_S.stalled && this.open) this.status.set({ state: "stalled" });
      if (quiet === QUIET_S.lost) this.#end();
    }, 1000);
    return new Promise((resolve) => {
      this.#end = () => {
        clearInterval(watchdog);
        socket.onmessage = socket.onclose = null;
        socket.close();
        resolve();
      };
      socket.onclose = this.#end;
    });
  }
}
