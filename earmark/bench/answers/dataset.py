"""Reads LoCoMo and REALTALK, with the questions that `ask` is scored on."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from earmark.bench.locomo import dataset as locomo
from earmark.memory import NewTurn

# LoCoMo's multi-hop, temporal and single-hop questions. Those of category 3 need outside knowledge.
_ANSWERABLE = (1, 2, 4)
_TRAP = 5


@dataclass(frozen=True)
class Question:
    text: str
    category: int
    answer: str | None
    """None for a trap: the right topic, asked of the wrong person."""


@dataclass(frozen=True)
class Conversation:
    id: str
    turns: list[NewTurn]
    questions: list[Question]


def load(path: Path) -> list[Conversation]:
    """A file in the format of locomo10.json, or a folder of REALTALK's chats."""
    return [
        Conversation(talk.id, talk.turns, _questions(sample))
        for talk, sample in zip(locomo.read(path), locomo.samples(path), strict=True)
    ]


def _questions(sample: dict[str, Any]) -> list[Question]:
    return [
        Question(item["question"], kind, None if kind == _TRAP else str(item["answer"]))
        for item in sample["qa"]
        if (kind := item["category"]) in (*_ANSWERABLE, _TRAP)
    ]
