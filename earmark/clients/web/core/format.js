// Values in words.

const SPEAKERS = new Map([
  ["user", "You"],
  ["assistant", "Earmark"],
  ["unknown", "Unknown voice"],
]);

let voices = [];

/** An unnamed voice goes by its place among the user's speakers. Its id counts the whole server. */
export function numberVoices(ids) {
  voices = ids;
}

export function speakerName(speaker) {
  const place = voices.indexOf(speaker);
  const unnamed = /^speaker-\d+b*$/.test(speaker);
  const voice = place < 0 ? "New voice" : `Voice ${place + 1}`;
  return SPEAKERS.get(speaker) ?? (unnamed ? voice : speaker);
}

/** For a summary, in which the server puts a speaker before each sentence. */
export function withVoiceNames(text) {
  return text.replace(/(?<=^|\s)(speaker-\d+b*|user|unknown)(?=: )/g, speakerName);
}

export function label(name) {
  return name.replaceAll("_", " ");
}

export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString()} ${number === 1 ? one : many}`;
}

export function day(iso) {
  // A bare date would be read as UTC, and could slip to the day before.
  const date = new Date(iso.length === 10 ? `${iso}T12:00` : iso);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return date.toLocaleDateString(undefined, { day: "numeric", month: "short", year });
}

export function clock(iso) {
  return new Date(iso).toLocaleTimeString(undefined, { hour: "numeric", minute: "2-digit" });
}

export function moment(iso) {
  return `${day(iso)}, ${clock(iso)}`;
}

export function ms(value) {
  return `${value < 10 && value !== 0 ? value.toFixed(1) : Math.round(value)} ms`;
}

const NEUTRAL_VALENCE = 0.15;

export function tone(valence) {
  if (Math.abs(valence) < NEUTRAL_VALENCE) return "neutral";
  return valence > 0 ? "positive" : "negative";
}
