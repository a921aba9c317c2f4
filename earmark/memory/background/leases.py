"""Lets one of several servers at a time do a piece of work, and another take over if it dies.

A lease only saves doing work twice. That it takes effect once is up to the work's own transaction.
"""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager

from sqlalchemy import Connection, Float, cast, delete, func, select, text, update
from sqlalchemy.dialects.postgresql import insert

from earmark import runtime
from earmark.errors import Unavailable
from earmark.memory.store.database import Database
from earmark.memory.store.index.entry import digest
from earmark.memory.store.tables.servers import leases

log = logging.getLogger(__name__)

LEASE_S = 10.0
"""How long a dead server's work waits."""

_NOW = cast(func.extract("epoch", func.clock_timestamp()), Float)


class Leases:
    """A process that has the record to itself gets every lease, at no cost."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._holder = secrets.token_hex(8)

    @asynccontextmanager
    async def held(self, work: str) -> AsyncIterator[bool]:
        """Whether this process may do the work. It stays so while the block runs."""
        if not self._db.shared:
            yield True
        elif not await runtime.WRITES.run(_writer(work), self._take, work):
            yield False
        else:
            renewing = asyncio.create_task(self._keep(work))
            try:
                yield True
            finally:
                renewing.cancel()
                await runtime.WRITES.run(_writer(work), self._release, work)

    def free(self, works: Collection[str]) -> list[str]:
        """Blocking. Those that nobody is doing."""
        with self._db.read() as conn:
            taken = set(conn.scalars(select(leases.c.name).where(leases.c.until > _NOW)))
        return [work for work in works if _name(work) not in taken]

    async def _keep(self, work: str) -> None:
        while True:
            await asyncio.sleep(LEASE_S / 4)
            try:
                await runtime.WRITES.run(_writer(work), self._renew, work)
            except Unavailable as error:
                log.warning("A lease was not renewed, so its work may be done twice. %s", error)

    def _take(self, work: str) -> bool:
        mine = {"holder": self._holder, "until": _NOW + LEASE_S}
        claim = insert(leases).values(name=_name(work), **mine)
        claim = claim.on_conflict_do_update(
            index_elements=["name"], set_=mine, where=leases.c.until <= _NOW
        )
        with self._writing(work) as tx:
            return tx.scalar(claim.returning(leases.c.name)) is not None

    def _renew(self, work: str) -> None:
        mine = update(leases).filter_by(name=_name(work), holder=self._holder)
        with self._writing(work) as tx:
            tx.execute(mine.values(until=_NOW + LEASE_S))

    def _release(self, work: str) -> None:
        with self._writing(work) as tx:
            tx.execute(delete(leases).filter_by(name=_name(work), holder=self._holder))

    @contextmanager
    def _writing(self, work: str) -> Iterator[Connection]:
        with self._db.write(_writer(work)) as tx:
            tx.execute(text("SET LOCAL synchronous_commit = off"))
            yield tx


def _writer(work: str) -> str:
    """A lease does not queue behind its user's writes. No user's id holds a line break."""
    return f"lease\n{work}"


def _name(work: str) -> str:
    """A lease may outlive an erased user, so it does not spell their id."""
    return str(digest(work))
