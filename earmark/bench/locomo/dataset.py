"""Reads the standard `locomo10.json` format, and REALTALK's chats."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from earmark.errors import InvalidInput
from earmark.memory import NewTurn

CATEGORIES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}
"""Category 5 is unanswerable by design, so it has no evidence to recall."""

# Also reads the few malformed ids: "D8:6; D9:17", "D:11:26", "D30:05".
_EVIDENCE = re.compile(r"D:?(\d+):(\d+)")


@dataclass(frozen=True)
class Question:
    text: str
    answer: str
    category: int
    evidence: frozenset[str]


@dataclass(frozen=True)
class Conversation:
    id: str
    turns: list[NewTurn]
    questions: list[Question]


def samples(path: Path) -> list[dict[str, Any]]:
    """A file in the format of locomo10.json, or a folder of REALTALK's chats."""
    if not path.is_dir():
        return list(json.loads(path.read_bytes()))
    chats = {file.stem: json.loads(file.read_bytes()) for file in sorted(path.glob("*.json"))}
    return [{"sample_id": id, "conversation": chat, "qa": chat["qa"]} for id, chat in chats.items()]


def read(file: Path, *, captions: bool = True) -> list[Conversation]:
    try:
        return [_conversation(n, each, captions) for n, each in enumerate(samples(file))]
    except OSError as error:
        raise InvalidInput(f"Cannot read {file}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InvalidInput(f"{file} is not in LoCoMo's format or REALTALK's: {error!r}") from error


def load(file: Path, *, captions: bool = True) -> list[Conversation]:
    conversations = read(file, captions=captions)
    if not any(conversation.questions for conversation in conversations):
        raise InvalidInput(f"{file} holds no question of categories 1-4 with evidence")
    return conversations


def _conversation(number: int, sample: dict[str, Any], captions: bool) -> Conversation:
    talk = sample["conversation"]
    sessions = [key for key in talk if re.fullmatch(r"session_\d+", key)]
    turns = [
        NewTurn(
            id=turn["dia_id"],
            text=text,
            speaker=turn["speaker"],
            session=session,
            at=_time(turn, talk.get(f"{session}_date_time")),
        )
        for session in sorted(sessions, key=lambda key: int(key.removeprefix("session_")))
        for turn in talk[session]
        if (text := _text(turn, captions))
    ]
    ids = {turn.id for turn in turns}
    questions = []
    for item in sample["qa"]:
        cited = _EVIDENCE.findall(" ".join(item.get("evidence", [])))
        evidence = frozenset(id for a, b in cited if (id := f"D{int(a)}:{int(b)}") in ids)
        if item["category"] in CATEGORIES and evidence:
            answer = str(item["answer"])
            questions.append(Question(item["question"], answer, item["category"], evidence))
    return Conversation(f"{number}-{sample.get('sample_id', 'conversation')}", turns, questions)


def _text(turn: dict[str, Any], captions: bool) -> str:
    caption = turn.get("blip_caption") if captions and "text" in turn else None
    text = turn["clean_text"] if "clean_text" in turn else turn["text"]
    return str(f"{text} [shares {caption}]" if caption else text).strip()


def _time(turn: dict[str, Any], of_session: str | None) -> datetime:
    if "date_time" in turn:
        return datetime.strptime(f"{turn['date_time']} +0000", "%d.%m.%Y, %H:%M:%S %z")
    return datetime.strptime(f"{of_session} +0000", "%I:%M %p on %d %B, %Y %z")
