"""Speech to text: finds the language, transcribes, and lets memory help."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Protocol

import numpy as np

from earmark.errors import InvalidInput
from earmark.models.arrays import TINY
from earmark.models.audio import RATE, Audio
from earmark.models.whisper.model import EncodedAudio, Hypothesis, Whisper
from earmark.pipeline.speech import cutting
from earmark.pipeline.speech.rescoring import Rescoring
from earmark.pipeline.speech.transcript import Expectation, Transcript, joined
from earmark.text import bare_words

# Sets the scene of a conversation, in which Whisper mishears fewer words. It both asks and tells:
# after a question alone, one statement in twelve is written as a question.
_OPENING = {"en": "Hi. How are you? I am fine."}
_LONGEST_PROMPT = 120
_PEAK = 0.7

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
        pieces = list(cutting.pieces(cutting.without_long_silences(audio)))
        if len(pieces) == 1:
            return self._phrase(pieces[0], expected)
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
        likeliest = max(chances, key=chances.__getitem__, default=assumed)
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
        drafts = [draft, _punctuated_like(best.text, draft)]
        likelihood, draft = max(
            zip(audio.likelihoods(drafts, language, prompt), drafts, strict=True)
        )
        if likelihood > best.likelihood - _DRAFT_MARGIN:
            return Hypothesis(draft, likelihood, best.tokens)
    return best


def _punctuated_like(model: str, draft: str) -> str:
    """So that a draft is judged by its words, and not by a stop at the end of each phrase."""
    theirs, own = model.split(), draft.split()
    old, new = ([" ".join(bare_words(word)) for word in words] for words in (theirs, own))
    changes = SequenceMatcher(None, old, new).get_opcodes()
    runs = (theirs[a:b] if kind == "equal" else own[c:d] for kind, a, b, c, d in changes)
    return " ".join(word for run in runs for word in run)


def _confidence(hypothesis: Hypothesis) -> float:
    return math.exp(hypothesis.likelihood / hypothesis.tokens)
