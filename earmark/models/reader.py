"""Extractive question answering: is the answer in this text?

A SQuAD model, which training/reader tunes on what people say and later ask about their lives.
"""

from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from earmark.models.arrays import Floats
from earmark.models.encoder import Encoder
from earmark.models.hub import ModelCache
from earmark.models.recent import Recent

# The adapter and the thresholds of answering belong to this model, so it is not a setting.
REPO = "deepset/tinyroberta-squad2"
ADAPTER = Path(__file__).parent / "heads" / "reader.npz"
MAX_TOKENS = 160
SCALE = 0.3
"""From the lead of all spans over "no answer" to log-odds."""
_UNREAD = -20.0
_CACHED = 64
_PIECES_OF_A_RARE_WORD = 3


class Span(NamedTuple):
    text: str
    odds: float
    """The log-odds that the passage answers."""


class SpanReader(Protocol):
    """Safe to share between threads."""

    def read(self, question: str, passage: str, lead: str = "") -> Span:
        """The best answer in the passage, which is read after `lead`."""

    def is_rare(self, word: str) -> bool:
        """Whether it knows the word only as a string of letters, as it does a medicine's name."""


class SquadReader:
    def __init__(self, cache: ModelCache) -> None:
        self._encoder = Encoder(REPO, cache, max_tokens=MAX_TOKENS, adapter=ADAPTER)
        self._recent: Recent[Floats] = Recent(_CACHED)
        self.read("Is it warm?", "It is.")

    def read(self, question: str, passage: str, lead: str = "") -> Span:
        passage = f"{lead} {passage}".lstrip()
        encoding = self._encoder.tokenizer.encode(question, passage)
        pieces = zip(encoding.sequence_ids, encoding.offsets, strict=True)
        own = np.flatnonzero([part == 1 and start >= len(lead) for part, (start, _) in pieces])
        if not len(own):
            return Span("", _UNREAD)
        logits = self._recent.get(
            f"{question}\n{passage}",
            lambda: self._encoder.linear("qa_outputs", self._encoder.states(encoding)),
        )
        last = int((np.maximum.accumulate(logits[own, 0]) + logits[own, 1]).argmax())
        first = int(logits[own[: last + 1], 0].argmax())
        text = passage[encoding.offsets[own[first]][0] : encoding.offsets[own[last]][1]]
        lead = np.logaddexp.reduce(logits[own]) - logits[0]
        return Span(text, SCALE * float(lead.sum()))

    def is_rare(self, word: str) -> bool:
        pieces = self._encoder.tokenizer.encode(f" {word}", add_special_tokens=False)
        return word.isalpha() and len(pieces) >= _PIECES_OF_A_RARE_WORD
