// People and things: who and what memory knows of, each with a page.

import { route } from "../../core/api.js";
import { fill, h, icon, sync } from "../../core/dom.js";
import { button, empty, heading } from "../../core/parts.js";
import { subjectPage } from "./page.js";
import { inBrief, loadSubjects, matches, weight } from "./subjects.js";

const AT_A_TIME = 24;
const GROUPS = [
  ["People and pets", ["person", "animal"]],
  ["Places and organisations", ["place", "organisation"]],
  ["Things", ["concept"]],
];

function tile(subject) {
  return h(
    "li",
    {},
    h(
      "a.tile",
      { href: route`#people/${subject.name}` },
      h("span.avatar", { "aria-hidden": "true" }, [...subject.name][0].toUpperCase()),
      h("span", {}, h("strong", {}, subject.name), h("span.muted", {}, inBrief(subject))),
    ),
  );
}

function group([title, kinds]) {
  const [list, note] = [h("ul.tiles"), h("span.muted")];
  const footer = h("p.actions", {}, note, button("Show more", showMore, ".quiet.small"));
  const element = h("section.stack", { hidden: true }, h("h3", {}, title), list, footer);
  let wanted = AT_A_TIME;
  let members = [];

  function showMore() {
    const shown = wanted;
    wanted *= 2;
    show(members);
    list.children[shown].firstChild.focus();
  }

  function show(subjects) {
    members = subjects.filter(({ kind }) => kinds.includes(kind));
    sync(list, members.slice(0, wanted), tile);
    note.textContent = `The ${wanted} most mentioned of ${members.length.toLocaleString()}.`;
    footer.hidden = members.length <= wanted;
    element.hidden = !members.length;
  }

  return { element, show };
}

/** A feeling can be about something that is no entity. */
function onlyFelt(name, persona) {
  const felt = persona.some((node) => node.entity === name);
  return felt ? { name, mentions: 0, aliases: [], related: [] } : null;
}

/** The argument is the name of the one whose page to show. */
export function peopleView(app) {
  const search = h("input", {
    type: "search",
    placeholder: "Find a person or a thing",
    "aria-label": "Find a person or a thing",
    oninput: list,
  });
  const tools = h("div.actions.tools", {}, h("span.search", {}, icon("search"), search));
  const [groups, nothing, unknown] = [GROUPS.map(group), h("div", { role: "status" }), h("div")];
  const directory = h(
    "div.stack",
    {},
    heading("People and things", "Each has a page with all that is known of them.", tools),
    groups.map((each) => each.element),
    nothing,
  );
  const page = subjectPage(app);
  const back = h("p", { hidden: true }, h("a", { href: "#people" }, "‹ All people and things"));
  let subjects = [];

  function list() {
    const found = subjects.filter((subject) => matches(subject, search.value.trim()));
    for (const each of groups) each.show(found);
    const none = subjects.length
      ? empty("search", "Nothing matches", "Try another spelling.")
      : empty("people", "Nobody yet", "Those who speak, and what they speak of, gather here.");
    fill(nothing, !found.length && none);
  }

  async function show(name) {
    const [entities, persona] = await Promise.all([
      loadSubjects(app.api),
      name ? app.api.all("/persona") : [],
    ]);
    subjects = entities.toSorted((a, b) => weight(b) - weight(a));
    const subject = subjects.find((each) => each.name === name) ?? onlyFelt(name, persona);
    await page.show(subject, { entities, persona });
    list();
    directory.hidden = Boolean(name);
    back.hidden = !name;
    const advice = "It was erased or renamed, or never mentioned.";
    fill(unknown, name && !subject && empty("people", "Nothing is known by that name", advice));
  }

  return { element: h("div.view", {}, directory, back, page.element, unknown), show };
}
