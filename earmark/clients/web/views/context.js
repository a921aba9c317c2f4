// The working context of a conversation, and its revisions as diffs.

import { route } from "../core/api.js";
import { ask } from "../core/dialogs.js";
import { fill, h, sync } from "../core/dom.js";
import { count, moment } from "../core/format.js";
import { inform, toast } from "../core/notices.js";
import { button, card, empty, heading, offer } from "../core/parts.js";
import { coalesced } from "../core/record.js";

const REVISIONS_AT_A_TIME = 8;
const SESSIONS_AT_A_TIME = 100;
const AUTHORS = {
  conversation: "the conversation",
  model: "the language model",
  policy: "the local editor",
  client: "a client",
  operator: "an operator",
};

function diffLine(line) {
  if (line.startsWith("@@")) return h("span.gap", { "aria-hidden": "true" }, "⋯");
  return h({ "+": "ins", "-": "del" }[line[0]] ?? "span", {}, line);
}

function diff(text) {
  // The first two lines name the revisions, and the third opens the first change.
  const lines = text.split("\n").slice(3).filter(Boolean);
  return lines.length ? h("pre.diff", {}, lines.map(diffLine)) : h("p.muted", {}, "No change.");
}

function documentCard({ revision, text, tokens, budget }) {
  const lines = text.split("\n").filter(Boolean);
  const used = `${tokens.toLocaleString()} of ${budget.toLocaleString()} tokens`;
  return card(
    "The document now",
    `Revision ${revision} · ${used}`,
    h("progress", { value: tokens, max: budget, "aria-label": used }),
    h(
      "pre.document",
      {},
      lines.map((line) => h(line.startsWith("[") ? "b" : "span", {}, line)),
    ),
  );
}

export function contextView({ api, record, conversation }) {
  const sessions = h("select", { "aria-label": "Conversation", hidden: true });
  const [current, revisions, nothing] = [h("div"), h("ol.rows.revisions"), h("div")];
  const older = button("Show older revisions", showOlder, ".quiet");
  const history = card("Revisions", "Newest first. Every one is kept.", revisions, older);
  const columns = h("div.columns.even", { hidden: true }, current, history);
  let wanted = REVISIONS_AT_A_TIME;
  let picked = false;
  let listed = SESSIONS_AT_A_TIME;
  const earlier = button("List earlier conversations", listEarlier, ".quiet.small");
  earlier.hidden = true;

  async function listEarlier() {
    listed *= 2;
    await show();
    sessions.focus();
  }

  function showOlder() {
    wanted += REVISIONS_AT_A_TIME;
    load();
  }

  async function restore(session, revision) {
    const path = route`/sessions/${session}/context/revisions/${revision}/restore`;
    const how =
      "It becomes the newest revision, followed by the latest exchange. If both do not fit, its " +
      "oldest blocks give way.";
    let left = 0;
    const done = await ask({
      title: `Restore revision ${revision}?`,
      body: h("p", {}, how),
      verb: "Restore",
      async action() {
        left = (await api.send("POST", path)).left_out;
      },
    });
    if (!done) return;
    const loss = `${count(left, "block")} gave way to the latest exchange.`;
    if (left) inform("restore", `Revision ${revision} was restored in part.`, loss);
    else toast(`Revision ${revision} was restored`);
    await record.refresh();
  }

  function draw({ session, latest, revision, at, author, reason, diff: change }) {
    const byline = `${moment(at)} · by ${AUTHORS[author] ?? author}`;
    return h(
      "li",
      {},
      h(
        "header",
        {},
        h("div", {}, h("strong", {}, `${revision}. ${reason}`), h("p.muted", {}, byline)),
        !latest && button("Restore", () => restore(session, revision), ".quiet.small"),
      ),
      diff(change),
    );
  }

  const load = coalesced(async () => {
    const session = sessions.value;
    const path = route`/sessions/${session}/context`;
    const now = session ? await api.get(path) : { revision: 0 };
    const numbers = Array.from(
      { length: Math.min(wanted, now.revision) },
      (_, index) => now.revision - index,
    );
    const shown = await Promise.all(numbers.map((n) => api.get(`${path}/revisions/${n}`)));
    const advice = "Each conversation gets a document that the reply model reads and rewrites.";
    fill(nothing, !now.revision && empty("context", "No working context yet", advice));
    fill(current, now.revision > 0 && documentCard(now));
    const items = shown.map((each, index) => ({
      ...each,
      id: `${session}\n${each.revision}`,
      session,
      latest: index === 0,
    }));
    sync(revisions, items, draw);
    columns.hidden = !now.revision;
    older.hidden = wanted >= now.revision;
  });

  sessions.addEventListener("change", () => {
    picked = true;
    wanted = REVISIONS_AT_A_TIME;
    load();
  });

  async function show() {
    const { items: latest, more } = await api.latest("sessions", {}, listed);
    earlier.hidden = !more;
    const name = ({ id, started_at }) =>
      id === conversation.session ? "This conversation" : moment(started_at);
    offer(
      sessions,
      latest.map((session) => [session.id, name(session)]),
    );
    if (!picked) sessions.selectedIndex = 0;
    sessions.hidden = !latest.length;
    await load();
  }

  const about = "What the reply model sees of a conversation, kept within a budget.";
  const top = heading("Working context", about, h("div.actions", {}, sessions, earlier));
  return { element: h("div.view", {}, top, columns, nothing), show };
}
