// The live conversation: microphone and keyboard in, the socket's events and speech out.

import { explain, openMicrophone } from "../audio/microphone.js";
import { openAudioContext, Player } from "../audio/player.js";
import { ApiError, route } from "../core/api.js";
import { announce, dismiss, notify } from "../core/notices.js";
import { Signal } from "../core/signal.js";
import { Socket } from "../core/socket.js";
import { Outbox } from "./outbox.js";

// Enough silence to end a turn that was cut off by closing the microphone.
const CLOSING_SILENCE_S = 1.2;
const RECALLS_KEPT = 200;
// The notices that a new turn makes out of date.
const OF_THE_LAST_TURN = ["reply", "warning", "socket"];

export class Conversation {
  listening = new Signal(false);
  level = new Signal(0);
  phase = new Signal(null);
  /** `{id, text}` of the turn being spoken. */
  partial = new Signal(null);
  /** The latest `earmark.recall`. */
  recall = new Signal(null);
  /** The latest reply, `{id, text, done}`. */
  reply = new Signal(null);
  /** The latest `earmark.alert`. */
  alert = new Signal(null);
  /** This page's recalls, by the id of their turn. Each gains the id of its `reply`. */
  recalls = new Map();
  player = new Player();
  session = null;
  #api;
  #record;
  #context = null;
  #closeMicrophone = null;
  #spoken = true;
  /** The id of the last reply that was stopped. What is still on its way of it is not played. */
  #stopped = null;
  /** The id of the typed turn whose reply has been asked for, until that begins. */
  #asked = null;

