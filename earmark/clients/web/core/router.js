// Shows the view that the address names: #view or #view/argument.

import { byId } from "./dom.js";
import { coalesced } from "./record.js";

// As in layout.css: below this width the conversation is a view like the others.
export const NARROW = matchMedia("(max-width: 959px)");

function parse(hash) {
  const [, name, argument = ""] = /^#?([^/]*)\/?(.*)/.exec(hash);
  return { name, argument: new URLSearchParams(`value=${argument}`).get("value") };
}

/**
 * `views` maps a name to `{element, show(argument)}`. Only the view in sight is kept current:
 * `show` is called when it opens and when the record changes.
 */
export function mountRouter({ record, conversation }, views, first) {
  let current;
  const visited = new Set();
  // Each has a queue of its own, so that a slow view holds up no other.
  const redraws = new Map(
    [...views].map(([name, view]) => [
      name,
      coalesced(() => view.show(name === current.name ? current.argument : "")),
    ]),
  );

  function show() {
    if (!record.state.value || !views.has(current.name)) return;
    visited.add(current.name);
    redraws.get(current.name)();
  }

  function navigate() {
    const before = JSON.stringify(current);
    current = parse(location.hash);
    if (current.name !== "talk" && !views.has(current.name)) current = parse(first);
    if (current.name === "talk" && !NARROW.matches) current = parse("memories");
    document.body.dataset.view = current.name;
    for (const [name, { element }] of views) element.hidden = name !== current.name;
    for (const link of document.querySelectorAll(".top a")) {
      link.ariaCurrent = link.hash === `#${current.name}` ? "page" : null;
    }
    if (before !== JSON.stringify(current)) byId("workspace").scrollTop = 0;
    show();
  }

  byId("workspace").append(...[...views.values()].map((view) => view.element));
  window.addEventListener("hashchange", () => {
    navigate();
    // By keyboard, the whole transcript lies between a link and the view that it opens.
    if (document.activeElement.closest(".dock-controls")) return;
    byId(current.name === "talk" ? "transcript" : "workspace").focus();
  });
  NARROW.addEventListener("change", navigate);
  navigate();
  record.state.watch(show);
  conversation.recall.watch(show);
  // Erased words must not wait in a view that is out of sight.
  record.erased.watch(() => {
    for (const name of visited) if (name !== current.name) redraws.get(name)();
  });
}
