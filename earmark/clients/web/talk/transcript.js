// The turns: those in the record, then those still on their way to it.

import { route } from "../core/api.js";
import { byId, h, icon, sync } from "../core/dom.js";
import { clock, count, day, label, ms, speakerName, tone } from "../core/format.js";
import { toast } from "../core/notices.js";
import { button } from "../core/parts.js";
import { coalesced } from "../core/record.js";

const TURNS_AT_A_TIME = 50;
const NEAR_THE_END_PX = 80;
const LANGUAGES = new Intl.DisplayNames(["en"], { type: "language" });

/** What was heard beyond the words. */
export function evidence({ emotion, style = [], sounds = [], language, doubtful }) {
  const chip = (kind, title, ...content) =>
    h(`span.chip.${kind}`, { title }, h("span.sr-only", {}, `${title}: `), content);
  return [
    emotion && chip(`dot.${tone(emotion.valence)}`, "Emotion", label(emotion.label)),
    style.map((name) => chip("plain", "Delivery", icon("wave"), label(name))),
    sounds.map((sound) => chip("plain", "Sound", icon("bell"), label(sound.label))),
    language && chip("plain", "Language", LANGUAGES.of(language)),
    doubtful && chip("plain", "Transcript", "Hard to make out"),
  ];
}

function whyLink({ id, why }) {
  const found = count(why.memories, "memory", "memories");
  const summary = why.wait === undefined ? found : `${found} · waited ${ms(why.wait)}`;
  const properties = { href: route`#why/${id}`, title: "Why this answer" };
  return h("a.chip.why-link", properties, icon("spark"), summary);
}

function unsent({ id, problem }, conversation) {
  return h(
    "p.actions",
    {},
    h("span.problem", { role: "alert" }, problem),
    button("Send again", () => conversation.sendAgain(id), ".quiet.small"),
    button("Discard", () => conversation.outbox.remove(id), ".quiet.small"),
  );
}

function draw(turn, conversation) {
  if (turn.divider) return h("li.divider", {}, turn.divider);
  return h(
    `li.turn.${turn.role}`,
    { "data-state": turn.state, "data-id": turn.id },
    h(
      "p.byline",
      {},
      h("strong", {}, turn.speaker),
      turn.state === "pending" && h("span", {}, turn.problem ? "Not sent" : "Pending"),
      turn.at && h("time", { datetime: turn.at }, clock(turn.at)),
      evidence(turn),
      turn.metadata?.interrupted && h("span", {}, "interrupted"),
      turn.explained && h("a", { href: route`#why/${turn.explained}` }, "Why this answer"),
    ),
    h("p.words", { dir: "auto" }, turn.text),
    turn.live_text &&
      h(
        "p.misheard",
        {},
        "First heard, and answered, as: ",
        h("q", { dir: "auto" }, turn.live_text),
      ),
    turn.why && whyLink(turn),
    turn.problem && unsent(turn, conversation),
  );
}

function withDividers(turns) {
  let last = null;
  return turns.flatMap((turn) => {
    const divider = turn.at ? day(turn.at) : last;
    const fresh = divider !== last;
    last = divider;
    return fresh ? [{ id: `\n${turn.id}`, divider }, turn] : [turn];
  });
}

export function mountTranscript({ api, record, conversation }) {
  const [scroller, list, earlier] = ["transcript", "turns", "earlier"].map(byId);
  let stored = [];
  let limit = TURNS_AT_A_TIME;
  // Turns that the socket reported, until the record is read again.
  let arriving = new Map();
  let following = true;
  let more = false;
  let total = 0;

  function turns() {
    const { partial, reply, recalls, outbox } = conversation;
    const all = new Map([...stored, ...arriving.values()].map((turn) => [turn.id, turn]));
    if (reply.value && !reply.value.done) all.set(reply.value.id, asTurn(reply.value, "writing"));
    for (const { id, text, problem } of outbox.messages.value) {
      const waiting = { id, text, role: "user", speaker: "user", state: "pending" };
      all.set(id, { ...(all.get(id) ?? waiting), problem });
    }
    if (partial.value) {
      all.set(partial.value.id, { ...partial.value, role: "user", state: "partial" });
    }
    const askedBy = new Map([...recalls].map(([id, recall]) => [recall.reply, id]));
    return [...all.values()].map((turn) => {
      const explained = turn.role === "assistant" && (askedBy.get(turn.id) ?? turn.id);
      const recall = recalls.get(turn.id);
      const why = recall && { memories: recall.memories.length, wait: recall.timings.wait };
      return { ...turn, why, explained, speaker: turn.speaker && speakerName(turn.speaker) };
    });
  }

  function asTurn({ id, text }, state) {
    return { id, text, state, role: "assistant", speaker: "assistant" };
  }

  function follow() {
    if (following) scroller.scrollTop = scroller.scrollHeight;
  }

  /** Gives a function that scrolls the first turn in sight back to where it is now. */
  function holdPlace() {
    const inSight = (turn) => turn.dataset.id && turn.offsetTop >= scroller.scrollTop;
    const anchor = following ? null : [...list.children].find(inSight);
    const distance = anchor && anchor.offsetTop - scroller.scrollTop;
    return () => {
      const same = anchor && [...list.children].find((t) => t.dataset.id === anchor.dataset.id);
      if (same) scroller.scrollTop = same.offsetTop - distance;
    };
  }

  function redraw() {
    const restorePlace = holdPlace();
    if (!more && document.activeElement === earlier) scroller.focus();
    earlier.hidden = !more;
    sync(list, withDividers(turns()), (turn) => draw(turn, conversation));
    byId("talk-empty").hidden = list.childElementCount > 0 || !record.state.value;
    restorePlace();
    follow();
  }

  const load = coalesced(async () => {
    const covered = new Set(arriving.keys());
    const found = await api.latest("turns", {}, limit);
    [stored, more] = [found.items.reverse(), found.more];
    arriving = new Map([...arriving].filter(([id]) => !covered.has(id)));
    redraw();
  });

  earlier.addEventListener("click", () => {
    following = false;
    limit += Math.max(TURNS_AT_A_TIME, Math.floor(limit / 2));
    load();
  });
  scroller.addEventListener("scroll", () => {
    const below = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight;
    following = below < NEAR_THE_END_PX;
  });
  new ResizeObserver(follow).observe(scroller);
  record.state.watch((state) => {
    if (!state) return;
    // New turns must not push out the old ones that are being read.
    if (!following) limit += Math.min(Math.max(state.turns - total, 0), TURNS_AT_A_TIME);
    total = state.turns;
    load();
  });
  conversation.outbox.messages.watch((messages) => {
    following ||= messages.length > 0;
    redraw();
  });
  conversation.partial.watch(redraw);
  conversation.recall.watch((recall) => {
    if (recall) arriving.set(recall.turn.id, recall.turn);
    following ||= Boolean(recall);
    redraw();
  });
  conversation.reply.watch((reply) => {
    if (reply?.done && reply.text) {
      arriving.set(reply.id, asTurn(reply));
      // On a phone, another view may be covering the transcript.
      if (!scroller.offsetParent) toast(reply.text);
    }
    redraw();
  });
}
