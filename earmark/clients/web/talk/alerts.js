// Tells of words that sounded like danger, whichever device they were said to.

import { h } from "../core/dom.js";
import { dismiss, notify } from "../core/notices.js";

export const ALERTS = {
  self_harm: "Possible self-harm",
  medical: "Possible medical emergency",
  overdose: "Possible overdose",
  fall: "Possible fall",
  help: "A call for help",
};
// An import brings its old alerts into the feed.
const NEWS_MS = 3_600_000;

export function mountAlerts({ api, record, conversation }) {
  const told = new Set();
  let shown = null;

  function tell(alert) {
    if (!alert || told.has(alert.item_id)) return;
    told.add(alert.item_id);
    shown = alert.item_id;
    const link = h("a", { href: "#overview" }, "See what was said");
    notify("alert", `${ALERTS[alert.kind]}.`, "Earmark cannot call anyone. ", link);
  }

  conversation.alert.watch(tell);
  record.changes.watch((entries) => {
    const isNews = ({ type, at }) => type === "alert" && Date.now() - Date.parse(at) < NEWS_MS;
    entries.filter(isNews).forEach(tell);
  });
  // An alert's kind gives away what was said, so it goes with the words.
  record.erased.watch(async () => {
    if (!shown) return;
    const { items } = await api.latest("alerts", {}, told.size);
    if (!items.some(({ turn }) => turn.id === shown)) dismiss("alert");
  });
}
