"""One spoken turn in progress, and the work that is done ahead of its end."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine
from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter
from typing import Any, TypeVar

from earmark import runtime
from earmark.errors import cause_of
from earmark.memory.query import Timings
from earmark.memory.recall import Recalled
from earmark.memory.store.speakers import UNKNOWN
from earmark.memory.store.turns import Heard
from earmark.memory.store.users import Profile
from earmark.pipeline.audio_buffer import AudioBuffer, Clip
from earmark.pipeline.formats import STORED
from earmark.pipeline.hearing.interface import Reading, TurnHearing
from earmark.pipeline.perception import Perception
from earmark.pipeline.speech.transcript import Expectation, Hints, Transcript, joined

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Lookup = Callable[[str, Reading], Awaitable[Recalled]]


@dataclass(frozen=True)
class Understood:
    clip: Clip
    stored_audio: bytes
    transcript: Transcript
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
        buffer: AudioBuffer,
        profile: Profile,
        expected: Expectation,
        perception: Perception,
        hearing: TurnHearing,
        lookup: Lookup,
    ) -> None:
        self.item = item
        self.start = start
        self.hearing = hearing
        self.hearing_failure: str | None = None
        """Why the turn has no speaker, emotion or sounds, if their models failed."""
        self._buffer = buffer
        self._profile = profile
        self._expected = expected
        self._perception = perception
        self._lookup = lookup
        self._phrase_start = start
        self._phrases: list[asyncio.Task[Transcript]] = []
        self._last_phrase: tuple[int, asyncio.Task[Transcript]] | None = None
        self._speculation: tuple[int, asyncio.Task[Understood | None]] | None = None
        self._by_sound: asyncio.Task[float] | None = None
        self._hearing_busy: asyncio.Task[Any] | None = None
        self._tasks: set[asyncio.Task[Any]] = set()
        perception.transcriber.speaking.add(self)

    @property
    def speculation(self) -> asyncio.Task[Understood | None] | None:
        return self._speculation[1] if self._speculation else None

    def speculate(self, end: int) -> asyncio.Task[Understood | None]:
        """Work out the turn as if it ended here. Asking again gives the same work."""
        if self._speculation is None or self._speculation[0] != end:
            self._drop_speculation()
            clip = self._buffer.clip(self.start, end)
            work = self._understand(clip, [*self._phrases, self._phrase_until(end)])
            self._speculation = end, self._spawn(work)
        return self._speculation[1]

    def judge_sound(self, position: int) -> None:
        """Start finding out whether the turn sounds finished at this point of a pause."""
        audio = self._buffer.audio(self.start, position)
        work = partial(self._perception.end_of_turn.sounds_finished, audio)
        self._by_sound = self._spawn(self._perception.scheduler.turn(work))

    async def chance_finished(self) -> float | None:
        """None unless the turn is in a pause whose sound is being judged."""
        if not (self._by_sound and self._last_phrase):
            return None
        transcript = await _joined([*self._phrases, self._last_phrase[1]])
        judge = partial(
            self._perception.end_of_turn.chance_finished, await self._by_sound, transcript
        )
        return await runtime.LIVE.run(self._profile.user, judge)

    def resume(self) -> None:
        self._drop_speculation()
        for task in (self._last_phrase and self._last_phrase[1], self._by_sound):
            if task:
                task.cancel()
        self._last_phrase = self._by_sound = None

    def end_phrase(self, end: int, next_start: int) -> None:
        if end > self._phrase_start:
            self._phrases.append(self._phrase_until(end))
            self._phrase_start, self._last_phrase = next_start, None

    def listen_until(self, position: int) -> None:
        """Let hearing work ahead, unless it still is."""
        if self._hearing_busy is None or self._hearing_busy.done():
            self._advance(self._buffer.clip(self.start, position))

    async def preview(self, position: int) -> str:
        """A rough transcript so far. Empty when the cores are needed for turns."""
        audio, phrases = self._buffer.audio(self._phrase_start, position), list(self._phrases)
        expected = replace(await self._after(phrases), vocabulary=Hints())
        rough = await self._perception.transcriber.preview(audio, expected)
        return (await _joined(phrases, rough)).text if rough else ""

    async def settle(self) -> None:
        """Stop all work, and wait until hearing is free."""
        self._perception.transcriber.speaking.discard(self)
        for task in self._tasks:
            task.cancel()
        if self._hearing_busy:
            await self._hearing_busy

    def _phrase_until(self, end: int) -> asyncio.Task[Transcript]:
        if self._last_phrase is None or self._last_phrase[0] != end:
            audio, earlier = self._buffer.audio(self._phrase_start, end), list(self._phrases)

            async def transcribe() -> Transcript:
                expected = await self._after(earlier)
                return await self._perception.transcriber.transcribe(audio, expected, self)

            self._last_phrase = end, self._spawn(transcribe())
        return self._last_phrase[1]

    async def _after(self, phrases: list[asyncio.Task[Transcript]]) -> Expectation:
        """A phrase is transcribed as the sequel of those before it."""
        so_far = await _joined(phrases) if phrases else None
        return replace(self._expected, before=so_far) if so_far and so_far.text else self._expected

    async def _understand(
        self, clip: Clip, phrases: list[asyncio.Task[Transcript]]
    ) -> Understood | None:
        timings = Timings()
        self._advance(clip)
        with self._perception.scheduler.urgent():
            with timings.stage("transcribe"):
                transcript = await _joined(phrases)
            if not (text := transcript.text):
                return None
            with timings.stage("hear"):
                read = await asyncio.shield(
                    self._with_hearing(lambda: self.hearing.read(clip, text))
                )
            reading = read or Reading(UNKNOWN, Heard())
            reading = replace(reading, heard=transcript.noted_in(reading.heard, self._profile))
            recalled = await self._lookup(text, reading)
        stored = STORED.encode(clip.audio, STORED.rate)
        return Understood(clip, stored, transcript, reading, recalled, timings, perf_counter())

    def _advance(self, clip: Clip) -> None:
        self._with_hearing(lambda: self.hearing.advance(clip))

    def _with_hearing(self, work: Callable[[], Result]) -> asyncio.Task[Result | None]:
        """Queue a call behind hearing's earlier ones, which a thread cannot be made to drop."""
        earlier = self._hearing_busy

        async def call() -> Result | None:
            if earlier:
                await earlier
            if self.hearing_failure is None:
                try:
                    return await runtime.LIVE.run(self._profile.user, work)
                except Exception as error:
                    log.exception("A turn is kept without its speaker, emotion and sounds")
                    self.hearing_failure = cause_of(error)
            return None

        task = self._hearing_busy = asyncio.create_task(call())
        return task

    def _drop_speculation(self) -> None:
        if self._speculation:
            self._perception.metrics.speculations.labels("discarded").inc()
            self._speculation[1].cancel()
            self._speculation = None

    def _spawn(self, work: Coroutine[None, None, Result]) -> asyncio.Task[Result]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task


async def _joined(phrases: list[asyncio.Task[Transcript]], *more: Transcript) -> Transcript:
    # Shielded: a phrase outlives the speculation that first asked for it.
    return joined([*[await asyncio.shield(phrase) for phrase in phrases], *more])
