"""The record seen from its newest end, for a person who is looking through it. Blocking."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Table, func, select

from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.store import changes, facts, jobs, speakers, turns
from earmark.memory.store.database import Database
from earmark.memory.store.tables import core
from earmark.memory.store.tables.facts import facts as fact_table
from earmark.memory.types import Memory, Status, Turn

_BATCH = 200


class State(BaseModel):
    revision: int = Field(description="Grows when a turn or a fact changes.")
    turns: int
    facts: int = Field(description="Current ones.")
    open_sessions: int
    pending: int = Field(description="The user's background jobs.")
    failing: int = Field(description="Those among them that keep failing.")


class KnownUser(BaseModel):
    id: str


@dataclass(frozen=True)
class FactFilter:
    status: Status | None = None
    speaker: str | None = None
    schema: str | None = None
    entity: str | None = None
    words: str = ""

    def admits(self, fact: Memory) -> bool:
        searched = " ".join([fact.text, *fact.entities]).casefold()
        return (
            self.speaker in (None, fact.speaker)
            and self.schema in (None, *fact.schemas)
            and self.entity in (None, *fact.entities)
            and all(word in searched for word in self.words.casefold().split())
        )


def state(db: Database, user: str) -> State:
    def count(table: Table, *conditions: ColumnElement[bool]) -> int:
        query = select(func.count()).where(table.c.user == user, *conditions)
        return conn.execute(query).scalar_one()

    with db.read() as conn:
        return State(
            revision=changes.latest(conn, user),
            turns=count(core.turns, ~core.turns.c.erased),
            facts=count(fact_table, fact_table.c.status == "current"),
            open_sessions=count(core.sessions, ~core.sessions.c.closed),
            pending=count(core.jobs),
            failing=count(core.jobs, core.jobs.c.attempts >= jobs.ATTEMPTS),
        )


def users(db: Database, limit: int) -> list[KnownUser]:
    """Those who spoke last come first."""
    active = func.max(core.sessions.c.active_at)
    query = select(core.sessions.c.user).group_by(core.sessions.c.user).order_by(active.desc())
    with db.read() as conn:
        return [KnownUser(id=user) for user in conn.scalars(query.limit(limit))]


def latest_turns(db: Database, user: str, ids: Sequence[str], limit: int) -> list[Turn]:
    """Oldest first. With `ids`, only those."""
    column = core.turns.c
    query = select(core.turns).where(column.user == user, ~column.erased)
    if ids:
        query = query.where(column.id.in_(ids))
    with db.read() as conn:
        names = speakers.names(conn, user)
        rows = conn.execute(query.order_by(column.at.desc(), column.key.desc()).limit(limit))
        return [turns.from_row(row).public(names) for row in rows][::-1]


def latest_facts(
    db: Database, graph: EntityGraph, user: str, wanted: FactFilter, limit: int
) -> list[Memory]:
    """Newest first."""
    with db.read() as conn:
        return list(islice(filter(wanted.admits, _facts(conn, graph, user, wanted.status)), limit))


def _facts(
    conn: Connection, graph: EntityGraph, user: str, status: Status | None
) -> Iterator[Memory]:
    column = fact_table.c
    query = select(column.key).filter_by(user=user, **({"status": status} if status else {}))
    keys = conn.scalars(query.order_by(column.said_at.desc(), column.key.desc())).all()
    names = speakers.names(conn, user)
    for start in range(0, len(keys), _BATCH):
        batch = keys[start : start + _BATCH]
        shown = facts.memories(conn, list(facts.by_keys(conn, batch).values()), names)
        graph.label(conn, user, shown)
        yield from (shown[key] for key in batch)
