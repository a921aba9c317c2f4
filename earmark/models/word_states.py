"""One vector a word, from the lower half of MiniLM, where its knowledge of grammar lies."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from earmark.models.hub import ModelCache
from earmark.models.minilm import load_minilm

_MAX_PIECES_A_WORD = 5
_CLS, _SEP, _UNKNOWN = 101, 102, 100

WIDTH = 384 + 2


class WordStates:
    def __init__(self, cache: ModelCache) -> None:
        self._model = load_minilm(cache)

    def __call__(self, words: Sequence[str]) -> NDArray[np.float32]:
        """A row of `WIDTH` for each of up to 100 words: its state, then its letter case."""
        ids, starts = [_CLS], []
        for word in words:
            starts.append(len(ids))
            pieces = self._model.tokenizer.encode(word, add_special_tokens=False).ids
            ids += pieces[:_MAX_PIECES_A_WORD] or [_UNKNOWN]
        states = self._model.lower([*ids, _SEP])[:-1]
        means = np.add.reduceat(states, starts) / np.diff([*starts, len(ids)])[:, None]
        case = [(word[0].isupper(), word.isupper()) for word in words]
        return np.hstack([means, case]).astype(np.float32)
