// Everything about a user at once: taking it away, bringing it back, erasing it.

import { ask } from "../../core/dialogs.js";
import { h } from "../../core/dom.js";
import { confirmErasure, inWords } from "../../core/erasure.js";
import { notify, toast } from "../../core/notices.js";
import { button, card, field } from "../../core/parts.js";

// The browser reads the file after the click has returned.
const DOWNLOAD_MS = 60_000;
// Keeps the report of a user's erasure across the reload that follows it.
const ERASED = "earmark.erased";

async function download(api) {
  const href = URL.createObjectURL(await (await api.fetch("GET", "/export")).blob());
  h("a", { href, download: `earmark-${api.user}.json` }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}

async function restore({ api, record }) {
  const input = h("input", { type: "file", name: "file", accept: ".json", required: true });
  const done = await ask({
    title: "Import an export",
    body: [h("p", {}, "Only a user with no data can take one."), field("File", input)],
    verb: "Import",
    async action({ file }) {
      const document = file.slice(0, file.size, "application/json");
      const { warnings } = await api.send("POST", "/import", document);
      if (warnings) notify("import", "Part of the export was left out. ", warnings.join(" "));
    },
  });
  if (!done) return;
  toast("Imported");
  await record.refresh();
}

async function eraseEverything({ api, conversation, consent, keptFiles }) {
  // A turn or a reply that ended after the erasure would be the start of a new memory.
  conversation.stopListening();
  conversation.interrupt();
  const sure = h("input", { type: "checkbox", required: true });
  const report = await confirmErasure(api, ["DELETE", ""], {
    title: `Erase everything about ${api.user}?`,
    body: [
      h("p", {}, "Other users are not touched."),
      h("label.actions", {}, sure, "I understand that it cannot be undone"),
    ],
    verb: "Erase everything",
  });
  if (!report) return;
  consent.forget();
  conversation.outbox.messages.set([]);
  await keptFiles.clear();
  sessionStorage.setItem(ERASED, inWords(report.counts));
  location.reload();
}

export function dataCard(app) {
  const erased = sessionStorage.getItem(ERASED);
  sessionStorage.removeItem(ERASED);
  if (erased) toast(`Erased ${erased}.`);
  return card(
    "Your data",
    "An export is one JSON file with everything that is kept about this user.",
    h(
      "div.actions",
      {},
      button("Export", () => download(app.api), "", "download"),
      button("Import", () => restore(app), "", "upload"),
      button("Erase everything", () => eraseEverything(app), ".danger", "erase"),
    ),
  );
}
