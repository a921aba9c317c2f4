"""Cuts audio to what Whisper transcribes whole."""

from collections.abc import Iterator

import numpy as np

from earmark.models.audio import RATE, Audio

_FRAME = RATE // 16
# Whisper takes a pause for the end, and drops the words after it. These frames stay on each side.
_KEPT_SILENCE = 2
# A frame is silent under twice the level of the quietest tenth, within these shares of the loudest.
_OVER_NOISE, _SILENT_WITHIN = 2, np.array([0.005, 0.08])
# In a longer piece, Whisper may skip a sentence.
_LONGEST_PIECE, _CUT_WITHIN = 14 * RATE, 6 * RATE


def without_long_silences(audio: Audio) -> Audio:
    if not len(audio):
        return audio
    levels = _levels(audio)
    silent = np.clip(_OVER_NOISE * np.percentile(levels, 10), *_SILENT_WITHIN * levels.max())
    sounding = np.pad(levels >= silent, _KEPT_SILENCE)
    near_sound = np.convolve(sounding, np.ones(2 * _KEPT_SILENCE + 1), "valid") > 0
    return audio[np.repeat(near_sound, _FRAME)[: len(audio)]]


def pieces(audio: Audio) -> Iterator[Audio]:
    """Cut where the audio is quietest."""
    while len(audio) > _LONGEST_PIECE:
        first = _LONGEST_PIECE - _CUT_WITHIN
        quietest = int(_levels(audio[first:_LONGEST_PIECE]).argmin())
        cut = first + quietest * _FRAME + _FRAME // 2
        yield audio[:cut]
        audio = audio[cut:]
    yield audio


def _levels(audio: Audio) -> Audio:
    levels: Audio = np.sqrt(np.add.reduceat(np.square(audio), np.arange(0, len(audio), _FRAME)))
    return levels
