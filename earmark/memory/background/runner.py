"""Takes one job one transaction further."""

import logging
from collections.abc import Mapping
from datetime import datetime
from typing import NamedTuple

from earmark import runtime
from earmark.errors import cause_of
from earmark.memory.background import careful
from earmark.memory.background.steps import CloseStep, Commit, Fallback, TurnStep
from earmark.memory.store import jobs, turns, users
from earmark.memory.store.database import Database
from earmark.memory.store.jobs import Job
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Defaults, Profile

log = logging.getLogger(__name__)


class Due(NamedTuple):
    """A job, with what it works on."""

    job: Job
    profile: Profile
    turn: StoredTurn | None


class StepFailed(Exception):
    def __init__(self, step: str, error: Exception) -> None:
        super().__init__(cause_of(error))
        self.step = step


class StepRunner:
    """Steps run in the order given. Their names are stored with pending jobs: never rename one."""

    def __init__(
        self,
        db: Database,
        defaults: Defaults,
        turn_steps: Mapping[str, TurnStep],
        close_steps: Mapping[str, CloseStep],
        fallbacks: Mapping[str, Fallback] | None = None,
    ) -> None:
        self._db = db
        self._defaults = defaults
        self._turn_steps = turn_steps
        self._close_steps = close_steps
        self.steps = [*turn_steps, *close_steps]
        self._fallbacks = fallbacks or {}
        self._fell_back: dict[str, str] = {}
        self._audio_in_log = False

    @property
    def fallback_cause(self) -> str | None:
        """Of each step that gave way to its fallback, and has not worked since."""
        return " ".join(self._fell_back.values()) or None

    def next(self, user: str, now: datetime) -> Due | None:
        """Blocking. The user's next job."""
        with self._db.read() as conn:
            job = jobs.oldest(conn, user, self.steps, now)
            if job is None:
                return None
            turn = None if job.turn is None else turns.by_keys(conn, [job.turn]).get(job.turn)
            return Due(job, users.profile(conn, user, self._defaults), turn)

    async def run(self, due: Due) -> bool:
        """Up to the first step that has something to write. Whether the job is then done.

        Steps with nothing to write get no transaction, since to repeat them does no harm.
        """
        job = due.job
        chain = list(self._close_steps if job.turn is None else self._turn_steps)
        step, *later = chain[chain.index(job.step) :]
        try:
            while (commit := await self._prepare(step, due)) is None and later:
                step = later.pop(0)
            following = later[0] if later else None
            moved = await runtime.WRITES.run(job.user, self._commit, due, commit, following)
            if job.step == careful.STEP or self._audio_in_log:
                # Deleted audio stays in the write-ahead log. If it is busy, the next step retries.
                self._audio_in_log = not await runtime.WRITES.run(job.user, self._db.empty_log)
        except Exception as error:
            raise StepFailed(step, error) from error
        return moved and not later

    async def _prepare(self, step: str, due: Due) -> Commit | None:
        if due.job.turn is None:
            return await self._close_steps[step].prepare(due.job.session, due.profile)
        if due.turn is None or due.turn.erased:
            return None
        try:
            # The careful pass is what settles the turn's language.
            spoken = None if step == careful.STEP else due.turn.heard.language
            profile = due.profile.speaking(spoken)
            commit = await self._turn_steps[step].prepare(due.turn, profile)
        except Exception as error:
            last_try = step == due.job.step and due.job.attempts + 1 >= jobs.ATTEMPTS
            if not last_try or step not in self._fallbacks:
                raise
            self._fell_back[step] = f"The step '{step}' kept failing: {cause_of(error)}"
            log.exception("Background step '%s' kept failing, and its fallback stands in", step)
            return self._fallbacks[step](due.turn)
        self._fell_back.pop(step, None)
        return commit

    def _commit(self, due: Due, commit: Commit | None, following: str | None) -> bool:
        job, profile, turn = due
        with self._db.write(job.user) as tx:
            # Words were erased or consent was withdrawn meanwhile: the job stays, to be redone.
            if users.profile(tx, job.user, self._defaults) != profile or (
                turn and turns.by_keys(tx, [turn.key]).get(turn.key) != turn
            ):
                return False
            moved = jobs.advance(tx, job, following)
            if moved and commit:
                commit(tx)
            return moved
