"""What a user can do with their facts: list, trace and correct them."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, StrictBool, model_validator
from sqlalchemy import Connection, update

from earmark import runtime
from earmark.clock import Clock
from earmark.errors import Conflict, InvalidInput, NotFound
from earmark.language.dates import event_date
from earmark.language.dates.expressions import guess_tense
from earmark.language.statements import Statement
from earmark.language.writing import dated
from earmark.memory.left.facts import history, ledger
from earmark.memory.left.facts.claims import ClaimReader
from earmark.memory.left.facts.history import Version
from earmark.memory.query import Search
from earmark.memory.store import facts, feed, speakers, turns, users
from earmark.memory.store.database import Database
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.paging import all_pages
from earmark.memory.store.tables.facts import facts as table
from earmark.memory.store.users import Defaults
from earmark.memory.types import Memory, Metadata, Page, Text

Which = Literal["current", "superseded", "all"]


class Correction(BaseModel, extra="forbid"):
    """A field that is left out stays as it is."""

    text: Text | None = Field(default=None, max_length=1000)
    pinned: StrictBool | None = None
    metadata: Metadata | None = Field(default=None, description="Replaces all that it had.")

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise ValueError("give text, pinned or metadata")
        return self


@dataclass
class Facts:
    db: Database
    defaults: Defaults
    clock: Clock
    search: Search
    claims: ClaimReader
    label: Callable[[Connection, str, dict[int, Memory]], None]
    """Fills in the entities and schemas of a user's facts, given by key."""
    consequences: Callable[[StoredFact, StoredFact], Callable[[Connection], None]]
    """Given a fact before and after a correction, prepares the writes that follow from it."""

    async def page(
        self,
        user: str,
        status: Which,
        limit: int,
        cursor: str | None,
        metadata: Metadata | None = None,
    ) -> Page[Memory]:
        def read() -> Page[Memory]:
            with self.db.read() as conn:
                wanted = None if status == "all" else status
                return facts.page(
                    conn, user, wanted, limit, cursor, lambda f: self._show(conn, user, f), metadata
                )

        return await asyncio.to_thread(read)

    async def all(self, user: str, status: Which, metadata: Metadata | None = None) -> list[Memory]:
        return await all_pages(partial(self.page, user, status, metadata=metadata))

    async def get(self, user: str, id: str) -> Memory:
        def read() -> Memory:
            with self.db.read() as conn:
                return self._show(conn, user, [_find(conn, user, id)])[0]

        return await asyncio.to_thread(read)

    async def history(self, user: str, id: str, limit: int, cursor: str | None) -> Page[Version]:
        def read() -> list[Version]:
            with self.db.read() as conn:
                return history.history(
                    conn, _find(conn, user, id), lambda f: self._show(conn, user, f)
                )

        if cursor and not (cursor.isdecimal() and len(cursor) < 10):
            raise InvalidInput("cursor must be the `next` of an earlier page of this list")
        start = int(cursor or 0)
        versions = (await asyncio.to_thread(read))[start:]
        following = str(start + limit) if len(versions) > limit else None
        return Page(items=versions[:limit], next=following)

    async def correct(self, user: str, id: str, correction: Correction) -> Memory:
        if marks := correction.model_dump(exclude={"text"}, exclude_none=True):
            await runtime.WRITES.run(user, self._mark, user, id, marks)
        if correction.text:
            await runtime.WRITES.run(user, self._correct, user, id, correction.text)
        return await self.get(user, id)

    def _show(self, conn: Connection, user: str, stored: list[StoredFact]) -> list[Memory]:
        memories = facts.memories(conn, stored, speakers.names(conn, user))
        self.label(conn, user, memories)
        return list(memories.values())

    def _mark(self, user: str, id: str, marks: dict[str, Any]) -> None:
        with self.db.write(user) as tx:
            fact = _find(tx, user, id)
            if marks.get("pinned") and fact.status != "current":
                raise Conflict(f"{id} is superseded. Write it again to pin it.")
            tx.execute(update(table).filter_by(key=fact.key).values(marks))
            if "metadata" in marks and fact.written_by == "application":
                # Recall filters by the turn, which here is only the fact's own words.
                turn = turns.by_keys(tx, [fact.turn])[fact.turn]
                turns.change(tx, turn, metadata=marks["metadata"] or None)
            ledger.announce(tx, fact)
            feed.record(tx, user, "corrected", [id])

    def _correct(self, user: str, id: str, text: str) -> None:
        with self.db.read() as conn:
            before = _find(conn, user, id)
            today = users.profile(conn, user, self.defaults).local(self.clock()).date()
        if text == before.text:
            return
        # The text stays as it was typed. Dates in it count from today, unless they are unchanged.
        day = dated(text, today, guess_tense(text.lower()))[1]
        if day == event_date(before.text, today):
            day = before.event_date
        statement = Statement(text, [], day)
        listed = {"listed": before.claim.get("listed", "")}
        claim = self.claims.read(statement, today).model_copy(update=listed)
        follow = self.consequences(before, replace(before, text=text, event_date=day))
        with self.db.write(user) as tx:
            fact = _find(tx, user, id)
            history.correct(tx, fact, statement, claim, self.clock())
            follow(tx)
        self.search.catch_up(user)


def _find(conn: Connection, user: str, id: str) -> StoredFact:
    if fact := facts.by_id(conn, user, id):
        return fact
    if any(not turn.erased for turn in turns.by_ids(conn, user, [id]).values()):
        raise Conflict(f"{id} is an episode, a turn as it was said. It can only be erased.")
    raise NotFound(f"No memory has the id {id}")
