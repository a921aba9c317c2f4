"""Says what a mention is to the person spoken of: a medicine that they take, a pet, an allergy.

Two small heads on MiniLM's states, trained by training/graph/train_kinds.py.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from earmark.models.arrays import Floats, softmax
from earmark.models.attributes import pooled
from earmark.models.embedder import Embedder, Embedding
from earmark.models.syntax import Word

HEAD = Path(__file__).parent / "heads" / "kinds.npz"
NONE = "none"
_LAYERS = ("hidden", "kind", "ended")
# Set on the tuning cases of `earmark bench conversation`.
_SURE = 0.35


class Sorted(NamedTuple):
    kind: str | None
    holds: bool
    """False if it has ended, is denied or is only wished for."""


class Kinds:
    def __init__(self, embedder: Embedder) -> None:
        """`embedder` must be the MiniLM that the heads for text were trained on."""
        self._embedder = embedder
        with np.load(HEAD) as head:
            self._labels: list[str] = head["labels"].tolist()
            self._layers = {name: head[name].astype(np.float32) for name in _LAYERS}

    def of(self, text: str, noun: Word, signs: Sequence[bool]) -> Sorted:
        """`noun` heads a mention in `text`. `signs` are what the grammar shows of an ending."""
        seen = features(self._embedder.encode(text), noun, signs)
        chances = softmax(self._through("kind", np.maximum(self._through("hidden", seen), 0)))
        chances[self._labels.index(NONE)] = 0
        kind, sure = self._labels[chances.argmax()], chances.max() >= _SURE
        return Sorted(kind if sure else None, bool(self._through("ended", seen)[0] < 0))

    def _through(self, layer: str, inputs: Floats) -> Floats:
        """A layer's last row is its bias."""
        outputs: Floats = inputs @ self._layers[layer][:-1] + self._layers[layer][-1]
        return outputs


def verb_of(noun: Word) -> Word:
    while noun.head and (noun.dep in ("conj", "xcomp") or noun.pos not in ("VERB", "AUX")):
        if noun.pos in ("VERB", "AUX") and noun.child("nsubj", "nsubjpass", "dobj", "prep"):
            break
        noun = noun.head
    return noun


def features(embedding: Embedding, noun: Word, signs: Sequence[bool]) -> Floats:
    """The mention, what is done with it, and the words that lead up to it."""
    verb = verb_of(noun)
    doing = [verb, *verb.having("aux", "auxpass", "neg", "prt", "acomp", "advmod")]
    doing += [verb.head] if verb.head and verb.dep in ("xcomp", "pcomp") else []
    root = verb
    while root.head:
        root = root.head
    before = [word for word in root.subtree() if 0 < noun.index - word.index <= 3]
    parts = ([noun, *noun.having("compound")], doing, before)
    return np.concatenate([*(pooled(embedding, part) for part in parts), np.array(signs) / 2])
