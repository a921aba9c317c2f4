"""The durable queue of background work. A job is one row that moves from step to step."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, insert, or_, select, update

from earmark.memory.store.tables.base import among
from earmark.memory.store.tables.core import jobs

ATTEMPTS = 3
"""Failures in a row before a step's fallback is used, or else its job is set aside."""


class Job(NamedTuple):
    key: int
    user: str
    step: str
    session: str
    turn: int | None
    """The turn to work on. None for the closing of a conversation."""
    attempts: int
    retry_at: datetime | None
    error: str | None


_JOBS = select(*(jobs.c[field] for field in Job._fields))
_ADD = insert(jobs)
# Jobs that were set aside are passed over, until it is time to try them again.
_DUE = among(jobs.c.step, "steps") & or_(
    jobs.c.attempts < ATTEMPTS, jobs.c.retry_at <= bindparam("now")
)
_OLDEST = _JOBS.where(jobs.c.user == bindparam("user"), _DUE).order_by(jobs.c.key).limit(1)
_THIS = (jobs.c.key == bindparam("job")) & (jobs.c.step == bindparam("at_step"))
_FINISH = delete(jobs).where(_THIS)
_CHANGE = update(jobs).where(_THIS)


def add(
    tx: Connection,
    user: str,
    step: str,
    session: str,
    turn: int | None = None,
    audio: bytes | None = None,
) -> None:
    row = {"user": user, "step": step, "session": session, "turn": turn, "audio": audio}
    tx.execute(_ADD, row)


def waiting(conn: Connection, steps: Collection[str], now: datetime) -> dict[str, int]:
    """The key of each user's next job."""
    query = select(jobs.c.user, func.min(jobs.c.key)).where(_DUE).group_by(jobs.c.user)
    return dict(conn.execute(query, {"steps": list(steps), "now": now}).all())


def needing_more(conn: Connection, steps: Collection[str]) -> set[str]:
    """The users who have a job at some other step."""
    return set(conn.scalars(select(jobs.c.user).where(jobs.c.step.not_in(steps)).distinct()))


def oldest(conn: Connection, user: str, steps: Collection[str], now: datetime) -> Job | None:
    """The user's next job."""
    row = conn.execute(_OLDEST, {"user": user, "steps": list(steps), "now": now}).first()
    return Job(*row) if row else None


def newest_key(conn: Connection, user: str) -> int:
    return conn.execute(select(func.max(jobs.c.key)).where(jobs.c.user == user)).scalar() or 0


def set_aside(conn: Connection, user: str) -> list[Job]:
    rows = conn.execute(_JOBS.where(jobs.c.user == user, jobs.c.attempts >= ATTEMPTS))
    return [Job(*row) for row in rows]


def backlog(conn: Connection) -> tuple[int, int]:
    """How many jobs there are, and how many of them are set aside."""
    counts = select(func.count(), func.count().filter(jobs.c.attempts >= ATTEMPTS))
    pending, failing = conn.execute(counts.select_from(jobs)).one()
    return pending, failing


def audio(conn: Connection, turn: int) -> bytes | None:
    return conn.execute(select(jobs.c.audio).where(jobs.c.turn == turn)).scalar()


def advance(tx: Connection, job: Job, step: str | None) -> bool:
    """Move a job to `step`, or finish it, and drop its audio. False if it was cancelled."""
    this = {"job": job.key, "at_step": job.step}
    if step is None:
        return tx.execute(_FINISH, this).rowcount > 0
    values = {"step": step, "audio": None, "attempts": 0, "retry_at": None, "error": None}
    return tx.execute(_CHANGE, this | values).rowcount > 0


def fail(tx: Connection, job: Job, error: str, retry_at: datetime) -> None:
    values = {"attempts": job.attempts + 1, "error": error, "retry_at": retry_at}
    tx.execute(_CHANGE, {"job": job.key, "at_step": job.step, **values})


def cancel(tx: Connection, turns: Collection[int]) -> None:
    """Drop the pending work, and audio, of these turns."""
    tx.execute(delete(jobs).where(jobs.c.turn.in_(turns)))
