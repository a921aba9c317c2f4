"""Turn-taking: speech probabilities in, events out. No I/O, and no clock but the audio's.

Every position is a count of frames since the stream began.
"""

import math
from collections import deque
from dataclasses import dataclass
from typing import Literal

from earmark.memory.types import Eagerness
from earmark.models.audio import RATE
from earmark.models.vad import FRAME

FRAME_MS = FRAME * 1000 // RATE

Phase = Literal["listening", "speech_tail", "anticipation", "searching", "reply"]


def frames(ms: int) -> int:
    return -(-ms // FRAME_MS)


MAX_TURN_S = 60

_ONSET = frames(64)
# Silence after which the last transcript pass starts. Any shorter, and it starts inside words.
_TAIL = frames(64)
_PHASES: dict[int, Phase] = {frames(200): "anticipation", frames(400): "searching"}
# A phrase is transcribed while the next is spoken, so the wait at the end of a long turn is that
# of its last phrase. Short phrases lose context, and long ones time (`earmark bench latency`).
_MIN_PHRASE = frames(2500)
_MAX_PHRASE = frames(6000)
_PHRASE_PAUSE = frames(128)
_CUT_WITHIN = frames(2000)
# Speech ends at a lower probability than it starts at, so that a soft syllable is no pause.
_HYSTERESIS = 0.15
# The end-of-turn model learnt from speech that is followed by this much silence.
_JUDGED_AFTER = frames(200)
# Chances that a turn is finished (`earmark bench spoken --tuning`).
_CLEARLY, _PROBABLY, _HARDLY = 0.85, 0.5, 0.1


@dataclass(frozen=True)
class Patience:
    """How long a pause may last, by how finished the turn seems."""

    finished_ms: int
    usual_ms: int
    unfinished_ms: int

    def silence_ms(self, finished: float) -> int:
        if finished >= _PROBABLY:
            return self.finished_ms if finished >= _CLEARLY else self.usual_ms
        doubt = math.log(_PROBABLY / max(finished, _HARDLY)) / math.log(_PROBABLY / _HARDLY)
        return round(self.usual_ms + doubt * (self.unfinished_ms - self.usual_ms))


PATIENCE: dict[Eagerness, Patience] = {
    "high": Patience(250, 300, 2000),
    "medium": Patience(280, 500, 4000),
    "low": Patience(600, 1000, 8000),
}


@dataclass(frozen=True)
class TurnRules:
    silence_ms: int | None = 500
    """None leaves the end of a turn to the caller."""
    pre_roll_ms: int = 300
    threshold: float = 0.5
    patience: Patience | None = None
    """With this, `silence_ms` holds only for a pause that is not judged."""


@dataclass(frozen=True)
class Started:
    start: int
    """Includes the pre-roll."""
    speech_start: int


@dataclass(frozen=True)
class Paused:
    """If speech does not resume, the turn's words lie before `end`."""

    end: int


@dataclass(frozen=True)
class Resumed:
    speech_start: int


@dataclass(frozen=True)
class Reached:
    phase: Phase


@dataclass(frozen=True)
class Judgeable:
    """Enough of the pause has been heard to judge whether the turn is finished."""


@dataclass(frozen=True)
class JudgementDue:
    """A finished turn would end here. Call `judge` before the next frame."""


@dataclass(frozen=True)
class PhraseEnded:
    """The turn goes on. Its next phrase begins at `next_start`."""

    end: int
    next_start: int


@dataclass(frozen=True)
class Ended:
    end: int
    """The `end` of the last pause, if the turn ended in one."""
    speech_end: int
    cut: bool = False
    """The turn reached its limit in mid-speech, and another starts at `end`."""


TurnEvent = Started | Paused | Resumed | Reached | Judgeable | JudgementDue | PhraseEnded | Ended


class TurnMachine:
    def __init__(self, rules: TurnRules) -> None:
        self.rules = rules
        self.position = 0
        self._start: int | None = None
        self._phrase_start = 0
        self._earliest = 0
        self._voiced = 0
        self._speech_end = 0
        self._paused = False
        self._judged_ms: int | None = None
        """The silence that ends the turn, once the present pause has been judged."""
        self._levels: deque[float] = deque(maxlen=_CUT_WITHIN)

    def feed(self, speech: float, level: float) -> list[TurnEvent]:
        """The next frame's probability of speech and its loudness."""
        self.position += 1
        self._levels.append(level)
        self._voiced = self._voiced + 1 if speech >= self.rules.threshold else 0
        if self._start is None:
            return self._idle()
        if self._paused:
            events = self._in_pause()
        else:
            events = self._in_speech(speech >= max(self.rules.threshold - _HYSTERESIS, 0.01))
        if self._start is not None and self.position - self._start >= frames(MAX_TURN_S * 1000):
            events += self._cut()
        return events

    def judge(self, finished: float) -> list[TurnEvent]:
        """The chance that the speaker has finished, which sets how long this pause may last."""
        if not (self._in_a_pause and self.rules.patience):
            return []
        self._judged_ms = self.rules.patience.silence_ms(finished)
        return self._end_if_silent()

    @property
    def held_for_ms(self) -> int | None:
        """How much more silence is awaited, if only a judgement has kept the turn from ending."""
        silent, usual = self.position - self._speech_end, self.rules.silence_ms
        if not self._in_a_pause or self._judged_ms is None or silent < frames(usual or 0):
            return None
        return max(self._judged_ms - silent * FRAME_MS, 0)

    @property
    def _in_a_pause(self) -> bool:
        return self._start is not None and self._paused

    def finish(self) -> Ended | None:
        """End the turn now, if there is one."""
        if self._start is None:
            self._earliest, self._voiced = self.position, 0
            return None
        return self._end()

    def _idle(self) -> list[TurnEvent]:
        if self._voiced < _ONSET:
            return []
        speech_start = self.position - _ONSET
        start = max(speech_start - frames(self.rules.pre_roll_ms), self._earliest)
        self._start = self._phrase_start = start
        self._speech_end, self._paused = self.position, False
        return [Started(start, max(speech_start, start))]

    def _in_speech(self, speaking: bool) -> list[TurnEvent]:
        if speaking:
            self._speech_end = self.position
            if self.position - self._phrase_start >= _MAX_PHRASE:
                self._phrase_start = self._quietest()
                return [PhraseEnded(self._phrase_start, self._phrase_start)]
        elif self.position - self._speech_end >= _TAIL:
            self._paused, self._judged_ms = True, None
            return [Paused(self.position)]
        return []

    def _in_pause(self) -> list[TurnEvent]:
        silent = self.position - self._speech_end
        if self._voiced >= _ONSET:
            return self._resume(silent - _ONSET)
        events: list[TurnEvent] = [Reached(_PHASES[silent])] if silent in _PHASES else []
        if patience := self.rules.patience:
            if silent == _JUDGED_AFTER:
                events.append(Judgeable())
            if silent == frames(patience.finished_ms):
                events.append(JudgementDue())
        return events + self._end_if_silent()

    def _end_if_silent(self) -> list[TurnEvent]:
        limit = self.rules.silence_ms
        if limit is not None and self.rules.patience and self._judged_ms is not None:
            limit = self._judged_ms
        # A voiced frame may be the start of more speech: the next one decides.
        if limit is None or self.position - self._speech_end < frames(limit) or self._voiced:
            return []
        return [self._end()]

    def _resume(self, silent: int) -> list[TurnEvent]:
        events: list[TurnEvent] = [Resumed(self.position - _ONSET)]
        pause_at = self._speech_end + _TAIL
        if silent >= _PHRASE_PAUSE and pause_at - self._phrase_start >= _MIN_PHRASE:
            self._phrase_start = max(pause_at, self.position - _ONSET - frames(300))
            events.insert(0, PhraseEnded(pause_at, self._phrase_start))
        self._speech_end, self._paused = self.position, False
        return events

    def _cut(self) -> list[TurnEvent]:
        if self._paused:
            return [self._end()]
        at = self._start = self._phrase_start = max(self._quietest(), self._phrase_start)
        self._speech_end = max(self._speech_end, at)
        return [Ended(at, at, cut=True), Started(at, at)]

    def _end(self) -> Ended:
        end = self._speech_end + _TAIL if self._paused else self.position
        self._start, self._earliest, self._voiced = None, self.position, 0
        return Ended(end, self._speech_end)

    def _quietest(self) -> int:
        """The recent frame that is least likely to lie inside a word."""
        levels = list(self._levels)
        return self.position - len(levels) + levels.index(min(levels))
