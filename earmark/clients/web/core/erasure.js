// Erasing: shows first what would go, and says afterwards what went and what stays.

import { ask } from "./dialogs.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { toast } from "./notices.js";

const PLURALS = { reply: "replies", entity: "entities" };

export function inWords(counts) {
  const parts = Object.entries(counts).map(([kind, n]) => count(n, kind, PLURALS[kind]));
  return new Intl.ListFormat("en").format(parts) || "nothing";
}

function listed(name, items) {
  const row = ({ kind, text }) =>
    h("li", {}, h("span.chip", {}, kind), h("span", { dir: "auto" }, text));
  return items.length > 0 && h("ul.erasure", { "aria-label": name, tabindex: 0 }, items.map(row));
}

/**
 * Asks before the request `[method, path, body]`, which must be one that erases. `form` is what
 * `ask` takes, and its `body` follows the preview. Resolves to the report, or to null.
 */
export async function confirmErasure(api, [method, path, sent], form) {
  const { counts, items, related } = await api.send(method, `${path}?preview=true`, sent);
  let report = null;
  await ask({
    ...form,
    danger: true,
    body: [
      h("p", {}, `This erases ${inWords(counts)}. It cannot be undone.`),
      listed("What goes", items),
      related.length > 0 && h("p", {}, "These related memories stay:"),
      listed("What stays", related),
      form.body,
    ],
    async action() {
      report = await api.send(method, `${path}?report=true`, sent);
    },
  });
  if (report) {
    const left = report.related.length;
    const stay = left ? ` Left: ${count(left, "related memory", "related memories")}.` : "";
    toast(`Erased ${inWords(report.counts)}.${stay}`);
  }
  return report;
}
