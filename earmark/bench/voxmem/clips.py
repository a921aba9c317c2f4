"""Hears each clip once. What is kept does not depend on the history that the clip is in."""

import hashlib
import os
import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np

from earmark.bench.hearing.data import read
from earmark.bench.voxmem.messages import Recording
from earmark.models import hearing
from earmark.models.audio import RATE, Audio
from earmark.models.hearing.speakers import Voice
from earmark.models.hub import ModelCache
from earmark.models.vad import SileroVad
from earmark.pipeline.audio_buffer import AudioBuffer, Clip
from earmark.pipeline.hearing import acoustics
from earmark.pipeline.hearing.acoustics import Acoustics, AcousticTracker
from earmark.pipeline.speech.loading import fetch_pair
from earmark.pipeline.speech.recogniser import SpeechModel
from earmark.pipeline.speech.transcript import Expectation, joined
from earmark.settings import Settings

Kept = TypeVar("Kept")

_NOTHING = np.zeros(0, np.float32)
UNHEARD = Clip(_NOTHING, [], _NOTHING)
"""Stands in for the audio of a clip that is replayed."""


@dataclass
class Replay(AcousticTracker):
    """Gives what a tracker once found."""

    found: Acoustics
    sample: Voice | None
    seconds: float

    def analyse(self, clip: Clip, after: Audio | None = None) -> Acoustics:
        return self.found

    def voice(self, clip: Clip) -> Voice | None:
        return self.sample


class Clips:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self._settings = settings
        self._vad = SileroVad()
        self._model = fetch_pair(settings.live_model, ModelCache(settings.models), settings.device)
        self._words = folder / f"words-{_digest(self._model, settings.language)}"
        # Other code or other weights would hear something else.
        sources = [*sorted(Path(hearing.__file__).parent.glob("*.*")), Path(acoustics.__file__)]
        sources += sorted(Path(hearing.__file__).parents[1].glob("heads/sounds.*"))
        models = [settings.speaker_model, settings.sound_model, settings.emotion_model]
        self._sounds = folder / f"sounds-{_digest(*models, *map(Path.read_bytes, sources))}"

    def words(self, recording: Recording) -> str:
        def transcribe() -> str:
            expected = Expectation(self._settings.language)
            return joined([self._whisper.transcribe(read(recording.path), expected)]).text

        return _kept(self._words / recording.digest, transcribe)

    def analysis(self, recording: Recording, tracker: AcousticTracker) -> Replay:
        """A clip is one turn, by one speaker."""

        def analyse() -> Replay:
            buffer, audio = AudioBuffer(self._vad.stream()), read(recording.path)
            clip = buffer.clip(0, len(buffer.append(audio)))
            found = tracker.analyse(clip)
            # Only a model of emotion reads the samples again.
            found = found if self._settings.emotion_model else replace(found, speech=_NOTHING)
            return Replay(found, tracker.voice(clip), len(audio) / RATE)

        return _kept(self._sounds / recording.digest, analyse)

    @cached_property
    def _whisper(self) -> SpeechModel:
        """The live model: the careful one would take four times as long over hours of audio."""
        return self._model.load()


def _kept(path: Path, make: Callable[[], Kept]) -> Kept:
    if path.is_file():
        kept: Kept = pickle.loads(path.read_bytes())
        return kept
    made = make()
    write_whole(path, pickle.dumps(made))
    return made


def write_whole(path: Path, content: bytes) -> None:
    """Several runners may share the folder, and any may be stopped."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(f".{os.getpid()}")
    partial.write_bytes(content)
    partial.replace(path)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]
