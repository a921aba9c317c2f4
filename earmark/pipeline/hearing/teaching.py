"""Enrols a voice, or teaches a sound, from audio files. Only vectors are kept."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO

import numpy as np

from earmark.errors import InvalidInput
from earmark.memory.voices.roster import Roster, Speaker
from earmark.memory.voices.sounds import TaughtSound, TaughtSounds
from earmark.models.arrays import Floats
from earmark.models.audio import RATE, Audio
from earmark.models.hearing.sounds import BLOCK
from earmark.models.hearing.speakers import voice_in
from earmark.models.vad import Vad
from earmark.pipeline.audio_buffer import AudioBuffer
from earmark.pipeline.decoding import decode
from earmark.pipeline.hearing.acoustics import speech_in
from earmark.pipeline.hearing.models import HearingModels

_MOST_FILES = 20
_LONGEST = 60 * RATE
_LEAST_SPEECH_S = 1.0


@dataclass(frozen=True)
class Teacher:
    """Blocking. Reads the first minute of each file."""

    roster: Roster
    sounds: TaughtSounds
    models: HearingModels
    vad: Vad

    def enrol(self, user: str, speaker: str, files: Sequence[BinaryIO]) -> Speaker:
        self.roster.require_consent(user)
        speech = np.concatenate([self._speech(audio) for audio in _read(files)])
        voice = voice_in(speech, self.models.speakers)
        if voice is None or voice.seconds < _LEAST_SPEECH_S:
            raise InvalidInput(
                f"Only {len(speech) / RATE:.1f} s of speech was heard. A voiceprint needs "
                f"{_LEAST_SPEECH_S:.0f} s at the least, and is best from 10 s."
            )
        return self.roster.enrol(user, speaker, self.models.speakers.name, voice)

    def teach(self, user: str, label: str, files: Sequence[BinaryIO]) -> TaughtSound:
        vectors = [self._background(audio, number) for number, audio in enumerate(_read(files), 1)]
        return self.sounds.add(user, label, self.models.sounds.name, vectors)

    def _speech(self, audio: Audio) -> Audio:
        buffer = AudioBuffer(self.vad.stream())
        return speech_in(buffer.clip(0, len(buffer.append(audio))))

    def _background(self, audio: Audio, number: int) -> Floats:
        starts = range(0, max(len(audio) - BLOCK, 0) + 1, RATE)
        loudest = max((audio[start : start + BLOCK] for start in starts), key=lambda a: a @ a)
        # A knock or a beep can be shorter than the tagger's reach.
        padded = np.pad(loudest, (0, max(RATE - len(loudest), 0)))
        background = self.models.sounds.hear(padded).background
        if background is None:
            raise InvalidInput(f"Clip {number} holds nothing but speech or a quiet room")
        return background


def _read(files: Sequence[BinaryIO]) -> list[Audio]:
    if not 1 <= len(files) <= _MOST_FILES:
        raise InvalidInput(f"Send between 1 and {_MOST_FILES} audio files, not {len(files)}")
    return [_beginning(file) for file in files]


def _beginning(file: BinaryIO) -> Audio:
    parts, length = [np.zeros(0, np.float32)], 0
    for part in decode(file):
        parts.append(part)
        length += len(part)
        if length >= _LONGEST:
            break
    return np.concatenate(parts)
