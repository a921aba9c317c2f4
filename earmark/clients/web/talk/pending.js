// The row that stands for a file until the server has it.

import { fill, h } from "../core/dom.js";
import { button } from "../core/parts.js";

const UNKEPT = "This browser cannot keep it. Stay on this page until it is sent.";

export function pendingRow(file, { sendAgain, discard }) {
  const stage = h("span.muted");
  const bar = h("progress", { "aria-label": file.name });
  const [unkept, problem] = [0, 1].map(() => h("p.problem", { role: "alert", hidden: true }));
  const again = button("Send again", sendAgain, ".quiet.small");
  const drop = button("Discard", discard, ".quiet.small");
  const actions = h("span.actions", { role: "group", "aria-label": file.name }, stage, again, drop);
  const element = h("li.upload", {}, h("span", {}, file.name), actions, bar, problem, unkept);

  function show(text, share) {
    stage.textContent = share ? `${text}, ${Math.round(Math.min(share, 1) * 100)}%` : text;
    if (share) bar.value = share;
    else bar.removeAttribute("value");
    // What is on its way cannot be called back.
    drop.hidden = !text.startsWith("Waiting");
    again.hidden = problem.hidden = true;
    bar.hidden = false;
  }

  function fail(cause) {
    stage.textContent = "Not finished";
    fill(problem, cause);
    drop.hidden = again.hidden = problem.hidden = false;
    bar.hidden = true;
  }

  function warn() {
    fill(unkept, UNKEPT).hidden = false;
  }

  show("Waiting");
  return { element, show, fail, warn };
}
