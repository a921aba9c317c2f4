// Questions that need an answer before the page goes on.

import { ApiError } from "./api.js";
import { h } from "./dom.js";

/**
 * Shows a form, and runs `action` when it is submitted. If the server refuses, the form stays open
 * and says why. Resolves to whether the action was done.
 */
export function ask({ title, body, verb, danger = false, action }) {
  const problem = h("p.problem", { role: "alert" });
  const submit = h(`button.button.${danger ? "danger" : "primary"}`, { type: "submit" }, verb);
  const cancel = h("button.button", { type: "button", onclick: () => dialog.close() }, "Cancel");

  async function onsubmit(event) {
    event.preventDefault();
    // Spaces alone pass for an answer with the browser, but not with the server.
    for (const input of form.querySelectorAll("textarea, [type=text]")) {
      input.value = input.value.trim();
    }
    if (!form.reportValidity()) return;
    submit.disabled = true;
    try {
      await action(Object.fromEntries(new FormData(event.target)));
      dialog.close("done");
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      problem.textContent = error.message;
    } finally {
      submit.disabled = false;
      if (dialog.open) submit.focus();
    }
  }

  const buttons = h("div.actions", {}, cancel, submit);
  const form = h("form", { onsubmit }, h("h2", {}, title), body, problem, buttons);
  const dialog = h("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "done");
    };
  });
}
