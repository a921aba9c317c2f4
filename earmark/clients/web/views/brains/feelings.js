// Feelings over time: how pleasant each was, by the day it was spoken of.

import { route } from "../../core/api.js";
import { fill, h, svg } from "../../core/dom.js";
import { count, day, label, speakerName, tone } from "../../core/format.js";

const HEIGHT = 132;
const SWING = 52;
const LISTED = 6;

function chart(feelings) {
  const times = feelings.map(({ at }) => Date.parse(at));
  const span = times.at(-1) - times[0];
  const points = feelings.map((feeling, index) => ({
    feeling,
    x: `${span ? 3 + (94 * (times[index] - times[0])) / span : 50}%`,
    y: HEIGHT / 2 - SWING * feeling.valence,
  }));
  const line = (from, to, kind) =>
    svg("line", { x1: from.x, y1: from.y, x2: to.x, y2: to.y, class: kind });
  const dot = ({ feeling, x, y }) =>
    svg(
      "circle",
      { cx: x, cy: y, r: 5, class: tone(feeling.valence) },
      svg("title", {}, `${day(feeling.at)}: ${label(feeling.emotion)}`),
    );
  const [first, last] = [feelings[0], feelings.at(-1)];
  const told = (feeling) => `${label(feeling.emotion)} on ${day(feeling.at)}`;
  const axis = (...ends) => ends.map((text) => h("span", {}, text));
  return h(
    "div.chart",
    { role: "img", "aria-label": `Feelings over time, from ${told(first)} to ${told(last)}` },
    h("div.scale", {}, axis("pleasant", "unpleasant")),
    svg(
      "svg",
      { height: HEIGHT },
      line({ x: 0, y: HEIGHT / 2 }, { x: "100%", y: HEIGHT / 2 }, "zero"),
      points.slice(1).map((point, index) => line(points[index], point, "trend")),
      points.map(dot),
    ),
    h("div.dates", {}, span ? axis(day(first.at), day(last.at)) : axis(day(first.at))),
  );
}

function entry({ at, emotion, valence, quote }) {
  return h(
    "li.feeling",
    {},
    h("span.muted", {}, day(at)),
    h(`span.chip.dot.${tone(valence)}`, {}, label(emotion)),
    h("q", { dir: "auto" }, quote),
  );
}

/** A chart of all of them, and the words behind each, newest first. */
function overTime([speaker, feelings]) {
  const ordered = feelings.toSorted((a, b) => Date.parse(a.at) - Date.parse(b.at));
  const entries = ordered.map(entry).reverse();
  const earlier = entries.splice(LISTED);
  const title = h("summary", {}, count(earlier.length, "earlier feeling"));
  return [
    h("h4", {}, speakerName(speaker)),
    chart(ordered),
    h("ol.rows", {}, entries),
    earlier.length > 0 && h("details", {}, title, h("ol.rows", {}, earlier)),
  ];
}

/** One chart for each speaker: two people's feelings make no trend. */
export function feelingCharts(api) {
  const element = h("div.stack");
  let drawn;

  async function show(nodes) {
    const histories = nodes.map((node) => api.all(route`/persona/${node.id}/history`));
    const feelings = (await Promise.all(histories)).flat();
    const data = JSON.stringify(feelings);
    if (data === drawn) return;
    drawn = data;
    fill(element, [...Map.groupBy(feelings, ({ speaker }) => speaker)].map(overTime));
  }

  return { element, show };
}

export function personaItem(node) {
  return h(
    "li.recalled",
    {},
    h(
      "div",
      {},
      h("p.statement", { dir: "auto" }, node.text),
      h(
        "p.chips",
        {},
        h("span.muted", {}, speakerName(node.speaker)),
        h(`span.chip.dot.${tone(node.valence)}`, {}, label(node.emotion)),
        node.entity
          ? h("a.chip.right", { href: route`#people/${node.entity}` }, `about ${node.entity}`)
          : h("span.chip.right", {}, "trait"),
        h("span.muted", {}, `from ${count(node.turn_ids.length, "turn")}`),
      ),
    ),
  );
}
