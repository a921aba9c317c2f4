"""Reading facts from the record."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta, timezone
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, or_, select

from earmark.memory.store.filters import tagged
from earmark.memory.store.paging import paged
from earmark.memory.store.speakers import Names
from earmark.memory.store.tables.base import among, in_chunks
from earmark.memory.store.tables.core import turns
from earmark.memory.store.tables.facts import fact_cues, fact_sources, facts
from earmark.memory.types import Memory, Page, Status

SAID, BEGUN, ECHOED, CORRECTED = "said", "begun", "echoed", "corrected"

_FACTS = select(facts).order_by(facts.c.key)
_BY_KEYS = _FACTS.where(among(facts.c.key, "keys"))
_OF_TURN = _FACTS.where(facts.c.turn == bindparam("turn"))
_SOURCES = (
    select(fact_sources.c.fact, turns.c.key, turns.c.id)
    .join(turns, turns.c.key == fact_sources.c.turn)
    .where(among(fact_sources.c.fact, "keys"), turns.c.role == "user")
    .order_by(turns.c.at, turns.c.key)
)
_OUTDATED = (
    select(fact_sources.c.turn)
    .join(facts, facts.c.key == fact_sources.c.fact)
    .where(among(fact_sources.c.turn, "keys"))
    .where(or_(facts.c.status == "superseded", fact_sources.c.relation == CORRECTED))
)


@dataclass(frozen=True)
class StoredFact:
    key: int
    user: str
    id: str
    speaker: str
    """The speaker's id. The text is in their first person."""
    text: str
    turn: int
    """The key of the turn that the text came from."""
    said_at: datetime
    affirmed_at: datetime
    event_date: date | None
    status: Status
    valid_until: datetime | None
    superseded_by: str | None
    closed_how: str | None
    written_by: str
    claim: dict[str, Any]
    pinned: bool = False
    metadata: dict[str, Any] | None = None


def from_row(row: Row[*tuple[Any, ...]]) -> StoredFact:
    fields = {name: getattr(row, name) for name in StoredFact.__dataclass_fields__}
    fields["said_at"] = row.said_at.astimezone(timezone(timedelta(seconds=row.utc_offset_s)))
    return StoredFact(**fields)


def where(
    conn: Connection, *conditions: ColumnElement[bool], newest: int | None = None
) -> list[StoredFact]:
    """In the order stored. With `newest`, only so many of those that were said last."""
    query = _FACTS.where(*conditions)
    if newest:
        query = (
            query.order_by(None).order_by(facts.c.said_at.desc(), facts.c.key.desc()).limit(newest)
        )
    return [from_row(row) for row in conn.execute(query)][:: -1 if newest else 1]


def by_keys(conn: Connection, keys: Iterable[int]) -> dict[int, StoredFact]:
    """An erased fact has no row."""
    rows = (row for some in in_chunks(keys) for row in conn.execute(_BY_KEYS, {"keys": some}))
    return {row.key: from_row(row) for row in rows}


def with_cues(
    conn: Connection, user: str, cues: Collection[str], status: Status = "current"
) -> list[StoredFact]:
    cued = select(fact_cues.c.fact).filter_by(user=user).where(fact_cues.c.cue.in_(cues))
    return where(conn, facts.c.key.in_(cued), facts.c.status == status)


def by_id(conn: Connection, user: str, id: str) -> StoredFact | None:
    return next(iter(where(conn, facts.c.user == user, facts.c.id == id)), None)


def of_turn(conn: Connection, turn: int) -> list[StoredFact]:
    """The facts whose text came from this turn."""
    return [from_row(row) for row in conn.execute(_OF_TURN, {"turn": turn})]


def memories(conn: Connection, stored: Iterable[StoredFact], names: Names) -> dict[int, Memory]:
    """By key, in the order given, and without entities and schemas."""
    stored = list(stored)
    sources = conn.execute(_SOURCES, {"keys": [fact.key for fact in stored]})
    turn_ids: dict[int, dict[int, str]] = defaultdict(dict)
    for fact_key, turn_key, turn_id in sources:
        turn_ids[fact_key][turn_key] = turn_id
    return {
        fact.key: Memory(
            id=fact.id,
            kind="fact",
            text=fact.text,
            status=fact.status,
            speaker=names[fact.speaker],
            said_at=fact.said_at,
            event_date=fact.event_date,
            turn_ids=[turn_ids[fact.key].pop(fact.turn), *turn_ids[fact.key].values()],
            pinned=fact.pinned,
            metadata=fact.metadata or {},
        )
        for fact in stored
    }


def outdated_turns(conn: Connection, keys: Iterable[int]) -> set[int]:
    """Those of these turns that state or repeat something since superseded or corrected."""
    return set(conn.scalars(_OUTDATED, {"keys": list(keys)}))


def corrected_turns(conn: Connection, keys: Iterable[int]) -> set[int]:
    """Those of them that hold a mistake, and not just what has since changed."""
    return set(
        conn.scalars(_OUTDATED.where(fact_sources.c.relation == CORRECTED), {"keys": list(keys)})
    )


def outdated_spans(conn: Connection, keys: Iterable[int]) -> dict[int, list[tuple[int, int]]]:
    """Where in each of those turns it stands."""
    found: dict[int, list[tuple[int, int]]] = defaultdict(list)
    rows = conn.execute(_OUTDATED.add_columns(fact_sources.c.spans), {"keys": list(keys)})
    for turn, spans in rows:
        found[turn] += map(tuple, spans)
    return found


def successors(conn: Connection, user: str, ids: Iterable[str]) -> dict[str, StoredFact]:
    """By each fact's id, the last in the line of those that replaced it, however long that is."""
    links = (facts.c.id, facts.c.superseded_by)
    first = select(facts.c.id.label("first"), *links).where(facts.c.user == user)
    line = first.where(facts.c.id.in_(list(ids))).cte(recursive=True)
    following = (facts.c.user == user) & (facts.c.id == line.c.superseded_by)
    line = line.union(select(line.c.first, *links).join(facts, following))
    last = (facts.c.user == user) & (facts.c.id == line.c.id) & line.c.superseded_by.is_(None)
    rows = conn.execute(select(line.c.first.label("replaced"), facts).join(facts, last))
    return {row.replaced: from_row(row) for row in rows}


def page(
    conn: Connection,
    user: str,
    status: Status | None,
    limit: int,
    cursor: str | None,
    show: Callable[[list[StoredFact]], list[Memory]],
    metadata: Mapping[str, object] | None = None,
) -> Page[Memory]:
    query = select(facts).where(facts.c.user == user)
    if metadata:
        query = query.where(tagged(conn, facts, metadata, facts.c.user == user))
    if status is not None:
        query = query.where(facts.c.status == status)
    return paged(
        conn,
        query,
        [facts.c.said_at, facts.c.key],
        lambda rows: show([from_row(row) for row in rows]),
        limit,
        cursor,
    )
