"""The rule for what a person has one of at a time: a home, an employer, an age."""

from datetime import timedelta

from earmark.language import lexicon
from earmark.memory.left.facts.claims import Claim
from earmark.memory.left.facts.claims.claim import USUALLY_SINGLE, Terms
from earmark.memory.left.facts.statements import Action
from earmark.models.words import stems

# "I moved to Rome in 2010" tells of the past, whatever was said this year about living in Oslo.
_LONG_AGO = timedelta(days=500)
_JUST_NOW = timedelta(days=14)
_APPOINTING = stems("make promote become move switch retrain qualify hire take step train")


def by_slot(old: Claim, new: Claim) -> Action | None:
    if new.slot is None or old.slot != new.slot:
        return None
    on_the_side = new.slot == "work" and bool(lexicon.SIDELINE & (old.words ^ new.words))
    if new.adds or on_the_side or new.mode == "future" or _tells_of_the_past(old, new):
        return "ADD"
    if old.mode == "future":
        return "UPDATE" if old.names & new.names else "ADD"  # The plan came true, or fell through.
    if "jobless" in (old.attribute, new.attribute):
        return _by_joblessness(old, new)
    before, now = _values(old), _values(new)
    if new.slot != "status" and (old.stopped or new.stopped):
        if new.stopped:
            return "DELETE" if not now or now & before else "ADD"
        return "UPDATE" if now & before else "ADD"
    return _by_value(old, new, before, now)


def is_trade_and_workplace(old: Claim, new: Claim) -> bool:
    return {old.attribute, new.attribute} == {"employer", "job"}


def _by_value(old: Claim, new: Claim, before: Terms, now: Terms) -> Action | None:
    if is_trade_and_workplace(old, new):
        return "UPDATE" if new.is_news else "ADD"
    if new.slot == "home" and new.verb in ("have", "get") and new.mode == "state":
        return "UPDATE" if new.signals_change else "ADD"  # It may be a second home.
    if new.attribute == "post" and old.names & new.names and not now <= before:
        # A second role at one employer, unless something says that it changed.
        return "UPDATE" if new.is_news else "ADD"
    if now and now < before and new.attribute == old.attribute == "job" and new.changed:
        return "UPDATE"  # A teaching assistant is a teacher now.
    if now and now <= before:
        return "KEEP" if new.mode == "state" or old.mode == "past" else "ADD"
    more_exactly = before <= now or (
        new.slot == "home" and old.names & new.names and not new.changed
    )
    if (
        before
        and more_exactly
        and not (new.attribute == "job" and new.changed and new.verb == "be")
    ):
        return "ADD"
    if new.attribute in USUALLY_SINGLE:
        if new.slot in ("car", "phone") and not (new.names and (old.names or new.changed)):
            return None  # "My car is red" does not say which car it is.
        return "UPDATE" if new.signals_change or old.verb == new.verb != "have" else "ADD"
    if (
        new.is_news
        or (new.slot, new.verb) == ("diet", "go")
        or new.verb in lexicon.RESCHEDULING | lexicon.BEGINNING
    ):
        return "UPDATE"
    if new.slot == "home" and bool(old.names) != bool(new.names):
        return "ADD"  # "I live in Oslo" and "I live in a small flat".
    return None if new.slot in ("status", "diet") else "UPDATE"


def _by_joblessness(old: Claim, new: Claim) -> Action:
    if old.attribute == new.attribute or (new.negated and new.ended):
        return "ADD"
    if old.attribute == "jobless":
        # "I'm between jobs" stops being true. "Acme laid me off" does not.
        return "UPDATE" if not old.names or old.mode == "state" else "ADD"
    elsewhere = old.names and new.names and not old.names & new.names
    return "ADD" if elsewhere or old.stopped else "DELETE"


def _values(claim: Claim) -> Terms:
    if claim.slot in ("age", "pay", "weight"):
        return claim.numbers
    if claim.slot == "status":
        return claim.words
    if claim.attribute in ("home", "employer", "school") and claim.names:
        return claim.names | claim.numbers
    said = claim.words - _APPOINTING if claim.attribute == "job" else claim.things
    return said - claim.about - lexicon.ATTRIBUTE_WORDS


def _tells_of_the_past(old: Claim, new: Claim) -> bool:
    if new.mode != "past":
        return False
    recent = new.day is not None and new.day >= new.said_on - _JUST_NOW
    if new.verb in lexicon.LASTING and not (new.ended or new.began or recent or new.changed):
        return True
    if new.day is None:
        return False
    return new.day < (old.day if old.day and old.mode == "past" else old.said_on - _LONG_AGO)
