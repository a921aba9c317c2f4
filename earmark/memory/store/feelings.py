"""Feelings in the record: the evidence that persona nodes are made of."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, bindparam, delete, insert, select, update

from earmark.memory.store import changes
from earmark.memory.store.paging import paged
from earmark.memory.store.tables.base import in_chunks
from earmark.memory.store.tables.core import turns
from earmark.memory.store.tables.persona import feelings
from earmark.memory.store.turns import StoredTurn
from earmark.memory.types import Feeling, Page

CHANGE = "feelings"
"""In the change log: the feelings of the turn with this key have changed."""

_OF_TURN = (turns.c.session, turns.c.speaker, turns.c.at, turns.c.utc_offset_s)
_FEELINGS = select(feelings, turns.c.id.label("turn_id"), *_OF_TURN).join(
    turns, turns.c.key == feelings.c.turn
)
_CLEAR = delete(feelings).where(feelings.c.turn == bindparam("turn"))


@dataclass(frozen=True)
class StoredFeeling:
    key: int
    id: str
    turn: int
    turn_id: str
    antecedent: int | None
    session: str
    speaker: str
    """The speaker's id."""
    at: datetime
    emotion: str
    valence: float
    confidence: float
    target: str | None
    entity: int | None
    companion: int | None
    cause: str | None
    quote: str
    trait: str | None

    def public(self, names: Mapping[str, str]) -> Feeling:
        return Feeling.model_validate({**vars(self), "speaker": names[self.speaker]})


def _from_row(row: Row[*tuple[Any, ...]]) -> StoredFeeling:
    fields = {name: getattr(row, name) for name in StoredFeeling.__dataclass_fields__}
    fields["at"] = row.at.astimezone(timezone(timedelta(seconds=row.utc_offset_s)))
    return StoredFeeling(**fields)


def where(conn: Connection, user: str, *conditions: ColumnElement[bool]) -> list[StoredFeeling]:
    """Oldest first."""
    query = _FEELINGS.where(feelings.c.user == user, *conditions)
    return [_from_row(row) for row in conn.execute(query.order_by(turns.c.at, feelings.c.key))]


def by_keys(conn: Connection, keys: Iterable[int]) -> list[StoredFeeling]:
    queries = (_FEELINGS.where(feelings.c.key.in_(some)) for some in in_chunks(sorted(keys)))
    return [_from_row(row) for query in queries for row in conn.execute(query)]


def page(
    conn: Connection,
    user: str,
    names: Mapping[str, str],
    limit: int,
    cursor: str | None,
    *conditions: ColumnElement[bool],
) -> Page[Feeling]:
    return paged(
        conn,
        _FEELINGS.where(feelings.c.user == user, *conditions),
        [turns.c.at, feelings.c.key],
        lambda rows: [_from_row(row).public(names) for row in rows],
        limit,
        cursor,
    )


def put(tx: Connection, turn: StoredTurn, rows: Iterable[Mapping[str, object]]) -> None:
    """Make these the turn's feelings."""
    removed = tx.execute(_CLEAR, {"turn": turn.key}).rowcount
    values = [{"user": turn.user, "turn": turn.key, **row} for row in rows]
    if values:
        tx.execute(insert(feelings), values)
    if values or removed:
        changes.record(tx, turn.user, CHANGE, [turn.key])


def change(tx: Connection, user: str, which: Collection[StoredFeeling], **columns: object) -> None:
    for keys in in_chunks(feeling.key for feeling in which):
        tx.execute(update(feelings).where(feelings.c.key.in_(keys)).values(**columns))
    changes.record(tx, user, CHANGE, {feeling.turn for feeling in which})


def remove(tx: Connection, user: str, which: Collection[StoredFeeling]) -> None:
    for keys in in_chunks(feeling.key for feeling in which):
        tx.execute(delete(feelings).where(feelings.c.key.in_(keys)))
    changes.record(tx, user, CHANGE, {feeling.turn for feeling in which})
