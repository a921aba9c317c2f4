// Draws the two brains: buttons for the nodes, over a drawing of the lines between them.

import { fill, h, svg } from "../../core/dom.js";
import { count, label, speakerName, tone } from "../../core/format.js";
import { inBrief, weight } from "../people/subjects.js";
import { homeOf, layOut } from "./layout.js";

// The line from an entity leaves its dot, which sits above its label.
const DOT_ABOVE_CENTRE = 9;
const RELATED_DRAWN = 2;

function node(selector, { title, lit, picked, onclick }, ...content) {
  const properties = { type: "button", title, onclick, "aria-pressed": String(picked) };
  const recalled = lit && h("span.sr-only", {}, ", just recalled");
  return h(`button.node.${selector}${lit ? ".lit" : ""}`, properties, content, recalled);
}

function nodes(shown, focus, pick) {
  const schema = (each) => {
    const emerged = each.origin === "emerged";
    const state = {
      title: `${each.name}: ${count(each.entities.length, "entity", "entities")}`,
      lit: focus.lit.schemas.has(each.name),
      picked: each.id === focus.schema?.id,
      onclick: () => pick({ schema: each }),
    };
    const note = h("small", {}, emerged ? "✦ emerged" : String(each.entities.length));
    return node(emerged ? "schema.emerged" : "schema", state, h("span", {}, each.name), note);
  };
  const entity = (each) => {
    const state = {
      title: `${each.name}: ${inBrief(each)}`,
      lit: focus.lit.entities.has(each.name),
      picked: each.id === focus.entity?.id,
      onclick: () => pick({ entity: each }),
    };
    const size = `${Math.min(7 + 2.2 * Math.log2(weight(each)), 16)}px`;
    return node("entity", state, h("i", { "--size": size }), h("span", {}, each.name));
  };
  const persona = (each) => {
    const state = {
      title: each.text,
      lit: focus.lit.persona.has(each.id),
      picked: each.id === focus.persona?.id,
      onclick: () => pick({ persona: each }),
    };
    const [what, about] = each.entity ? [label(each.emotion), each.entity] : [each.text, "trait"];
    const whose = `${speakerName(each.speaker)} · ${about}`;
    const content = [h("span", {}, what), h("small", {}, whose)];
    return node(`persona.${tone(each.valence)}`, state, content);
  };
  const draw = (items, make) => items.map((each) => [each.id, make(each)]);
  return new Map([
    ...draw(shown.schemas, schema),
    ...draw(shown.entities, entity),
    ...draw(shown.persona, persona),
  ]);
}

function lines(shown, focus, boxes, beside) {
  const dot = ({ id }) =>
    boxes.get(id) && { ...boxes.get(id), y: boxes.get(id).y - DOT_ABOVE_CENTRE };
  const lit = (entity) => focus.lit.entities.has(entity.name);
  const picked = (entity) => entity.id === focus.entity?.id;
  const drawn = [];
  const add = (kind, from, to, state, curved = false) => {
    if (!from || !to) return;
    const [x, y] = [(from.x + to.x) / 2, (from.y + to.y) / 2];
    const bend = beside ? `C${x} ${from.y} ${x} ${to.y}` : `C${from.x} ${y} ${to.x} ${y}`;
    const d = `M${from.x} ${from.y}${curved ? bend : "L"} ${to.x} ${to.y}`;
    drawn.push(svg("path", { d, class: `${kind} ${state || ""}` }));
  };
  const byId = new Map(shown.entities.map((entity) => [entity.id, entity]));
  for (const entity of shown.entities) {
    const home = homeOf(entity, shown.schemas);
    for (const schema of shown.schemas.filter(({ name }) => entity.schemas.includes(name))) {
      const glowing = lit(entity) && focus.lit.schemas.has(schema.name);
      const state = (glowing && "lit") || (picked(entity) && "picked");
      if (state || schema === home) add(schema.origin, dot(entity), boxes.get(schema.id), state);
    }
    entity.related.forEach((id, rank) => {
      const other = byId.get(id);
      const state = other && ((lit(entity) && lit(other) && "lit") || (picked(entity) && "picked"));
      if (other && (state || rank < RELATED_DRAWN)) add("related", dot(entity), dot(other), state);
    });
  }
  for (const each of shown.persona) {
    const entity = shown.entities.find(({ name }) => name === each.entity);
    if (!entity) continue;
    const box = boxes.get(each.id);
    const state = (focus.lit.persona.has(each.id) && "lit") || (picked(entity) && "picked");
    add("feeling", dot(entity), beside ? { ...box, x: box.x - box.width / 2 } : box, state, true);
  }
  return drawn;
}

function place(element, { x, y, width, height }) {
  const pixels = { left: x, top: y, width, height };
  for (const [name, value] of Object.entries(pixels)) element.style[name] = `${value}px`;
  return element;
}

export function drawPicture(stage, frame, shown, focus, pick) {
  const focused = stage.contains(document.activeElement) && document.activeElement.dataset.id;
  const elements = nodes(shown, focus, pick);
  const drawing = svg("svg", { class: "lines", "aria-hidden": "true" });
  const half = (side, title) => place(h(`div.half.${side}`, {}, title), frame[side]);
  stage.style.height = `${frame.height}px`;
  fill(stage, half("left", "Left brain"), half("right", "Right brain"), drawing, [
    ...elements.values(),
  ]);
  const boxes = layOut(shown, frame, ({ id }) => {
    const { offsetWidth, offsetHeight } = elements.get(id);
    return { width: offsetWidth + 1, height: offsetHeight };
  });
  for (const [id, element] of elements) {
    element.dataset.id = id;
    if (boxes.has(id)) place(element, boxes.get(id));
    else element.remove();
  }
  fill(drawing, lines(shown, focus, boxes, frame.columns === 1));
  elements.get(focused)?.focus({ preventScroll: true });
}
