// People and privacy: whose memory this is, who is in it, and what may be kept.

import { fill, h, sync } from "../../core/dom.js";
import { confirmErasure } from "../../core/erasure.js";
import { switchUser } from "../../core/header.js";
import { forgetKey } from "../../core/key.js";
import { button, card, heading } from "../../core/parts.js";
import { switches } from "../../talk/consent.js";
import { demoButton } from "../../talk/demo.js";
import { dataCard } from "./data.js";
import { drawVoice, withOthers } from "./voices.js";

const WITHDRAWN = {
  voiceprints: ["Stop recognising voices?", "Every voiceprint is erased. Names and words stay."],
  emotion: ["Stop noticing feelings?", "Every stored emotion, feeling and trait is erased."],
};

function consentCard({ api, record, consent }) {
  async function change({ target }) {
    const { name, checked } = target;
    // The switch moves when the server has agreed.
    target.checked = !checked;
    if (checked) return consent.give({ [name]: true });
    const [title, loss] = WITHDRAWN[name];
    const form = { title, body: h("p", {}, loss), verb: "Stop and erase" };
    if (!(await confirmErasure(api, ["PUT", "/consent", { [name]: false }], form))) return;
    consent.answered();
    await record.refresh();
  }
  const about = "Words are kept as text. Audio is deleted once it is transcribed.";
  return card("Consent", about, switches({}, change));
}

function userActions({ api, record }, { timezone }) {
  const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const useZone = async () => {
    await api.send("PATCH", "/settings", { timezone: here });
    await record.refresh();
  };
  const lock = () => {
    forgetKey();
    location.reload();
  };
  return [
    h("p", {}, h("strong", {}, api.user), h("span.muted", {}, ` · dates are read in ${timezone}`)),
    h(
      "div.actions",
      {},
      button("Switch user", () => switchUser(api), "", "person"),
      here !== timezone && button(`Use ${here}`, useZone, "", "history"),
      api.key && button("Forget the key", lock),
      demoButton(""),
    ),
  ];
}

export function privacyView(app) {
  const [user, voices] = [h("div.stack"), h("ul.rows")];
  const nobody = h("p.muted", { hidden: true }, "Nobody has spoken yet.");
  const consent = consentCard(app);
  let drawn;

  async function show() {
    const { api } = app;
    const [settings, given, speakers] = await Promise.all([
      api.get("/settings"),
      api.get("/consent"),
      api.all("/speakers"),
    ]);
    if (settings.timezone !== drawn) fill(user, userActions(app, settings));
    drawn = settings.timezone;
    for (const input of consent.querySelectorAll("input")) input.checked = given[input.name];
    sync(voices, withOthers(speakers), (speaker) => drawVoice(app, speaker));
    nobody.hidden = speakers.length > 0;
  }

  const element = h(
    "div.view",
    {},
    heading("Privacy", "Everything here is stored on this server."),
    card("Voices", "Who has spoken or been named.", voices, nobody),
    consent,
    h(
      "div.columns.even",
      {},
      card("User", "One memory: a person's or a household's.", user),
      dataCard(app),
    ),
  );
  return { element, show };
}
