"""Says whether some English words make a whole sentence, or stop in the middle of one.

A small network on MiniLM's word states, trained by training/turns/train_completeness.py.
"""

import re
from pathlib import Path

import numpy as np

from earmark.models.arrays import Floats
from earmark.models.word_states import WordStates

HEAD = Path(__file__).parent / "heads" / "completeness.npz"

_LAST_WORDS = 14


class Completeness:
    def __init__(self, states: WordStates) -> None:
        self._states = states
        with np.load(HEAD) as head:
            self._head = {name: head[name].astype(np.float32) for name in head}

    def log_odds(self, text: str) -> float:
        """Of a whole sentence, where both are as likely beforehand. Blocks for about 2 ms."""
        if not (words := spoken_words(text)):
            return 0
        head = self._head
        hidden = np.maximum(features(self._states, words) @ head["first"] + head["first_bias"], 0)
        return float(hidden @ head["last"] + head["last_bias"])


def spoken_words(text: str) -> list[str]:
    """Without case and punctuation: a recogniser puts a full stop wherever the audio ends."""
    return re.findall(r"\w+(?:'\w+)?", text.lower().replace("’", "'"))


def features(states: WordStates, words: list[str]) -> Floats:
    """The last word, a full stop as it would stand after it, and the words as a whole."""
    rows = states([*words[-_LAST_WORDS:], "."])[:, :-2]
    return np.concatenate([rows[-2], rows[-1], rows.mean(axis=0)])
