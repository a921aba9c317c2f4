"""What extraction takes and gives, with or without a language model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

Span = tuple[int, int]
# ADD: both hold. Otherwise the later one repeats (KEEP), replaces (UPDATE) or ends the earlier.
Action = Literal["ADD", "UPDATE", "DELETE", "KEEP"]


@dataclass(frozen=True)
class EarlierTurn:
    text: str
    own: bool
    """Whether the same person said it."""


@dataclass(frozen=True)
class Utterance:
    text: str
    today: date
    earlier: Sequence[EarlierTurn] = ()
    """The turns that led up to it, oldest first."""


@dataclass(frozen=True)
class Statement:
    """A fact before it has met its neighbours."""

    text: str
    """One short sentence in the speaker's first person."""
    spans: Sequence[Span]
    """Where the turn says it."""
    event_date: date | None = None
    corrects: bool = False
    """Whether it was offered as a correction: "Sorry, I meant..."."""
    contrasts: bool = False
    """Whether it was set against something, which may be no more than a habit: "Actually..."."""
    verdict: bool = False
    """Whether it is about nobody, and counts only as a taste: "Cooking is a chore now"."""
    capitalised: bool = False
    """Whether its first word is no name, and has its capital only for coming first."""