  constructor(api, record) {
    this.#api = api;
    this.#record = record;
    this.outbox = new Outbox(api.user);
    this.socket = new Socket(api, (event) => this.#receive(event));
    this.socket.status.watch(() => this.socket.open || this.#reset());
    record.erased.watch((erased) => erased && this.#forget());
  }

  async listen() {
    this.#wakeAudio();
    dismiss("microphone");
    try {
      this.#closeMicrophone = await openMicrophone(
        this.#context,
        (frame) => this.#hear(frame),
        () => this.#microphoneLost(),
      );
    } catch (error) {
      notify("microphone", ...explain(error));
      return;
    }
    this.listening.set(true);
  }

  stopListening() {
    if (!this.listening.value) return;
    this.#closeMicrophone();
    const samples = Math.round(this.#context.sampleRate * CLOSING_SILENCE_S);
    this.socket.sendAudio(new Int16Array(samples));
    // Ends the wait for more, if the last words seemed unfinished.
    this.socket.send("input_audio_buffer.clear");
    this.level.set(0);
    this.listening.set(false);
  }

  type(text) {
    this.#wakeAudio();
    this.outbox.add(text);
    this.#sendTyped();
  }

  sendAgain(id) {
    this.#wakeAudio();
    this.outbox.retry(id);
    this.#sendTyped();
  }

  speakReplies(spoken) {
    this.#spoken = spoken;
    if (!spoken) this.player.stop();
    this.#configure();
  }

  /** Stops the reply. Whoever types or clicks is reading, so the words that are shown stay. */
  interrupt() {
    const reply = this.reply.value;
    this.player.stop();
    if (reply && !reply.done && this.#stopped !== reply.id) this.socket.send("response.cancel");
    this.#stopped = reply?.id;
  }

  /** Whoever talks over a reply was listening, so the server keeps only what was heard. */
  #talkOver() {
    const reply = this.reply.value;
    const audible = reply?.spoken && this.#spoken && this.#stopped !== reply.id;
    if (!audible || (reply.done && !this.player.playing.value)) return this.interrupt();
    this.#stopped = reply.id;
    const heard = { item_id: reply.id, content_index: 0, audio_end_ms: this.player.stop(reply.id) };
    this.socket.send("conversation.item.truncate", heard);
  }

  /** After an erasure: what was recalled, and the last reply, may quote the erased words. */
  async #forget() {
    this.recalls.clear();
    this.recall.set(null);
    const reply = this.reply.value;
    if (reply?.done) {
      // The reply that reports an erasure is still whole, and may be heard out.
      const { items } = await this.#api.latest("turns", { id: reply.id }, 1);
      if (items[0]?.text === reply.text.trim() || this.reply.value !== reply) return;
      this.player.stop();
      this.reply.set(null);
    }
    announce("");
  }

  /** One at a time, so that each gets its reply. */
  async #sendTyped() {
    const message = this.socket.open && this.outbox.take();
    if (!message) return;
    const { id, text, sent } = message;
    // An earlier sending may have been answered with nobody there to hear it.
    if (sent && (await this.#wasAnswered(id))) {
      this.outbox.remove(id);
      return this.#sendTyped();
    }
    if (id !== this.outbox.current) return;
    dismiss(...OF_THE_LAST_TURN);
    this.interrupt();
    const item = { id, type: "message", role: "user", content: [{ type: "input_text", text }] };
    this.socket.send("conversation.item.create", { item, event_id: id });
  }

  async #wasAnswered(id) {
    try {
      return Boolean((await this.#api.find(route`/console/why?id=${id}`))?.answer);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      // Sending it again is safe: at worst it is answered twice.
      return false;
    }
  }

  /** Words that repeat an earlier turn are stored only now, so the message is kept until then. */
  #askForReply(id) {
    this.#asked = id;
    // A reply may have begun that has not been announced yet.
    this.socket.send("response.cancel");
    this.socket.send("response.create", { event_id: id });
  }

  #delivered() {
    if (this.#asked) this.outbox.remove(this.#asked);
    this.#asked = null;
  }

  /** A browser lets a page make sound only after a click or a key press. */
  #wakeAudio() {
    if (!this.#context) {
      this.#context = openAudioContext();
      this.player.attach(this.#context);
      this.#configure();
    }
    this.#context.resume();
  }

  #configure() {
    if (!this.#context) {
      // Nothing can be played yet, but a message from before a reload may need its reply.
      this.socket.send("session.update", { session: { output_modalities: ["text"] } });
      return;
    }
    const side = { format: { type: "audio/pcm", rate: this.#context.sampleRate } };
    const session = {
      type: "realtime",
      output_modalities: [this.#spoken ? "audio" : "text"],
      audio: { input: { ...side, turn_detection: { type: "semantic_vad" } }, output: side },
    };
    this.socket.send("session.update", { session });
  }

  #hear({ pcm, rms }) {
    this.socket.sendAudio(pcm);
    this.level.set(rms);
  }

  #microphoneLost() {
    this.stopListening();
    notify("microphone", "The microphone went away.", "Check it, then press the button again.");
  }

  #reset() {
    this.outbox.interrupted();
    this.#asked = null;
    this.player.stop();
    for (const signal of [this.partial, this.reply, this.phase]) signal.set(null);
  }

  #receive(event) {
    const reply = this.reply.value;
    switch (event.type) {
      case "session.created":
        this.session = event.session.id;
        this.#configure();
        this.#sendTyped();
        this.#record.refresh();
        break;
      case "conversation.item.done":
        if (event.item.id === this.outbox.current) this.#askForReply(event.item.id);
        break;
      case "response.created":
        this.#delivered();
        break;
      case "earmark.alert":
        this.alert.set(event);
        break;
      case "input_audio_buffer.speech_started":
        dismiss(...OF_THE_LAST_TURN);
        this.#talkOver();
        this.partial.set({ id: event.item_id, text: "" });
        break;
      case "earmark.partial":
        this.partial.set({ id: event.item_id, text: event.text });
        break;
      case "earmark.phase":
        this.#enter(event.phase);
        break;
      case "earmark.recall":
        this.#recalled(event);
        break;
      case "response.content_part.added":
        if (this.recall.value) this.recall.value.reply ??= event.item_id;
        this.reply.set({ id: event.item_id, text: "", spoken: event.part.type === "audio" });
        break;
      case "response.output_text.delta":
      case "response.output_audio_transcript.delta":
        this.reply.set({ ...reply, text: reply.text + event.delta });
        break;
      case "response.output_audio.delta":
        if (this.#spoken && event.item_id !== this.#stopped) {
          this.player.play(event.item_id, event.delta);
        }
        break;
      case "response.done":
        this.#replied(event.response);
        break;
      case "conversation.item.truncated":
        if (reply?.id === event.item_id) this.reply.set(null);
        this.#record.refresh();
        break;
      case "earmark.warning":
        notify("warning", "Something did not work.", event.message);
        break;
      case "error":
        this.#refused(event.error);
        break;
    }
  }

  #enter(phase) {
    // Straight back to listening: the sound held no words.
    const empty = phase === "listening" && this.phase.value === "reply";
    if (empty) this.partial.set(null);
    this.phase.set(empty ? null : phase);
  }

  #recalled(recall) {
    this.recalls.set(recall.turn.id, recall);
    if (this.recalls.size > RECALLS_KEPT) this.recalls.delete(this.recalls.keys().next().value);
    this.partial.set(null);
    this.phase.set(null);
    if (recall.turn.end_s !== null) announce(`Heard: ${recall.turn.text}`);
    this.recall.set(recall);
    this.#record.refresh();
  }

  #replied({ status, status_details: details }) {
    if (status === "failed") notify("reply", "The reply failed.", details.error.message);
    const reply = this.reply.value;
    if (reply && status === "completed") announce(`Earmark: ${reply.text}`);
    if (reply) this.reply.set({ ...reply, done: true });
    this.#record.refresh();
    this.#sendTyped();
  }

  #refused({ code, message, event_id: id }) {
    // The reply ended by itself just before it was stopped.
    if (code === "response_cancel_not_active") return;
    if (id && id === this.outbox.current) {
      this.#asked = null;
      this.outbox.fail(message);
      this.#sendTyped();
      return;
    }
    this.partial.set(null);
    notify("socket", "The server refused that.", message);
  }
}
