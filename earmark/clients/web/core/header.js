// The header's controls: whose memory is open, and the colours.

import { ApiError, route } from "./api.js";
import { ask } from "./dialogs.js";
import { byId, fill, h } from "./dom.js";
import { field } from "./parts.js";

const THEME = "earmark.theme";

export function userLink(user) {
  return route`?user=${user}`;
}

async function recentUsers(api) {
  try {
    return await api.get(new URL("v1/console/users", document.baseURI));
  } catch (error) {
    // A token opens one user's memory, and may not list the others.
    if (error instanceof ApiError && error.status === 403) return { items: [] };
    throw error;
  }
}

/** Loads the page afresh, so that nothing of one user stays on screen for the next. */
export async function switchUser(api) {
  const name = h("input", {
    type: "text",
    name: "user",
    required: true,
    autofocus: true,
    autocapitalize: "none",
    maxlength: 256,
    pattern: "(?!\\.\\.?$)[^\\/]+",
    title: "Any name without a slash",
  });
  const recent = h("p.chips");
  ask({
    title: "Switch user",
    body: [
      h("p", {}, "A user is one memory: a person's or a household's. A new name starts empty."),
      recent,
      field("User", name),
    ],
    verb: "Open",
    action: ({ user }) => location.assign(userLink(user.trim())),
  });
  const { items, more } = await recentUsers(api);
  const others = items.filter(({ id }) => id !== api.user);
  fill(
    recent,
    others.map(({ id }) => h("a.button.small", { href: userLink(id) }, id)),
    more && h("span.muted", {}, "These spoke last. Type the name of any other."),
  );
}

function mountTheme() {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const dark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  root.dataset.theme = localStorage.getItem(THEME) ?? "";
  byId("theme").addEventListener("click", () => {
    const wanted = !dark();
    // Choosing what the system shows goes back to following it.
    root.dataset.theme = wanted === system.matches ? "" : wanted ? "dark" : "light";
    localStorage.setItem(THEME, root.dataset.theme);
  });
}

export function mountHeader({ api }) {
  byId("user-name").textContent = api.user;
  byId("user").addEventListener("click", () => switchUser(api));
  byId("skip").addEventListener("click", () => byId("message").focus());
  mountTheme();
}
