// Files that are dropped on the page or picked. Each is listed until the server has it.

import { ApiError } from "../core/api.js";
import { byId, h } from "../core/dom.js";
import { dismiss, inform, notify, toast } from "../core/notices.js";
import { button } from "../core/parts.js";
import { sendFile } from "./files.js";

const RETRY_MS = 1500;

function progressRow(file) {
  const stage = h("span.muted", {}, "Waiting");
  const bar = h("progress", { "aria-label": file.name, value: 0 });
  const element = h("li.upload", {}, h("span", {}, file.name), stage, bar);
  const show = (text, share) => {
    stage.textContent = share ? `${text}, ${Math.round(Math.min(share, 1) * 100)}%` : text;
    if (share) bar.value = share;
    else bar.removeAttribute("value");
  };
  return { element, show };
}

/** Resolves when the server answers. */
async function serverIsThere(api, show) {
  for (;;) {
    try {
      return await api.probe();
    } catch (error) {
      if (!error.away) throw error;
    }
    show("Waiting for the server");
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Sends it once more if the server goes away meanwhile. Nothing is stored twice. */
async function deliver(app, upload) {
  await serverIsThere(app.api, upload.show);
  try {
    return await sendFile(app, upload);
  } catch (error) {
    if (!error.away) throw error;
  }
  await serverIsThere(app.api, upload.show);
  return sendFile(app, upload);
}

function acceptDrops(onFiles) {
  const holdsFiles = (event) => event.dataTransfer.types.includes("Files");
  const veil = byId("drop");
  document.addEventListener("dragover", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    veil.hidden = false;
  });
  veil.addEventListener("dragleave", () => {
    veil.hidden = true;
  });
  document.addEventListener("drop", (event) => {
    if (!holdsFiles(event)) return;
    event.preventDefault();
    veil.hidden = true;
    onFiles([...event.dataTransfer.files]);
  });
}

export function mountUploads(app) {
  let queue = Promise.resolve();

  function failed(file, error) {
    // A DOMException is a folder, or a file that was moved or changed since it was dropped.
    const refused = !(error instanceof ApiError) || (error.status >= 400 && error.status < 500);
    const title = `${file.name} was not ${refused ? "remembered" : "finished"}.`;
    const again = !refused && button("Send again", () => add([file]), ".quiet.small");
    notify(`file ${file.name}`, title, error.message, again);
  }

  async function send(file, row) {
    try {
      const { title, notes } = await deliver(app, { file, show: row.show });
      if (notes?.length) inform(`file ${file.name}`, title, notes.join(" "));
      else toast(title);
    } catch (error) {
      failed(file, error);
      if (!(error instanceof ApiError || error instanceof DOMException)) reportError(error);
    } finally {
      row.element.remove();
    }
  }

  function add(files) {
    app.consent.ask();
    for (const file of files) {
      dismiss(`file ${file.name}`);
      const row = progressRow(file);
      byId("uploads").append(row.element);
      queue = queue.then(() => send(file, row));
    }
    byId("uploads").scrollIntoView({ block: "nearest" });
  }

  // A page cannot keep a file across a reload, so the browser asks first.
  window.addEventListener("beforeunload", (event) => {
    if (byId("uploads").childElementCount) event.preventDefault();
  });
  const picker = byId("recordings");
  picker.addEventListener("change", () => {
    add([...picker.files]);
    picker.value = "";
  });
  byId("upload").addEventListener("click", () => picker.click());
  acceptDrops(add);
}
