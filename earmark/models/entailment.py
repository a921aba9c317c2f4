"""Whether one sentence follows from another, or contradicts it."""

from typing import NamedTuple, Protocol

import numpy as np

from earmark.models.arrays import softmax
from earmark.models.encoder import Encoder
from earmark.models.hub import ModelCache

_MODEL = "cross-encoder/nli-MiniLM2-L6-H768"


class Inference(NamedTuple):
    """Probabilities."""

    contradiction: float
    entailment: float
    neutral: float


class Entailment(Protocol):
    def infer(self, premise: str, hypothesis: str) -> Inference: ...


class CrossEncoderEntailment:
    """About 12 ms a pair, so callers ask only when cheaper evidence leaves the matter open."""

    def __init__(self, cache: ModelCache) -> None:
        self.encoder = Encoder(_MODEL, cache, max_tokens=128)

    def infer(self, premise: str, hypothesis: str) -> Inference:
        encoder = self.encoder
        first = encoder.states(encoder.tokenizer.encode(premise, hypothesis))[0]
        scores = encoder.linear(
            "classifier.out_proj", np.tanh(encoder.linear("classifier.dense", first))
        )
        labels = encoder.config["id2label"]
        return Inference(**{labels[str(i)]: float(p) for i, p in enumerate(softmax(scores))})
