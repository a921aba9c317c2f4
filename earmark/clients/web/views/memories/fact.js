// One memory, with its history and the ways to correct and erase it.

import { route } from "../../core/api.js";
import { ask } from "../../core/dialogs.js";
import { byId, fill, h } from "../../core/dom.js";
import { confirmErasure } from "../../core/erasure.js";
import { day, moment, speakerName } from "../../core/format.js";
import { toast } from "../../core/notices.js";
import { field, iconButton } from "../../core/parts.js";
import { evidence } from "../../talk/transcript.js";

const ACTIONS = { ADD: "Learned", UPDATE: "Updated", DELETE: "Ended", EDIT: "Corrected" };
const MAX_SOURCES = 50;

/** Its words, and under them who said it and when. */
export function summary(memory, ...chips) {
  return [
    h("p.statement", { dir: "auto", "data-status": memory.status }, memory.text),
    h(
      "p.chips",
      {},
      h("span.muted", {}, `${speakerName(memory.speaker)} · ${day(memory.said_at)}`),
      memory.event_date && h("span.chip", {}, `about ${day(memory.event_date)}`),
      memory.status === "superseded" && h("span.chip.negative", {}, "no longer true"),
      memory.kind === "episode" && h("span.chip", {}, "as it was said"),
      chips,
    ),
  ];
}

function quote(turn) {
  const byline = `${speakerName(turn.speaker)} · ${moment(turn.at)}`;
  return h(
    "blockquote",
    {},
    h("p", { dir: "auto" }, turn.text),
    h("p.chips", {}, h("span.muted", {}, byline), evidence(turn)),
  );
}

async function history(api, memory) {
  const versions = await api.all(route`/memories/${memory.id}/history`);
  const ids = [...new Set(versions.flatMap((version) => version.turn_ids))].slice(0, MAX_SOURCES);
  const wanted = new URLSearchParams(ids.map((id) => ["id", id]));
  const turns = ids.length ? (await api.get(`/console/turns?${wanted}`)).items : [];
  return versions.map((version, index) => {
    const edited = version.action === "EDIT";
    const at = edited ? versions[index - 1].valid_until : version.said_at;
    return h(
      "li",
      { "data-status": version.status },
      h("p.muted", {}, `${ACTIONS[version.action]} ${day(at)}`),
      h("p.statement", { dir: "auto", "data-status": version.status }, version.text),
      !edited && turns.filter((turn) => version.turn_ids.includes(turn.id)).map(quote),
    );
  });
}

async function correct({ api, record }, memory) {
  const text = h("textarea", { name: "text", rows: 3, required: true, maxlength: 1000 });
  text.value = memory.text;
  const done = await ask({
    title: "Correct this memory",
    body: [field("What is true", text), h("p.muted", {}, "The old wording stays in its history.")],
    verb: "Save",
    action: (values) => api.send("PATCH", route`/memories/${memory.id}`, values),
  });
  if (!done) return;
  toast("Corrected");
  byId("workspace").focus();
  await record.refresh();
}

async function erase({ api, record, conversation }, memory) {
  const request = ["DELETE", route`/memories/${memory.id}`];
  if (!(await confirmErasure(api, request, { title: "Erase this memory?", verb: "Erase" }))) return;
  byId("workspace").focus();
  conversation.forgetRecalls();
  await record.refresh();
}

/** `refresh` on the element reads its history again, if that is open. */
export function drawMemory(app, memory) {
  const versions = h("ol.history", { hidden: true });
  const refresh = async () => {
    if (!versions.hidden) fill(versions, await history(app.api, memory));
  };
  const toggle = iconButton("history", "History", () => {
    versions.hidden = !versions.hidden;
    toggle.ariaExpanded = !versions.hidden;
    return refresh();
  });
  toggle.ariaExpanded = false;
  const links = [
    memory.entities.map((name) => h("a.chip.left", { href: route`#brains/${name}` }, name)),
    memory.schemas.map((name) => h("span.chip", {}, name)),
  ];
  const controls = h(
    "div.controls",
    { role: "group", "aria-label": memory.text },
    memory.kind === "fact" && [toggle, iconButton("edit", "Correct", () => correct(app, memory))],
    iconButton("erase", "Erase", () => erase(app, memory)),
  );
  const element = h("li.memory", {}, h("div", {}, summary(memory, links)), controls, versions);
  return Object.assign(element, { refresh });
}
