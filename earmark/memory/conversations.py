"""Remembering turns, and opening and closing the conversations they belong to."""

import asyncio
import secrets
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import TypeVar

from sqlalchemy import Connection

from earmark import runtime
from earmark.clock import Clock
from earmark.errors import InvalidInput
from earmark.memory import resent, summaries
from earmark.memory.background import careful
from earmark.memory.background.worker import Worker
from earmark.memory.query import Search
from earmark.memory.store import changes, jobs, sessions, speakers, turns, users
from earmark.memory.store.database import Database
from earmark.memory.store.filters import conditions
from earmark.memory.store.turns import Heard, StoredTurn
from earmark.memory.store.users import Defaults, Profile
from earmark.memory.types import MAX_TURNS, Filters, Metadata, NewTurn, Page, Session, Turn

Result = TypeVar("Result")

INTERRUPTED: Metadata = {"interrupted": True}
"""Marks a reply that was cut short."""

# Indexing this much takes some seconds. A caller does not wait for more unless it asks to.
_LARGE_BATCH_CHARACTERS = 100_000


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(10)}"


@dataclass(frozen=True)
class Said:
    """A new turn, with what was heard in it if it was spoken."""

    turn: NewTurn
    heard: Heard = field(default_factory=Heard)
    audio: bytes | None = None
    """Waits with the turn's job for the careful transcript, and is then deleted."""
    live: bool = False
    """Said over a socket. Anything else is an import, which a reply model gets only as data."""
    read: bool = True
    """Whether facts and feelings are drawn from it."""


