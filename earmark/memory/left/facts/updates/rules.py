"""Rules for tastes, appointments, repetitions and changed values."""

from earmark.language import lexicon
from earmark.memory.left.facts.claims import Claim
from earmark.memory.left.facts.claims.claim import TASTES, Terms
from earmark.memory.left.facts.statements import Action
from earmark.models.words import stems

_FAVOURITE = "favourit"
_FELT = stems("like love enjoy hate")
_WITH_ONE = stems("go use shop bank")


def by_taste(old: Claim, new: Claim) -> Action | None:
    if old.attribute not in TASTES or new.attribute not in TASTES or new.dropped:
        return None
    before, now = _tasted(old), _tasted(new)
    if not before or not now or _FAVOURITE in before & now or old.verb == new.verb == "prefer":
        return None
    if new.mode == "past" and new.verb in _FELT and not (new.ended or new.began or new.changed):
        return "ADD"  # "I didn't like the film" tells of one film.
    if old.attribute != new.attribute or (new.ended and new.attribute == "likes"):
        # Hating mushrooms ends loving mushroom soup. Hating smooth jazz leaves jazz alone.
        return "UPDATE" if now <= before else "ADD"
    if before == now:
        return "KEEP"
    return None if new.replaces else "ADD"


def by_schedule(old: Claim, new: Claim) -> Action | None:
    """Two times: one event that moved, or two events?"""
    other_day = old.day and new.day and old.day != new.day
    other_hour = old.clock and new.clock and old.clock != new.clock
    narrowed = (
        new.rescheduled and (old.day or old.clock) and (old.day, old.clock) != (new.day, new.clock)
    )
    if not (other_day or other_hour or narrowed) or new.stopped:
        return None
    if new.slot and new.mode != "future" and not new.rescheduled and old.words != new.words:
        return None
    routine = not (old.words or new.words or old.day or new.day) and old.verb == new.verb
    if routine and not new.adds:
        return "UPDATE"  # "I get up at five", then "at seven".
    if new.adds or not _is_one_event(old, new):
        return "ADD"
    if new.rescheduled or new.signals_change:
        over = old.mode == "past" and not old.rescheduled
        return "UPDATE" if not over or (new.mode == "past" and old.words == new.words) else "ADD"
    if not old.day and not new.day:
        return "UPDATE" if old.words == new.words and new.mode == "state" else "ADD"
    # "My exam is on Monday" speaks of the one exam. "I have an exam on Monday" may be another.
    still_ahead = old.day is None or old.day >= new.said_on
    same_thing = new.about and _event(new) <= _event(old) | lexicon.VISITS
    return "UPDATE" if same_thing and still_ahead and new.mode != "past" else "ADD"


def by_repetition(old: Claim, new: Claim) -> Action | None:
    alike = (old.negated, old.ended, old.mode) == (new.negated, new.ended, new.mode)
    if not alike or new.adds or not old.words or old.words != new.words:
        return None
    if new.day not in (None, old.day) or new.clock not in ("", old.clock):
        return "ADD"
    # "I went swimming", with no date, may be about another time.
    return "ADD" if old.mode == "past" and old.day and not new.day else "KEEP"


def by_number(old: Claim, new: Claim) -> Action | None:
    """The same measure, with another figure: "two kids", then "three kids"."""
    if not (old.numbers and new.numbers) or old.numbers == new.numbers or not _comparable(old, new):
        return None
    before, now = old.things - old.numbers, new.things - new.numbers
    same_measure = (
        (before == now and (bool(before) or old.verb == new.verb))
        or (bool(old.about) and old.about == new.about and (new.signals_change or before >= now))
        or (new.signals_change and _one_holds_the_other(before, now))
        or (new.signals_change and bool(old.about) and old.about <= now)
        or (new.replaces and bool(before & now))
        or (new.verb in lexicon.ALTERING and len(before & now) > 1)
    )
    # "I ran three miles" does not undo "I ran five miles".
    lasting = new.mode != "past" or new.signals_change or new.about
    return "UPDATE" if same_measure and lasting else None


def by_property(old: Claim, new: Claim) -> Action | None:
    """One thing, with another name or place, or another favourite of the same kind."""
    if not _comparable(old, new) or new.words <= old.words or old.words <= new.words:
        return None
    if _FAVOURITE in old.words & new.words:
        same_kind = old.about == new.about or len(old.words & new.words) > 1
        return "UPDATE" if same_kind else "ADD"
    described = old.about and old.verb == "be" and not (old.day or old.clock or old.numbers)
    moved = new.verb in lexicon.RESCHEDULING | lexicon.REPLACING and old.located and new.located
    if described and old.about <= new.things and (new.verb in lexicon.ALTERING or moved):
        return "UPDATE"  # "My hair is brown", then "I dyed my hair red".
    if new.changed and old.verb == new.verb and new.verb in _WITH_ONE and old.names and new.names:
        # "I go to PureGym", then "I go to Virgin Active now".
        rest = old.things - old.names
        return (
            "UPDATE"
            if rest <= new.things and not old.names & new.names and old.mode == new.mode == "state"
            else None
        )
    if not old.about or old.about != new.about or old.verb != "be" or new.verb != "be":
        return None
    elsewhere = old.located and new.located and not (old.day or new.day)
    renamed = old.names and new.names and old.located == new.located
    return "UPDATE" if elsewhere or renamed else None


def by_place(old: Claim, new: Claim) -> Action | None:
    """ "I keep my passport in the drawer", then "I moved my passport to the safe"."""
    if not new.placed or old.placed != new.placed or new.things <= old.things:
        return None
    if new.adds or new.negated or old.negated or new.mode == "future":
        return None
    return "UPDATE" if new.verb == "move" or new.signals_change else None


def _comparable(old: Claim, new: Claim) -> bool:
    happened = old.mode == "past" and not old.changed and not old.about and not new.replaces
    return not (new.adds or old.negated or new.negated or happened)


def _tasted(claim: Claim) -> Terms:
    """What is liked or not. In "golf is no fun" that is the subject."""
    judged = claim.about and _FAVOURITE not in claim.words
    return (claim.about if judged else claim.things or claim.words - {claim.verb}) - (
        lexicon.TASTE_WORDS
    )


def _is_one_event(old: Claim, new: Claim) -> bool:
    before, now = _event(old), _event(new)
    now = (new.about - lexicon.SCHEDULE_WORDS if new.rescheduled else None) or now
    return _one_holds_the_other(before, now) or bool(now and now <= old.mentions)


def _event(claim: Claim) -> Terms:
    named = (claim.things | claim.about) or claim.words
    named = named - claim.numbers if claim.clock else named  # "At four, not three".
    return named - lexicon.SCHEDULE_WORDS or named


def _one_holds_the_other(first: Terms, second: Terms) -> bool:
    return bool(first & second) and (first <= second or second <= first)
