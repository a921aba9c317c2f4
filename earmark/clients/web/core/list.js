// One of the record's newest-first lists. It says when it is partial, and offers the rest.

import { h, sync } from "./dom.js";
import { button } from "./parts.js";
import { coalesced } from "./record.js";

const MORE_AT_A_TIME = 50;

/**
 * `kind` is the list under `/console/`, and `list` the element for what `draw` makes of its items.
 * `first` is how many are shown until more are asked for, and `none` is said of an empty one.
 */
export function latestList(api, kind, list, draw, { first = MORE_AT_A_TIME, none = "" } = {}) {
  const [note, more] = [h("span.muted"), button("Show more", showMore, ".quiet.small")];
  const footer = h("p.actions", { hidden: true }, note, more);
  let filter = null;
  let wanted = first;
  let items = [];

  const load = coalesced(async () => {
    const found = filter ? await api.latest(kind, filter, wanted) : { items: [] };
    items = found.items;
    sync(list, items, draw);
    note.textContent = found.more ? `These are the latest ${items.length.toLocaleString()}.` : none;
    more.hidden = !found.more;
    footer.hidden = !found.more && (items.length > 0 || !none || !filter);
    await Promise.all([...list.children].map((item) => item.refresh?.()));
  });

  async function showMore() {
    const shown = items.length;
    wanted += Math.max(wanted, MORE_AT_A_TIME);
    await load();
    const next = list.children[shown];
    next?.setAttribute("tabindex", -1);
    next?.focus();
  }

  /** Resolves to the items shown. A null filter empties the list. */
  async function show(next) {
    if (JSON.stringify(next) !== JSON.stringify(filter)) wanted = first;
    filter = next;
    await load();
    return items;
  }

  return { element: h("div.stack", {}, list, footer), show };
}
