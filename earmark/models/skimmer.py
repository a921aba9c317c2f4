"""A quick look at a question beside one passage, in a quarter of the span reader's time."""

from typing import Protocol

import numpy as np

from earmark.models.arrays import Floats
from earmark.models.encoder import Encoder
from earmark.models.hub import ModelCache

# The head behind `sufficient` was fitted to this model's states, so it is not a setting.
_REPO = "cross-encoder/ms-marco-MiniLM-L6-v2"
_MAX_TOKENS = 64
# Of six. In cross-validation the head does as well on these, and worse on four.
_LAYERS = 5


class Skimmer(Protocol):
    """Safe to share between threads."""

    def skim(self, question: str, passage: str) -> Floats:
        """A vector from which a linear head can tell whether the passage answers."""


class RankerSkimmer:
    """A ranker's own score tells only the topic. Its states of the question's words tell whether
    each of them is met, the "where" or "when" too.
    """

    def __init__(self, cache: ModelCache) -> None:
        self._encoder = Encoder(_REPO, cache, max_tokens=_MAX_TOKENS, layers=_LAYERS)
        self.skim("Is it warm?", "It is.")

    def skim(self, question: str, passage: str) -> Floats:
        encoding = self._encoder.tokenizer.encode(question, passage)
        states = self._encoder.states(encoding)
        asked = states[[part == 0 for part in encoding.sequence_ids]]
        if not len(asked):  # None of its characters is in the model's vocabulary.
            asked = states[:1]
        return np.concatenate([asked[0], asked.mean(axis=0), asked.min(axis=0), asked.max(axis=0)])
