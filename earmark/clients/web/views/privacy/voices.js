// The speakers: naming, merging and deleting them.

import { route } from "../../core/api.js";
import { ask } from "../../core/dialogs.js";
import { h } from "../../core/dom.js";
import { confirmErasure } from "../../core/erasure.js";
import { count, speakerName } from "../../core/format.js";
import { button, field, offer } from "../../core/parts.js";

function nameOf({ id, name }) {
  return name ?? speakerName(id);
}

function rename(api, speaker) {
  const input = h("input", { type: "text", name: "name", maxlength: 256, value: speaker.name });
  return ask({
    title: "Name this voice",
    body: field("Name", input),
    verb: "Save",
    action: ({ name }) =>
      api.send("PATCH", route`/speakers/${speaker.id}`, { name: name.trim() || null }),
  });
}

function merge(api, speaker) {
  return ask({
    title: `Who is ${nameOf(speaker)}?`,
    body: [
      field("The same person as", offer(h("select", { name: "into" }), speaker.others)),
      h("p", {}, "Their voice, turns and facts become one person's. It cannot be undone."),
    ],
    verb: "Merge",
    action: (values) => api.send("POST", route`/speakers/${speaker.id}/merge`, values),
  });
}

function remove(api, speaker) {
  const kept = speaker.default ? "stays theirs" : "stays, as said by an unknown voice";
  return confirmErasure(api, ["DELETE", route`/speakers/${speaker.id}`], {
    title: `Delete this voice (${nameOf(speaker)})?`,
    body: h("p", {}, `What they said ${kept}.`),
    verb: "Delete",
  });
}

/** Each speaker, with the others that they could be merged into. */
export function withOthers(speakers) {
  return speakers.map((speaker) => ({
    ...speaker,
    // An unnamed voice is redrawn when its number changes.
    shownAs: nameOf(speaker),
    others: speakers.filter((each) => each !== speaker).map((each) => [each.id, nameOf(each)]),
  }));
}

export function drawVoice({ api, record }, speaker) {
  const name = speaker.shownAs;
  const action = (text, act, kind = "") =>
    button(text, async () => (await act(api, speaker)) && record.refresh(), `.small${kind}`);
  return h(
    "li.voice",
    {},
    h("span.avatar", { "aria-hidden": "true" }, [...name][0].toUpperCase()),
    h(
      "div",
      {},
      h("strong", {}, name),
      h(
        "p.chips",
        {},
        h("span.muted", {}, count(speaker.turns, "turn")),
        speaker.default && h("span.chip.left", { title: "Typed turns are theirs" }, "owner"),
        h("span.chip", {}, speaker.voiceprint ? "voiceprint" : "no voiceprint"),
      ),
    ),
    h(
      "div.actions",
      { role: "group", "aria-label": name },
      action("Name", rename),
      speaker.others.length > 0 && action("Merge", merge),
      action("Delete", remove, ".danger"),
    ),
  );
}
