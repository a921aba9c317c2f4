// What is coming up, and the lists.

import { route } from "../../core/api.js";
import { h, sync } from "../../core/dom.js";
import { day, speakerName } from "../../core/format.js";
import { card } from "../../core/parts.js";

const PLANS_SHOWN =
  "From today on, soonest first, without weekly habits. Earmark misses some, so ask if in doubt.";
const LIST_ADVICE = "Say “Put milk on the shopping list”, or “Remind me to ring Jo on Friday”.";

function plan({ kind, text, event_date: date, said_at, speaker }) {
  const whose = speaker !== "user" && h("span.muted", {}, ` · ${speakerName(speaker)}`);
  // Unlike a fact, a turn's "tomorrow" counts from the day on which it was said.
  const words =
    kind === "fact" ? text : [`“${text}”`, h("span.muted", {}, ` · said ${day(said_at)}`)];
  return h(
    "li.plan",
    {},
    h("span.chip.left", {}, day(date)),
    h("p", { dir: "auto" }, words, whose),
  );
}

export function plansAndLists({ api, record }) {
  const [plans, open, done] = [h("ol.rows"), h("ul.rows"), h("ul.rows")];
  const noPlans = h("p.muted", { hidden: true }, "Nothing with a date lies ahead.");
  const noTasks = h("p.muted", { hidden: true }, LIST_ADVICE);
  const doneTitle = h("summary");
  const finished = h("details", { hidden: true }, doneTitle, done);

  function task(item) {
    if (item.title) return h("li.list-name", {}, h("h4", {}, item.title));
    async function onchange({ target }) {
      // The box moves when the server has agreed.
      target.checked = item.done;
      await api.send("PATCH", route`/tasks/${item.id}`, { done: !item.done });
      await record.refresh();
    }
    const box = h("input", { type: "checkbox", checked: item.done, onchange });
    const due = item.due && h("span.chip", {}, day(item.due));
    return h("li", {}, h("label.task", {}, box, h("span", { dir: "auto" }, item.text), due));
  }

  function byList(tasks) {
    return [...Map.groupBy(tasks, ({ list }) => list)].flatMap(([title, items]) => [
      { id: `\n${title}`, title },
      ...items,
    ]);
  }

  async function show() {
    const [dated, waiting, ticked] = await Promise.all([
      api.get("/console/plans"),
      api.all("/tasks"),
      api.all("/tasks?done=true"),
    ]);
    const listed = new Set(waiting.map(({ id }) => id));
    // One turn can hold several plans.
    const coming = dated.items
      .filter(({ id }) => !listed.has(id))
      .map((each) => ({ ...each, id: `${each.id} ${each.event_date} ${each.text}` }));
    sync(plans, coming, plan);
    sync(open, byList(waiting), task);
    sync(done, byList(ticked), task);
    noPlans.hidden = coming.length > 0;
    noTasks.hidden = waiting.length > 0;
    finished.hidden = !ticked.length;
    doneTitle.textContent = `Done or taken off (${ticked.length})`;
  }

  const element = h(
    "div.columns.even",
    {},
    card("Plans", PLANS_SHOWN, plans, noPlans),
    card("Lists and reminders", "Earmark rings no alarm.", open, noTasks, finished),
  );
  return { element, show };
}
