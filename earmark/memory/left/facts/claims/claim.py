"""The parts of a claim."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from pydantic import BaseModel

from earmark.models.words import stem

Terms = frozenset[str]
# ADD: both hold. Otherwise the later one repeats (KEEP), replaces (UPDATE) or ends the earlier.
Action = Literal["ADD", "UPDATE", "DELETE", "KEEP"]
Mode = Literal["state", "past", "future"]

WORK = frozenset({"employer", "job", "post", "jobless"})
TASTES = frozenset({"likes", "dislikes"})
# One at a time, unless the speaker says "also".
SINGLE = WORK | {"home", "age", "status", "diet", "school", "pay", "weight"}
# Often one at a time, so a second replaces the first only with a sign of change.
USUALLY_SINGLE = frozenset({"car", "phone", "major", "commute"})


class Claim(BaseModel, frozen=True):
    """Stored with each fact, so a new field needs a default. Words are held as stems."""

    said_on: date
    role: tuple[str, ...] = ()
    """Whom it is about: ("sister", "husband"). With no name either, the speaker."""
    name: str = ""
    introduces: tuple[str, str] | None = None
    """A role, and the name that this fact gives to whoever has it."""
    about: Terms = frozenset()
    """The subject, if that is a thing of theirs: {"dentist", "appoint"}."""
    by: Terms = frozenset()
    """Who did it to them: the Tina of "Tina moved my review"."""
    verb: str = ""
    attribute: str = "other"
    """A label of the attribute head. "post" is a job together with its employer."""
    words: Terms = frozenset()
    """All that is said of them, but for times and whatever is `dropped`."""
    things: Terms = frozenset()
    """Those of `words` that are not verbs."""
    names: Terms = frozenset()
    numbers: Terms = frozenset()
    dropped: Terms = frozenset()
    """X in "not X", "instead of X" and "switched from X"."""
    located: bool = False
    day: date | None = None
    clock: str = ""
    mode: Mode = "state"
    """Plans and intentions count as future."""
    negated: bool = False
    began: bool = False
    ended: bool = False
    adds: bool = False
    changed: bool = False
    """It hints at a change: "now", "new", "actually"."""
    replaces: bool = False
    """It says outright that it takes another's place: "instead", "switched", "sorry, I meant"."""
    rescheduled: bool = False
    listed: str = ""
    """The list that it is an item of, such as "shopping"."""

    @property
    def mentions(self) -> Terms:
        return self.words | set(self.role) | ({stem(self.name)} - {""})

    @property
    def signals_change(self) -> bool:
        return self.changed or self.replaces

    @property
    def stopped(self) -> bool:
        """Whether it says something is not so, unlike "I didn't go today" or "I haven't quit"."""
        if self.negated:
            return not self.ended and (self.mode != "past" or self.signals_change)
        return self.ended

    @property
    def is_passing_state(self) -> bool:
        """ "I'm so tired today" has a date, but is no event."""
        plain = self.verb in ("be", "feel") and not (self.about or self.located or self.clock)
        return plain and self.mode == "state" and self.day == self.said_on

    @property
    def slot(self) -> str | None:
        """What it sets of which a person has one at a time, if anything."""
        if self.attribute in WORK:
            return "work"
        return self.attribute if self.attribute in SINGLE | USUALLY_SINGLE else None


@dataclass(frozen=True)
class Told:
    text: str
    claim: Claim
