// Memories: search and filter the facts, and watch new ones arrive.

import { fill, h, icon, sync } from "../../core/dom.js";
import { count, speakerName } from "../../core/format.js";
import { latestList } from "../../core/list.js";
import { button, empty, heading, offer } from "../../core/parts.js";
import { coalesced } from "../../core/record.js";
import { demoButton } from "../../talk/demo.js";
import { addFact, drawMemory } from "./fact.js";

const RELATED = 8;
const TYPING_PAUSE_MS = 200;
const STATUSES = [
  ["current", "Current"],
  ["superseded", "No longer true"],
  ["", "Current and past"],
];

function tally({ facts, turns, pending, failing }) {
  const work = failing ? ` · ${count(failing, "job")} failing: the server's log says why` : "";
  const thinking = pending > failing ? " · thinking…" : "";
  return `${count(facts, "fact")} from ${count(turns, "turn")}${thinking}${work}`;
}

function nothingYet(turns) {
  if (turns) return empty("memories", "No facts yet", "Search to find turns as they were said.");
  const advice =
    "Tell Earmark something and watch it appear here. Or explore a few weeks in the life of a " +
    "fictional family, kept apart from your own memories.";
  return empty("memories", "Nothing is remembered yet", advice, demoButton());
}

function passes(memory, { status, speaker, schema }) {
  return (
    [undefined, memory.status].includes(status) &&
    [undefined, memory.speaker].includes(speaker) &&
    [undefined, ...memory.schemas].includes(schema)
  );
}

export function memoriesView(app) {
  const { api, record } = app;
  const select = (name, title) => h("select", { name, "aria-label": title });
  const [speakers, schemas] = [select("speaker", "Speaker"), select("schema", "Schema")];
  const search = h("input", {
    type: "search",
    name: "words",
    maxlength: 1000,
    placeholder: "Search by words or meaning",
    "aria-label": "Search memories",
  });
  const filters = h(
    "form.filters",
    { role: "search", onsubmit: (event) => event.preventDefault() },
    h("span.search", {}, icon("search"), search),
    offer(select("status", "Status"), STATUSES),
    speakers,
    schemas,
  );
  const [summary, nothing] = [h("span"), h("div", { role: "status" })];
  const [facts, related] = [latestList(api, "facts", h("ul.memories"), draw), h("ul.memories")];
  const relatedSection = h("section.stack", {}, h("h3", {}, "Closest in meaning"), related);
  const results = h("div.stack", { hidden: true }, facts.element, relatedSection, nothing);
  let newest = null;
  let typing;

  async function closest(wanted, found) {
    if (!wanted.words) return [];
    const { memories } = await api.send("POST", "/recall", { query: wanted.words, k: RELATED });
    const shown = new Set(found.flatMap((fact) => [fact.id, ...fact.turn_ids]));
    return memories.filter((memory) => !shown.has(memory.id) && passes(memory, wanted));
  }

  function draw(memory, isNew) {
    const element = drawMemory(app, memory);
    if (isNew && newest !== null && Date.parse(memory.said_at) > newest) {
      element.classList.add("fresh");
    }
    return element;
  }

  const load = coalesced(async () => {
    const entries = [...new FormData(filters)].map(([name, value]) => [name, value.trim()]);
    const wanted = Object.fromEntries(entries.filter(([, value]) => value));
    const items = await facts.show(wanted);
    const near = await closest(wanted, items);
    sync(related, near, draw);
    newest = Math.max(newest, ...items.map((fact) => Date.parse(fact.said_at)));
    const filtered = Object.keys(wanted).join() !== "status" || wanted.status !== "current";
    const none = filtered
      ? empty("search", "Nothing matches", "Try other words, or loosen the filters.")
      : nothingYet(record.state.value.turns);
    fill(nothing, !items.length && !near.length && none);
    relatedSection.hidden = !near.length;
    results.hidden = false;
    await Promise.all([...related.children].map((item) => item.refresh()));
  });

  filters.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(load, TYPING_PAUSE_MS);
  });

  async function show() {
    summary.textContent = tally(record.state.value);
    filters.hidden = !record.state.value.turns;
    const [people, topics] = await Promise.all([api.all("/speakers"), api.all("/schemas"), load()]);
    const names = people.map((person) => person.name ?? person.id);
    offer(speakers, [["", "Anyone"], ...names.map((name) => [name, speakerName(name)])]);
    const used = topics.filter((topic) => topic.entities.length);
    offer(schemas, [["", "Any schema"], ...used.map(({ name }) => [name, name])]);
  }

  filters.hidden = true;
  const add = button("Add a fact", () => addFact(app), ".small", "add");
  return { element: h("div.view", {}, heading("Memories", summary, add), filters, results), show };
}
