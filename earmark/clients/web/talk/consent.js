// Consent in plain words, asked above the conversation until it is answered.

import { byId, fill, h } from "../core/dom.js";
import { toast } from "../core/notices.js";
import { button } from "../core/parts.js";
import { NARROW } from "../core/router.js";

const CHOICES = {
  voiceprints: [
    "Recognise voices",
    "Keeps a voiceprint, a numeric signature of each voice, to know who is speaking next time.",
  ],
  emotion: [
    "Notice feelings",
    "Estimates emotion from words and tone, and remembers how people feel about things.",
  ],
};

/** A switch for each thing that needs consent. */
export function switches(consent, onchange) {
  return Object.entries(CHOICES).map(([name, [title, meaning]]) =>
    h(
      "label.choice",
      {},
      h("span", {}, h("strong", {}, title), h("span.muted", {}, meaning)),
      h("input", { type: "checkbox", role: "switch", name, checked: consent[name], onchange }),
    ),
  );
}

export class Consent {
  #api;
  #record;
  #stored;
  #element = byId("consent");

  constructor(api, record) {
    this.#api = api;
    this.#record = record;
    this.#stored = `earmark.consent.${api.user}`;
    let shown = false;
    const show = async () => {
      if (!shown) await this.#show();
      shown = true;
    };
    // Tried again at each change and reconnection, in case the server was away.
    record.state.watch((state) => state && show());
  }

  /** Brings the question into sight, if it is still open. */
  ask() {
    if (this.#element.hidden) return;
    this.#element.classList.add("due");
    if (NARROW.matches) location.hash = "talk";
  }

  async give(change) {
    const given = await this.#api.send("PUT", "/consent", change);
    this.answered();
    const refused = change.emotion && !given.emotion;
    toast(refused ? "This server has feelings switched off for everyone" : "Your choice is saved");
    await this.#record.refresh();
  }

  answered() {
    localStorage.setItem(this.#stored, "answered");
    this.#element.hidden = true;
  }

  forget() {
    localStorage.removeItem(this.#stored);
  }

  async #show() {
    if (localStorage.getItem(this.#stored)) return;
    const consent = await this.#api.get("/consent");
    const save = () => {
      const inputs = [...this.#element.querySelectorAll("input")];
      return this.give(Object.fromEntries(inputs.map((input) => [input.name, input.checked])));
    };
    fill(
      this.#element,
      h("h3", {}, "What may Earmark keep?"),
      h("p.muted", {}, "It keeps what is said, as text. Audio is deleted once it is transcribed."),
      switches(consent),
      h(
        "p.actions",
        {},
        button("Save my choice", save, ".primary.small"),
        h("span.muted", {}, "Change it any time under Privacy."),
      ),
    );
    this.#element.hidden = false;
  }
}
