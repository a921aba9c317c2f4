"""One spoken turn in progress, and the work that is done ahead of its end."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any, TypeVar

from earmark import runtime
from earmark.memory.query import Timings
from earmark.memory.recall import Recalled
from earmark.memory.store.users import Profile
from earmark.models.whisper.model import join_phrases
from earmark.pipeline.ears import Reading, TurnEar
from earmark.pipeline.formats import STORED
from earmark.pipeline.senses import Senses
from earmark.pipeline.tape import Clip, Tape

Result = TypeVar("Result")
Lookup = Callable[[str, Reading], Awaitable[Recalled]]


@dataclass(frozen=True)
class Understood:
    clip: Clip
    stored_audio: bytes
    text: str
    reading: Reading
    recalled: Recalled
    timings: Timings
    ready_at: float


class Utterance:
    """Nothing here writes: dropping an utterance, or its speculation, leaves no trace."""

    def __init__(
        self,
        item: str,
        start: int,
        tape: Tape,
        profile: Profile,
        names: Sequence[str],
        senses: Senses,
        ear: TurnEar,
        lookup: Lookup,
    ) -> None:
        self.item = item
        self.start = start
        self.ear = ear
        self._tape = tape
        self._user = profile.user
        self._language = profile.language
        self._names = names
        self._senses = senses
        self._lookup = lookup
        self._phrase_start = start
        self._phrases: list[asyncio.Task[str]] = []
        self._last_phrase: tuple[int, asyncio.Task[str]] | None = None
        self._speculation: tuple[int, asyncio.Task[Understood | None]] | None = None
        self._ear_busy: asyncio.Task[Any] | None = None
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def speculation(self) -> asyncio.Task[Understood | None] | None:
        return self._speculation[1] if self._speculation else None

    def speculate(self, end: int) -> asyncio.Task[Understood | None]:
        """Work out the turn as if it ended here. Asking again gives the same work."""
        if self._speculation is None or self._speculation[0] != end:
            self._drop_speculation()
            clip = self._tape.clip(self.start, end)
            work = self._understand(clip, [*self._phrases, self._phrase_until(end)])
            self._speculation = end, self._spawn(work)
        return self._speculation[1]

    def resume(self) -> None:
        self._drop_speculation()
        if self._last_phrase:
            self._last_phrase[1].cancel()
            self._last_phrase = None

    def end_phrase(self, end: int, next_start: int) -> None:
        if end > self._phrase_start:
            self._phrases.append(self._phrase_until(end))
            self._phrase_start, self._last_phrase = next_start, None

    def listen_until(self, position: int) -> None:
        """Let the ear work ahead, unless it still is."""
        if self._ear_busy is None or self._ear_busy.done():
            self._advance(self._tape.clip(self.start, position))

    async def preview(self, position: int) -> str:
        """A rough transcript so far. Empty when the cores are needed for turns."""
        audio, phrases = self._tape.audio(self._phrase_start, position), list(self._phrases)
        text = await self._senses.transcriber.preview(audio, self._language, self._names)
        return "" if text is None else await self._join(phrases, text)

    async def settle(self) -> None:
        """Stop all work, and wait until the ear is free."""
        for task in self._tasks:
            task.cancel()
        if self._ear_busy:
            await self._ear_busy

    def _phrase_until(self, end: int) -> asyncio.Task[str]:
        if self._last_phrase is None or self._last_phrase[0] != end:
            audio = self._tape.audio(self._phrase_start, end)
            work = self._senses.transcriber.transcribe(audio, self._language, self._names)
            self._last_phrase = end, self._spawn(work)
        return self._last_phrase[1]

    async def _understand(self, clip: Clip, phrases: list[asyncio.Task[str]]) -> Understood | None:
        timings = Timings()
        self._advance(clip)
        with self._senses.scheduler.urgent():
            with timings.stage("transcribe"):
                text = await self._join(phrases)
            if not text:
                return None
            with timings.stage("hear"):
                reading = await asyncio.shield(self._with_ear(lambda: self.ear.read(clip, text)))
            recalled = await self._lookup(text, reading)
        stored = STORED.encode(clip.audio, STORED.rate)
        return Understood(clip, stored, text, reading, recalled, timings, perf_counter())

    async def _join(self, phrases: list[asyncio.Task[str]], *more: str) -> str:
        # Shielded: a phrase outlives the speculation that first asked for it.
        texts = [await asyncio.shield(phrase) for phrase in phrases]
        return join_phrases([*texts, *more], self._language)

    def _advance(self, clip: Clip) -> None:
        self._with_ear(lambda: self.ear.advance(clip))

    def _with_ear(self, work: Callable[[], Result]) -> asyncio.Task[Result]:
        """Queue a call behind the ear's earlier ones, which a thread cannot be made to drop."""
        earlier = self._ear_busy

        async def call() -> Result:
            if earlier:
                await earlier
            return await runtime.LIVE.run(self._user, work)

        task = self._ear_busy = asyncio.create_task(call())
        return task

    def _drop_speculation(self) -> None:
        if self._speculation:
            self._senses.metrics.speculations.labels("discarded").inc()
            self._speculation[1].cancel()
            self._speculation = None

    def _spawn(self, work: Coroutine[None, None, Result]) -> asyncio.Task[Result]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task
