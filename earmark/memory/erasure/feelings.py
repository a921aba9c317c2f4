"""Finds and removes the feelings and traits that rest on erased words."""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, select

from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.right import traits
from earmark.memory.right.graph import TURN, PersonaGraphs
from earmark.memory.right.nodes import content
from earmark.memory.store import feelings
from earmark.memory.store.feelings import StoredFeeling
from earmark.memory.store.tables.base import in_chunks
from earmark.memory.store.tables.persona import feelings as table


def resting_on(conn: Connection, left: Mapping[int, str]) -> list[StoredFeeling]:
    """Those whose words, or whose target's name, are not in what is `left` of their turns."""
    return [
        feeling
        for feeling in _near(conn, left)
        if feeling.quote not in left.get(feeling.turn, feeling.quote)
        or (
            (naming := left.get(feeling.antecedent or feeling.turn)) is not None
            and not content(feeling.target or "") <= content(naming)
        )
    ]


def with_consequences(
    conn: Connection,
    user: str,
    doomed: list[StoredFeeling],
    entities: EntityGraph,
    personas: PersonaGraphs,
) -> tuple[list[StoredFeeling], list[str]]:
    """Adds the opposite feelings that these replaced, which must not come back to life.

    Also gives the traits that are then left with too little evidence.
    """
    if not doomed:
        return [], []
    same = entities.sameness(user)
    gone = {feeling.key: feeling for feeling in doomed}
    with personas.of(user) as graph:
        for part in graph.near(TURN, {feeling.turn_id for feeling in doomed}):
            node = graph.whole(part, same)
            if all(feeling.key in gone for feeling in node.evidence):
                gone |= {feeling.key: feeling for feeling in node.history}
    shaken = traits.shaken(conn, user, gone.values(), same).items()
    return list(gone.values()), [trait for (_, trait), left in shaken if not traits.recurs(left)]


def remove(
    tx: Connection, user: str, keys: Collection[int], left: Mapping[int, str], entities: EntityGraph
) -> None:
    """A feeling in the part of a turn that survives stays, without a cause that did not."""
    doomed = {*feelings.by_keys(tx, keys), *resting_on(tx, left)}
    feelings.remove(tx, user, doomed)
    caused = (f for f in _near(tx, left) if f.cause and f.turn in left)
    feelings.change(
        tx, user, [f for f in caused if (f.cause or "") not in left[f.turn]], cause=None
    )
    if any(feeling.trait for feeling in doomed):
        traits.reconsider(tx, user, doomed, entities.sameness(user))


def _near(conn: Connection, said: Collection[int]) -> list[StoredFeeling]:
    keys: set[int] = set()
    for some in in_chunks(said):
        resting = table.c.turn.in_(some) | table.c.antecedent.in_(some)
        keys.update(conn.scalars(select(table.c.key).where(resting)))
    return feelings.by_keys(conn, keys)
