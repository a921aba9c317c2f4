"""Lets a slow step start on the turns that are queued behind the present one."""

import asyncio
from dataclasses import dataclass

from sqlalchemy import bindparam, select

from earmark.memory.background import careful
from earmark.memory.background.steps import Commit, TurnStep
from earmark.memory.store import turns
from earmark.memory.store.database import Database
from earmark.memory.store.tables.core import jobs
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile

_TURNS = 4
_KEPT = 32
_QUEUE = (
    select(jobs.c.turn, jobs.c.step)
    .where(jobs.c.user == bindparam("user"))
    .order_by(jobs.c.key)
    .limit(_TURNS + 1)
)


@dataclass(frozen=True)
class _Begun:
    turn: StoredTurn
    profile: Profile
    work: asyncio.Task[Commit | None]


class Ahead:
    """For a step whose `prepare` reads nothing that other steps write.

    Given a thread of its own, it fills a second core while there is a backlog.
    """

    def __init__(self, db: Database, step: TurnStep) -> None:
        self._db = db
        self._step = step
        self._begun: dict[int, _Begun] = {}

    async def prepare(self, turn: StoredTurn, profile: Profile) -> Commit | None:
        begun = self._begun.pop(turn.key, None)
        if begun is None or (begun.turn, begun.profile) != (turn, profile):
            begun = self._begin(turn, profile)
        for queued in await asyncio.to_thread(self._behind, turn, set(self._begun)):
            if queued.key not in self._begun:
                self._begun[queued.key] = self._begin(queued, profile)
        # Work on turns that were erased, or taken by another server, is never collected.
        for key in list(self._begun)[:-_KEPT]:
            self._begun.pop(key).work.cancel()
        return await begun.work

    def close(self) -> None:
        while self._begun:
            self._begun.popitem()[1].work.cancel()

    def _begin(self, turn: StoredTurn, profile: Profile) -> _Begun:
        return _Begun(turn, profile, asyncio.create_task(self._step.prepare(turn, profile)))

    def _behind(self, turn: StoredTurn, begun: set[int]) -> list[StoredTurn]:
        """None of them if one still waits for its final words."""
        with self._db.read() as conn:
            rows = conn.execute(_QUEUE, {"user": turn.user}).all()
            keys = [key for key, _ in rows if key not in (None, turn.key, *begun)]
            if not keys or any(step == careful.STEP for _, step in rows):
                return []
            return [queued for queued in turns.by_keys(conn, keys).values() if not queued.erased]
