"""Cuts a recording's turns where the voice changes."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from earmark.models.hearing.speakers import Diarizer
from earmark.pipeline.audio_buffer import seconds
from earmark.pipeline.hearing.acoustics import is_speech
from earmark.pipeline.hearing.interface import Segment
from earmark.pipeline.turn_machine import frames

_PAUSE = frames(96)
_SHORTEST_PIECE = frames(400)
_CUT_WITHIN = frames(200)
_NOBODY = -1


def split_by_voice(turns: Sequence[Segment], diarizer: Diarizer) -> list[Segment]:
    """The turns are diarized together: one at a time, they are too short to compare."""
    speech = np.concatenate([is_speech(turn.clip) for turn in turns])
    audio = np.concatenate([turn.clip.audio for turn in turns])
    voices = np.full(len(speech), _NOBODY)
    for stretch in diarizer.diarize(audio, _spans(speech)):
        first, last = (round(time / seconds(1)) for time in (stretch.start_s, stretch.end_s))
        voices[first:last] = stretch.voice
    voices[~speech] = _NOBODY
    ends = np.cumsum([len(turn.clip.speech) for turn in turns])[:-1]
    return [
        segment
        for turn, its_voices in zip(turns, np.split(voices, ends), strict=True)
        for segment in _cut(turn, its_voices)
    ]


def _spans(speech: NDArray[np.bool_]) -> list[tuple[float, float]]:
    spoken = np.flatnonzero(speech)
    runs = np.split(spoken, np.flatnonzero(np.diff(spoken) > _PAUSE) + 1)
    return [(seconds(int(run[0])), seconds(int(run[-1]) + 1)) for run in runs if len(run)]


def _cut(turn: Segment, voices: NDArray[np.int_]) -> list[Segment]:
    spoken = np.flatnonzero(voices != _NOBODY)
    runs = np.split(spoken, np.flatnonzero(np.diff(voices[spoken])) + 1)
    # A word or two cannot be transcribed alone, and stays with its neighbours.
    runs = [run for run in runs if len(run) >= _SHORTEST_PIECE] or [max(runs, key=len)]
    cuts, speaking = [0], [int(voices[runs[0][0]]) if len(spoken) else _NOBODY]
    power = np.square(turn.clip.audio).reshape(len(voices), -1).mean(axis=1)
    for earlier, later in pairwise(runs):
        if voices[later[0]] != speaking[-1]:
            cuts.append(_quietest(power, int(earlier[-1]) + 1, int(later[0])))
            speaking.append(int(voices[later[0]]))
    return [
        Segment(
            turn.start + first,
            turn.clip.part(first, last),
            turn.after if last == len(voices) else turn.after[:0],
            voice,
        )
        for (first, last), voice in zip(pairwise([*cuts, len(voices)]), speaking, strict=True)
    ]


def _quietest(power: NDArray[np.float32], end: int, next_start: int) -> int:
    """Between two voices, the frame that is least likely to lie inside a word."""
    if next_start - end >= _PAUSE:
        return (end + next_start) // 2
    first = end - _CUT_WITHIN + 1
    return first + int(power[first : next_start + _CUT_WITHIN - 1].argmin())
