"""Conversations in the record."""

from datetime import datetime

from sqlalchemy import ColumnElement, Connection, bindparam, case, insert, select, update

from earmark.memory.store.paging import paged
from earmark.memory.store.tables.core import sessions
from earmark.memory.store.users import Profile
from earmark.memory.types import Page, Session

WRITTEN = "written"
"""Holds the turns of facts that an application wrote. It is no conversation."""

_SAID_AT = bindparam("said_at", type_=sessions.c.started_at.type)
_EARLIER = case((sessions.c.started_at > _SAID_AT, _SAID_AT), else_=sessions.c.started_at)
_TOUCH = (
    update(sessions)
    .where(sessions.c.user == bindparam("owner"), sessions.c.id == bindparam("session"))
    .values(started_at=_EARLIER, active_at=bindparam("now"), closed=False)
)


def _this(user: str, session: str) -> ColumnElement[bool]:
    return (sessions.c.user == user) & (sessions.c.id == session)


def latest_open(conn: Connection, user: str) -> str | None:
    query = select(sessions.c.id).where(sessions.c.closed.is_(False), sessions.c.user == user)
    newest_first = query.order_by(sessions.c.active_at.desc(), sessions.c.key.desc())
    return conn.execute(newest_first.limit(1)).scalar()


def touch(tx: Connection, user: str, session: str, said_at: datetime, now: datetime) -> None:
    """Note a new turn, which starts the conversation or opens it again."""
    touched = {"owner": user, "session": session, "said_at": said_at, "now": now}
    if not tx.execute(_TOUCH, touched).rowcount:
        tx.execute(
            insert(sessions).values(user=user, id=session, started_at=said_at, active_at=now)
        )


def close(tx: Connection, user: str, session: str, idle_since: datetime | None = None) -> bool:
    """Whether there was an open conversation to close, with no turn from `idle_since` on."""
    still_open = _this(user, session) & ~sessions.c.closed
    if idle_since:
        still_open &= sessions.c.active_at < idle_since
    return tx.execute(update(sessions).where(still_open).values(closed=True)).rowcount > 0


def idle(conn: Connection, since: datetime) -> list[tuple[str, str]]:
    """The user and id of each open conversation that has had no turn since then."""
    query = select(sessions.c.user, sessions.c.id)
    rows = conn.execute(query.where(sessions.c.closed.is_(False), sessions.c.active_at < since))
    return [(user, session) for user, session in rows]


def page(conn: Connection, profile: Profile, limit: int, cursor: str | None) -> Page[Session]:
    return paged(
        conn,
        select(sessions).where(sessions.c.user == profile.user),
        [sessions.c.started_at, sessions.c.key],
        lambda rows: [
            Session(id=row.id, started_at=profile.local(row.started_at), closed=row.closed)
            for row in rows
        ],
        limit,
        cursor,
    )
