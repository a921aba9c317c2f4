"""Whether memory works, found out without waiting for its writers."""

import asyncio
import secrets
from collections.abc import Callable
from pathlib import Path
from time import monotonic

from pydantic import BaseModel, Field
from sqlalchemy import delete, insert

from earmark import runtime
from earmark.errors import Unavailable
from earmark.memory.background.runner import StepRunner
from earmark.memory.query import Search
from earmark.memory.store import jobs
from earmark.memory.store.database import Database
from earmark.memory.store.index.edge import require_room
from earmark.memory.store.tables.servers import constants

# No user's id holds a line break.
_PROBE = "health\nprobe"
_FRESH_S = 1
_PATIENCE_S = 0.2
_STALLED_S = 10
# A disk that has refused a turn may still have room for one small row.
_BYTES_AFTER_FAILURE = 256 << 10


class Health(BaseModel):
    status: str = Field(description='"ok", or "unwritable" with a `store_failure`.')
    pending: int = Field(description="Background jobs in the queue.")
    failing: int = Field(description="Those among them that keep failing. The log says why.")
    store_failure: str | None = Field(description="Why nothing can be stored.")
    step_failure: str | None = Field(description="Why a background step gave way to its fallback.")
    language_model_failure: str | None = Field(description="Why local rules last stood in for it.")
    index_failure: str | None = Field(description="Why searches go without the Qdrant server.")


class HealthCheck:
    def __init__(
        self,
        db: Database,
        data: Path,
        search: Search,
        steps: StepRunner,
        language_model_failure: Callable[[], str | None],
    ) -> None:
        self._db = db
        self._data = data
        self._search = search
        self._steps = steps
        self._language_model_failure = language_model_failure
        self._probing: asyncio.Task[None] | None = None
        self._probed_at = 0.0
        self._probe_failure: str | None = None

    async def check(self) -> Health:
        """Raises if the record cannot even be read."""
        pending, failing = await self.backlog()
        store_failure = await self._store_failure()
        return Health(
            status="unwritable" if store_failure else "ok",
            pending=pending,
            failing=failing,
            store_failure=store_failure,
            step_failure=self._steps.fallback_cause,
            language_model_failure=self._language_model_failure(),
            index_failure=self._search.failure,
        )

    async def backlog(self) -> tuple[int, int]:
        def count() -> tuple[int, int]:
            with self._db.read() as conn:
                return jobs.backlog(conn)

        return await runtime.HEALTH.run("backlog", count)

    async def aclose(self) -> None:
        if self._probing:
            await self._probing

    @property
    def _known_failure(self) -> str | None:
        return self._db.write_failure or self._probe_failure

    async def _store_failure(self) -> str | None:
        """One trial write at a time. If it has to queue, the last result stands meanwhile."""
        due = self._known_failure or monotonic() - self._probed_at > _FRESH_S
        if self._probing is None or (self._probing.done() and due):
            self._probed_at = monotonic()
            self._probing = asyncio.create_task(runtime.HEALTH.run("write", self._probe))
        await asyncio.wait([self._probing], timeout=_PATIENCE_S)
        if self._probing.done():
            self._probing.result()
        elif (waited := monotonic() - self._probed_at) > _STALLED_S:
            return f"A write has been waiting for the database for {waited:.0f} s"
        return self._known_failure

    def _probe(self) -> None:
        size = _BYTES_AFTER_FAILURE if self._db.write_failure else 1
        try:
            require_room(self._data)
            with self._db.write(_PROBE) as tx:
                tx.execute(insert(constants).values(name=_PROBE, value=secrets.token_urlsafe(size)))
                tx.execute(delete(constants).filter_by(name=_PROBE))
        except (Unavailable, OSError) as error:
            self._probe_failure = str(error)
        else:
            self._probe_failure = self._db.write_failure = None
