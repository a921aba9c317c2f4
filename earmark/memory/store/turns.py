"""Turns in the record."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timedelta, timezone
from typing import Any

from pydantic import BaseModel
from sqlalchemy import ColumnElement, Connection, Row, bindparam, insert, select, tuple_, update

from earmark.memory.store import changes
from earmark.memory.store.paging import paged
from earmark.memory.store.speakers import Names
from earmark.memory.store.tables.base import among, in_chunks
from earmark.memory.store.tables.core import turns
from earmark.memory.types import Emotion, Page, Role, Sound, Turn

# Building a statement costs more than running it, and a live turn waits for these.
_ADD = insert(turns).returning(turns)
_CHANGE = update(turns).where(turns.c.key == bindparam("turn"))
_BY_IDS = select(turns).where(turns.c.user == bindparam("user"), among(turns.c.id, "ids"))
_BY_KEYS = select(turns).where(among(turns.c.key, "keys"))
_LATEST = (
    select(turns)
    .filter_by(user=bindparam("user"), session=bindparam("session"))
    .where(~turns.c.erased)
    .order_by(turns.c.at.desc(), turns.c.key.desc())
    .limit(bindparam("count"))
)
_PLACE = tuple_(turns.c.at, turns.c.key)
_THIS_PLACE = tuple_(
    bindparam("at", type_=turns.c.at.type), bindparam("key", type_=turns.c.key.type)
)
_BEFORE = _LATEST.where(_PLACE < _THIS_PLACE)
_AFTER = _LATEST.where(_PLACE > _THIS_PLACE).order_by(None).order_by(turns.c.at, turns.c.key)


class Heard(BaseModel):
    """What a spoken turn carries beyond its words."""

    start_s: float | None = None
    end_s: float | None = None
    emotion: Emotion | None = None
    word_emotion: Emotion | None = None
    voice_emotion: Emotion | None = None
    style: list[str] = []
    sounds: list[Sound] = []
    language: str | None = None
    confidence: float | None = None
    doubtful: bool = False
    live_text: str | None = None


@dataclass(frozen=True)
class StoredTurn:
    key: int
    user: str
    id: str
    session: str
    role: Role
    speaker: str
    """The speaker's id."""
    at: datetime
    """In the zone where it was said."""
    text: str
    final: bool
    erased: bool
    heard: Heard
    live: bool = False
    """Said over a socket."""
    metadata: dict[str, Any] | None = field(default=None, hash=False)

    def public(self, names: Names) -> Turn:
        return Turn(
            id=self.id,
            session=self.session,
            role=self.role,
            speaker=names[self.speaker],
            at=self.at,
            text=self.text,
            final=self.final,
            metadata=self.metadata or {},
            **self.heard.model_dump(exclude={"confidence"}),
        )


def from_row(row: Row[*tuple[Any, ...]]) -> StoredTurn:
    return StoredTurn(
        key=row.key,
        user=row.user,
        id=row.id,
        session=row.session,
        role=row.role,
        speaker=row.speaker,
        at=row.at.astimezone(timezone(timedelta(seconds=row.utc_offset_s))),
        text=row.text,
        final=row.final,
        erased=row.erased,
        heard=Heard.model_validate(row, from_attributes=True),
        live=row.live,
        metadata=row.metadata,
    )


def checksum(role: str, text: str) -> int:
    """31 bits, whatever the case and the spacing."""
    words = f"{role}:{''.join(text.casefold().split())}".encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(words, digest_size=4).digest()) >> 1


def add(tx: Connection, user: str, at: datetime, heard: Heard, **columns: object) -> StoredTurn:
    offset = int((at.utcoffset() or timedelta()).total_seconds())
    values = {"user": user, "at": at, "utc_offset_s": offset, **heard.model_dump(), **columns}
    turn = from_row(tx.execute(_ADD, values).one())
    changes.record(tx, user, changes.TURN, [turn.key])
    return turn


def change(tx: Connection, turn: StoredTurn, **columns: object) -> None:
    """Set columns of a turn, and tell the index."""
    tx.execute(_CHANGE, {"turn": turn.key, **columns})
    changes.record(tx, turn.user, changes.TURN, [turn.key])


def by_keys(conn: Connection, keys: Iterable[int]) -> dict[int, StoredTurn]:
    rows = (row for some in in_chunks(keys) for row in conn.execute(_BY_KEYS, {"keys": some}))
    return {row.key: from_row(row) for row in rows}


def by_ids(conn: Connection, user: str, ids: Iterable[str]) -> dict[str, StoredTurn]:
    rows = conn.execute(_BY_IDS, {"user": user, "ids": list(ids)})
    return {row.id: from_row(row) for row in rows}


def before(conn: Connection, turn: StoredTurn, count: int) -> list[StoredTurn]:
    """The `count` turns that led up to this one in its conversation, oldest first."""
    place = {"user": turn.user, "session": turn.session, "at": turn.at, "key": turn.key}
    return [from_row(row) for row in conn.execute(_BEFORE, {**place, "count": count})][::-1]


def after(conn: Connection, turn: StoredTurn, count: int) -> list[StoredTurn]:
    """The `count` turns that followed this one in its conversation, oldest first."""
    place = {"user": turn.user, "session": turn.session, "at": turn.at, "key": turn.key}
    return [from_row(row) for row in conn.execute(_AFTER, {**place, "count": count})]


def latest(
    conn: Connection, user: str, session: str, count: int, *conditions: ColumnElement[bool]
) -> list[StoredTurn]:
    """A conversation's last `count` turns, oldest first."""
    which = {"user": user, "session": session, "count": count}
    return [from_row(row) for row in conn.execute(_LATEST.where(*conditions), which)][::-1]


def page(
    conn: Connection,
    user: str,
    names: Names,
    session: str | None,
    limit: int,
    cursor: str | None,
    *conditions: ColumnElement[bool],
) -> Page[Turn]:
    query = select(turns).where(turns.c.user == user, *conditions)
    if session is not None:
        query = query.where(turns.c.session == session)
    return paged(
        conn,
        query,
        [turns.c.at, turns.c.key],
        lambda rows: [from_row(row).public(names) for row in rows],
        limit,
        cursor,
    )
