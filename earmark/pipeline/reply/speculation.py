"""Prepares the built-in reply, and its first audio, in the silence before a turn ends."""

import asyncio
from collections.abc import Callable

from earmark.memory.recall import Recalled
from earmark.models.audio import Audio
from earmark.models.voice import Voice
from earmark.pipeline.options import ReplyOptions
from earmark.pipeline.reply.clauses import Clauses, speakable
from earmark.pipeline.scheduler import Scheduler
from earmark.pipeline.utterance import Understood


class SpeculativeReply:
    """Leaves no trace: if speech resumes, it is simply dropped."""

    def __init__(
        self,
        speculation: asyncio.Task[Understood | None],
        respond: Callable[[Recalled], str],
        voice: Voice | None,
        options: ReplyOptions,
        scheduler: Scheduler,
    ) -> None:
        self.voice = _Primed(voice) if voice else None
        """Speaks like the voice it was given, but has the first clause ready."""
        self._speculation = speculation
        self._task = asyncio.create_task(self._run(respond, options, scheduler))

    def text_for(self, recalled: Recalled) -> asyncio.Task[str] | None:
        """The reply, if it was prepared from this very recall."""
        done = self._speculation.done() and not self._speculation.cancelled()
        understood = self._speculation.result() if done else None
        return self._task if understood and understood.recalled.hits is recalled.hits else None

    def drop(self) -> None:
        self._task.cancel()

    async def _run(
        self, respond: Callable[[Recalled], str], options: ReplyOptions, scheduler: Scheduler
    ) -> str:
        # Whether the speculation fails is the listener's to report.
        await asyncio.wait([self._speculation])
        failed = self._speculation.cancelled() or self._speculation.exception()
        if (
            failed
            or (understood := self._speculation.result()) is None
            or understood.recalled.failure
        ):
            return ""
        with scheduler.urgent():
            text = await asyncio.to_thread(respond, understood.recalled)
            clauses = Clauses()
            for clause in [*clauses.push(text), *clauses.flush()][:1]:
                if self.voice and options.spoken:
                    words = speakable(clause, understood.recalled.query.profile.language)
                    await asyncio.to_thread(self.voice.prime, words, options.speed)
        return text


class _Primed:
    def __init__(self, voice: Voice) -> None:
        self.rate = voice.rate
        self._voice = voice
        self._ready: dict[tuple[str, float], Audio] = {}

    def prime(self, text: str, speed: float) -> None:
        self._ready[text, speed] = self._voice.speak(text, speed)

    def speak(self, text: str, speed: float = 1.0) -> Audio:
        ready = self._ready.pop((text, speed), None)
        return self._voice.speak(text, speed) if ready is None else ready
