"""The recent audio of one stream, with the VAD's verdict on each frame."""

from dataclasses import dataclass

import numpy as np

from earmark.models.audio import RATE, Audio
from earmark.models.vad import FRAME, VadStream
from earmark.pipeline.turn_machine import frames

_BEFORE = frames(2000)
MAX_PRE_ROLL_MS = 2000


def seconds(position: int) -> float:
    return position * FRAME / RATE


@dataclass(frozen=True)
class Clip:
    """A turn's audio so far, from its pre-roll on. Its length is a whole number of frames."""

    audio: Audio
    speech: list[float]
    """The probability of speech in each frame."""
    before: Audio
    """Up to two seconds of the room since the last turn."""

    def part(self, start: int, end: int) -> "Clip":
        audio = self.audio[start * FRAME : end * FRAME]
        return Clip(audio, self.speech[start:end], self.before if start == 0 else self.before[:0])


class AudioBuffer:
    """Positions count frames since the stream began, as in the turn machine."""

    def __init__(self, vad: VadStream) -> None:
        self._vad = vad
        self._first = 0
        self._frames: list[Audio] = []
        self._speech: list[float] = []
        self._rest = np.zeros(0, np.float32)

    def append(self, audio: Audio) -> list[tuple[float, float]]:
        """The probability of speech and the loudness of each frame that `audio` completes."""
        joined = np.concatenate([self._rest, audio])
        whole = len(joined) // FRAME * FRAME
        rows, self._rest = joined[:whole].reshape(-1, FRAME), joined[whole:]
        speech = self._vad(rows)
        self._frames.extend(rows)
        self._speech.extend(speech)
        return list(zip(speech, np.square(rows).mean(axis=1).tolist(), strict=True))

    def clip(self, start: int, end: int) -> Clip:
        speech = self._speech[start - self._first : end - self._first]
        return Clip(self.audio(start, end), speech, self.audio(start - _BEFORE, start))

    def audio(self, start: int, end: int) -> Audio:
        rows = self._frames[max(start - self._first, 0) : max(end - self._first, 0)]
        return np.concatenate([self._rest[:0], *rows])

    def drop_before(self, position: int) -> None:
        count = max(position - self._first, 0)
        del self._frames[:count], self._speech[:count]
        self._first += count

    def drop_idle(self, position: int) -> None:
        """Between turns, keep only what a turn that started at `position` could need."""
        self.drop_before(position - frames(MAX_PRE_ROLL_MS + 200) - _BEFORE)