@dataclass
class Conversations:
    db: Database
    defaults: Defaults
    clock: Clock
    worker: Worker
    search: Search
    first_turn_step: str | None
    first_close_step: str | None

    async def add(self, user: str, said: Sequence[Said], *, wait: bool = False) -> list[Turn]:
        """Store turns, all or none. They are on disk, and can be recalled, when this returns."""
        if len(said) > MAX_TURNS:
            raise InvalidInput(f"At most {MAX_TURNS} turns can be added at once, not {len(said)}")
        if not said:
            return await self.settled(user, []) if wait else []
        live = all(item.live for item in said)
        stored = await self._write(user, lambda tx: self.add_in(tx, user, said), live=live)
        large = sum(len(item.turn.text) for item in said) > _LARGE_BATCH_CHARACTERS
        if large:
            self.worker.wake(user, index_first=True)
        if wait:
            return await self.settled(user, stored)
        if len(stored) > 1 and not large:
            # The writer of a batch pays for indexing it, so that the next recall does not.
            await self._index(user)
        return stored

    async def add_unseen(self, user: str, messages: Sequence[NewTurn]) -> list[Turn]:
        """Store what is new in a history that has no ids, and wait for its background work."""

        def add(tx: Connection) -> list[Turn]:
            profile = users.profile(tx, user, self.defaults)
            new = resent.unseen(tx, profile, messages, self.clock())
            if len(new) > MAX_TURNS:
                raise InvalidInput(f"At most {MAX_TURNS} new messages can be added at once")
            return self.add_in(tx, user, [Said(turn) for turn in new])

        return await self.settled(user, await self._write(user, add) if messages else [])

    async def commit(self, user: str, said: Said) -> tuple[Turn, int]:
        """Store a live turn. Also gives how far the user's change log had come before it."""

        def add(tx: Connection) -> tuple[Turn, int]:
            seq = changes.latest(tx, user)
            return self.add_in(tx, user, [said])[0], seq

        return await self._write(user, add, live=True)

    async def settled(self, user: str, stored: Sequence[Turn]) -> list[Turn]:
        """These turns as they are once their background work is done."""

        def reread() -> list[Turn]:
            with self.db.read() as conn:
                names = speakers.names(conn, user)
                found = turns.by_ids(conn, user, (turn.id for turn in stored))
            return [found[turn.id].public(names) for turn in stored if turn.id in found]

        await self.worker.wait(user, {turn.session for turn in stored})
        await self._index(user)
        return await asyncio.to_thread(reread)

    async def close(self, user: str, session: str, *, wait: bool = False) -> None:
        """End a conversation, which consolidates it. A later turn opens it again."""
        await runtime.WRITES.run(user, self._close, user, session)
        self.worker.wake(user)
        if wait:
            await self.worker.wait(user, {session})
            await self._index(user)

    async def close_idle(self, idle_for: timedelta) -> None:
        since = self.clock() - idle_for

        def idle() -> list[tuple[str, str]]:
            with self.db.read() as conn:
                return sessions.idle(conn, since)

        for user, session in await asyncio.to_thread(idle):
            # A turn may have arrived meanwhile, or another server have closed it.
            if await runtime.WRITES.run(user, self._close, user, session, since):
                self.worker.wake(user)

    async def open_session(self, user: str) -> str:
        """The id of the user's open conversation, or of a new one."""

        def read() -> str:
            with self.db.read() as conn:
                return _open_session(conn, user)

        return await asyncio.to_thread(read)

    async def shorten(self, user: str, turn_id: str, text: str) -> None:
        """Keep only the beginning of a reply that was not heard to its end."""

        def write() -> None:
            with self.db.write(user) as tx:
                turn = turns.by_ids(tx, user, [turn_id]).get(turn_id)
                if turn and turn.text != text and turn.text.startswith(text):
                    marked = (turn.metadata or {}) | INTERRUPTED
                    turns.change(tx, turn, text=text, erased=not text, metadata=marked)

        await runtime.LIVE.run(user, write)

    async def turn(self, user: str, turn_id: str) -> Turn | None:
        def read() -> Turn | None:
            with self.db.read() as conn:
                turn = turns.by_ids(conn, user, [turn_id]).get(turn_id)
                return turn.public(speakers.names(conn, user)) if turn else None

        return await asyncio.to_thread(read)

    async def turns(
        self,
        user: str,
        session: str | None = None,
        limit: int = 100,
        cursor: str | None = None,
        filters: Filters | None = None,
    ) -> Page[Turn]:
        def read() -> Page[Turn]:
            with self.db.read() as conn:
                profile = users.profile(conn, user, self.defaults)
                passing = conditions(conn, filters, profile) if filters else []
                return turns.page(conn, user, profile.names, session, limit, cursor, *passing)

        return await asyncio.to_thread(read)

    async def sessions(
        self, user: str, limit: int = 100, cursor: str | None = None
    ) -> Page[Session]:
        def read() -> Page[Session]:
            with self.db.read() as conn:
                profile = users.profile(conn, user, self.defaults)
                page = sessions.page(conn, profile, limit, cursor)
                for session in (each for each in page.items if each.closed):
                    session.summary = summaries.written(conn, profile, session.id)
                return page

        return await asyncio.to_thread(read)

    async def _index(self, user: str) -> None:
        await runtime.INDEXING.run(user, self.search.catch_up, user)

    async def _write(
        self, user: str, change: Callable[[Connection], Result], *, live: bool = False
    ) -> Result:
        """One transaction, after which the jobs that it queued are started."""

        def write() -> Result:
            with self.db.write(user) as tx:
                return change(tx)

        result = await (runtime.LIVE if live else runtime.WRITES).run(user, write)
        self.worker.wake(user)
        return result

    def add_in(self, tx: Connection, user: str, said: Sequence[Said]) -> list[Turn]:
        profile = users.profile(tx, user, self.defaults)
        if not profile.names:  # Every user has the default speaker.
            users.ensure(tx, user)
            profile = users.profile(tx, user, self.defaults)
        known = turns.by_ids(tx, user, (item.turn.id for item in said if item.turn.id))
        open_session = "" if all(item.turn.session for item in said) else _open_session(tx, user)
        stored = []
        for item in said:
            turn = known.get(item.turn.id or "") or self._add(tx, profile, item, open_session)
            known[turn.id] = turn
            stored.append(turn.public(profile.names))
        return stored

    def draft(self, profile: Profile, said: Said) -> StoredTurn:
        """The turn as it would be stored after all others."""
        new = said.turn
        speaker = profile.names.find(new.speaker) or "" if new.speaker else speakers.DEFAULT
        at = profile.local(new.at or self.clock())
        place = sys.maxsize, profile.user, "", new.session or ""
        return StoredTurn(*place, new.role, speaker, at, new.text, True, False, said.heard)

    def _add(self, tx: Connection, profile: Profile, said: Said, open_session: str) -> StoredTurn:
        now = self.clock()
        heard = said.heard
        if not profile.emotion:
            heard = heard.model_copy(
                update={"emotion": None, "word_emotion": None, "voice_emotion": None}
            )
        turn = turns.add(
            tx,
            profile.user,
            profile.local(said.turn.at or now),
            heard,
            id=said.turn.id or new_id("turn"),
            session=said.turn.session or open_session,
            role=said.turn.role,
            speaker=_speaker(tx, profile, said.turn),
            text=said.turn.text,
            checksum=turns.checksum(said.turn.role, said.turn.text),
            final=said.audio is None,
            live=said.live,
            metadata=said.turn.metadata or None,
        )
        sessions.touch(tx, turn.user, turn.session, turn.at, now)
        if said.read and (step := self.first_turn_step if turn.final else careful.STEP):
            jobs.add(tx, turn.user, step, turn.session, turn.key, said.audio)
        return turn

    def _close(self, user: str, session: str, idle_since: datetime | None = None) -> bool:
        with self.db.write(user) as tx:
            closed = sessions.close(tx, user, session, idle_since)
            if closed and self.first_close_step:
                jobs.add(tx, user, self.first_close_step, session)
            return closed


def _open_session(conn: Connection, user: str) -> str:
    return sessions.latest_open(conn, user) or new_id("sess")


def _speaker(tx: Connection, profile: Profile, turn: NewTurn) -> str:
    if turn.speaker is None:
        return speakers.ASSISTANT if turn.role == "assistant" else speakers.DEFAULT
    speaker = profile.names.find(turn.speaker)
    if speaker is None:
        speaker = speakers.add(tx, profile.user, turn.speaker)
        profile.names[speaker] = turn.speaker
    return speaker
