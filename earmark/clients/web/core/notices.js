// What the page has to tell: problems that stay until they are solved, and passing news.

import { byId, h, icon } from "./dom.js";

const TOAST_MS = 4000;
const TOASTS = 3;
const shown = new Map();

function post(topic, kind, role, title, advice, actions) {
  dismiss(topic);
  const close = { type: "button", "aria-label": "Dismiss", onclick: () => dismiss(topic) };
  const notice = h(
    `div.notice.${kind}`,
    { role },
    icon("alert"),
    h("p", {}, h("strong", {}, title), advice, actions),
    h("button.icon-button", close, icon("close")),
  );
  shown.set(topic, notice);
  byId("notices").append(notice);
  notice.scrollIntoView({ block: "nearest" });
}

/** A problem. Replaces the last notice on the same `topic`. */
export function notify(topic, title, advice = "", ...actions) {
  if (shown.get(topic)?.textContent === title + advice) return;
  post(topic, "trouble", "alert", title, advice, actions);
}

/** News that takes longer to read than a toast stays. */
export function inform(topic, title, details) {
  post(topic, "news", "status", title, details, []);
}

export function dismiss(...topics) {
  for (const topic of topics) {
    if (shown.get(topic)?.contains(document.activeElement)) byId("message").focus();
    shown.get(topic)?.remove();
    shown.delete(topic);
  }
}

export function toast(message) {
  const element = h("p.toast", {}, message);
  byId("toasts").replaceChildren(...[...byId("toasts").children, element].slice(-TOASTS));
  setTimeout(() => element.remove(), TOAST_MS);
}

/** For screen readers only. */
export function announce(message) {
  byId("announcer").textContent = message;
}
