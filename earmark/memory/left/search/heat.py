"""Heat: a memory that is recalled often ranks a little higher, and cools when it is not."""

from collections.abc import Collection, Mapping
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, insert, select

from earmark.memory.store.tables.base import among
from earmark.memory.store.tables.core import turns
from earmark.memory.store.tables.search import heat

HALF_LIFE = timedelta(days=14)
# Enough to settle near ties, too little to lift a memory over one that answers the query better.
_MAX_BONUS = 0.6
_HALF_BONUS_AT = 3.0

_OF_TURNS = select(heat).where(among(heat.c.turn, "keys"))


def bonuses(conn: Connection, said_at: Mapping[int, datetime], now: datetime) -> dict[int, float]:
    """What each of these turns adds to its score. Being said warms it like one recall."""
    recalled = _stored(conn, said_at.keys(), now)
    warmth = {key: recalled.get(key, 0) + _cooled(1, at, now) for key, at in said_at.items()}
    return {key: _MAX_BONUS * value / (value + _HALF_BONUS_AT) for key, value in warmth.items()}


def warm(tx: Connection, user: str, turn_ids: Collection[str], now: datetime) -> None:
    mine = select(turns.c.key).where(turns.c.user == user, turns.c.id.in_(list(turn_ids)))
    keys = tx.execute(mine).scalars().all()
    if not keys:
        return
    before = _stored(tx, keys, now)
    tx.execute(delete(heat).where(heat.c.turn.in_(keys)))
    rows = [{"user": user, "turn": key, "heat": before.get(key, 0) + 1, "at": now} for key in keys]
    tx.execute(insert(heat), rows)


def _stored(conn: Connection, keys: Collection[int], now: datetime) -> dict[int, float]:
    rows = conn.execute(_OF_TURNS, {"keys": list(keys)})
    return {row.turn: _cooled(row.heat, row.at, now) for row in rows}


def _cooled(value: float, since: datetime, now: datetime) -> float:
    return float(value * 0.5 ** max((now - since) / HALF_LIFE, 0))
