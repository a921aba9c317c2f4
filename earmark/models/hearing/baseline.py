"""How a speaker usually sounds, from their recent turns."""

from dataclasses import dataclass
from functools import cached_property
from statistics import median

import numpy as np

from earmark.models.hearing.prosody import Tone

_TURNS = 60
_SETTLED_TURNS = 3
_AT_REST = 35
"""The percentile that stands for calm: feeling raises a voice far more often than it lowers it."""
_LIVELY = 70
_COMMON_RATE, _OWN_RATE_AFTER = 4.6, 6
_SHOUT = Tone(pitch=10, effort=6, level=14)
_DULLEST = -3
"""A raised voice may be this many decibels duller than usual, and still count a little."""


@dataclass(frozen=True)
class Baseline:
    tones: tuple[Tone, ...] = ()
    rates: tuple[float, ...] = ()
    """Syllables a second."""

    @cached_property
    def tone(self) -> Tone | None:
        if not self.tones:
            return None
        rows = [(tone.pitch, tone.effort, tone.level) for tone in self.tones]
        return Tone(*np.percentile(rows, _AT_REST, axis=0).tolist())

    @cached_property
    def lively_pitch(self) -> float:
        """The top of their usual range, or of a housemate's who shares the baseline."""
        return float(np.percentile([tone.pitch for tone in self.tones], _LIVELY))

    @property
    def rate(self) -> float:
        """At first what is common counts as two turns, so that a hurried one sets no standard."""
        return median([*self.rates, *[_COMMON_RATE] * 2 * (len(self.rates) < _OWN_RATE_AFTER)])

    @property
    def settled(self) -> bool:
        return len(self.tones) >= _SETTLED_TURNS

    def extended(self, tone: Tone | None, rate: float | None) -> "Baseline":
        tones = (*self.tones, tone) if tone else self.tones
        rates = (*self.rates, rate) if rate else self.rates
        return Baseline(tones[-_TURNS:], rates[-_TURNS:])


def raising(rise: Tone) -> float:
    """0 to 1, a shout: higher, brighter and louder at once. One alone may be another person."""
    # A microphone's automatic gain hides loudness, so effort beyond a shout's stands in for it.
    brighter = (rise.effort - _DULLEST) / (_SHOUT.effort - _DULLEST)
    louder = max(rise.level / _SHOUT.level, brighter - 1)
    return min(max(min(rise.pitch / _SHOUT.pitch, brighter, louder), 0), 1)
