"""Says whether a statement is worth remembering, and whether it reads as a sound sentence.

Two linear heads on MiniLM, trained by training/facts/train_selector.py.
"""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from earmark.models import attributes
from earmark.models.arrays import Floats
from earmark.models.embedder import Embedder, Embedding
from earmark.models.syntax import Word

HEAD = Path(__file__).parent / "heads" / "selector.npz"

_DOUBTS = (
    *("silent", "gap", "filler", "repaired", "cut short", "embedded", "odd", "pause", "answer"),
    *(f"{sort} as {role}" for sort in ("person", "thing") for role in ("subject", "object")),
)
_CLAUSES = ("ccomp", "advcl", "relcl", "xcomp", "conj", "parataxis", "dep", "appos", "npadvmod")


class Selector:
    def __init__(self, embedder: Embedder) -> None:
        """`embedder` is the attribute head's."""
        self._embedder = embedder
        with np.load(HEAD) as head:
            self._weights = head["weights"].astype(np.float32)
            # The thresholds that training chose are part of it.
            self._bias = head["bias"]

    def keeps(
        self, text: str, words: Sequence[Word], doubts: Collection[str], sureness: float
    ) -> bool:
        inputs = features(self._embedder.encode(text), words, doubts, sureness)
        return bool((self._weights @ inputs + self._bias >= 0).all())


def features(
    embedding: Embedding, words: Sequence[Word], doubts: Collection[str], sureness: float
) -> Floats:
    """`words` are the statement parsed by itself, and `sureness` is of its parse in the turn."""
    roots = [word for word in words if word.head is None]
    subjects = [word for root in roots for word in root.having("nsubj", "nsubjpass")]
    about = [word for subject in subjects for word in subject.subtree()]
    shape = [
        *(doubt in doubts for doubt in _DOUBTS),
        *(any(word.dep == dep for word in words) for dep in _CLAUSES),
        *(any(word.kind == kind for word in words) for kind in ("person", "place", "org", "time")),
        *(any(word.pos == pos for word in words) for pos in ("NOUN", "PROPN", "NUM", "INTJ")),
        *(any(word.pos == pos for word in about) for pos in ("NOUN", "PROPN", "DET")),
        *(any(word.tag == tag for word in about) for tag in ("PRP", "PRP$", "NNS")),
        *(len(words) > size for size in (2, 3, 5, 8, 14, 22)),
        any(word.lower in ("i", "me", "my", "we", "us", "our") for word in words),
        any(word.text == "," for word in words),
        any(word.kind == "person" for word in about),
        *(bool(words) and words[-1].pos == pos for pos in ("VERB", "ADV", "ADJ", "PRON", "ADP")),
        *(bool(words) and words[0].pos == pos for pos in ("ADV", "SCONJ", "PART", "ADP")),
        sum(word.dep.startswith("nsubj") for word in words) > 1,
        len(roots) > 1,
        not subjects,
        sureness,
        min((word.sureness for word in words), default=0),
    ]
    return np.concatenate([attributes.features(embedding, words), np.array(shape, np.float32)])
