"""Rules for statements that name what is over: "not any more", "I quit", "tea, not coffee"."""

from earmark.language import lexicon
from earmark.memory.left.facts.claims import Claim
from earmark.memory.left.facts.claims.claim import TASTES, Terms
from earmark.memory.left.facts.statements import Action
from earmark.models.words import stems

_SWITCHING = lexicon.REPLACING | lexicon.RESCHEDULING | stems("leave")
_ENDING_VERBS = lexicon.ENDING | {verb for verb, _ in lexicon.ENDING_PHRASES}
_ACQUIRING = stems("have get adopt buy rescue")
_A_TERM = 90
_USING = stems("take go use catch get swim")
_AILING = stems("sore bad hurt ache pain broken sprain injure injury twist stiff swollen cold flu")
_WELL = stems("better fine heal healed recover mend okay ok fixed")
_COMPLETING = stems("finish complete")
_HABIT = stems("habit membership subscription account")
_SEEKING = stems("look search hunt save shop wait")
_FINDING = stems("find get buy land")


def by_what_is_dropped(old: Claim, new: Claim) -> Action | None:
    if not new.dropped or not new.dropped & old.words or old.stopped or new.words & old.dropped:
        return None
    if not (new.dropped <= old.words or old.things <= new.dropped):
        return None
    if old.verb == new.verb or (old.slot and old.slot == new.slot):
        return "UPDATE"
    says_no_more = old.things - new.words <= new.dropped
    switched = new.verb in _SWITCHING or bool(old.words & new.words)
    return (
        "UPDATE"
        if says_no_more and switched and _lasts(old) and old.attribute not in TASTES
        else None
    )


def by_ending(old: Claim, new: Claim) -> Action | None:
    """One says that something holds and the other that it does not, in either order."""
    if old.stopped == new.stopped:
        return "ADD" if old.stopped and new.attribute not in ("jobless", "status") else None
    gone, held = (new, old) if new.stopped else (old, new)
    if not (_lasts(held) or new.replaces):
        return "ADD"
    # Giving up chocolate is no sign of liking it less.
    if (
        held.attribute in TASTES
        and gone.attribute not in TASTES
        and gone.verb not in (held.verb, "be", "go", "do")
        and not (gone.unable and gone.changed)
    ):
        return "ADD"
    if gone.mode == "future" and gone.day and held.day and gone.day != held.day:
        return "ADD"
    # One train is cancelled and a phone is dropped, and life goes on as before.
    that_day = gone.verb in ("cancel", "close") and gone.about and gone.day
    once = that_day and not (held.day or held.clock) and held.verb in _USING
    if once or (gone.verb == "drop" and held.attribute in ("phone", "car")):
        return "ADD"
    what = gone.things or gone.words - _ENDING_VERBS
    if gone is new and (gone.ended or gone.changed):
        what = gone.core or what
        what = what - _HABIT or what
    if gone is old and _is_a_first(what, held):
        return "UPDATE"
    if held.attribute in TASTES and gone.verb == "be" and gone.changed:
        what = gone.about or what  # "Golf is no fun any more".
    if gone.verb == held.verb and held.names and held.names < what == gone.names:
        what = held.names  # One of a list that is denied as a whole.
    if not what or not what <= held.mentions:
        return None
    if gone is old:
        resumed = gone.verb == held.verb or (gone.ended and held.things <= gone.words)
        return "UPDATE" if resumed else None
    if held.attribute == "job" and gone.verb in _COMPLETING:
        return "ADD"  # A designer who finishes a design is still one.
    if gone.verb in (held.verb, "renew") or (gone.ended and gone.verb in _ENDING_VERBS):
        return "DELETE"
    if gone.changed and held.attribute in TASTES:
        return "UPDATE"
    # To stop playing football is not to stop watching it.
    both_particular = (
        lexicon.LIGHT.isdisjoint({gone.verb, held.verb}) and held.verb not in lexicon.BEGINNING
    )
    if both_particular and gone.ended:
        return "ADD"
    return "DELETE" if gone.ended or (gone.changed and not both_particular) else None


def by_leaving(old: Claim, new: Claim) -> Action | None:
    """Graduating ends studying, and a birth ends a pregnancy."""
    if "pregnant" in old.words | old.things and _tells_of_a_birth(new):
        return "UPDATE"
    studies = (old.attribute in ("school", "major") or "student" in old.things) and _lasts(old)
    if new.verb == "graduat" and studies and new.mode != "future" and not new.negated:
        long_ago = new.day and (old.said_on - new.day).days > _A_TERM
        return "ADD" if long_ago else "UPDATE"
    return None


def by_recovery(old: Claim, new: Claim) -> Action | None:
    """ "My throat's all better" ends "I have a sore throat"."""
    well = new.about and not new.negated and new.mode != "future" and new.words & _WELL
    ailing = old.words & _AILING and not old.negated and old.mode != "future"
    return "UPDATE" if well and ailing and new.about <= old.words | old.things else None


def by_fulfilment(old: Claim, new: Claim) -> Action | None:
    """ "I found a flat" ends "I'm looking for a flat"."""
    found = old.verb in _SEEKING and new.verb in _FINDING and new.mode != "future"
    return (
        "UPDATE" if found and not new.negated and old.things and old.things <= new.things else None
    )


def _tells_of_a_birth(claim: Claim) -> bool:
    came = claim.verb in ("have", "arriv", "born") and claim.mode == "past"
    return "birth" in claim.things or (
        came and not lexicon.MEMBERS["pregnant"].isdisjoint(claim.mentions)
    )


def _is_a_first(lacked: Terms, held: Claim) -> bool:
    """ "We adopted a puppy" ends "I have no pets"."""
    members = lexicon.MEMBERS.get(" ".join(lacked), frozenset())
    return held.verb in _ACQUIRING and held.mode != "future" and bool(members & held.things)


def _lasts(claim: Claim) -> bool:
    """Whether it tells of something that goes on, and so can end. An outing cannot."""
    return (
        claim.mode != "past"
        or claim.verb in lexicon.BEGINNING
        or bool(claim.slot)
        or claim.rescheduled
    )
