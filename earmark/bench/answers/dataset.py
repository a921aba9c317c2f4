"""Reads LoCoMo and REALTALK, with the questions that `ask` is scored on."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from earmark.bench.locomo import dataset as locomo
from earmark.errors import InvalidInput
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
    try:
        if path.is_dir():
            return [_realtalk(file) for file in sorted(path.glob("*.json"))]
        talks = locomo.load(path)
        samples = json.loads(path.read_text(encoding="utf-8"))
        return [
            Conversation(talk.id, talk.turns, _questions(sample))
            for talk, sample in zip(talks, samples, strict=True)
        ]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InvalidInput(f"{path} is not in LoCoMo's or REALTALK's format: {error!r}") from error


def _realtalk(file: Path) -> Conversation:
    chat = json.loads(file.read_text(encoding="utf-8"))
    turns = [
        NewTurn(
            text=turn["clean_text"],
            id=turn["dia_id"],
            speaker=turn["speaker"],
            session=session,
            at=datetime.strptime(f"{turn['date_time']} +0000", "%d.%m.%Y, %H:%M:%S %z"),
        )
        for session in chat
        if re.fullmatch(r"session_\d+", session)
        for turn in chat[session]
        if turn["clean_text"].strip()
    ]
    return Conversation(file.stem, turns, _questions(chat))


def _questions(sample: dict[str, Any]) -> list[Question]:
    return [
        Question(item["question"], kind, None if kind == _TRAP else str(item["answer"]))
        for item in sample["qa"]
        if (kind := item["category"]) in (*_ANSWERABLE, _TRAP)
    ]
