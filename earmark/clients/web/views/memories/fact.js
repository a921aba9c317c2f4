// One memory, with its history and the ways to correct and erase it.

import { ApiError, route } from "../../core/api.js";
import { ask } from "../../core/dialogs.js";
import { fill, h } from "../../core/dom.js";
import { confirmErasure } from "../../core/erasure.js";
import { day, moment, speakerName } from "../../core/format.js";
import { toast } from "../../core/notices.js";
import { field, iconButton, offer } from "../../core/parts.js";
import { evidence } from "../../talk/transcript.js";

const ACTIONS = { ADD: "Learned", UPDATE: "Updated", DELETE: "Ended", EDIT: "Corrected" };
// More would make too long an address.
const IDS_AT_A_TIME = 50;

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
      memory.pinned && h("span.chip.emerged", {}, "pinned"),
      memory.kind === "episode" && h("span.chip", {}, "as it was said"),
      chips,
    ),
  ];
}

export function quote(turn) {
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
  const ids = [...new Set(versions.flatMap((version) => version.turn_ids))];
  const turns = [];
  while (ids.length) {
    const some = ids.splice(0, IDS_AT_A_TIME).map((id) => ["id", id]);
    turns.push(...(await api.latest("turns", some, IDS_AT_A_TIME)).items.reverse());
  }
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

/** Offers the speakers once they have come, so that a slow server does not hold up the form. */
function speakerField(api, speaker) {
  const who = h("select", { name: "speaker" });
  const element = h("div", { hidden: true }, field("Who “I” is", who));
  function choose(names) {
    offer(
      who,
      names.map((name) => [name, speakerName(name)]),
    );
    element.hidden = names.length < 2;
  }
  if (speaker) choose([speaker]);
  api.all("/speakers").then(
    (speakers) => choose(speakers.map(({ id, name }) => name ?? id)),
    (error) => {
      // The form says so when it is sent.
      if (!(error instanceof ApiError)) throw error;
    },
  );
  return element;
}

/** `speaker` is who "I" is at first. */
export async function addFact({ api, record }, speaker) {
  const text = h("textarea", { name: "text", rows: 3, required: true, maxlength: 1000 });
  const pinned = h("input", { type: "checkbox", name: "pinned" });
  const done = await ask({
    title: "Add a fact",
    body: [
      field("What is true", text),
      speakerField(api, speaker),
      h("label.task", {}, pinned, "Pin it, so that talk never replaces it"),
    ],
    verb: "Add",
    action: (values) => api.send("POST", "/memories", { ...values, pinned: pinned.checked }),
  });
  if (!done) return;
  toast("Added");
  await record.refresh();
}

function pinButton({ api, record }, { id, pinned }) {
  const pin = iconButton("pin", "Pin", async () => {
    await api.send("PATCH", route`/memories/${id}`, { pinned: !pinned });
    toast(pinned ? "Unpinned" : "Pinned: talk never replaces it");
    await record.refresh();
  });
  pin.ariaPressed = pinned;
  return pin;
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
  await record.refresh();
}

async function erase({ api, record }, memory) {
  const request = ["DELETE", route`/memories/${memory.id}`];
  if (!(await confirmErasure(api, request, { title: "Erase this memory?", verb: "Erase" }))) return;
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
    memory.entities.map((name) => h("a.chip.left", { href: route`#people/${name}` }, name)),
    memory.schemas.map((name) => h("span.chip", {}, name)),
  ];
  const controls = h(
    "div.controls",
    { role: "group", "aria-label": memory.text },
    memory.kind === "fact" && memory.status === "current" && pinButton(app, memory),
    memory.kind === "fact" && [toggle, iconButton("edit", "Correct", () => correct(app, memory))],
    iconButton("erase", "Erase", () => erase(app, memory)),
  );
  const element = h("li.memory", {}, h("div", {}, summary(memory, links)), controls, versions);
  return Object.assign(element, { refresh });
}
