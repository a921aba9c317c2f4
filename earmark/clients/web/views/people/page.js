// All that is known of one person or thing.

import { route } from "../../core/api.js";
import { fill, h, sync } from "../../core/dom.js";
import { latestList } from "../../core/list.js";
import { button, card, heading } from "../../core/parts.js";
import { feelingCharts, personaItem } from "../brains/feelings.js";
import { addFact, drawMemory, quote } from "../memories/fact.js";
import { inBrief } from "./subjects.js";

const FACTS = 100;
const TURNS = 5;

export function subjectPage(app) {
  const { api } = app;
  const facts = (none) =>
    latestList(api, "facts", h("ul.memories"), (fact) => drawMemory(app, fact), {
      first: FACTS,
      none,
    });
  const [mentioning, stated] = [facts("No fact, only turns."), facts("No fact yet.")];
  const turns = latestList(api, "turns", h("ul"), (turn) => h("li", {}, quote(turn)), {
    first: TURNS,
  });
  const [top, links, traits] = [h("div"), h("p.chips"), h("ul.rows")];
  const charts = feelingCharts(api);
  const section = (list) => h("section.stack", {}, h("h3"), list.element);
  const parts = {
    mentioning: section(mentioning),
    stated: section(stated),
    felt: card("", "Over time.", charts.element),
    traits: card("", null, traits),
    turns: card("", "Newest first.", turns.element),
  };
  const element = h("div.stack", { hidden: true }, top, links, Object.values(parts));
  let drawn;

  function drawTop(subject, subjects) {
    const related = subjects.filter(({ id }) => subject?.related.includes(id)).map((s) => s.name);
    const data = JSON.stringify([subject, related]);
    if (data === drawn) return;
    drawn = data;
    const add = button("Add a fact", () => addFact(app, subject.speaker), ".small", "add");
    fill(top, subject && heading(subject.name, inBrief(subject), add));
    fill(
      links,
      related.length > 0 && h("span.muted", {}, "Most often with"),
      related.map((name) => h("a.chip.left", { href: route`#people/${name}` }, name)),
    );
  }

  /** Without a subject, the page is emptied. */
  async function show(subject, { entities, persona }) {
    const { name, speaker, mentions, owner } = subject ?? {};
    const felt = persona.filter((node) => name && node.entity === name);
    const own = persona.filter((node) => node.speaker === speaker);
    await Promise.all([
      mentioning.show(mentions ? { entity: name } : null),
      stated.show(speaker ? { speaker } : null),
      turns.show(mentions ? { entity: name } : null),
      charts.show(felt),
    ]);
    drawTop(subject, entities);
    sync(traits, own, personaItem);
    const they = owner && name === "You" ? "you" : name;
    const titled = (part, title, shown) => {
      part.querySelector("h3").textContent = shown ? title : "";
      part.hidden = !shown;
    };
    titled(parts.mentioning, `Facts about ${they}`, mentions);
    titled(parts.stated, `What ${they} told Earmark`, speaker);
    titled(parts.felt, `Feelings about ${they}`, felt.length);
    titled(parts.traits, "Feelings and traits", own.length);
    titled(parts.turns, "In conversation", mentions);
    element.hidden = !subject;
  }

  return { element, show };
}
