"""Extractive question answering: is the answer in this text?"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from earmark.models.encoder import Encoder
from earmark.models.hub import ModelCache

# The sufficiency head was fitted to this model's scores, so it is not a setting.
_REPO = "deepset/tinyroberta-squad2"
_MAX_TOKENS = 96
_UNREAD = -20.0


class Span(NamedTuple):
    text: str
    margin: float
    """How far it outscores "no answer", in logits."""


class SpanReader(Protocol):
    """Safe to share between threads."""

    def read(self, question: str, passages: Sequence[str]) -> list[Span]:
        """The best answer in each passage. They are read in one pass, in which they compete."""


class SquadReader:
    def __init__(self, cache: ModelCache) -> None:
        self._encoder = Encoder(_REPO, cache, max_tokens=_MAX_TOKENS)
        self.read("Is it warm?", ["It is."])

    def read(self, question: str, passages: Sequence[str]) -> list[Span]:
        context = " ".join(passages)
        encoding = self._encoder.tokenizer.encode(question, context)
        logits = self._encoder.linear("qa_outputs", self._encoder.states(encoding))
        offsets = np.array(encoding.offsets)
        ends = np.cumsum([len(passage) + 1 for passage in passages])
        owner = np.searchsorted(ends, offsets[:, 0], side="right")
        in_context = np.array([part == 1 for part in encoding.sequence_ids])
        spans = []
        for number in range(len(passages)):
            own = np.flatnonzero(in_context & (owner == number))
            if not len(own):
                spans.append(Span("", _UNREAD))
                continue
            scores = np.maximum.accumulate(logits[own, 0]) + logits[own, 1]
            last = int(scores.argmax())
            first = int(logits[own[: last + 1], 0].argmax())
            text = context[offsets[own[first], 0] : offsets[own[last], 1]]
            spans.append(Span(text, float(scores[last] - logits[0].sum())))
        return spans
