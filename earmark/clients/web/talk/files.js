// Sends one file to the route for its kind, and words what became of it.

import { route } from "../core/api.js";
import { h } from "../core/dom.js";
import { count, speakerName } from "../core/format.js";

const POLL_MS = 1000;
const HEAD_BYTES = 1024;
const SAMPLE_BYTES = 1 << 18;
const ERASED = "[erased]";

/** In seconds. Null for a format that the server may read although the browser cannot. */
function duration(file) {
  const audio = h("audio", { preload: "metadata", src: URL.createObjectURL(file) });
  return new Promise((resolve) => {
    audio.onloadedmetadata = () => resolve(Number.isFinite(audio.duration) ? audio.duration : null);
    audio.onerror = () => resolve(null);
  }).finally(() => URL.revokeObjectURL(audio.src));
}

/** A turn is stored when it is first heard, and becomes final with its careful transcript. */
function shareDone(turns, seconds) {
  const reach = (some) => some.reduce((end, turn) => Math.max(end, turn.end_s ?? 0), 0);
  return (reach(turns) + reach(turns.filter((turn) => turn.final))) / 2 / seconds;
}

/**
 * The same bytes get the same conversation, so sending them again stores nothing twice. FNV-1a over
 * three samples: `crypto.subtle` needs HTTPS, and the server compares the whole file.
 */
async function conversationOf(file) {
  const starts = [0, file.size / 2, Math.max(file.size - SAMPLE_BYTES, 0)].map(Math.floor);
  const samples = new Blob(starts.map((start) => file.slice(start, start + SAMPLE_BYTES)));
  const bytes = new Uint8Array(await samples.arrayBuffer());
  const hash = bytes.reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return `file_${file.size}_${(hash >>> 0).toString(16)}`;
}

function recordingOutcome({ name }, turns, known) {
  const fresh = turns.filter(({ id }) => !known.has(id)).length;
  if (fresh) return { title: `Remembered ${count(fresh, "turn")} from ${name}` };
  if (!turns.length)
    return { title: `No speech was heard in ${name}.`, notes: ["Nothing is kept."] };
  const erased = turns.some(({ text }) => text.includes(ERASED));
  const note = `It was added before.${erased ? " What was erased from it stays erased." : ""}`;
  return { title: `Nothing new in ${name}.`, notes: [note] };
}

async function sendRecording({ api, record }, upload) {
  const { file, show } = upload;
  const session = await conversationOf(file);
  const stored = () => api.all(route`/turns?session=${session}`);
  // What an interrupted attempt stored is still news.
  upload.known ??= new Set((await stored()).map(({ id }) => id));
  const seconds = duration(file);
  let timer = null;

  async function watch() {
    const [turns, length] = await Promise.all([stored(), seconds]);
    if (!timer) return;
    show("Transcribing", length && shareDone(turns, length));
    timer = setTimeout(watch, POLL_MS);
  }

  function sending(share) {
    show(share < 1 ? "Sending" : "Transcribing", share < 1 && share);
    if (share === 1) timer ??= setTimeout(watch, POLL_MS);
  }

  try {
    const sent = api.upload(route`/audio?session=${session}`, file, sending);
    const { turns } = await record.during(sent);
    await record.during(api.send("POST", route`/sessions/${session}/close`));
    return recordingOutcome(file, turns, upload.known);
  } finally {
    clearTimeout(timer);
    timer = null;
  }
}

function post({ api, record }, path, type, { file, show }) {
  const sending = (share) => show(share < 1 ? "Sending" : "Reading", share < 1 && share);
  return record.during(api.upload(path, file.slice(0, file.size, type), sending));
}

async function sendTranscript(app, upload) {
  const result = await post(app, "/transcripts", "application/octet-stream", upload);
  const { stored, already_stored: known, speakers, skipped, warnings } = result;
  const names = Object.keys(speakers).map(speakerName);
  const { name } = upload.file;
  return {
    title: stored ? `Remembered ${count(stored, "turn")} from ${name}` : `Nothing new in ${name}.`,
    notes: [
      known > 0 && `It has ${count(known, "turn")} that had been added before.`,
      names.length > 1 && `Speakers: ${names.join(", ")}. Merge yours with You under Privacy.`,
      ...skipped.map((each) => each.count > 0 && `Left out: ${each.reason} (${each.count}).`),
      ...warnings,
    ].filter(Boolean),
  };
}

async function sendExport(app, upload) {
  const { turns, facts, warnings } = await post(app, "/import", "application/json", upload);
  const what = `${count(turns, "turn")} and ${count(facts, "fact")}`;
  return { title: `Imported ${what} from ${upload.file.name}`, notes: warnings };
}

async function senderFor(file) {
  if (/^(audio|video)\/|\/ogg$/.test(file.type)) return sendRecording;
  const head = new Uint8Array(await file.slice(0, HEAD_BYTES).arrayBuffer());
  // Without its zeros, UTF-16 reads as ASCII.
  const text = String.fromCharCode(...head.filter(Boolean));
  if (/"earmark_export"\s*:/.test(text)) return sendExport;
  const binary = head.includes(0) && !/^(\xff\xfe|\xfe\xff|PK)/.test(text);
  return binary ? sendRecording : sendTranscript;
}

/** `upload` is `{file, show(stage, share)}`. Resolves to `{title, notes?}`. */
export async function sendFile(app, upload) {
  return (await senderFor(upload.file))(app, upload);
}
