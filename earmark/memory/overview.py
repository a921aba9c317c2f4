"""The record seen from its newest end, for a person who is looking through it. Blocking."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Generic
from zlib import crc32

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Table, func, select

from earmark.memory import summaries
from earmark.memory.left.graph import listing
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.store import changes, facts, jobs, sessions, speakers, turns, voices
from earmark.memory.store.database import Database
from earmark.memory.store.tables import core
from earmark.memory.store.tables.facts import facts as fact_table
from earmark.memory.store.users import Profile
from earmark.memory.types import Item, Memory, Session, Status, Turn
from earmark.results import AlertKind, KnownUser

_BATCH = 200


class State(BaseModel):
    revision: int = Field(description="Grows when a turn or a fact changes.")
    erased: int = Field(description="Grows with every erasure, also one that takes no fact.")
    cursor: str = Field(description="Where the change feed ends.")
    settings: int = Field(description="Changes with settings, consent, names and voiceprints.")
    speakers: list[str] = Field(description="Their ids, oldest first.")
    turns: int
    facts: int = Field(description="Current ones.")
    open_sessions: int
    pending: int = Field(description="The user's background jobs.")
    failing: int = Field(description="Those among them that keep failing.")


class Latest(BaseModel, Generic[Item]):
    items: list[Item]
    more: bool = Field(description="Whether there are older ones.")


class Alert(BaseModel):
    id: str
    kind: AlertKind
    turn: Turn


@dataclass(frozen=True)
class Window:
    """`limit` items, after the newest `offset`."""

    limit: int
    offset: int = 0

    @property
    def reach(self) -> int:
        """How many to read: the last only shows that there are more."""
        return self.offset + self.limit + 1

    def cut(self, newest_first: Iterable[Item]) -> tuple[list[Item], bool]:
        found = list(islice(newest_first, self.offset, self.reach))
        return found[: self.limit], len(found) > self.limit


@dataclass(frozen=True)
class TurnFilter:
    ids: Sequence[str] = ()
    session: str | None = None
    entity: str | None = None


@dataclass(frozen=True)
class FactFilter:
    status: Status | None = None
    speaker: str | None = None
    schema: str | None = None
    entity: str | None = None
    words: str = ""
    dated_from: date | None = None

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
        names = speakers.names(conn, user)
        chosen = conn.execute(select(core.users).filter_by(id=user)).first()
        return State(
            revision=changes.latest(conn, user),
            erased=changes.latest_erasure(conn, user),
            cursor=str(conn.scalar(select(func.max(core.feed.c.key)).filter_by(user=user)) or 0),
            settings=crc32(ascii([chosen, names, sorted(voices.printed(conn, user))]).encode()),
            speakers=list(names),
            turns=count(core.turns, ~core.turns.c.erased),
            facts=count(fact_table, fact_table.c.status == "current"),
            open_sessions=count(core.sessions, ~core.sessions.c.closed),
            pending=count(core.jobs),
            failing=count(core.jobs, core.jobs.c.attempts >= jobs.ATTEMPTS),
        )


def users(db: Database, window: Window) -> Latest[KnownUser]:
    """Those who spoke last come first."""
    active = func.max(core.sessions.c.active_at)
    query = select(core.sessions.c.user).group_by(core.sessions.c.user).order_by(active.desc())
    with db.read() as conn:
        ids, more = window.cut(conn.scalars(query.limit(window.reach)).all())
    return Latest(items=[KnownUser(id=id) for id in ids], more=more)


def held(db: Database, user: str, ids: Sequence[str]) -> int:
    """How many of these turns are stored and not erased."""
    with db.read() as conn:
        return sum(not turn.erased for turn in turns.by_ids(conn, user, ids).values())


def latest_turns(graph: EntityGraph, user: str, wanted: TurnFilter, window: Window) -> Latest[Turn]:
    """Oldest first."""
    column = core.turns.c
    query = select(column.key).where(column.user == user, ~column.erased)
    query = query.order_by(column.at.desc(), column.key.desc())
    if wanted.ids:
        query = query.where(column.id.in_(wanted.ids))
    if wanted.session:
        query = query.where(column.session == wanted.session)
    with graph.db.read() as conn:
        if wanted.entity:
            naming = listing.turns_naming(graph, conn, user, wanted.entity)
            keys, more = window.cut(key for key in conn.scalars(query).all() if key in naming)
        else:
            keys, more = window.cut(conn.scalars(query.limit(window.reach)).all())
        found, names = turns.by_keys(conn, keys), speakers.names(conn, user)
    return Latest(items=[found[key].public(names) for key in reversed(keys)], more=more)


def latest_facts(
    graph: EntityGraph, user: str, wanted: FactFilter, window: Window
) -> Latest[Memory]:
    """Newest first."""
    with graph.db.read() as conn:
        items, more = window.cut(filter(wanted.admits, _facts(conn, graph, user, wanted)))
    return Latest(items=items, more=more)


def latest_sessions(
    db: Database, profile: Profile, window: Window, summarised: bool
) -> Latest[Session]:
    """Newest first."""
    column = core.sessions.c
    query = select(core.sessions).where(column.user == profile.user, column.id != sessions.WRITTEN)
    query = query.order_by(column.started_at.desc(), column.key.desc()).limit(window.reach)
    with db.read() as conn:
        rows, more = window.cut(conn.execute(query).all())
        items = [
            Session(id=row.id, started_at=profile.local(row.started_at), closed=row.closed)
            for row in rows
        ]
        for session in (each for each in items if summarised and each.closed):
            session.summary = summaries.written(conn, profile, session.id)
    return Latest(items=items, more=more)


def latest_alerts(db: Database, user: str, window: Window) -> Latest[Alert]:
    """Newest first."""
    query = select(core.feed).filter_by(user=user, type="alert").order_by(core.feed.c.key.desc())
    with db.read() as conn:
        rows, more = window.cut(conn.execute(query.limit(window.reach)).all())
        said, names = turns.by_ids(conn, user, (r.item for r in rows)), speakers.names(conn, user)
    items = [
        Alert(id=str(row.key), kind=row.alert, turn=said[row.item].public(names))
        for row in rows
        if row.item in said
    ]
    return Latest(items=items, more=more)


def _facts(conn: Connection, graph: EntityGraph, user: str, wanted: FactFilter) -> Iterator[Memory]:
    column = fact_table.c
    query = select(column.key).filter_by(user=user)
    if wanted.status:
        query = query.filter_by(status=wanted.status)
    if wanted.dated_from:
        query = query.where(column.event_date >= wanted.dated_from)
    keys = conn.scalars(query.order_by(column.said_at.desc(), column.key.desc())).all()
    names = speakers.names(conn, user)
    for start in range(0, len(keys), _BATCH):
        batch = keys[start : start + _BATCH]
        shown = facts.memories(conn, list(facts.by_keys(conn, batch).values()), names)
        graph.label(conn, user, shown)
        yield from (shown[key] for key in batch)
