"""Prepares a reply, and the built-in one's first audio, in the silence before a turn ends."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from earmark.memory.recall import Recalled
from earmark.models.audio import Audio
from earmark.models.voice import Voice
from earmark.pipeline.reply.head_start import HeadStart
from earmark.pipeline.utterance import Understood

log = logging.getLogger(__name__)


class SpeculativeReply:
    """Leaves no trace: if speech resumes, it is simply dropped."""

    def __init__(
        self,
        speculation: asyncio.Task[Understood | None],
        prepare: Callable[[Recalled, "SpeculativeReply"], Awaitable[str]],
    ) -> None:
        """`prepare` gives the built-in reply, or nothing if the turn is a model's to answer."""
        self.voice: PrimedVoice | None = None
        self.head_start = HeadStart()
        self._speculation = speculation
        self._task = asyncio.create_task(self._run(prepare))
        self._task.add_done_callback(_report)

    def text_for(self, recalled: Recalled) -> asyncio.Task[str] | None:
        """The reply, if it was prepared from this very recall."""
        understood = self._understood()
        return self._task if understood and understood.recalled.hits is recalled.hits else None

    def stop(self) -> None:
        """Prepare no more. A model's reply that has begun goes on."""
        self._task.cancel()

    def drop(self) -> None:
        self.stop()
        self.head_start.drop()

    def _understood(self) -> Understood | None:
        """Whether the speculation fails is the listener's to report."""
        task = self._speculation
        return task.result() if task.done() and not (task.cancelled() or task.exception()) else None

    async def _run(self, prepare: Callable[[Recalled, "SpeculativeReply"], Awaitable[str]]) -> str:
        await asyncio.wait([self._speculation])
        understood = self._understood()
        if understood is None or understood.recalled.failure:
            return ""
        return await prepare(understood.recalled, self)


def _report(task: asyncio.Task[str]) -> None:
    """Nobody awaits one that is dropped."""
    if not task.cancelled() and (error := task.exception()):
        log.error("A reply could not be prepared in the silence", exc_info=error)


class PrimedVoice:
    """Speaks like the voice that it was given, but has a clause ready."""

    def __init__(self, voice: Voice) -> None:
        self.rate = voice.rate
        self.plain = voice
        self._ready: dict[tuple[str, float], Audio] = {}

    def prime(self, text: str, speed: float) -> None:
        self._ready[text, speed] = self.plain.speak(text, speed)

    def speak(self, text: str, speed: float = 1.0) -> Audio:
        ready = self._ready.pop((text, speed), None)
        return self.plain.speak(text, speed) if ready is None else ready
