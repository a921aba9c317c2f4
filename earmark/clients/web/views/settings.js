// Settings: how Earmark listens, and how it speaks.

import { ApiError } from "../core/api.js";
import { h } from "../core/dom.js";
import { toast } from "../core/notices.js";
import { card, field, heading, offer } from "../core/parts.js";

const PATIENCE = [
  ["high", "Answers quickly"],
  ["medium", "Waits through a pause"],
  ["low", "Waits through a long pause"],
];
// From a field's text to the setting, where the two differ. Null is the default.
const READ = {
  speed: Number,
  vocabulary: (text) =>
    text
      .split(/[\n,]/)
      .map((word) => word.trim())
      .filter(Boolean),
};

/** "en_US-kristin-medium" is Kristin (en-US, medium). */
function voiceName(voice) {
  const [, locale, name, quality] = /^([a-z]+_[A-Z]+)-(.+)-(\w+)$/.exec(voice) ?? [];
  if (!name) return voice;
  return `${name[0].toUpperCase()}${name.slice(1)} (${locale.replace("_", "-")}, ${quality})`;
}

export function settingsView({ api, record }) {
  const controls = {
    name: h("input", { type: "text", maxlength: 256 }),
    vocabulary: h("textarea", { rows: 5, spellcheck: "false" }),
    eagerness: offer(h("select"), PATIENCE),
    voice: h("select"),
    speed: h("input", { type: "range", min: 0.25, max: 1.5, step: 0.05 }),
    instructions: h("textarea", { rows: 3, maxlength: 2000 }),
  };
  const [pace, unsaved] = [h("span.muted"), h("span.muted")];
  const problem = h("p.problem", { role: "status" });
  // A change from elsewhere never overwrites these, and saving sends only these.
  const edited = new Set();

  function reflect() {
    pace.textContent = `${Math.round(controls.speed.value * 100)}% of the usual speed`;
    unsaved.textContent = edited.size ? "Not saved yet" : "";
  }

  async function onsubmit(event) {
    event.preventDefault();
    const sent = [...edited].map((name) => [name, controls[name].value]);
    const change = sent.map(([name, text]) => [name, READ[name]?.(text) ?? (text.trim() || null)]);
    problem.textContent = "";
    try {
      await api.send("PATCH", "/settings", Object.fromEntries(change));
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      problem.textContent = `Nothing was saved. ${error.message}`;
      return;
    }
    for (const [name, text] of sent) if (controls[name].value === text) edited.delete(name);
    toast("Saved");
    await record.refresh();
  }

  async function show() {
    const [settings, voices] = await Promise.all(
      ["/settings", "/console/voices"].map((path) => api.get(path)),
    );
    const names = new Set([...voices.items, settings.voice].filter(Boolean));
    offer(controls.voice, [["", "The server's own"], ...[...names].map((v) => [v, voiceName(v)])]);
    const texts = { ...settings, vocabulary: settings.vocabulary.join("\n") };
    for (const [name, control] of Object.entries(controls)) {
      if (!edited.has(name)) control.value = texts[name] ?? "";
    }
    reflect();
    form.hidden = false;
  }

  for (const [name, control] of Object.entries(controls)) {
    control.addEventListener("input", () => {
      edited.add(name);
      reflect();
    });
  }
  const hint = (text) => h("span.muted", {}, text);
  const explained = (title, control, note) => h("div", {}, field(title, control), note);
  const form = h(
    "form.stack",
    { onsubmit, hidden: true },
    h(
      "div.columns.even",
      {},
      card(
        "Listening",
        null,
        explained("Your name", controls.name, hint("Typed turns are yours.")),
        explained("Vocabulary", controls.vocabulary, hint("Words to listen for, one to a line.")),
        explained("Patience", controls.eagerness, hint("When you stop in mid-sentence.")),
      ),
      card(
        "Speaking",
        null,
        explained(
          "Voice",
          controls.voice,
          hint("The server fetches a voice when it is first used."),
        ),
        explained("Speed", controls.speed, pace),
        explained(
          "Instructions",
          controls.instructions,
          hint("Only a language model follows them."),
        ),
      ),
    ),
    problem,
    h("p.actions", {}, h("button.button.primary", { type: "submit" }, "Save"), unsaved),
  );
  const top = heading("Settings", "They hold for this user, on every device.");
  return { element: h("div.view", {}, top, form), show };
}
