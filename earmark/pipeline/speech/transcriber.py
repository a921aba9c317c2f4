"""Runs the speech models in the scheduler's lanes, and chooses the small one under load."""

import threading
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from time import monotonic
from weakref import WeakSet

from earmark.models.audio import Audio
from earmark.pipeline.metrics import Metrics
from earmark.pipeline.scheduler import Scheduler
from earmark.pipeline.speech.recogniser import SpeechModel
from earmark.pipeline.speech.transcript import Expectation, Hints, Transcript, Vocabulary, joined

# After queueing this long, the live model would finish too late for the turn's end.
_LATE_S = 0.08


@dataclass(frozen=True)
class Transcriber:
    """Cancelling a call that has not begun costs nothing."""

    live: SpeechModel
    small: SpeechModel
    scheduler: Scheduler
    metrics: Metrics
    speaking: WeakSet[object] = field(default_factory=WeakSet)
    """The callers who are in the middle of a turn, and so may ask at any moment."""
    _asking: Counter[object] = field(default_factory=Counter)

    async def transcribe(self, audio: Audio, expected: Expectation, caller: object) -> Transcript:
        """For a turn that may be ending."""
        asked, abandoned = monotonic(), threading.Event()

        def run() -> Transcript:
            # A lone caller who sends audio faster than it was spoken queues behind itself.
            callers, late = len(self._asking), monotonic() - asked > _LATE_S
            crowded = max(callers, len(self.speaking)) > self.scheduler.lanes
            if shed := crowded or (callers > 1 and late):
                self.metrics.shed.labels("live_model").inc()
            model = self.small if shed else self.live
            return model.transcribe(audio, replace(expected, abandoned=abandoned.is_set))

        self._asking[caller] += 1
        try:
            return await self.scheduler.turn(run)
        finally:
            abandoned.set()
            self._asking[caller] -= 1
            if not self._asking[caller]:
                del self._asking[caller]

    async def glance(self, audio: Audio, language: str) -> str:
        """For speech over a reply, which plays on until it has been judged."""
        work = partial(self.small.transcribe, audio, Expectation(language))
        return (await self.scheduler.turn(work)).text

    async def preview(self, audio: Audio, expected: Expectation) -> Transcript | None:
        """For a partial transcript. None when the cores are needed for turns."""
        transcript = await self.scheduler.partial(partial(self.small.transcribe, audio, expected))
        if transcript is None:
            self.metrics.shed.labels("partials").inc()
        return transcript

    async def draft(self, audio: Audio, language: str, known: Vocabulary | None = None) -> str:
        """For a recording, which waits for live turns."""
        work = partial(self.live.transcribe, audio, Expectation(language, known or Hints()))
        return joined([await self.scheduler.background(work)]).text
