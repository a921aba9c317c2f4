"""Lets slow work start on the turns that are queued behind the present one."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from sqlalchemy import bindparam, select

from earmark.memory.background import careful
from earmark.memory.store import turns
from earmark.memory.store.database import Database
from earmark.memory.store.tables.core import jobs
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile

Result = TypeVar("Result")

# Enough to even out turns of different cost (`earmark bench recall`).
_TURNS = 16
_KEPT = 8 * _TURNS
_QUEUE = (
    select(jobs.c.turn, jobs.c.step)
    .where(jobs.c.user == bindparam("user"))
    .order_by(jobs.c.key)
    .limit(_TURNS + 1)
)


@dataclass(frozen=True)
class _Begun(Generic[Result]):
    turn: StoredTurn
    profile: Profile
    work: asyncio.Task[Result]


class Prefetch(Generic[Result]):
    """For work on a turn that reads nothing that steps write.

    Given a thread of its own, it fills a second core while there is a backlog. It takes one turn
    at a time and awaits `calm` before each, so that live turns go first.
    """

    def __init__(
        self,
        db: Database,
        work: Callable[[StoredTurn, Profile], Awaitable[Result]],
        calm: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        self._db = db
        self._work = work
        self._calm = calm
        self._one_at_a_time = asyncio.Lock()
        self._begun: dict[int, _Begun[Result]] = {}

    async def prepare(self, turn: StoredTurn, profile: Profile) -> Result:
        begun = self._begun.pop(turn.key, None)
        if begun and (begun.turn, begun.profile) == (turn, profile):
            await self._top_up(turn, profile)
            return await begun.work
        if begun:
            begun.work.cancel()
        result = await self._work(turn, profile)
        await self._top_up(turn, profile)
        return result

    def close(self) -> None:
        while self._begun:
            self._begun.popitem()[1].work.cancel()

    async def _top_up(self, turn: StoredTurn, profile: Profile) -> None:
        theirs = [key for key, begun in self._begun.items() if begun.turn.user == turn.user]
        # Work on a turn that was erased, or taken by another server, is never collected.
        for key in theirs:
            if key < turn.key:
                self._begun.pop(key).work.cancel()
        if sum(key > turn.key for key in theirs) > _TURNS * 3 // 4:
            return
        for queued in await asyncio.to_thread(self._behind, turn, set(self._begun)):
            work = asyncio.create_task(self._when_calm(queued, profile))
            self._begun[queued.key] = _Begun(queued, profile, work)
        for key in list(self._begun)[:-_KEPT]:
            self._begun.pop(key).work.cancel()

    async def _when_calm(self, turn: StoredTurn, profile: Profile) -> Result:
        async with self._one_at_a_time:
            if self._calm:
                await self._calm()
            return await self._work(turn, profile)

    def _behind(self, turn: StoredTurn, begun: set[int]) -> list[StoredTurn]:
        """None of them if one still waits for its final words."""
        with self._db.read() as conn:
            rows = conn.execute(_QUEUE, {"user": turn.user}).all()
            keys = [key for key, _ in rows if key not in (None, turn.key, *begun)]
            if not keys or any(step == careful.STEP for _, step in rows):
                return []
            found = turns.by_keys(conn, keys)
        return [found[key] for key in keys if key in found and not found[key].erased]
