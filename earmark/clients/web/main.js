// Builds the console from its parts.

import { Api } from "./core/api.js";
import { keepFocus } from "./core/focus.js";
import { mountHeader } from "./core/header.js";
import { takeKey, watchForKey } from "./core/key.js";
import { dismiss, notify } from "./core/notices.js";
import { Record } from "./core/record.js";
import { mountRouter } from "./core/router.js";
import { mountAlerts } from "./talk/alerts.js";
import { Consent } from "./talk/consent.js";
import { Conversation } from "./talk/conversation.js";
import { mountDemo } from "./talk/demo.js";
import { mountDock } from "./talk/dock.js";
import { KeptFiles } from "./talk/kept.js";
import { mountTranscript } from "./talk/transcript.js";
import { mountUploads } from "./talk/uploads.js";
import { brainsView } from "./views/brains/view.js";
import { contextView } from "./views/context.js";
import { memoriesView } from "./views/memories/view.js";
import { overviewView } from "./views/overview/view.js";
import { peopleView } from "./views/people/view.js";
import { privacyView } from "./views/privacy/view.js";
import { settingsView } from "./views/settings.js";
import { whyView } from "./views/why/view.js";

// Every failed action ends up here, with the server's own words for the cause.
window.addEventListener("unhandledrejection", ({ reason }) => {
  notify(reason.status === 0 ? "unreachable" : "error", "That did not work.", reason.message);
});
// Once something else is tried, "that" would point at the wrong thing.
document.addEventListener("click", () => dismiss("error"));

const user = new URLSearchParams(location.search).get("user")?.trim();
const api = new Api(user || "default", takeKey());
const record = new Record(api);
const conversation = new Conversation(api, record);
const keptFiles = new KeptFiles(api.user);
const app = { api, record, conversation, keptFiles, consent: new Consent(api, record) };
const views = new Map([
  ["overview", overviewView(app)],
  ["memories", memoriesView(app)],
  ["people", peopleView(app)],
  ["why", whyView(app)],
  ["brains", brainsView(app)],
  ["context", contextView(app)],
  ["privacy", privacyView(app)],
  ["settings", settingsView(app)],
]);

// What could not be fetched while the server was away is fetched again when it is back.
let wasLost = false;
conversation.socket.status.watch(({ state }) => {
  if (state === "open" && wasLost) {
    dismiss("unreachable");
    record.refresh();
  }
  if (state !== "connecting") wasLost = state !== "open";
});

watchForKey();
keepFocus();
mountHeader(app);
mountDock(app);
mountTranscript(app);
mountUploads(app);
mountAlerts(app);
mountDemo(app);
mountRouter(app, views, user ? "memories" : "talk");
conversation.socket.run();
