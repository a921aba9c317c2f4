// Whom and what memory knows of: the entities that are spoken of, and the people who speak.

import { count, speakerName } from "../../core/format.js";

const isCalled = (text) => (name) => name.toLowerCase() === text.toLowerCase();

/** Entities. One who also speaks has `speaker`, as facts name them, and `turns`. */
export async function loadSubjects(api) {
  const [entities, speakers] = await Promise.all([api.all("/entities"), api.all("/speakers")]);
  for (const { id, name, turns, default: owner } of speakers) {
    if (!turns && !name) continue;
    const spokenOf = entities.filter((entity) => name && !entity.speaker);
    let subject =
      spokenOf.find((entity) => isCalled(name)(entity.name)) ??
      spokenOf.find((entity) => entity.aliases.some(isCalled(name)));
    if (!subject) {
      subject = { id, name: speakerName(name ?? id), aliases: [], schemas: [], related: [] };
      entities.push(Object.assign(subject, { mentions: 0 }));
    }
    Object.assign(subject, { kind: "person", speaker: name ?? id, turns, owner });
  }
  return entities;
}

export function weight({ mentions, turns = 0 }) {
  return Math.max(mentions + turns, 1);
}

export function matches({ name, aliases, owner }, search) {
  const names = [name, ...aliases, ...(owner ? ["you", "me", "owner"] : [])];
  return names.some((text) => text.toLowerCase().includes(search.toLowerCase()));
}

export function inBrief({ kind, owner, mentions, turns, aliases }) {
  const parts = [
    owner && "owner",
    // A pet's name passes for a person's, and a concept is whatever is left.
    !["person", "concept"].includes(kind) && kind,
    mentions > 0 && count(mentions, "mention"),
    turns > 0 && `spoke ${count(turns, "time")}`,
    aliases.length > 0 && `also ${aliases.join(", ")}`,
  ];
  return parts.filter(Boolean).join(" · ");
}
