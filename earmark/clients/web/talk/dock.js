// The controls under the transcript: the button, the level meter and the text box.

import { byId } from "../core/dom.js";
import { dismiss, notify } from "../core/notices.js";

const QUIET_DB = -60;
const LOUD_DB = -12;
const METER_BARS = 8;
const MUTED = "earmark.muted";
const PHASES = {
  listening: "Hearing you",
  speech_tail: "Finishing the transcript",
  anticipation: "Anticipating",
  searching: "Searching memory",
  reply: "Answering",
};
const CONNECTION = {
  connecting: "Connecting",
  open: "Connected",
  stalled: "Not answering",
  lost: "Reconnecting",
};
const TROUBLE = {
  stalled: ["The server is not answering.", "What you type or drop waits here until it does."],
  lost: ["No connection to the server.", "Is it running? What you type or drop waits here."],
};

function activity({ listening, phase, player, socket }) {
  if (listening.value && socket.status.value.state !== "open") return "Cannot hear you: no server";
  if (player.playing.value) return listening.value ? "Speaking. Talk to interrupt" : "Speaking";
  if (listening.value) return PHASES[phase.value] ?? "Listening";
  return "Press to talk, or type";
}

function mountMicrophone(conversation, consent) {
  const button = byId("microphone");
  let opening = false;
  button.addEventListener("click", async () => {
    if (conversation.listening.value) {
      conversation.stopListening();
    } else if (!opening) {
      opening = true;
      consent.ask();
      await conversation.listen();
      opening = false;
    }
  });
  conversation.listening.watch((on) => button.setAttribute("aria-pressed", on));
  conversation.level.watch((rms) => {
    const level = (20 * Math.log10(rms) - QUIET_DB) / (LOUD_DB - QUIET_DB);
    // In whole bars, so that most frames repaint nothing.
    const bars = Math.round(Math.max(0, Math.min(1, level)) * METER_BARS);
    byId("dock").style.setProperty("--level", bars / METER_BARS);
  });
}

function mountTyping(conversation, user) {
  const input = byId("message");
  const draft = `earmark.draft.${user}`;
  input.value ||= sessionStorage.getItem(draft) ?? "";
  const reflect = () => {
    sessionStorage.setItem(draft, input.value);
    byId("send").disabled = !input.value.trim();
  };
  input.addEventListener("input", reflect);
  byId("composer").addEventListener("submit", (event) => {
    event.preventDefault();
    if (!input.value.trim()) return;
    conversation.type(input.value.trim());
    input.value = "";
    if (document.activeElement === byId("send")) input.focus();
    reflect();
  });
  reflect();
}

function mountSpeech(conversation) {
  const [mute, stop] = ["mute", "stop"].map(byId);
  const setMuted = (muted) => {
    mute.setAttribute("aria-pressed", muted);
    localStorage.setItem(MUTED, muted);
    conversation.speakReplies(!muted);
  };
  setMuted(localStorage.getItem(MUTED) === "true");
  mute.addEventListener("click", () => setMuted(mute.getAttribute("aria-pressed") !== "true"));
  stop.addEventListener("click", () => conversation.interrupt());
  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") conversation.interrupt();
  });
  conversation.player.playing.watch((playing) => {
    if (!playing && document.activeElement === stop) byId("microphone").focus();
    stop.hidden = !playing;
  });
}

function showConnection({ state, reason }) {
  byId("connection").dataset.state = state;
  byId("connection-state").textContent = CONNECTION[state];
  if (state === "open") dismiss("connection");
  if (state in TROUBLE) notify("connection", TROUBLE[state][0], reason ?? TROUBLE[state][1]);
}

export function mountDock({ api, conversation, consent }) {
  mountMicrophone(conversation, consent);
  mountTyping(conversation, api.user);
  mountSpeech(conversation);
  conversation.socket.status.watch(showConnection);
  const { listening, phase, player, socket } = conversation;
  for (const signal of [listening, phase, player.playing, socket.status]) {
    signal.watch(() => {
      byId("activity").textContent = activity(conversation);
    });
  }
}
