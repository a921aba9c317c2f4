"""Emotion from English words: a head on MiniLM, trained by training/emotion/train.py."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from earmark.models.arrays import Floats, softmax
from earmark.models.embedder import Embedder, load_embedder
from earmark.models.hearing.feeling import NEUTRAL, RESTING_AROUSAL, Feeling
from earmark.models.hub import ModelCache

EMBEDDER = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = Path(__file__).parents[1] / "heads" / "word_emotion.npz"

FEELINGS = {
    NEUTRAL: (0.0, RESTING_AROUSAL),
    "happy": (0.8, 0.6),
    "excited": (0.8, 0.9),
    "fond": (0.8, 0.45),
    "grateful": (0.7, 0.4),
    "proud": (0.8, 0.6),
    "relieved": (0.6, 0.2),
    "hopeful": (0.5, 0.45),
    "sad": (-0.8, 0.2),
    "tired": (-0.5, 0.1),
    "angry": (-0.8, 0.85),
    "anxious": (-0.7, 0.75),
    "disgusted": (-0.8, 0.6),
    "ashamed": (-0.6, 0.45),
    "surprised": (0.0, 0.8),
    "confused": (0.0, 0.45),
}
"""Each label's valence and arousal, in the order of the head's outputs."""

_LABELS = list(FEELINGS)
_POINTS = np.array(list(FEELINGS.values()))
_SIGNS = np.sign(_POINTS[:, 0])
_SURE = 0.55
"""Labels of one sign must hold this much between them, or the words count as plain."""
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_WORDS_AT_ONCE = 30
"""As long as the sentences that the head was trained on."""


class WordEmotion(Protocol):
    def read(self, text: str) -> Feeling: ...

    def stirring(self, text: str, parts: Sequence[tuple[int, int]]) -> list[float]:
        """For each stretch of `text`, the chance that it is pleasant or unpleasant."""


class WordEmotionHead:
    def __init__(self, embedder: Embedder) -> None:
        """`embedder` must be `EMBEDDER`, whose token states the head was trained on."""
        self._embedder = embedder
        with np.load(WEIGHTS) as file:
            self._weights = {name: file[name].astype(np.float32) for name in file}

    def read(self, text: str) -> Feeling:
        """The feeling in `text`: for a long one, that of its most feeling passage."""
        passages = (self._embedder.encode(text[slice(*span)]) for span in _passages(text))
        chances = min((self._chances(each.states) for each in passages), key=lambda each: each[0])
        valence, arousal = chances @ _POINTS
        felt = np.where(np.arange(len(chances)) > 0, chances, 0)
        sign = max((-1, 0, 1), key=lambda each: felt[each == _SIGNS].sum())
        felt[sign != _SIGNS] = 0
        label = _LABELS[felt.argmax()] if felt.sum() >= _SURE else NEUTRAL
        return Feeling(label, round(float(valence), 3), round(float(arousal), 3))

    def stirring(self, text: str, parts: Sequence[tuple[int, int]]) -> list[float]:
        """From the same token states as `read`, so that after it this costs next to nothing."""
        rows, places = [], []
        for start, end in _passages(text):
            passage = self._embedder.encode(text[start:end])
            rows.append(passage.states[1:-1])
            places += [start + at for at, _ in passage.spans[1:-1]]
        states, at = np.concatenate(rows), np.array(places)
        own = (states[(start <= at) & (at < end)] for start, end in parts)
        # Words beyond what the embedder takes in were not read, so nothing rules them out.
        return [float(self._chances(s)[_SIGNS != 0].sum()) if len(s) else 1.0 for s in own]

    def _chances(self, states: Floats) -> Floats:
        weights = self._weights
        # A product for each token, since one for all would wake BLAS's pool of spinning threads.
        cues = np.maximum(
            (weights["cues.weight"] @ states[..., None])[..., 0] + weights["cues.bias"], 0
        )
        summary = np.concatenate([cues.max(axis=0), states.mean(axis=0)])
        return softmax(weights["labels.weight"] @ summary + weights["labels.bias"])


def load_word_emotion(embedder: Embedder, cache: ModelCache) -> WordEmotion:
    """Shares `embedder` if it is the one that the head was trained on."""
    return WordEmotionHead(
        embedder if embedder.name == EMBEDDER else load_embedder(EMBEDDER, cache)
    )


def _passages(text: str) -> list[tuple[int, int]]:
    gaps = list(_SENTENCE_END.finditer(text))
    starts, ends = [0, *(gap.end() for gap in gaps)], [*(gap.start() for gap in gaps), len(text)]
    passages: list[tuple[int, int]] = []
    for start, end in zip(starts, ends, strict=True):
        if passages and len(text[passages[-1][0] : end].split()) <= _WORDS_AT_ONCE:
            start = passages.pop()[0]
        passages.append((start, end))
    return passages
