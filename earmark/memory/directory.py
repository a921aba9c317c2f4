"""Who the users are, and what has changed for each."""

import asyncio
from dataclasses import dataclass

from sqlalchemy import select

from earmark.memory.store import feed
from earmark.memory.store.database import Database
from earmark.memory.store.paging import paged
from earmark.memory.store.tables import core
from earmark.results import Change, KnownUser, Page


@dataclass(frozen=True)
class Directory:
    db: Database

    async def users(self, limit: int, cursor: str | None) -> Page[KnownUser]:
        """In the order of their ids."""

        def read() -> list[KnownUser]:
            ids = core.users.c.id
            query = select(ids).where(ids > (cursor or "")).order_by(ids).limit(limit + 1)
            with self.db.read() as conn:
                return [KnownUser(id=id) for id in conn.scalars(query)]

        found = await asyncio.to_thread(read)
        return Page(items=found[:limit], next=found[limit - 1].id if len(found) > limit else None)

    async def changes(self, user: str, limit: int, cursor: str | None) -> Page[Change]:
        def read() -> Page[Change]:
            query = select(core.feed).filter_by(user=user)
            with self.db.read() as conn:
                return paged(
                    conn,
                    query,
                    [core.feed.c.key],
                    lambda r: feed.shown(conn, user, r),
                    limit,
                    cursor,
                )

        return await asyncio.to_thread(read)
