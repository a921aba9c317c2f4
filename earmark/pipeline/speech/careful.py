"""The careful pass: a larger Whisper hears a turn again, in a process of the lowest priority."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Protocol

from earmark import heap
from earmark.clock import Clock
from earmark.memory.background.careful import Correction
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile
from earmark.models.audio import Audio
from earmark.pipeline.formats import STORED
from earmark.pipeline.speech.loading import WhisperPair
from earmark.pipeline.speech.recogniser import SpeechModel
from earmark.pipeline.speech.transcript import Expectation, Transcript, Vocabulary, joined
from earmark.runtime import BackgroundProcess

# After so long in the queue, a live transcript of this confidence stands, so that facts keep up
# with the callers (`earmark bench load`).
_GOOD_ENOUGH = {timedelta(seconds=5): 0.8, timedelta(seconds=15): 0.6}


class Careful(Protocol):
    async def transcribe(self, audio: Audio, expected: Expectation) -> Transcript: ...

    def close(self) -> None: ...


class CarefulWhisper:
    def __init__(self, files: WhisperPair) -> None:
        self._files = files
        self._process = BackgroundProcess("careful transcriber")

    async def transcribe(self, audio: Audio, expected: Expectation) -> Transcript:
        return await self._process.run(_transcribe, self._files, audio, expected)

    def close(self) -> None:
        """Waits for the pass in progress."""
        self._process.close()


@cache
def _load(files: WhisperPair) -> SpeechModel:
    return files.load()


def _transcribe(files: WhisperPair, audio: Audio, expected: Expectation) -> Transcript:
    transcript = _load(files).transcribe(audio, expected)
    heap.trim()
    return transcript


@dataclass(frozen=True)
class CarefulPass:
    model: Careful
    vocabulary: Callable[[Profile], Vocabulary]
    clock: Clock

    async def correct(self, audio: bytes, turn: StoredTurn, profile: Profile) -> Correction | None:
        heard, waited = turn.heard, self.clock() - turn.at
        sure = (heard.confidence or 0) * (not heard.doubtful)
        if any(waited > limit and sure >= enough for limit, enough in _GOOD_ENOUGH.items()):
            return None
        hints = await asyncio.to_thread(lambda: self.vocabulary(profile).near([turn.text]))
        draft = Transcript(turn.text, heard.language or profile.language, heard.confidence)
        expected = Expectation(profile.language, hints, draft=draft)
        better = joined([await self.model.transcribe(STORED.decode(audio), expected)])
        return Correction(better.text, better.noted_in(heard, profile)) if better.text else None
