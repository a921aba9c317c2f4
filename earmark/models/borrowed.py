"""Finds words that only the sense of a turn shows not to be asserted: retold, rehearsed, feared.

MiniLM's upper half, tuned by training/questions/train_borrowed.py.
"""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from earmark.models.runtime import open_session
from earmark.models.word_states import WordStates
from earmark.models.words import Piece, split_words

HEAD = Path(__file__).parent / "heads" / "borrowed.onnx"
MAX_WORDS = 80
# The mean log-odds that a run of words needs, set on real talk that training keeps back.
_SURE = 1.5
_FEWEST_WORDS = 3


class Borrowed:
    """Blocking, and safe to share between threads."""

    def __init__(self, states: WordStates) -> None:
        self._states = states
        self._session = open_session(HEAD)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """In order."""
        words = split_words(text)
        parts = (words[at : at + MAX_WORDS] for at in range(0, len(words), MAX_WORDS))
        return [span for part in parts if part[_FEWEST_WORDS + 1 :] for span in self._spans(part)]

    def _spans(self, words: Sequence[Piece]) -> list[tuple[int, int]]:
        states = self._states([word.text for word in words])
        odds = np.ravel(self._session.run(None, {"states": states[None]})[0])
        runs = (list(run) for _, run in groupby(range(len(words)), lambda at: odds[at] > 0))
        sure = (run for run in runs if len(run) >= _FEWEST_WORDS and odds[run].mean() > _SURE)
        return [(words[run[0]].start, words[run[-1]].end) for run in sure]
