"""Reading a working context: as it is, as it was, and as each reply saw it."""

import asyncio
import difflib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row

from earmark import runtime
from earmark.memory.store.database import Database
from earmark.memory.store.paging import paged
from earmark.memory.store.tables.working import context_revisions
from earmark.memory.types import Page
from earmark.memory.working import replies
from earmark.memory.working.document import Author, Document
from earmark.memory.working.edited_context import EditedContext
from earmark.memory.working.replies import ReplyRecord
from earmark.memory.working.revisions import Revisions

Result = TypeVar("Result")


class Context(BaseModel):
    revision: int = Field(description="0 until the conversation has a turn.")
    text: str
    tokens: int
    budget: int


class Restored(Context):
    left_out: int = Field(description="The old blocks that gave way to the latest exchange.")


class Revision(Context):
    at: datetime
    author: Author
    reason: str
    diff: str = Field(description="A unified diff from the revision before.")


@dataclass
class History:
    """A document takes in its turns when it is first read, so unread ones cost nothing."""

    db: Database
    context: EditedContext

    async def current(self, user: str, session: str) -> Context:
        return _context(await runtime.WRITES.run(user, self.context.change, user, session))

    async def restore(self, user: str, session: str, revision: int) -> Restored:
        new = await self.context.restore(user, session, revision)
        old = await self._read(lambda conn: Revisions(conn, user, session).get(revision))
        left_out = {block.id for block in old.blocks} - {block.id for block in new.blocks}
        return Restored(**_context(new).model_dump(), left_out=len(left_out))

    async def revision(self, user: str, session: str, number: int) -> Revision:
        def read(conn: Connection) -> Revision:
            history = Revisions(conn, user, session)
            return _revision(history, history.row(number))

        await self.current(user, session)
        return await self._read(read)

    async def revisions(
        self, user: str, session: str, limit: int, cursor: str | None
    ) -> Page[Revision]:
        def read(conn: Connection) -> Page[Revision]:
            history = Revisions(conn, user, session)
            return paged(
                conn,
                history.query,
                [context_revisions.c.number],
                lambda rows: [_revision(history, row) for row in rows],
                limit,
                cursor,
            )

        await self.current(user, session)
        return await self._read(read)

    async def reply(self, user: str, id: str) -> ReplyRecord:
        return await self._read(lambda conn: replies.get(conn, user, id))

    async def replies(
        self, user: str, session: str | None, limit: int, cursor: str | None
    ) -> Page[ReplyRecord]:
        return await self._read(lambda conn: replies.page(conn, user, session, limit, cursor))

    async def _read(self, read: Callable[[Connection], Result]) -> Result:
        def run() -> Result:
            with self.db.read() as conn:
                return read(conn)

        return await asyncio.to_thread(run)


def _context(document: Document) -> Context:
    return Context(
        revision=document.revision,
        text=document.text,
        tokens=document.tokens,
        budget=document.budget,
    )


def _revision(history: Revisions, row: Row[*tuple[Any, ...]]) -> Revision:
    document = history.document(row)
    before = history.get(row.number - 1).text if row.number > 1 else ""
    diff = difflib.unified_diff(
        before.splitlines(keepends=True),
        document.text.splitlines(keepends=True),
        f"revision {row.number - 1}",
        f"revision {row.number}",
        n=1,
    )
    return Revision(
        **_context(document).model_dump(),
        at=row.at,
        author=row.author,
        reason=row.reason,
        diff="".join(diff),
    )
