"""Reads a question about past turns: what it wants, its operation, and the part each word plays.

A recurrent layer on the states that the parser reads. training/questions/train.py trains it.
"""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from earmark.models.arrays import Floats, softmax
from earmark.models.runtime import open_session

HEAD = Path(__file__).parent / "heads" / "questions.onnx"
OUTPUTS = ("want", "operation", "part")
_LEEWAY = 1
"""For wordings that the gate has not seen, in logits."""

Chances = dict[str, float]


@dataclass(frozen=True)
class QuestionReading:
    wants: Chances
    operations: Chances
    parts: list[Chances]
    """For each word."""


class QuestionHead:
    def __init__(self, path: Path = HEAD) -> None:
        self._session = open_session(path)
        notes = self._session.get_modelmeta().custom_metadata_map
        self._labels: list[list[str]] = [json.loads(notes[name]) for name in OUTPUTS]
        self._gate: dict[str, float] = json.loads(notes["gate"])

    def is_worth_reading(self, terms: Iterable[str]) -> bool:
        """A sum of weights, which turns most ordinary questions away at no cost."""
        return sum(self._gate.get(term, 0) for term in terms) > -_LEEWAY

    def read(self, words: Floats) -> QuestionReading:
        """`words` has a row for each word."""
        outputs = self._session.run(None, {"words": words[None]})
        (wants,), (operations,), parts = (
            [dict(zip(labels, row, strict=True)) for row in softmax(rows).tolist()]
            for labels, rows in zip(self._labels, (*outputs[:2], outputs[2][0]), strict=True)
        )
        return QuestionReading(wants, operations, parts)
