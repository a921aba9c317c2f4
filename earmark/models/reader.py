"""Extractive question answering: is the answer in this text?"""

from typing import NamedTuple, Protocol

import numpy as np

from earmark.models.encoder import Encoder
from earmark.models.hub import ModelCache

# The thresholds of answering were set on this model's scores, so it is not a setting.
_REPO = "deepset/tinyroberta-squad2"
_MAX_TOKENS = 128
_UNREAD = -20.0


class Span(NamedTuple):
    text: str
    margin: float
    """How far it outscores "no answer", in logits."""


class SpanReader(Protocol):
    """Safe to share between threads."""

    def read(self, question: str, passage: str) -> Span:
        """The best answer in the passage."""


class SquadReader:
    def __init__(self, cache: ModelCache) -> None:
        self._encoder = Encoder(_REPO, cache, max_tokens=_MAX_TOKENS)
        self.read("Is it warm?", "It is.")

    def read(self, question: str, passage: str) -> Span:
        encoding = self._encoder.tokenizer.encode(question, passage)
        own = np.flatnonzero([part == 1 for part in encoding.sequence_ids])
        if not len(own):
            return Span("", _UNREAD)
        logits = self._encoder.linear("qa_outputs", self._encoder.states(encoding))
        scores = np.maximum.accumulate(logits[own, 0]) + logits[own, 1]
        last = int(scores.argmax())
        first = int(logits[own[: last + 1], 0].argmax())
        text = passage[encoding.offsets[own[first]][0] : encoding.offsets[own[last]][1]]
        return Span(text, float(scores[last] - logits[0].sum()))
