"""How the speaker of one English clause feels, and about which of its words.

Two linear heads on the entailment model's states, trained by training/persona/train_appraisal.py.
That model already knows that "it wears me out" denies "I feel good", and who "I" is. A third head,
on the embedder, spares it the clauses that are plainly matter of fact.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import numpy as np

from earmark.models.arrays import Floats, softmax
from earmark.models.embedder import Embedder
from earmark.models.encoder import Encoder
from earmark.models.hearing.feeling import NEUTRAL, Feeling
from earmark.models.hearing.word_emotion import FEELINGS, WordEmotion
from earmark.models.syntax import Word

WEIGHTS = Path(__file__).parent / "heads" / "appraisal.npz"
HYPOTHESIS = "I feel good about it."

VALENCES = {
    **{label: valence for label, (valence, _) in FEELINGS.items() if valence},
    "averse": -0.7,
    "lonely": -0.7,
    NEUTRAL: 0.0,
}
"""The labels of a feeling that has a target. Surprise and confusion have no sign, so are none."""

_DEPS = "nsubj nsubjpass csubj dobj pobj attr xcomp pcomp compound poss appos conj ccomp npadvmod"
_PARTS = "NOUN PROPN PRON VERB"
_FIRST_PERSON = ("i", "me", "we", "us", "my", "myself")
_FAINT = -1.5
"""Log-odds. Set on the tuning cases of `bench persona`."""
_CLITIC = re.compile(r"n't|'\w*|[,;:.!?]+")


@dataclass(frozen=True)
class Appraisal:
    emotion: str
    """One of `VALENCES`."""
    confidence: float
    """That a feeling of this sign is there."""
    topic: Word | None
    """The head of what the feeling is about. In a neutral clause, what the clause is about."""


class Appraiser(Protocol):
    def may_feel(self, clause: Sequence[Word]) -> bool:
        """False if it is plainly neutral. This takes a fifth of the time of `appraise`."""

    def appraise(self, clause: Sequence[Word], sure: float) -> Appraisal:
        """Neutral unless a feeling is at least `sure`."""


class Features:
    """What the heads see of a clause. About 15 ms."""

    def __init__(self, encoder: Encoder, word_emotion: WordEmotion) -> None:
        self._encoder = encoder
        self.word_emotion = word_emotion

    def __call__(self, clause: Sequence[Word]) -> tuple[Floats, Floats]:
        """A vector for the clause, and a row for each of its words."""
        text, ends = written(clause)
        encoding = self._encoder.tokenizer.encode(text, HYPOTHESIS)
        states = self._encoder.states(encoding)
        places = [encoding.char_to_token(end - 1) for end in ends]
        of_words = np.array([states[at] if at else np.zeros_like(states[0]) for at in places])
        asked = states[[at for at, part in enumerate(encoding.sequence_ids) if part == 1]]
        felt = _reading(self.word_emotion.read(text))
        whole = np.concatenate([states[0], of_words.mean(axis=0), asked.mean(axis=0), felt])
        grammar = np.array([_grammar(word, clause) for word in clause])
        return whole.astype(np.float32), np.hstack([of_words, grammar]).astype(np.float32)


class AppraisalHead:
    """Safe to share between threads."""

    def __init__(self, features: Features, embedder: Embedder) -> None:
        """`embedder` must be the MiniLM that the heads for text were trained on."""
        self._features = features
        self._embedder = embedder
        with np.load(WEIGHTS) as file:
            self._labels: list[str] = file["labels"].tolist()
            self._weights = {name: file[name] for name in file if name != "labels"}
        self._signs = np.sign([VALENCES[label] for label in self._labels])

    def may_feel(self, clause: Sequence[Word]) -> bool:
        # The screen learnt from whole sentences, and from fewer ways to feel than the quick head.
        return (
            _subject(clause) is None
            or bool(self._linear("screen", at_a_glance(clause, self._embedder))[0] > 0)
            or FEELINGS[self._features.word_emotion.read(written(clause)[0]).label][0] != 0
        )

    def appraise(self, clause: Sequence[Word], sure: float) -> Appraisal:
        whole, words = self._features(clause)
        signs = softmax(self._linear("sign", whole))
        sign = 1 if signs[2] > signs[0] else -1
        confidence = float(signs[sign + 1])
        scores = np.where(self._signs == sign, self._linear("emotion", whole), -np.inf)
        emotion = self._labels[scores.argmax()] if confidence >= sure else NEUTRAL
        pointed = self._linear("topic", words)[:, 0]
        # "The X is wonderful" has to be about something. "I feel wonderful" need not be.
        needed = emotion != NEUTRAL and not _is_of_speaker(clause)
        topic = clause[int(pointed.argmax())] if pointed.max() > (_FAINT if needed else 0) else None
        return Appraisal(emotion, round(confidence, 3), topic)

    def _linear(self, head: str, inputs: Floats) -> Floats:
        outputs: Floats = inputs @ self._weights[f"{head}.weight"].T + self._weights[f"{head}.bias"]
        return outputs


def at_a_glance(clause: Sequence[Word], embedder: Embedder) -> Floats:
    """What the screening head sees."""
    states = embedder.encode(written(clause)[0]).states
    return np.concatenate([states.mean(axis=0), states.max(axis=0), states.min(axis=0)])


def written(clause: Sequence[Word]) -> tuple[str, list[int]]:
    """The clause as a sentence, and where each word ends in it."""
    text, ends = "", []
    for word in clause:
        space = " " if text and not _CLITIC.fullmatch(word.lower) else ""
        text += space + ("I" if word.lower == "i" else word.text)
        ends.append(len(text))
    return f"{text[0].upper()[0]}{text[1:]}.", ends


def _reading(feeling: Feeling) -> list[float]:
    named = [float(feeling.label == label) for label in FEELINGS]
    return [max(feeling.valence, 0), min(feeling.valence, 0), *named]


def _subject(clause: Sequence[Word]) -> Word | None:
    return next((each for each in clause if each.dep.startswith(("nsubj", "csubj"))), None)


def _is_of_speaker(clause: Sequence[Word]) -> bool:
    subject = _subject(clause)
    return subject is None or subject.lower in _FIRST_PERSON


def _grammar(word: Word, clause: Sequence[Word]) -> list[float]:
    """The word's role, which means one thing after "I" and another after any other subject."""
    of_speaker = _is_of_speaker(clause)
    roles = [word.dep == dep for dep in _DEPS.split()]
    return [
        *(float(role and of_speaker) for role in roles),
        *(float(role and not of_speaker) for role in roles),
        *(float(word.pos == part) for part in _PARTS.split()),
        float(word.lower in _FIRST_PERSON),
        float(word.kind == "time"),
        float(word.kind not in ("", "time")),
        float(any(child.dep == "poss" for child in word.children)),
        float(any(child.lower == "the" for child in word.children)),
        float(any(child.lower in ("a", "an") for child in word.children)),
    ]
