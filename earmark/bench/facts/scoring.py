"""Scores facts against MSC's notes, and against verdicts on a sample."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from earmark.bench.facts.dialogues import Dialogue
from earmark.models.words import split_words, stem
from earmark.text import word_set

VERDICTS = Path(__file__).with_name("verdicts.txt")

# The measure has a list of its own, so that no change to the product moves it.
_STOP_WORDS = word_set(
    "i me my mine myself we us our you your he him his she her it its they them their a an the "
    "this that these those am is are was were be been being 'm 's 're 've 'll 'd have has had "
    "do does did will would can ca wo could n't not and or but so of at by for with about to "
    "from in on into as up out than then there very really just also too"
)


@dataclass(frozen=True)
class Drawn:
    """A fact, with the turn that gave it."""

    dialogue: Dialogue
    line: int
    text: str

    @property
    def key(self) -> str:
        """Verdicts are filed under it, so that none of the data sets' text is redistributed."""
        named = f"{self.dialogue.name} {self.line} {self.text}"
        return hashlib.blake2b(named.encode(), digest_size=5).hexdigest()


def content_words(text: str) -> set[str]:
    words = (piece.text.lower() for piece in split_words(text))
    return {stem(word) for word in words if word[0].isalnum() and word not in _STOP_WORDS}


def notes(text: str) -> list[set[str]]:
    return [words for note in re.split(r"[.!?]+\s", text) if (words := content_words(note))]


def keeps(fact: str, note: set[str], strictly: bool) -> bool:
    """Whether it holds half of the note's words, or `strictly` more than half."""
    return 2 * len(content_words(fact) & note) >= len(note) + strictly


def agreement(
    dialogues: Sequence[Dialogue], drawn: Sequence[Drawn], strictly: bool
) -> tuple[float, float]:
    """The share of notes that a fact of their turn keeps, and of facts that keep a note."""
    by_turn: dict[tuple[str, int], list[str]] = {}
    for fact in drawn:
        by_turn.setdefault((fact.dialogue.name, fact.line), []).append(fact.text)
    kept = [
        any(keeps(fact, note, strictly) for fact in by_turn.get((dialogue.name, number), []))
        for dialogue in dialogues
        for number, line in enumerate(dialogue.lines)
        for note in notes(line.notes)
    ]
    matching = [
        any(
            keeps(fact.text, note, strictly) for note in notes(fact.dialogue.lines[fact.line].notes)
        )
        for fact in drawn
    ]
    return sum(kept) / max(len(kept), 1), sum(matching) / max(len(matching), 1)


def sample(drawn: Sequence[Drawn], size: int) -> list[Drawn]:
    """Random, and much the same after a change to the reader, so most verdicts carry over."""
    return sorted(drawn, key=lambda fact: fact.key)[:size]


def read_verdicts(path: Path) -> dict[str, bool]:
    """Each line is "good" or "bad", then keys."""
    rows = (line.split() for line in path.read_text(encoding="utf-8").splitlines())
    return {
        key: row[0] == "good" for row in rows if row[:1] in (["good"], ["bad"]) for key in row[1:]
    }
