// Chooses what the picture shows. However much is remembered, it holds only what can be read.

import { matches, weight } from "../people/subjects.js";

const MAX_SCHEMAS = 12;

/** The names and ids that a recall touched. */
export function litBy(recall) {
  const { memories = [], persona = [] } = recall ?? {};
  const best = Math.max(0, ...memories.map((memory) => memory.score));
  // Recall always fills its five places. One far behind the best was not what it was after.
  const strong = memories.filter((memory) => memory.score >= 0.7 * best);
  return {
    entities: new Set([...strong.flatMap((m) => m.entities), ...persona.map((n) => n.entity)]),
    schemas: new Set(strong.flatMap((memory) => memory.schemas)),
    persona: new Set(persona.map((node) => node.id)),
  };
}

/** The `room` items with the highest `priority`, in the order they came in. */
function first(items, room, priority) {
  const kept = new Set(items.toSorted((a, b) => priority(b) - priority(a)).slice(0, room));
  return items.filter((item) => kept.has(item));
}

/** The most mentioned first, taking turns between schemas so that a large one hides no other. */
function byTurns(entities) {
  const taken = new Map();
  const ranked = entities
    .toSorted((a, b) => weight(b) - weight(a))
    .map((entity) => {
      const rank = taken.get(entity.schemas[0]) ?? 0;
      taken.set(entity.schemas[0], rank + 1);
      return { entity, rank: rank / weight(entity) };
    });
  return ranked.sort((a, b) => a.rank - b.rank).map(({ entity }) => entity);
}

/** `focus` is `{entity, schema, search, lit}`, and `room` how many of each kind fit. */
export function select(graph, { entity, schema: open, search, lit }, room) {
  // A search looks everywhere, whichever schema is open.
  const schema = search ? null : open;
  const felt = new Set(graph.persona.map((node) => node.entity));
  const eligible = graph.entities.filter(
    (each) => (!schema || each.schemas.includes(schema.name)) && (!search || matches(each, search)),
  );
  const entities = first(byTurns(eligible), room.entities, (each) => {
    if (each.id === entity?.id) return 4;
    if (lit.entities.has(each.name)) return 3;
    if (entity?.related.includes(each.id)) return 2;
    return felt.has(each.name) && felt.size < room.entities / 2 ? 1 : 0;
  });
  const names = new Set(entities.map((each) => each.name));
  const filed = new Set(entities.flatMap((each) => each.schemas));
  const hubs = schema ? [schema] : graph.schemas.filter((each) => filed.has(each.name));
  const schemas = first(hubs, MAX_SCHEMAS, (each) => {
    if (lit.schemas.has(each.name)) return 2;
    return each.origin === "preset" ? 1 : 0;
  });
  const narrowed = schema || search;
  const bearing = graph.persona.filter((node) => !narrowed || names.has(node.entity));
  const persona = first(bearing, room.persona, (node) => {
    if (lit.persona.has(node.id) || (entity && node.entity === entity.name)) return 3;
    return node.confidence + (node.entity ? Number(names.has(node.entity)) : 1);
  });
  return { entities, schemas, persona, eligible: eligible.length };
}
