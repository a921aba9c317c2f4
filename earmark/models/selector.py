"""Says whether a statement is worth remembering, and whether it is sound.

training/facts/train_selector.py trains the head, which reads it beside the words that it was cut
from.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from earmark.models.pair_head import PairHead
from earmark.models.syntax import Word
from earmark.text import bare_words

# The least log-odds of worth, of being true to the turn, and of standing alone, set on the
# statements that training keeps back. A plain copy of a sentence is seldom untrue.
_OF_A_COPY, _IN_DOUBT = (-2.0, 0.3, 1.5), (-2.0, 1.5, 1.5)
_DOUBTS = (
    *("silent", "gap", "filler", "repaired", "cut short", "embedded", "odd", "pause", "answer"),
    *(f"{sort} as {role}" for sort in ("person", "thing") for role in ("subject", "object")),
)


@dataclass(frozen=True)
class Candidate:
    text: str
    source: str
    """The part of the turn that says it, with a few words on either side."""
    words: Sequence[Word]
    """The statement, parsed by itself."""
    doubts: Collection[str]
    sureness: float
    """Of its parse in the turn."""

    @property
    def inputs(self) -> tuple[str, str, list[float]]:
        roots = [word for word in self.words if word.head is None]
        flags = [
            *(doubt in self.doubts for doubt in _DOUBTS),
            len(roots) > 1,
            not any(root.child("nsubj", "nsubjpass", "expl") for root in roots),
            sum(word.dep.startswith("nsubj") for word in self.words) > 1,
            any(word.pos == "PROPN" for word in self.words),
            self.sureness,
            min((word.sureness for word in self.words), default=0),
        ]
        is_all = bare_words(self.source) == bare_words(self.text)
        return self.text, "" if is_all else self.source, flags


@dataclass(frozen=True)
class Selector:
    head: PairHead

    def keeps(self, candidate: Candidate) -> bool:
        least = _IN_DOUBT if candidate.doubts else _OF_A_COPY
        return bool((self.head.odds(*candidate.inputs) >= least).all())
