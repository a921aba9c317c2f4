// Files that are dropped on the page or picked. Each is listed until the server has it.

import { ApiError } from "../core/api.js";
import { byId } from "../core/dom.js";
import { dismiss, inform, notify, toast } from "../core/notices.js";
import { sendFile } from "./files.js";
import { pendingRow } from "./pending.js";

const RETRY_MS = 1500;
// These turn the sender away, and say nothing of the file.
const NOT_NOW = [401, 403, 408, 429];

/** Resolves when the server lets this page in, or the file is discarded. */
async function serverIsThere(api, upload) {
  while (!upload.discarded) {
    try {
      return await api.probe();
    } catch (error) {
      if (!error.away && error.status !== 401) throw error;
    }
    upload.show("Waiting for the server");
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

/** Sends it once more if the server goes away meanwhile. Nothing is stored twice. */
async function deliver(app, upload, again = true) {
  await serverIsThere(app.api, upload);
  if (upload.discarded) return;
  upload.show("Sending");
  try {
    const { title, notes } = await sendFile(app, upload);
    if (notes?.length) inform(`file ${upload.file.name}`, title, notes.join(" "));
    else toast(title);
  } catch (error) {
    if (!error.away || !again) throw error;
    await deliver(app, upload, false);
  }
}

function isRefusal(error) {
  // A DOMException is a folder, or a file that was moved or changed since it was dropped.
  if (!(error instanceof ApiError)) return true;
  return error.status >= 400 && error.status < 500 && !NOT_NOW.includes(error.status);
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
  const { keptFiles } = app;
  const unkept = new Set();
  let queue = Promise.resolve();

  async function forget(upload) {
    try {
      await keptFiles.remove(await upload.id);
    } finally {
      unkept.delete(upload);
      upload.element.remove();
    }
  }

  async function send(upload) {
    try {
      await deliver(app, upload);
    } catch (error) {
      if (!isRefusal(error)) return upload.fail(error.message);
      const { name } = upload.file;
      notify(`file ${name}`, `${name} was not remembered.`, error.message);
      if (!(error instanceof ApiError || error instanceof DOMException)) reportError(error);
    }
    await forget(upload);
  }

  function enqueue(upload) {
    upload.show("Waiting");
    async function work() {
      const mine = await keptFiles.claim(await upload.id, () => send(upload));
      if (!mine) upload.element.remove();
    }
    queue = queue.then(work).catch(reportError);
  }

  /** `id` may be a promise. */
  function list({ id, file }) {
    function discard() {
      upload.discarded = true;
      return forget(upload);
    }
    const upload = { id, file, ...pendingRow(file, { sendAgain: () => enqueue(upload), discard }) };
    byId("uploads").append(upload.element);
    enqueue(upload);
    return upload;
  }

  async function keep(file) {
    dismiss(`file ${file.name}`);
    const upload = list({ id: keptFiles.add(file), file });
    unkept.add(upload);
    if (await upload.id) unkept.delete(upload);
    else upload.warn();
  }

  function add(files) {
    app.consent.ask();
    files.forEach(keep);
    byId("uploads").scrollIntoView({ block: "nearest" });
  }

  keptFiles.all().then((kept) => kept.forEach(list));
  window.addEventListener("beforeunload", (event) => {
    if (unkept.size) event.preventDefault();
  });
  const picker = byId("recordings");
  picker.addEventListener("change", () => {
    add([...picker.files]);
    picker.value = "";
  });
  byId("upload").addEventListener("click", () => picker.click());
  acceptDrops(add);
}
