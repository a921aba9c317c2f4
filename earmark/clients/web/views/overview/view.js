// The overview: alerts, plans and lists, the profile, and what each conversation was about.

import { route } from "../../core/api.js";
import { fill, h } from "../../core/dom.js";
import { moment, speakerName, withVoiceNames } from "../../core/format.js";
import { latestList } from "../../core/list.js";
import { card, heading, offer } from "../../core/parts.js";
import { coalesced } from "../../core/record.js";
import { ALERTS } from "../../talk/alerts.js";
import { quote } from "../memories/fact.js";
import { plansAndLists } from "./plans.js";

const FIRST = 5;

function alertsCard({ api }) {
  const draw = ({ kind, turn }) =>
    h("li", {}, h("span.chip.negative", {}, ALERTS[kind]), quote(turn));
  const alerts = latestList(api, "alerts", h("ol.rows"), draw, { first: FIRST, none: "None." });
  const about = "Words that sounded like danger. Earmark can miss some, and calls nobody.";
  return { element: card("Alerts", about, alerts.element), show: () => alerts.show({}) };
}

function profileCard({ api }) {
  const [whose, lines] = [h("select", { "aria-label": "Whose profile" }), h("ul.stack.profile")];
  const show = coalesced(async () => {
    const speakers = await api.all("/speakers");
    offer(
      whose,
      speakers.map(({ id, name }) => [id, speakerName(name ?? id)]),
    );
    whose.hidden = speakers.length < 2;
    const { text } = await api.get(
      whose.value ? route`/profile?speaker=${whose.value}` : "/profile",
    );
    const known = text.split("\n").map((line) => h("li", { dir: "auto" }, line));
    fill(lines, text ? known : h("li.muted", {}, "Nothing yet."));
  });
  whose.hidden = true;
  whose.addEventListener("change", show);
  const about = "The few things that a reply should always know. The rest is under People.";
  return { element: card("Profile", about, whose, lines), show };
}

function conversationsCard({ api }) {
  function draw({ id, started_at, closed, summary }) {
    const turns = latestList(api, "turns", h("ol"), (turn) => h("li", {}, quote(turn)));
    const refresh = () => turns.show(said.open ? { session: id } : null);
    const said = h(
      "details",
      { ontoggle: refresh },
      h("summary", {}, "Its turns, newest first"),
      turns.element,
    );
    const missing = closed ? "Nothing to sum up." : "Still open. It is summed up when it ends.";
    const words = summary ? h("p", { dir: "auto" }, withVoiceNames(summary)) : null;
    const when = h("strong", {}, moment(started_at));
    return Object.assign(h("li", {}, when, words ?? h("p.muted", {}, missing), said), { refresh });
  }
  const list = latestList(api, "sessions", h("ol.rows"), draw, { first: FIRST, none: "None yet." });
  const element = card("Conversations", "Each in a few of its own sentences.", list.element);
  return { element, show: () => list.show({ summaries: true }) };
}

export function overviewView(app) {
  const parts = [alertsCard, plansAndLists, profileCard, conversationsCard].map((make) =>
    make(app),
  );
  const element = h(
    "div.view",
    {},
    heading("Overview", "What needs attention, what lies ahead, and what has been said."),
    parts.map((part) => part.element),
  );
  return { element, show: () => Promise.all(parts.map((part) => part.show())) };
}
