// What is known about the node that was picked.

import { fill, h } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { latestList } from "../../core/list.js";
import { heading } from "../../core/parts.js";
import { drawMemory } from "../memories/fact.js";
import { subjectPage } from "../people/page.js";
import { feelingCharts } from "./feelings.js";

function ofSchema({ name, origin, entities }) {
  const how =
    origin === "emerged"
      ? "A schema that emerged because questions kept needing its entities together"
      : "A preset schema";
  return heading(name, `${how} · ${count(entities.length, "entity", "entities")}`);
}

function ofPersona(node) {
  const kind = node.entity ? `A feeling about ${node.entity}` : "A trait";
  return heading(node.text, `${kind} · confidence ${Math.round(100 * node.confidence)}%`);
}

export function details(app) {
  const [top, page, charts] = [h("div"), subjectPage(app), feelingCharts(app.api)];
  const draw = (fact) => drawMemory(app, fact);
  const facts = latestList(app.api, "facts", h("ul.memories"), draw, { none: "Only turns." });
  const felt = h("section.card", { hidden: true }, charts.element);

  async function show(graph, { entity, persona, schema }) {
    const filed = !entity && !persona && schema;
    await Promise.all([
      page.show(entity, graph),
      charts.show(persona ? [persona] : []),
      facts.show(filed ? { schema: schema.name } : null),
    ]);
    fill(top, persona && ofPersona(persona), filed && ofSchema(schema));
    felt.hidden = !persona;
    facts.element.hidden = !filed;
  }

  return { element: h("div.stack", {}, top, page.element, felt, facts.element), show };
}
