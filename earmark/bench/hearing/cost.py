"""The CPU time that hearing takes of a live turn."""

from collections.abc import Callable
from time import thread_time
from typing import ParamSpec, TypeVar

import numpy as np

from earmark.bench.hearing.data import Data, read
from earmark.bench.hearing.rig import Row, padded
from earmark.memory.store.users import Profile
from earmark.models.audio import RATE
from earmark.models.embedder import Embedder
from earmark.pipeline.assemble import Pipeline
from earmark.pipeline.recorded_turns import find_turns
from earmark.pipeline.turn_machine import frames

_WORK_AHEAD_EVERY = frames(500)
_WORDS = "I'm meeting my sister at the station at {} o'clock, and I can't wait to see her."

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def cost(pipeline: Pipeline, embedder: Embedder, profile: Profile, data: Data) -> list[Row]:
    """Calls hearing as a socket does, for two readers in one conversation."""
    clips = [path for paths in list(data.readers().values())[:2] for path in paths]
    turns = list(find_turns((padded(read(path)) for path in clips), pipeline.perception.vad))
    ahead: list[float] = []
    reading_ms: list[float] = []
    keeping_ms: list[float] = []
    for number, turn in enumerate(turns):
        hearing, clip, text = pipeline.perception.hearing.turn(profile, "talk"), turn.clip, _WORDS
        for end in [*range(_WORK_AHEAD_EVERY, len(clip.speech), _WORK_AHEAD_EVERY), None]:
            _timed(ahead, hearing.advance, clip.part(0, end) if end else clip)
        # Recall needs the same encoding, and the two share it.
        embedder.encode(text := text.format(number))
        _timed(keeping_ms, hearing.keep, _timed(reading_ms, hearing.read, clip, text))
    spoken_s = sum(len(turn.clip.audio) for turn in turns) / RATE
    return [
        Row("CPU for each second of a turn, while it is spoken", f"{sum(ahead) / spoken_s:.0f} ms"),
        Row("CPU once its words are known", _spread(reading_ms)),
        Row("CPU at its commit", _spread(keeping_ms)),
    ]


def _timed(
    into: list[float],
    call: Callable[Arguments, Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    began = thread_time()
    result = call(*args, **kwargs)
    into.append((thread_time() - began) * 1000)
    return result


def _spread(ms: list[float]) -> str:
    median, high = np.percentile(ms, [50, 95])
    return f"{median:.1f} ms, p95 {high:.1f} ms"
