"""Reads and writes the links between memories, entities and schemas in the record."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    Boolean,
    Connection,
    bindparam,
    delete,
    exists,
    func,
    insert,
    select,
    update,
)

from earmark.memory.left.graph.mentions import Membership, Mention
from earmark.memory.left.graph.presets import PRESETS
from earmark.memory.store import changes
from earmark.memory.store.tables.base import among, in_chunks
from earmark.memory.store.tables.graph import entities, links, schema_members, schemas

PRESET, EMERGED, REJECTED = "preset", "emerged", "rejected"
SCHEMA_CHANGED = "schema"
"""A kind of change: read the user's schemas again."""
MIN_MEMBERS = 3
# Terms are indexed, and PostgreSQL limits the length of what is.
_MAX_TERM = 300

_UNLINK = delete(links).returning(links.c.entity)
_UNLINK_MEMORIES = _UNLINK.where(
    links.c.turn == bindparam("turn"),
    among(links.c.fact, "facts") | (links.c.fact.is_(None) & bindparam("episode", type_=Boolean)),
)
_PRESETS = select(schemas.c.name, schemas.c.key).filter_by(user=bindparam("user"), origin=PRESET)
_WITH_TERMS = select(entities.c.form, entities.c.term, entities.c.speaker, entities.c.key).where(
    entities.c.user == bindparam("user"), among(entities.c.term, "terms")
)
_ADD_ENTITY = insert(entities).returning(entities.c.key)


@dataclass(frozen=True)
class Linked:
    """What one episode, or with `fact` one fact, is about."""

    fact: int | None
    mentions: Sequence[Mention]
    presets: Sequence[str]


def mentioned(conn: Connection, turn: int) -> list[tuple[int, str]]:
    """Each entity of a turn and of its facts, with the words for it."""
    query = select(links.c.entity, links.c.text).where(links.c.turn == turn, links.c.entity > 0)
    return list(
        dict.fromkeys((key, text) for key, text in conn.execute(query.order_by(links.c.key)))
    )


def replace(tx: Connection, user: str, turn: int, memories: Sequence[Linked]) -> None:
    """Set the links of these memories of one turn. Entities that stay keep their keys."""
    facts = [memory.fact for memory in memories if memory.fact]
    episode = len(facts) < len(memories)
    removed = tx.scalars(_UNLINK_MEMORIES, {"turn": turn, "facts": facts, "episode": episode})
    before = {entity for entity in removed if entity}
    presets = _presets(tx, user)
    keys = _entity_keys(tx, user, {m for memory in memories for m in memory.mentions})
    blank = dict.fromkeys(["entity", "schema", "text", "kind", "role", "speaker"])
    blank |= dict.fromkeys(Membership._fields)
    rows: list[dict[str, Any]] = []
    for memory in memories:
        row = blank | {"user": user, "turn": turn, "fact": memory.fact}
        rows += [row | {"schema": presets[name]} for name in memory.presets]
        rows += [row | _columns(mention, keys[mention]) for mention in memory.mentions]
    if rows:
        tx.execute(insert(links), rows)
    _prune(tx, user, before)
    if rows or before:
        changes.record(tx, user, changes.TURN, [turn] if episode else [])
        changes.record(tx, user, changes.FACT, facts)


def remove(tx: Connection, user: str, keys: Collection[int]) -> None:
    """Leave no entity, alias or schema name that only these links supported."""
    for some in in_chunks(keys):
        unlink = _UNLINK.where(links.c.key.in_(some)).returning(links.c.turn, links.c.fact)
        gone = tx.execute(unlink).all()
        changes.record(tx, user, changes.TURN, {link.turn for link in gone if not link.fact})
        touched = {link.entity for link in gone if link.entity}
        # A name that a language model gave may come from any memory of a member.
        holding = select(schema_members.c.schema).where(schema_members.c.entity.in_(touched))
        if tx.execute(update(schemas).where(schemas.c.key.in_(holding)).values(name=None)).rowcount:
            changes.record(tx, user, SCHEMA_CHANGED, [0])
        _prune(tx, user, touched)


def add_schema(
    tx: Connection, user: str, origin: str, name: str | None, members: Collection[int]
) -> None:
    """Nothing is added if a member has been erased meanwhile."""
    present = select(func.count()).where(entities.c.key.in_(members))
    if tx.execute(present).scalar_one() < len(members):
        return
    added = insert(schemas).values(user=user, origin=origin, name=name).returning(schemas.c.key)
    key = tx.execute(added).scalar_one()
    rows = [{"user": user, "schema": key, "entity": entity} for entity in sorted(members)]
    tx.execute(insert(schema_members), rows)
    changes.record(tx, user, SCHEMA_CHANGED, [key])


def _columns(mention: Mention, entity: int) -> dict[str, Any]:
    columns: dict[str, Any] = {"entity": entity, "text": mention.text, "kind": mention.kind}
    if mention.form == "name" and mention.role:
        columns |= {"role": mention.role.term, "speaker": mention.role.speaker}
    return columns | (mention.membership._asdict() if mention.membership else {})


def _prune(tx: Connection, user: str, suspects: Collection[int]) -> None:
    """Delete the entities that nothing mentions now, and the schemas that leaves too small."""
    if not suspects:
        return
    unmentioned = ~exists().where(links.c.entity == entities.c.key)
    if not tx.execute(delete(entities).where(entities.c.key.in_(suspects), unmentioned)).rowcount:
        return
    size = select(func.count()).where(schema_members.c.schema == schemas.c.key).scalar_subquery()
    grown = (schemas.c.user == user) & (schemas.c.origin != PRESET)
    tx.execute(delete(schemas).where(grown, size < MIN_MEMBERS))
    changes.record(tx, user, SCHEMA_CHANGED, [0])


def _presets(tx: Connection, user: str) -> dict[str, int]:
    if not (found := {row.name: row.key for row in tx.execute(_PRESETS, {"user": user})}):
        tx.execute(insert(schemas), [{"user": user, "origin": PRESET, "name": n} for n in PRESETS])
        changes.record(tx, user, SCHEMA_CHANGED, [0])
        return _presets(tx, user)
    return found


def _entity_keys(tx: Connection, user: str, mentions: Iterable[Mention]) -> dict[Mention, int]:
    wanted = {
        m: (m.form, m.term[:_MAX_TERM], m.role.speaker if m.form == "role" and m.role else None)
        for m in sorted(mentions, key=lambda m: (m.head.index if m.head else 0, m.text))
    }
    if not wanted:
        return {}
    rows = tx.execute(
        _WITH_TERMS, {"user": user, "terms": [term for _, term, _ in wanted.values()]}
    )
    known = {(form, term, speaker): key for form, term, speaker, key in rows}
    for identity in wanted.values():
        if identity not in known:
            values = dict(zip(("form", "term", "speaker"), identity, strict=True), user=user)
            known[identity] = tx.execute(_ADD_ENTITY, values).scalar_one()
    return {mention: known[identity] for mention, identity in wanted.items()}
