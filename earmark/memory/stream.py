"""Recall that runs ahead of a turn's end, for a recogniser that is not Earmark's."""

import asyncio
import logging
from dataclasses import dataclass, replace
from time import perf_counter
from typing import Self

from earmark.errors import Conflict, Unavailable, cause_of
from earmark.memory.conversations import Conversations, Said, new_id
from earmark.memory.recall import Recalled, Recaller
from earmark.memory.requests import RecallRequest, checked, checked_user
from earmark.memory.types import NewTurn, Turn, TurnRecall
from earmark.text import bare_words

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Speculation:
    words: list[str]
    recalled: Recalled
    ready_at: float


class RecallStream:
    """One conversation. Get one from `MemoryBank.stream`. Calls must not overlap."""

    def __init__(
        self,
        conversations: Conversations,
        recaller: Recaller,
        user: str,
        session: str | None,
        speaker: str | None,
        k: int,
    ) -> None:
        self.session = new_id("sess") if session is None else session
        self._conversations = conversations
        self._recaller = recaller
        self._user = checked_user(user)
        self._asking = {"session": self.session, "speaker": speaker, "k": k}
        self._request("-")
        self._wanted: RecallRequest | None = None
        self._ready: _Speculation | None = None
        self._working: asyncio.Task[None] | None = None
        self._closed = False

    def feed(self, text: str) -> None:
        """All that has been recognised of the turn so far. Returns at once, and writes nothing."""
        self._check_open()
        self._wanted = self._request(text) if text.strip() else None
        if self._working is None or self._working.done():
            self._working = asyncio.get_running_loop().create_task(self._speculate())

    async def end(self, text: str | None = None) -> TurnRecall:
        """Store the turn, and give what memory held for it. `text` defaults to the last fed."""
        self._check_open()
        ended_at = perf_counter()
        request = self._wanted = self._wanted if text is None else self._request(text)
        if request is None:
            raise Conflict("The turn has no words: feed some, or pass its text")
        if self._working:
            await self._working
        try:
            recalled, ahead = await self._recall(request, ended_at)
        except Exception as error:
            await self._store_turn(request)
            raise Unavailable(f"Stored, but recall failed: {cause_of(error)}") from error
        turn = await self._store_turn(request)
        query = replace(recalled.query, asking_turn=turn.id)
        await self._recaller.used(replace(recalled, query=query))
        waits = {"ahead": max(ahead, 0), "wait": perf_counter() - ended_at}
        timings = recalled.recall.timings | {name: round(s * 1000, 2) for name, s in waits.items()}
        return TurnRecall(**{**dict(recalled.recall), "timings": timings}, turn=turn)

    def discard(self) -> None:
        """Drop the turn so far, such as a cough. It leaves no trace."""
        self._wanted = self._ready = None

    async def reply(self, text: str) -> Turn:
        """Store what your agent answered."""
        self._check_open()
        return await self._store({"text": text, "role": "assistant"})

    async def close(self) -> None:
        """End the conversation, which is consolidated in the background."""
        self._closed = True
        self.discard()
        if self._working:
            await self._working
        await self._conversations.close(self._user, self.session)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _speculate(self) -> None:
        """One recall at a time. Partials that came meanwhile give way to the newest."""
        while (request := self._wanted) and not (
            self._ready and self._ready.words == _words(request)
        ):
            try:
                recalled = await self._recaller.recall(self._user, request)
            except Exception:
                log.exception("Recall could not run ahead, and waits for the turn's end")
                return
            if self._wanted:
                self._ready = _Speculation(_words(request), recalled, perf_counter())

    async def _recall(self, request: RecallRequest, ended_at: float) -> tuple[Recalled, float]:
        """Also gives how many seconds before the turn's end it was ready."""
        ready = self._ready
        if ready and ready.words == _words(request):
            recalled = await self._recaller.refreshed(ready.recalled)
            return recalled, ended_at - ready.ready_at if recalled is ready.recalled else 0
        return await self._recaller.recall(self._user, request), 0

    async def _store_turn(self, request: RecallRequest) -> Turn:
        turn = await self._store({"text": request.query, "speaker": request.speaker})
        self.discard()
        return turn

    async def _store(self, fields: dict[str, str | None]) -> Turn:
        turn = checked(NewTurn, {**fields, "session": self.session})
        return (await self._conversations.add(self._user, [Said(turn, live=True)]))[0]

    def _request(self, text: str) -> RecallRequest:
        return checked(RecallRequest, {"query": text, **self._asking})

    def _check_open(self) -> None:
        if self._closed:
            raise Conflict("This stream is closed")


def _words(request: RecallRequest) -> list[str]:
    """A recogniser's final text often adds only capitals and punctuation to its last partial."""
    return bare_words(request.query)
