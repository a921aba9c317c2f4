"""Reads Multi-Session Chat and PriMock57, and sets a part of each aside."""

import json
from dataclasses import dataclass
from pathlib import Path

from earmark.errors import InvalidInput


@dataclass(frozen=True)
class Line:
    speaker: str
    text: str
    notes: str = ""
    """What MSC's labellers found worth remembering."""


@dataclass(frozen=True)
class Dialogue:
    name: str
    lines: list[Line]
    held_out: bool
    """Nothing is trained or tuned on it."""


def read_msc(folder: Path) -> list[Dialogue]:
    """Line n of each session is one pair of people, so every fifth pair is held out whole."""
    return _read(folder, "session_*.jsonl", every=5)


def read_primock(folder: Path) -> list[Dialogue]:
    return _read(folder, "consultations.jsonl", every=3)


def _read(folder: Path, pattern: str, every: int) -> list[Dialogue]:
    dialogues = []
    for path in sorted(folder.glob(pattern)):
        for number, row in enumerate(path.read_text(encoding="utf-8").splitlines()):
            try:
                lines = [Line(t["speaker"], t["text"], t.get("notes", "")) for t in json.loads(row)]
            except (ValueError, KeyError, TypeError) as error:
                raise InvalidInput(
                    f"{path}, line {number + 1}: expected a list of turns with speaker and text"
                ) from error
            said = [line for line in lines if line.text.strip()]
            dialogues.append(Dialogue(f"{path.stem}-{number}", said, number % every == 0))
    if not dialogues:
        raise InvalidInput(f"{folder} holds no dialogues in {pattern}")
    return dialogues
