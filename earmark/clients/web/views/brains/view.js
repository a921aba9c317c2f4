// The two brains as a picture that lights up on recall.

import { fill, h, icon } from "../../core/dom.js";
import { count } from "../../core/format.js";
import { button, empty, heading } from "../../core/parts.js";
import { coalesced } from "../../core/record.js";
import { demoButton } from "../../talk/demo.js";
import { loadSubjects } from "../people/subjects.js";
import { details } from "./details.js";
import { halves } from "./layout.js";
import { drawPicture } from "./picture.js";
import { litBy, select } from "./select.js";

const HEIGHTS = { least: 520, most: 860, reserved: 200 };
const LEGEND = [
  ["schema", "schema"],
  ["emerged", "emerged schema"],
  ["entity", "entity"],
  ["persona", "feeling or trait"],
  ["lit", "just recalled"],
];

function tally(graph, shown) {
  const share = (kind, ...nouns) => {
    const [some, all] = [shown[kind].length, graph[kind].length];
    return `${some < all ? `${some} of ` : ""}${count(all, ...nouns)}`;
  };
  const hint = shown.entities.length < shown.eligible ? " Pick a schema or search for more." : "";
  const entities = share("entities", "entity", "entities");
  const rest = shown.persona.length < graph.persona.length ? " Pick a speaker for all theirs." : "";
  return `${entities} and ${share("persona", "persona node")}.${rest}${hint}`;
}

/** The argument is the name of an entity to pick. */
export function brainsView(app) {
  const { api, record, conversation } = app;
  const [summary, stage, about, nothing] = [h("span"), h("div.stage"), details(app), h("div")];
  const search = h("input", {
    type: "search",
    placeholder: "Find an entity",
    "aria-label": "Find an entity",
    oninput: draw,
  });
  const back = button("Show all", () => pick({}), ".small");
  const tools = h("div.actions.tools", {}, back, h("span.search", {}, icon("search"), search));
  const legend = LEGEND.map(([kind, text]) => h(`li.${kind}`, {}, text));
  const picture = h(
    "div.stack",
    { hidden: true },
    stage,
    h("ul.legend", {}, legend),
    about.element,
  );
  let graph = null;
  let picked = {};
  let named = "";
  let width = 0;

  function focus() {
    const find = (items, { id } = {}) => items.find((item) => item.id === id);
    return {
      entity: find(graph.entities, picked.entity),
      schema: find(graph.schemas, picked.schema),
      persona: find(graph.persona, picked.persona),
      search: search.value.trim(),
      lit: litBy(conversation.recall.value),
    };
  }

  function draw() {
    width = stage.clientWidth;
    if (!graph || !width) {
      fill(stage);
      return;
    }
    const { least, most, reserved } = HEIGHTS;
    const frame = halves(width, Math.min(Math.max(innerHeight - reserved, least), most));
    const now = focus();
    const shown = select(graph, now, frame.room);
    summary.textContent = tally(graph, shown);
    back.hidden = !now.schema && !now.entity && !now.persona;
    drawPicture(stage, frame, shown, now, pick);
  }

  const describe = coalesced(() => about.show(graph, focus()));

  /** Picking again lets go. An entity is picked within the schema that is open. */
  async function pick(choice) {
    const [[kind, item] = []] = Object.entries(choice);
    const kept = kind && kind !== "schema" ? { schema: picked.schema } : {};
    picked = item?.id === picked[kind]?.id ? kept : { ...kept, ...choice };
    if (!kind) search.value = "";
    draw();
    await describe();
    if (kind !== "schema") about.element.scrollIntoView({ block: "nearest" });
  }

  async function show(name) {
    const lists = [loadSubjects(api), api.all("/schemas"), api.all("/persona")];
    const [entities, schemas, persona] = await Promise.all(lists);
    graph = { entities, schemas, persona };
    const entity = name !== named && entities.find((each) => each.name === name);
    if (entity) picked = { entity };
    named = name;
    const blank = !entities.length && !persona.length;
    const advice = "The people, places and things you mention gather here, beside how you feel.";
    const demo = !record.state.value.turns && demoButton();
    fill(nothing, blank && empty("graph", "Nothing to draw yet", advice, demo));
    picture.hidden = tools.hidden = blank;
    if (blank) summary.textContent = "What happened on the left, who you are on the right.";
    draw();
    await describe();
  }

  tools.hidden = true;
  new ResizeObserver(() => stage.clientWidth !== width && requestAnimationFrame(draw)).observe(
    stage,
  );
  conversation.recall.watch(draw);
  const top = heading("The two brains", summary, tools);
  return { element: h("div.view.wide", {}, top, picture, nothing), show };
}
