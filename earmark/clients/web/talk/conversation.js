// The live conversation: microphone and keyboard in, the socket's events and speech out.

import { explain, openMicrophone } from "../audio/microphone.js";
import { openAudioContext, Player } from "../audio/player.js";
import { announce, dismiss, notify } from "../core/notices.js";
import { Signal } from "../core/signal.js";
import { Socket } from "../core/socket.js";

// Enough silence to end a turn that was cut off by closing the microphone.
const CLOSING_SILENCE_S = 1.2;
const RECALLS_KEPT = 200;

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
  /** Set after each erasure. */
  forgotten = new Signal(false);
  /** This page's recalls, by the id of their turn. Each gains the id of its `reply`. */
  recalls = new Map();
  /** The ids of replies that were cut short. */
  interrupted = new Set();
  player = new Player();
  session = null;
  #record;
  #context = null;
  #closeMicrophone = null;
  #spoken = true;
  #unsent = [];

  constructor(api, record) {
    this.#record = record;
    this.socket = new Socket(api, (event) => this.#receive(event));
    this.socket.status.watch(({ state }) => {
      if (state !== "open") this.#reset();
    });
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

  /** What is typed while the socket is still opening waits for it. */
  type(text) {
    this.#wakeAudio();
    if (!this.socket.open) {
      this.#unsent.push(text);
      return;
    }
    this.interrupt();
    // A reply may have begun that has not been announced yet.
    this.socket.send("response.cancel");
    const item = { type: "message", role: "user", content: [{ type: "input_text", text }] };
    this.socket.send("conversation.item.create", { item });
    this.socket.send("response.create");
  }

  speakReplies(spoken) {
    this.#spoken = spoken;
    if (!spoken) this.player.stop();
    this.#configure();
  }

  /** Stops the reply, and tells the server how much of it was heard. */
  interrupt() {
    const reply = this.reply.value;
    const unfinished = reply && (!reply.done || this.player.playing.value);
    const played = this.player.stop(reply?.id);
    if (!unfinished || this.interrupted.has(reply.id)) return;
    this.interrupted.add(reply.id);
    const heard = { item_id: reply.id, content_index: 0, audio_end_ms: played };
    if (reply.spoken && this.#spoken) this.socket.send("conversation.item.truncate", heard);
    else this.socket.send("response.cancel");
  }

  /** After an erasure: what was recalled may quote the erased words. */
  forgetRecalls() {
    this.recalls.clear();
    this.recall.set(null);
    this.player.stop();
    if (this.reply.value?.done) this.reply.set(null);
    announce("");
    this.forgotten.set(true);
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
    if (!this.#context) return;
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
    this.player.stop();
    for (const signal of [this.partial, this.reply, this.phase]) signal.set(null);
  }

  #receive(event) {
    const reply = this.reply.value;
    switch (event.type) {
      case "session.created":
        this.session = event.session.id;
        this.#configure();
        for (const text of this.#unsent.splice(0)) this.type(text);
        this.#record.refresh();
        break;
      case "input_audio_buffer.speech_started":
        this.interrupt();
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
        if (this.#spoken && !this.interrupted.has(event.item_id)) {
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
    if (status === "completed") announce(`Earmark: ${this.reply.value.text}`);
    this.reply.set({ ...this.reply.value, done: true });
    this.#record.refresh();
  }

  #refused({ code, message }) {
    // The reply ended by itself just before it was stopped.
    if (code === "response_cancel_not_active") return;
    this.partial.set(null);
    notify("socket", "The server refused that.", message);
  }
}
