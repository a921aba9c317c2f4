"""Says which attribute of a life a statement sets: home, employer, diet and so on.

A linear head on MiniLM, trained by training/facts/train_attributes.py.
"""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from earmark.models.arrays import Floats, softmax, unit
from earmark.models.embedder import Embedder, Embedding, load_embedder
from earmark.models.hub import ModelCache
from earmark.models.syntax import Word

EMBEDDER = "Xenova/all-MiniLM-L6-v2"
HEAD = Path(__file__).parent / "heads" / "attributes.npz"

# Set on the tuning cases of `earmark bench updates`.
_SURE = 0.4
_BUCKETS = 4096
_PHRASING_WEIGHT = 0.3


class Attributes:
    def __init__(self, embedder: Embedder) -> None:
        self.embedder = embedder
        with np.load(HEAD) as head:
            self._labels: list[str] = head["labels"].tolist()
            self._weights = head["weights"].astype(np.float32)
            self._bias = head["bias"]

    def label(self, text: str, words: Sequence[Word]) -> str:
        """For a parsed statement. "other" if the head is unsure."""
        scores = self._weights @ features(self.embedder.encode(text), words) + self._bias
        chances = softmax(scores)
        return self._labels[chances.argmax()] if chances.max() >= _SURE else "other"


def load_attributes(shared: Embedder, cache: ModelCache) -> Attributes:
    """The head knows one embedder. It shares the search's if that is the same."""
    return Attributes(shared if shared.name == EMBEDDER else load_embedder(EMBEDDER, cache))


def features(embedding: Embedding, words: Sequence[Word]) -> Floats:
    """The sentence, its predicate and its nouns apart, as names drown the verb in a plain mean."""
    predicate = [
        w for w in words if w.pos in ("VERB", "AUX", "ADP", "PART", "ADJ") or w.dep == "neg"
    ]
    nouns = [word for word in words if word.pos == "NOUN" and word.kind != "time"]
    meaning = [embedding.vector / 2, pooled(embedding, predicate), pooled(embedding, nouns)]
    return np.concatenate([*meaning, _phrasing(words)])


def _phrasing(words: Sequence[Word]) -> Floats:
    """Hashed paths through the parse, such as "work at org", which hold for any subject."""
    counts = np.zeros(_BUCKETS, np.float32)
    for word in words:
        if word.kind == "time" or (
            word.pos in ("PUNCT", "DET", "PRON", "ADV") and word.dep != "neg"
        ):
            continue
        path = [word]
        while path[-1].head and len(path) < 3:
            path.append(path[-1].head)
        if word.pos == "PROPN" and any(step.dep == "nsubj" for step in path):
            continue
        forms = {word.kind or word.pos} | (
            {word.stem} if word.pos not in ("PROPN", "NUM") else set()
        )
        for form in forms:
            for length in range(1, len(path) + 1):
                key = " ".join([word.dep, form, *(step.stem for step in path[1:length])])
                counts[zlib.crc32(key.encode()) % _BUCKETS] = _PHRASING_WEIGHT
    return counts


def pooled(embedding: Embedding, words: Sequence[Word]) -> Floats:
    inside = [any(w.start < end and start < w.end for w in words) for start, end in embedding.spans]
    return unit(embedding.states[inside].sum(axis=0))
