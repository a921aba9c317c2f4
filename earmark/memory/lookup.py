"""Finds memories by an id alone, or by the turns that they came from."""

from collections.abc import Sequence

from sqlalchemy import select

from earmark.memory.store import facts, speakers, turns
from earmark.memory.store.database import Database
from earmark.memory.store.tables import core
from earmark.memory.store.tables.facts import facts as fact_table
from earmark.memory.types import Memory


def by_id(db: Database, id: str, user: str | None) -> dict[str, Memory]:
    """The fact or episode with this id, by user. An id is unique only within a user."""
    # Naming every user lets the index on user and id serve.
    among = select(core.users.c.id) if user is None else [user]
    found: dict[str, Memory] = {}
    with db.read() as conn:
        said = (core.turns.c.user.in_(among), core.turns.c.id == id, ~core.turns.c.erased)
        for turn in map(turns.from_row, conn.execute(select(core.turns).where(*said)).all()):
            found[turn.user] = Memory(
                id=id,
                kind="episode",
                text=turn.text,
                status="superseded" if facts.outdated_turns(conn, [turn.key]) else "current",
                speaker=speakers.names(conn, turn.user)[turn.speaker],
                said_at=turn.at,
                turn_ids=[id],
                metadata=turn.metadata or {},
            )
        for fact in facts.where(conn, fact_table.c.user.in_(among), fact_table.c.id == id):
            names = speakers.names(conn, fact.user)
            found[fact.user] = facts.memories(conn, [fact], names)[fact.key]
    return found


def drawn_from(db: Database, user: str, ids: Sequence[str]) -> list[Memory]:
    """The current facts whose text came from these turns."""
    with db.read() as conn:
        keys = [turn.key for turn in turns.by_ids(conn, user, ids).values()]
        stored = facts.where(conn, fact_table.c.turn.in_(keys), fact_table.c.status == "current")
        return list(facts.memories(conn, stored, speakers.names(conn, user)).values())


def turn_ids(db: Database, user: str, session: str) -> list[str]:
    with db.read() as conn:
        query = select(core.turns.c.id).filter_by(user=user, session=session)
        return list(conn.execute(query.order_by(core.turns.c.key)).scalars())


def sessions(db: Database, user: str) -> list[str]:
    with db.read() as conn:
        return list(conn.scalars(select(core.sessions.c.id).filter_by(user=user)))


def has_session(db: Database, session: str) -> bool:
    """Whether any user has a conversation with this id."""
    everyone = core.sessions.c.user.in_(select(core.users.c.id))
    with db.read() as conn:
        query = select(core.sessions.c.key).filter_by(id=session).where(everyone)
        return conn.scalar(query.limit(1)) is not None
