"""What Earmark asks of Whisper, whichever engine runs it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from earmark.models.arrays import Floats
from earmark.models.audio import RATE, Audio

SAMPLES_PER_STATE = 320
FULL_WINDOW = 30 * RATE
TAIL_SPEECH = Path(__file__).with_name("tail.ogg")
"""Stock Whisper encodes 30 s however short the turn. On a shorter window alone its decoder loops,
because it has never seen audio without a long silent ending. So a turn is encoded at its own
length, and a sample of the ending of this recording's full window is spliced on. The window must
begin with speech: the ending of pure silence nearly doubles the word error rate.
"""
TAIL_STARTS = 170
BEAM_SIZE = 4

_MIN_WINDOW = 2 * RATE
_MARGIN = RATE // 5
_TOKENS_PER_S = {"en": 6}
_TOKENS_PER_S_ELSEWHERE = 12
# Whisper writes sounds as subtitles do: [music], (coughs), *sighs*.
_CAPTION = re.compile(r"\[[^\]]*\]?|\([^)]*\)|\*[^*]*\*|[♪\ufffd]")
_LOOP = re.compile(r"(\D{2,60}?)\1{3,}")


@dataclass(frozen=True)
class Hypothesis:
    """One way to write the audio. Likelihoods are natural logarithms of probabilities."""

    text: str
    likelihood: float
    tokens: int


class EncodedAudio(Protocol):
    """For one thread. A prompt is text that the model takes to have been said just before."""

    def languages(self) -> Mapping[str, float]:
        """The probability of each. Only a multilingual model can say."""

    def decode(self, language: str, prompt: str) -> list[Hypothesis]:
        """At least one, the likeliest first."""

    def likelihoods(
        self, texts: Sequence[str], language: str, prompt: str, *, ended: bool = True
    ) -> list[float]:
        """Of each text being the whole transcript, or without `ended`, its beginning."""

    def token_count(self, word: str) -> int:
        """A common word is one token. One that is spelt by its sound takes several."""


class Whisper(Protocol):
    """Blocking, and safe to call from several threads at once."""

    @property
    def languages(self) -> Collection[str]: ...

    def encode(self, audio: Audio) -> EncodedAudio:
        """Up to 30 s."""

    def states(self, audio: Audio) -> Floats:
        """What the encoder makes of a short sound alone: a batch of one, a state every 20 ms."""


def window_for(audio: Audio) -> int:
    """In samples, and a whole number of states."""
    window = min(max(len(audio) + _MARGIN, _MIN_WINDOW), FULL_WINDOW)
    return window - window % SAMPLES_PER_STATE


def most_tokens(samples: int, language: str) -> int:
    """More than anyone can say in that time is a decoder that loops."""
    return min(8 + samples * _TOKENS_PER_S.get(language, _TOKENS_PER_S_ELSEWHERE) // RATE, 220)


def hypothesis(text: str, likelihood: float, tokens: int) -> Hypothesis:
    """A decoder that loops is sure of each repeat, which must not count in its favour."""
    looped = sum(len(loop[0]) for loop in _LOOP.finditer(text)) / max(len(text), 1)
    return Hypothesis(tidy(text), likelihood - 2 * looped * tokens, tokens)


def tidy(text: str) -> str:
    """Without captions and decoder loops. Empty if no word is left."""
    text = " ".join(_LOOP.sub(r"\1", _CAPTION.sub(" ", text)).split())
    return text if any(character.isalnum() for character in text) else ""
