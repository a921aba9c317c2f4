"""Speech to text: finds the language, transcribes, and lets memory help."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from earmark.errors import InvalidInput
from earmark.models.arrays import TINY
from earmark.models.audio import RATE, Audio
from earmark.models.whisper.model import EncodedAudio, Hypothesis, Whisper
from earmark.pipeline.speech.rescoring import Rescoring
from earmark.pipeline.speech.transcript import Expectation, Transcript, joined
from earmark.text import bare_words

# Sets the scene of a conversation, in which Whisper mishears fewer words. It both asks and tells:
# after a question alone, one statement in twelve is written as a question.
_OPENING = {"en": "Hi. How are you? I am fine."}
_LONGEST_PROMPT = 120
_PEAK = 0.7
# In a longer piece, Whisper may skip a sentence.
_LONGEST_PIECE, _CUT_WITHIN, _FRAME = 14 * RATE, 6 * RATE, RATE // 8
# It also takes a long silence for the end. A frame this far below the loudest is silent.
_LONGEST_SILENCE, _SILENT = 8, 0.01

# Confidence is the geometric mean of the tokens' probabilities. Set with `earmark bench spoken`.
_DOUBTFUL = 0.45
# On a cough or a sneeze Whisper writes a word or two that it does not believe.
_NOISE, _NOISE_TOKENS, _LONGEST_NOISE = 0.33, 5, 3 * RATE
# Below this confidence, the speech may be in another language.
_MAYBE_FOREIGN = 0.7
_SHORTEST_FOREIGN = RATE
# Probabilities of a language. An accent lowers that of English, but seldom singles out another.
_RULED_IN, _RULED_OUT = 0.25, 0.1
_LIKELY, _CERTAIN = 0.7, 0.9
# By how much the log likelihood of an earlier transcript may trail, and it still stands.
_DRAFT_MARGIN = 1.0


class SpeechModel(Protocol):
    """Blocking, and safe to call from several threads at once."""

    def transcribe(self, audio: Audio, expected: Expectation) -> Transcript: ...


@dataclass(frozen=True)
class _Attempt:
    """The audio read as one language."""

    audio: EncodedAudio
    language: str
    prompt: str
    heard: list[Hypothesis]
    suspect: bool = False
    """It sounds like another language, though not enough to be written in it."""

    @property
    def confidence(self) -> float:
        return _confidence(self.heard[0])


@dataclass(frozen=True)
class WhisperRecogniser:
    english: Whisper
    general: Callable[[], Whisper]
    """For other languages. It may be the same model, or be loaded when first needed."""
    screen: Whisper | None = None
    """A small multilingual model, which spares most English speech the general one."""
    rough: bool = False
    """Too small a model to be trusted with the language, a prompt, or its own confidence."""

    def transcribe(self, audio: Audio, expected: Expectation) -> Transcript:
        phrases: list[Transcript] = []
        pieces = list(_pieces(_without_long_silences(audio)))
        if len(pieces) == 1:
            return self._phrase(audio, expected)
        for piece in pieces:
            before = phrases[-1] if phrases else expected.before
            phrases.append(self._phrase(piece, replace(expected, before=before, draft=None)))
        return joined(phrases)

    def _phrase(self, audio: Audio, expected: Expectation) -> Transcript:
        # Whisper's features depend on loudness, and it knows quiet speech less well.
        audio = audio * np.float32(_PEAK / (np.abs(audio).max(initial=0) + TINY))
        language = (expected.draft or expected.before or expected).language
        whisper = self.english if language == "en" else self.general()
        if language not in whisper.languages:
            raise InvalidInput(f"The speech model does not know the language {language!r}")
        encoded = whisper.encode(audio)
        if expected.abandoned():
            return Transcript("", language)
        attempt = _attempt(encoded, language, "" if self.rough else _prompt(language, expected))
        if len(audio) >= _SHORTEST_FOREIGN and not (self.rough or expected.abandoned()):
            attempt = self._in_its_language(attempt, whisper, audio, expected)
        first = attempt.heard[0]
        brief = first.tokens <= _NOISE_TOKENS and len(audio) <= _LONGEST_NOISE
        if not first.text or (brief and attempt.confidence < _NOISE):
            return Transcript("", language)
        best = first if expected.abandoned() else _best(attempt, expected)
        doubtful = attempt.suspect or _confidence(best) < _DOUBTFUL
        confidence = None if self.rough else round(_confidence(best), 3)
        return Transcript(best.text, attempt.language, confidence, doubtful)

    def _in_its_language(
        self, attempt: _Attempt, whisper: Whisper, audio: Audio, expected: Expectation
    ) -> _Attempt:
        assumed, encoded = attempt.language, attempt.audio
        if expected.draft and (expected.draft.confidence or 0) >= _MAYBE_FOREIGN:
            return attempt
        # A multilingual model that is told the wrong language translates, and with confidence.
        if len(whisper.languages) == 1:
            if attempt.confidence >= _MAYBE_FOREIGN:
                return attempt
            if self.screen and self.screen.encode(audio).languages()[assumed] >= _RULED_IN:
                return attempt
            encoded = self.general().encode(audio)
        chances = encoded.languages()
        likeliest = max(chances, key=chances.__getitem__)
        if likeliest == assumed:
            return attempt
        if likeliest == expected.language or chances[likeliest] >= _LIKELY:
            other = _attempt(encoded, likeliest, _prompt(likeliest, expected))
            if _outweighs(other, attempt, chances):
                return other
        return replace(attempt, suspect=chances[assumed] < _RULED_OUT and attempt.confidence < 0.55)


def _outweighs(other: _Attempt, assumed: _Attempt, chances: Mapping[str, float]) -> bool:
    if other.confidence < _DOUBTFUL:
        return False
    return chances[other.language] >= _CERTAIN or other.confidence > assumed.confidence


def _prompt(language: str, expected: Expectation) -> str:
    before = expected.before
    usable = before and before.language == language and not before.doubtful
    said = before.text[-_LONGEST_PROMPT:] if before and usable else ""
    return said or _OPENING.get(language, "")


def _attempt(audio: EncodedAudio, language: str, prompt: str) -> _Attempt:
    heard = audio.decode(language, prompt)
    words = bare_words(heard[0].text)
    # Over a sound that it cannot make out, Whisper recites its prompt.
    if words and f" {' '.join(words)} " in f" {' '.join(bare_words(prompt))} ":
        return _Attempt(audio, language, "", audio.decode(language, ""))
    return _Attempt(audio, language, prompt, heard)


def _best(attempt: _Attempt, expected: Expectation) -> Hypothesis:
    audio, language, prompt, heard = attempt.audio, attempt.language, attempt.prompt, attempt.heard
    best = heard[0]
    draft = expected.draft.text if expected.draft and expected.draft.language == language else ""
    # Sounds are matched by English spelling.
    if language == "en":
        hints = expected.vocabulary.near([each.text for each in heard])
        best = Rescoring(audio, prompt, heard, hints).best()
    if draft and bare_words(draft) != bare_words(best.text):
        (likelihood,) = audio.likelihoods([draft], language, prompt)
        if likelihood > best.likelihood - _DRAFT_MARGIN:
            return Hypothesis(draft, likelihood, best.tokens)
    return best


def _confidence(hypothesis: Hypothesis) -> float:
    return math.exp(hypothesis.likelihood / hypothesis.tokens)


def _without_long_silences(audio: Audio) -> Audio:
    if not len(audio):
        return audio
    peaks = np.maximum.reduceat(np.abs(audio), np.arange(0, len(audio), _FRAME))
    sounding = np.pad(peaks >= _SILENT * peaks.max(), _LONGEST_SILENCE // 2)
    near_sound = np.convolve(sounding, np.ones(_LONGEST_SILENCE + 1), "valid") > 0
    return audio[np.repeat(near_sound, _FRAME)[: len(audio)]]


def _pieces(audio: Audio) -> Iterator[Audio]:
    """Short enough for Whisper, and cut where the audio is quietest."""
    while len(audio) > _LONGEST_PIECE:
        first = _LONGEST_PIECE - _CUT_WITHIN
        levels = np.square(audio[first:_LONGEST_PIECE]).reshape(-1, _FRAME).sum(axis=1)
        cut = first + int(levels.argmin()) * _FRAME + _FRAME // 2
        yield audio[:cut]
        audio = audio[cut:]
    yield audio
