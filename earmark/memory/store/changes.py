"""The sequenced log that the index and the in-process graphs follow.

An entry says only that a row changed. A follower reads the row as it is now, so replaying is safe.
One user's entries commit in the order of their numbers, and so do all erasures. Different users'
entries may not, so nothing follows the log as a whole.
"""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, func, insert, select

from earmark.memory.store.index.entry import digest
from earmark.memory.store.tables.core import IS_ERASURE, changes

TURN = "turn"
FACT = "fact"
WORDS_ERASED = "erased"
USER_ERASED = "user"
ERASURES = (WORDS_ERASED, USER_ERASED)

_OWNERS_AT_ONCE = 500

_LATEST = select(func.max(changes.c.seq)).where(changes.c.user == bindparam("owner"))
_RECORD = insert(changes)
_SINCE = (
    select(changes)
    .where(changes.c.user == bindparam("owner"), changes.c.seq > bindparam("seq"))
    .order_by(changes.c.seq)
)
_NEXT = _SINCE.limit(bindparam("limit"))


class Change(NamedTuple):
    seq: int
    owner: str
    kind: str
    key: int


def owner(user: str) -> str:
    """The log outlives an erased user, whose id may be an address, so it holds only a digest."""
    return str(digest(user))


def record(tx: Connection, user: str, kind: str, keys: Iterable[int]) -> None:
    rows = [{"user": owner(user), "kind": kind, "key": key} for key in keys]
    if kind in ERASURES and tx.dialect.name == "postgresql":
        tx.execute(select(func.pg_advisory_xact_lock(digest("erasures"))))
    if rows:
        tx.execute(_RECORD, rows)


def since(conn: Connection, seq: int, *, user: str, limit: int | None = None) -> list[Change]:
    return of_owner(conn, digest(user), seq, limit)


def of_owner(conn: Connection, owner: int, seq: int, limit: int | None = None) -> list[Change]:
    which = {"owner": str(owner), "seq": seq, "limit": limit}
    return [Change(*row) for row in conn.execute(_SINCE if limit is None else _NEXT, which).all()]


def erasures(conn: Connection, seq: int) -> dict[int, int]:
    """Each owner's last erasure, among those after `seq`."""
    query = select(changes.c.user, changes.c.seq).where(IS_ERASURE, changes.c.seq > seq)
    return {int(owner): last for owner, last in conn.execute(query.order_by(changes.c.seq))}


def erased_since(conn: Connection, owner: int, seq: int) -> bool:
    query = select(changes.c.seq).where(IS_ERASURE, changes.c.user == str(owner))
    return conn.scalar(query.where(changes.c.seq > seq).limit(1)) is not None


def erased_after(conn: Connection, user: str, seq: int) -> bool:
    """Whether what was read at this point of the log may hold words since erased."""
    return erased_since(conn, digest(user), seq)


def latest_erasure(conn: Connection, user: str) -> int:
    query = select(func.max(changes.c.seq)).where(IS_ERASURE, changes.c.user == owner(user))
    return int(conn.scalar(query) or 0)


def latest_of(conn: Connection, owners: Collection[int]) -> dict[int, int]:
    """The last change of each of these owners that has one."""
    query = select(changes.c.user, func.max(changes.c.seq)).group_by(changes.c.user)
    listed, found = list(map(str, owners)), {}
    for first in range(0, len(listed), _OWNERS_AT_ONCE):
        some = query.where(changes.c.user.in_(listed[first : first + _OWNERS_AT_ONCE]))
        found.update({int(owner): seq for owner, seq in conn.execute(some)})
    return found


def latest(conn: Connection, user: str) -> int:
    return int(conn.execute(_LATEST, {"owner": owner(user)}).scalar() or 0)
