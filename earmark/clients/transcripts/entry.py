"""What every format is read into."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


class Stamp(NamedTuple):
    """A date or a time as the file spells it."""

    value: str
    where: str
    """For messages: "line 3"."""


@dataclass
class Entry:
    text: str
    speaker: str | None = None
    """With no speaker and no role, it is unknown who spoke."""
    role: str | None = None
    stamp: Stamp | None = None
    """A date, a time of day, or the time since the start."""
    heading: Stamp | None = None
    """The date that stands above it."""
    session: str | None = None
    """The conversation's id, if the file gives one."""
    part: int = 0
    """Which of the file's conversations it belongs to."""
    segment: bool = False
    """Cut from speech by a program, perhaps in the middle of a sentence."""
    seconds: tuple[float, float] | None = None
    """When a segment begins and ends."""
    new_voice: bool = False
    """The file marks a change of speaker here."""


@dataclass
class Notes:
    """What the sender of a file should know about how it was read."""

    skipped: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)

    def skip(self, reason: str, count: int = 1) -> None:
        if count:
            self.skipped[reason] += count
