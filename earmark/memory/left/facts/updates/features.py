"""What the parse says of two facts, for the update head to read beside their words."""

from earmark.memory.left.facts.claims import Told
from earmark.memory.left.facts.claims.claim import SINGLE, TASTES
from earmark.memory.left.facts.updates import guards


def flags(earlier: Told, later: Told) -> list[bool]:
    old, new = earlier.claim, later.claim
    return [
        *(claim.mode == mode for claim in (old, new) for mode in ("past", "future")),
        *(old.stopped, new.stopped, new.began, new.adds),
        old.located != new.located,
        bool(old.numbers) != bool(new.numbers),
        bool(old.things & new.things) and new.ended,
        *(new.changed, new.replaces, new.rescheduled),
        guards.same_owner(old, new),
        guards.same_role(old, new) and new.introduces != old.introduces,
        guards.are_rivals(earlier, later),
        old.verb == new.verb,
        old.attribute == new.attribute != "other",
        old.attribute in SINGLE and old.slot == new.slot,
        {old.attribute, new.attribute} == TASTES,
        bool(old.about) and old.about == new.about,
        bool(old.words & new.dropped),
        bool(old.names - new.names and new.names - old.names),
        bool(old.numbers - new.numbers and new.numbers - old.numbers),
        bool(old.day and new.day and old.day != new.day),
        bool(old.clock and new.clock and old.clock != new.clock),
    ]
