"""Whether one sentence follows from another, or contradicts it."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from earmark.models.arrays import Floats, softmax
from earmark.models.encoder import Encoder
from earmark.models.hub import ModelCache

REPO = "cross-encoder/nli-MiniLM2-L6-H768"
ADAPTER = Path(__file__).parent / "heads" / "talk.npz"
MAX_TOKENS, ADAPTED_LAYERS = 128, 3


class Inference(NamedTuple):
    """Probabilities."""

    contradiction: float
    entailment: float
    neutral: float


class Entailment(Protocol):
    def infer(self, premise: str, hypothesis: str) -> Inference: ...

    def outdates(self, later: str, earlier: str) -> float:
        """The probability that one speaker's earlier words no longer hold, after the later."""

    def answers(self, said: str, question: str) -> Inference:
        """Of a yes-or-no question by the same speaker. Entailment is yes, and contradiction no."""


class CrossEncoderEntailment:
    """About 12 ms a pair, so callers ask only when cheaper evidence leaves the matter open.

    training/entailment tunes the adapter with which it reads talk.
    """

    def __init__(self, cache: ModelCache) -> None:
        self.encoder = Encoder(REPO, cache, max_tokens=MAX_TOKENS, adaptable=ADAPTED_LAYERS)
        with np.load(ADAPTER) as file:
            self._talk = {name: file[name].astype(np.float32) for name in file}

    def infer(self, premise: str, hypothesis: str) -> Inference:
        return self._read(premise, hypothesis, None)

    def outdates(self, later: str, earlier: str) -> float:
        return self._read(later, as_statement(earlier), self._talk).contradiction

    def answers(self, said: str, question: str) -> Inference:
        return self._read(said, as_question(question), self._talk)

    def _read(
        self, premise: str, hypothesis: str, adapter: Mapping[str, Floats] | None
    ) -> Inference:
        encoder = self.encoder
        first = encoder.states(encoder.tokenizer.encode(premise, hypothesis), adapter)[0]
        scores = encoder.linear(
            "classifier.out_proj", np.tanh(encoder.linear("classifier.dense", first))
        )
        labels = encoder.config["id2label"]
        return Inference(**{labels[str(i)]: float(p) for i, p in enumerate(softmax(scores))})


def as_statement(text: str) -> str:
    """The last mark tells the adapter's two tasks apart."""
    return f"{text.rstrip(' .!?')}."


def as_question(text: str) -> str:
    return f"{text.rstrip(' .!?')}?"
