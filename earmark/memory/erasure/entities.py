"""Finds and removes the entities, aliases and schema names that rest on erased words."""

from collections.abc import Collection, Mapping
from typing import Any

from sqlalchemy import Connection, Row, bindparam, select, update

from earmark.memory.left.graph import links
from earmark.memory.left.search.words import sentences
from earmark.memory.store.tables.base import in_chunks
from earmark.memory.store.tables.core import turns
from earmark.memory.store.tables.graph import links as table
from earmark.memory.store.users import Profile

_LINKS = select(table.c.key, table.c.turn, table.c.entity, table.c.text)
_MENTIONS = (
    select(table.c.key, table.c.fact, table.c.text, turns.c.text.label("said"))
    .join(turns, turns.c.key == table.c.turn)
    .where(table.c.entity == bindparam("entity"))
)


def unsupported(
    conn: Connection, profile: Profile, facts: Collection[int], left: Mapping[int, str]
) -> tuple[list[int], dict[int, str]]:
    """The links that questions have to the entities that go, and those entities' names.

    A question that names something is no reason to go on knowing it.
    """
    going = _resting_on(conn, facts, left)
    names = {link.entity: link.text for link in going if link.entity}
    gone, asking, doomed = {link.key for link in going}, [], {}
    for entity, name in names.items():
        questions = []
        # Read row by row, since the first statement among thousands of mentions settles it.
        with conn.execute(_MENTIONS, {"entity": entity}) as mentions:
            for link in (link for link in mentions if link.key not in gone):
                if link.fact or not _only_asks(link.said, link.text, profile):
                    break
                questions.append(link.key)
            else:
                asking += questions
                doomed[entity] = name
    return asking, doomed


def remove(
    tx: Connection,
    user: str,
    facts: Collection[int],
    left: Mapping[int, str],
    also: Collection[int],
) -> None:
    links.remove(tx, user, [*also, *(link.key for link in _resting_on(tx, facts, left))])
    # Who is whose sister may have stood in the words that went.
    of_episodes = table.c.turn.in_(left) & (table.c.fact + 0).is_(None)
    tx.execute(update(table).where(of_episodes).values(role=None, speaker=None))


def _resting_on(
    conn: Connection, facts: Collection[int], left: Mapping[int, str]
) -> list[Row[*tuple[Any, ...]]]:
    found: list[Row[*tuple[Any, ...]]] = []
    for keys in in_chunks(facts):
        found += conn.execute(_LINKS.where(table.c.fact.in_(keys)))
    for keys in in_chunks(left):
        # Adding 0 keeps SQLite from reading every episode's links through the index on `fact`.
        rows = conn.execute(_LINKS.where(table.c.turn.in_(keys), (table.c.fact + 0).is_(None)))
        found += (r for r in rows if not (r.text and r.text.casefold() in left[r.turn].casefold()))
    return found


def _only_asks(said: str, name: str, profile: Profile) -> bool:
    return all(
        asks or name.casefold() not in said[start:end].casefold()
        for start, end, asks in sentences(said, profile.language)
    )
