"""Drains the queue: each user's jobs in order, several users side by side.

Servers on one record share it: a lease on the user says which of them runs the next job.
"""

import asyncio
import logging
import random
from collections.abc import Awaitable, Callable, Collection
from datetime import timedelta

from earmark import runtime
from earmark.clock import Clock
from earmark.errors import Unavailable
from earmark.memory.background.leases import Leases
from earmark.memory.background.runner import Due, StepFailed, StepRunner
from earmark.memory.store import jobs
from earmark.memory.store.database import Database
from earmark.memory.store.jobs import Job

log = logging.getLogger(__name__)

_USERS_AT_ONCE = 8
# Under a backlog. A turn changes at each of its steps, and this way is indexed again only once.
_JOBS_BETWEEN_INDEXING = 8
_OTHERS_POLL_S = 0.1
_SET_ASIDE_FOR = timedelta(minutes=5)


class Worker:
    def __init__(
        self,
        db: Database,
        runner: StepRunner,
        clock: Clock,
        index: Callable[[str], Awaitable[None]],
        calm: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        self._db = db
        self._runner = runner
        self._clock = clock
        self._index = index
        self._calm = calm
        self._leases = Leases(db)
        self._unclaimed: dict[str, int] = {}
        self._slots = asyncio.Semaphore(_USERS_AT_ONCE)
        self._draining: dict[str, asyncio.Task[None]] = {}
        self._running: dict[str, int] = {}
        self._woken: set[str] = set()
        self._unindexed: set[str] = set()
        self._progress = asyncio.Event()
        self._stopped = False

    def wake(self, user: str, *, index_first: bool = False) -> None:
        """Call after committing a job for this user.

        Pass `index_first` if the index may be far behind. A step that searches waits for it, and
        would hold up the thread that all users' steps share.
        """
        if index_first:
            self._unindexed.add(user)
        self._woken.add(user)
        if user not in self._draining and not self._stopped:
            task = self._draining[user] = asyncio.create_task(self._drain(user))
            task.add_done_callback(self._drained)

    async def resume(self) -> None:
        """Pick up work that an earlier process left, or that is due for another try."""
        for user in await asyncio.to_thread(self._waiting):
            self.wake(user, index_first=True)

    async def adopt(self) -> None:
        """Take on what other servers have left alone since the last call, as far as there is room.

        The server that stored a turn has its user's index at hand, so it gets the first chance.
        """
        waiting = await asyncio.to_thread(self._waiting)
        free = await asyncio.to_thread(self._leases.free, waiting) if waiting else []
        left = [user for user in free if self._unclaimed.get(user) == waiting[user]]
        self._unclaimed = {user: waiting[user] for user in free}
        # Every server sees the same users, and should not choose the same ones.
        random.shuffle(left)
        for user in left:
            if len(self._draining) < _USERS_AT_ONCE:
                self.wake(user)

    async def wait(self, user: str, sessions: Collection[str]) -> None:
        """Until the user's present jobs are done. Raises if one of these conversations' failed."""

        def newest() -> int:
            with self._db.read() as conn:
                return jobs.newest_key(conn, user)

        def failures() -> list[Job]:
            with self._db.read() as conn:
                return [job for job in jobs.set_aside(conn, user) if job.session in sessions]

        last = await asyncio.to_thread(newest)
        self.wake(user)
        draining = self._draining.get(user)
        while True:
            # Both are taken before the look at the queue, during which the work may finish.
            progress, ended = self._progress, draining is None or draining.done()
            job = await asyncio.to_thread(self._next, user)
            if job is None or job.key > last:
                break
            if ended:
                cause = draining.exception() if draining and not draining.cancelled() else None
                raise Unavailable(f"Stored, but background work has stopped: {cause or 'closing'}")
            await progress.wait()
            # Under a backlog, to look at the queue after every job would slow the work down.
            while self._running.get(user, last) < last:
                await self._progress.wait()
        for failed in await asyncio.to_thread(failures):
            raise Unavailable(
                f"Stored, but the background step '{failed.step}' failed and will be tried "
                f"again later: {failed.error}"
            )

    async def stop(self) -> None:
        """Unfinished jobs stay in the queue for the next start."""
        self._stopped = True
        tasks = list(self._draining.values())
        for task in tasks:
            task.cancel()
        if tasks:
            await asyncio.wait(tasks)

    def _waiting(self) -> dict[str, int]:
        with self._db.read() as conn:
            waiting = jobs.waiting(conn, self._runner.steps, self._clock())
            # A process that cannot transcribe would get ahead of a server that is about to.
            others = jobs.needing_more(conn, self._runner.steps) if self._db.shared else ()
        return {user: key for user, key in waiting.items() if user not in others}

    def _next(self, user: str) -> Job | None:
        with self._db.read() as conn:
            return jobs.oldest(conn, user, self._runner.steps, self._clock())

    async def _drain(self, user: str) -> None:
        try:
            while user in self._woken:
                self._woken.discard(user)
                await self._give_way()
                await self._run_all(user)
                await self._index(user)
        finally:
            del self._draining[user]

    async def _run_all(self, user: str) -> None:
        """Indexing runs beside the jobs. Nothing depends on it: a search catches up by itself."""
        indexing, ran = asyncio.ensure_future(self._index(user)), 0
        try:
            while job := await asyncio.to_thread(self._next, user):
                if user in self._unindexed:
                    self._unindexed.discard(user)
                    await self._index(user)
                if ran >= _JOBS_BETWEEN_INDEXING and indexing.done():
                    indexing.result()
                    indexing, ran = asyncio.ensure_future(self._index(user)), 0
                self._running[user] = job.key
                if await self._run(job):
                    ran += 1
                else:
                    await asyncio.sleep(_OTHERS_POLL_S)
                self._announce()
        finally:
            self._running.pop(user, None)
            self._announce()
            if self._stopped:
                indexing.cancel()
            await indexing

    async def _run(self, job: Job) -> bool:
        """Take a job through its steps. False if another server is working for this user."""
        async with self._slots:
            await self._give_way()
            async with self._leases.held(job.user) as mine:
                while mine:
                    due = await asyncio.to_thread(self._runner.next, job.user, self._clock())
                    if due is None or due.job.key != job.key or await self._attempt(due):
                        break
                    await self._give_way()
        return mine

    async def _give_way(self) -> None:
        if self._calm:
            await self._calm()

    async def _attempt(self, due: Due) -> bool:
        """Whether the job is done."""
        try:
            return await self._runner.run(due)
        except StepFailed as failure:
            log.exception("Background step '%s' failed", failure.step)
            await runtime.WRITES.run(due.job.user, self._record_failure, due.job, failure)
            return False

    def _record_failure(self, job: Job, failure: StepFailed) -> None:
        with self._db.write(job.user) as tx:
            if failure.step != job.step:
                jobs.advance(tx, job, failure.step)
                job = job._replace(step=failure.step, attempts=0)
            jobs.fail(tx, job, str(failure), self._clock() + _SET_ASIDE_FOR)

    def _drained(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            log.error("Background work stopped, and will resume shortly", exc_info=error)
        self._announce()

    def _announce(self) -> None:
        self._progress.set()
        self._progress = asyncio.Event()
