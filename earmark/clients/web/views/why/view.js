// Why this answer: when memory was ready, what it found and how, and what the writer was given.

import { route } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { count, moment, speakerName } from "../../core/format.js";
import { card, empty, heading } from "../../core/parts.js";
import { evidence } from "../../talk/transcript.js";
import { personaItem } from "../brains/feelings.js";
import { quote, summary } from "../memories/fact.js";
import { timeline, verdict } from "./timeline.js";

const TITLE = "Why this answer";
const ROUTES = {
  meaning: "It is close in meaning to the turn",
  words: "It shares words with the turn",
  entity: "It is linked to an entity that the turn mentions",
  neighbour: "It is linked to an entity one hop from those mentioned",
  schema: "It is filed under the turn's schema",
  date: "It falls in the time that the turn names",
  context: "The turns around it match",
  successor: "It replaced a fact that matches",
  predecessor: "It was replaced by a fact that matches",
  plan: "It is among the turns that were looked up by speaker, delivery or sound",
};

function recalled(memory, best) {
  const ways = (memory.route ?? []).map((way) => h("span.chip.left", { title: ROUTES[way] }, way));
  const score =
    memory.score !== null &&
    h(
      "span.score",
      { title: "Score", "--share": Math.max(memory.score, 0) / best },
      memory.score.toFixed(1),
    );
  const found = ways.length > 0 && h("p.chips", {}, h("span.muted", {}, "found by"), ways);
  return h("li.recalled", {}, h("div", {}, summary(memory), found), score);
}

function brains({ memories, persona, sufficient, finding }) {
  const best = Math.max(1, ...memories.map((memory) => memory.score));
  const judged = sufficient ? "judged enough to answer from" : "not judged to hold an answer";
  const found = count(memories.length, "memory", "memories");
  const about =
    sufficient === undefined ? `${found}, as kept now.` : `The best ${found}, ${judged}.`;
  const left = card(
    "Left brain: what happened",
    memories.length ? about : "There is no memory behind it.",
    finding && h("blockquote", { dir: "auto" }, h("strong", {}, "From what was heard: "), finding),
    h(
      "ol.rows",
      {},
      memories.map((memory) => recalled(memory, best)),
    ),
  );
  const right = card(
    "Right brain: who they are",
    persona.length ? "Feelings and traits that bear on this turn." : "Nothing bore on this turn.",
    h("ul.rows", {}, persona.map(personaItem)),
  );
  left.classList.add("left");
  right.classList.add("right");
  return h("div.columns", {}, left, right);
}

function passage(title, content) {
  const text = typeof content === "string" ? content : JSON.stringify(content, null, 2);
  return h("figure.passage", {}, h("figcaption", {}, title), h("pre", {}, text || "(empty)"));
}

function message({ role, content, ...rest }) {
  return passage(role, Object.keys(rest).length ? { content, ...rest } : content);
}

function given(reply, recall) {
  const title = "What the reply was given";
  if (!reply) {
    const block = passage("memory", recall.context);
    return card(title, "No reply is on record. This is the block that recall made.", block);
  }
  if (reply.writer === "built-in") {
    const note = "The built-in responder wrote it, from the turn and these memories alone.";
    const passages = reply.messages.length
      ? reply.messages.map(message)
      : passage("memory", reply.memory);
    return card(title, note, passages);
  }
  return card(
    title,
    `Exactly what was sent to ${reply.writer}.`,
    reply.messages.map(message),
    reply.tools.length > 0 && passage("tools", reply.tools),
  );
}

function live(recall, reply) {
  const { turn, timings } = recall;
  const byline = h("span.muted", {}, `${speakerName(turn.speaker)} · ${moment(turn.at)}`);
  return [
    heading(TITLE, "The work behind one turn, as the server timed it."),
    h(
      "section.card",
      {},
      h("p.asked", { dir: "auto" }, turn.text),
      h("p.chips", {}, byline, evidence(turn)),
      timeline(recall),
      h("p.verdict", {}, verdict(timings)),
    ),
    brains(recall),
    given(reply, recall),
  ];
}

function past({ given: reply, asked, answer, memories }, persona) {
  const note = "An earlier reply. Timings and routes are kept only while the page stays open.";
  // The reply answered what was first heard.
  const exchange = [asked && { ...asked, text: asked.live_text ?? asked.text }, answer];
  const said = exchange.filter(Boolean).map(quote);
  return [
    heading(TITLE, note),
    said.length > 0 && h("section.card", {}, h("div", {}, said)),
    brains({ memories, persona }),
    given(reply),
  ];
}

function nothing(id) {
  const advice = "Say or type something, and see what memory found, by which route and how fast.";
  const title = id ? "No reply to that is on record" : "No turn to explain yet";
  return [heading(TITLE, "The work behind one turn."), empty("spark", title, advice)];
}

/** The argument is the id of a reply, or of the turn that it answered. Without it, the latest. */
export function whyView({ api, conversation }) {
  const element = h("div.view");
  let drawn;

  async function show(id) {
    const recalled = () => (id ? conversation.recalls.get(id) : conversation.recall.value);
    const asked = recalled();
    const wanted = asked ? (asked.reply ?? asked.turn.id) : id;
    const stored = await api.find(wanted ? route`/console/why?id=${wanted}` : "/console/why");
    const nodes = stored && !recalled() ? await api.all("/persona") : [];
    const persona = nodes.filter((node) => stored.given.memory_ids.includes(node.id));
    const recall = recalled();
    const data = JSON.stringify([id, recall, stored, persona]);
    if (data === drawn) return;
    drawn = data;
    if (recall) fill(element, live(recall, recall === asked && stored?.given));
    else fill(element, stored ? past(stored, persona) : nothing(id));
  }

  // A new turn takes over from one that was picked.
  conversation.recall.watch((recall) => {
    if (recall && location.hash.startsWith("#why/")) location.replace("#why");
  });
  return { element, show };
}
