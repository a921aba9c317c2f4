"""The change feed, which applications read: what became of each fact, and each alert.

An entry holds ids and no words. Words are looked up when it is read, so erased ones are not there.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select, text, update

from earmark.clock import system_clock
from earmark.memory.store import facts, speakers
from earmark.memory.store.tables.core import feed
from earmark.memory.store.tables.facts import facts as fact_table
from earmark.results import AlertKind, Change, ChangeType

_ADD = insert(feed)


def record(
    tx: Connection, user: str, type: ChangeType, ids: Iterable[str], alert: AlertKind | None = None
) -> None:
    entry = {"user": user, "type": type, "at": system_clock(), "alert": alert, "unsent": True}
    if rows := [entry | {"item": id} for id in ids]:
        tx.execute(_ADD, rows)


def drop_alerts(tx: Connection, user: str, turn_ids: Collection[str]) -> None:
    """An alert's kind gives away what was said."""
    tx.execute(delete(feed).filter_by(user=user, type="alert").where(feed.c.item.in_(turn_ids)))


def with_unsent(conn: Connection) -> list[str]:
    return list(conn.scalars(select(feed.c.user).where(text("unsent")).distinct()))


def next_unsent(conn: Connection, user: str) -> Change | None:
    """The oldest, but an alert before all else."""
    query = select(feed).filter_by(user=user).where(text("unsent"))
    rows = conn.execute(query.order_by(feed.c.type != "alert", feed.c.key).limit(1)).all()
    return next(iter(shown(conn, user, rows)), None)


def mark_sent(tx: Connection, user: str, key: int | None) -> None:
    """With no key, all of them."""
    unsent = update(feed).filter_by(user=user).values(unsent=False)
    tx.execute(unsent.where(text("unsent")) if key is None else unsent.filter_by(key=key))


def shown(conn: Connection, user: str, rows: Sequence[Row[*tuple[Any, ...]]]) -> list[Change]:
    ids = {row.item for row in rows if row.type != "alert"}
    stored = facts.where(conn, fact_table.c.user == user, fact_table.c.id.in_(ids))
    memories = {m.id: m for m in facts.memories(conn, stored, speakers.names(conn, user)).values()}
    return [
        Change(cursor=str(row.key), type="alert", at=row.at, kind=row.alert, item_id=row.item)
        if row.type == "alert"
        else Change(
            cursor=str(row.key),
            type=row.type,
            at=row.at,
            memory_id=row.item,
            memory=memories.get(row.item),
        )
        for row in rows
    ]
