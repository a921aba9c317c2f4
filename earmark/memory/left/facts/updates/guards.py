"""What two facts must have in common before the later may replace or repeat the earlier."""

import re
from datetime import timedelta

from earmark.language import lexicon
from earmark.language.dates import find_dates
from earmark.memory.left.facts.claims import Claim, Told, key_of
from earmark.memory.left.facts.claims.claim import Terms
from earmark.text import bare_words

_DEFINITE = re.compile(r"\b(?:the|my|our) ((?:[\w-]+ ?){1,3})", re.IGNORECASE)
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
# "I moved to Rome in 2010" tells of the past, whatever was said this year about living in Oslo.
_LONG_AGO = timedelta(days=500)


def keeps_apart(earlier: Told, later: Told) -> bool:
    """Whether both hold, however alike they read."""
    old, new = earlier.claim, later.claim
    history = new.day and new.day < old.said_on - _LONG_AGO and not (old.day or new.ended)
    # A second allergy is far likelier than a mistake, and costs more to lose.
    one_more = "allergi" in old.words & new.words and not (new.stopped or new.replaces)
    return (
        bool(history)
        or (one_more and old.things != new.things)
        or _differ_in_qualifier(earlier, later)
    )


def are_rivals(earlier: Told, later: Told) -> bool:
    """Whether both plainly speak of one subject and one attribute."""
    old, new = earlier.claim, later.claim
    one_subject = same_owner(old, new) or same_role(old, new) or _is_handed_on(earlier, later)
    return one_subject and _share_a_topic(old, new)


def same_owner(old: Claim, new: Claim) -> bool:
    if old.name and new.name:
        return old.name == new.name and (old.role == new.role or not old.role or not new.role)
    return old.role == new.role and (bool(old.role) or old.name == new.name)


def same_role(old: Claim, new: Claim) -> bool:
    """Both say who has one role: "my boss is Tom", "Anna is my boss"."""
    return bool(old.introduces and new.introduces and old.introduces[0] == new.introduces[0])


def is_of_another(old: Claim, new: Claim) -> bool:
    """Of facts that are no rivals: each is about somebody, and not the same one."""
    return bool((old.name or old.role) and (new.name or new.role)) and not same_owner(old, new)


def leaves_their_role(old: Claim, new: Claim) -> bool:
    """Who somebody is does not change with what they do."""
    if old.introduces is None or not old.introduces[0]:
        return False
    undoes = new.ended or new.negated or new.replaces or old.introduces[0] in new.words
    return not (undoes or same_role(old, new))


def people_in(claim: Claim) -> Terms:
    """Its mentions, with the role and the name that it introduces."""
    role, name = claim.introduces or ("", "")
    return claim.mentions | {role, key_of(name)} - {""}


def _is_handed_on(earlier: Told, later: Told) -> bool:
    """Different people, but one particular thing or person: "Doreen has the key now"."""
    old, new = earlier.claim, later.claim
    if not (new.signals_change or new.ended or new.rescheduled or new.verb in lexicon.RESCHEDULING):
        return False
    if new.role or new.name:
        # Someone who was only mentioned can end the matter or give it a new time, and no more.
        mentioned = not (old.role or old.name) and {*new.role, key_of(new.name)} & people_in(old)
        if mentioned and (new.ended or new.day or new.clock):
            return True
        shared = (_particular(earlier) | old.about) & _particular(later) & old.things & new.things
        return bool(shared) and not new.slot and not new.ended
    definite = _particular(later) - _particular(later, "my ")
    return bool((definite | new.names) & people_in(old))


def _particular(told: Told, opening: str = "") -> Terms:
    phrases = (m for m in _DEFINITE.finditer(told.text) if m[0].lower().startswith(opening))
    return frozenset(key_of(word) for phrase in phrases for word in bare_words(phrase[1]))


def _share_a_topic(old: Claim, new: Claim) -> bool:
    if (old.slot and old.slot == new.slot) or same_role(old, new):
        return True
    owner = {*old.role, key_of(old.name)} if same_owner(old, new) and not new.ended else set()
    kinds = {kind for kind, members in lexicon.MEMBERS.items() if members & new.mentions}
    shared = (people_in(old) - owner) & (people_in(new) | new.dropped | kinds)
    return bool(shared) or (
        old.verb == new.verb and (old.located or not old.words or new.signals_change)
    )


def _differ_in_qualifier(earlier: Told, later: Told) -> bool:
    """The refund of 2023 is not that of 2024, nor the work phone the home phone."""
    old, new = earlier.claim, later.claim
    before, now = (claim.about - lexicon.SCHEDULE_WORDS - lexicon.VISITS for claim in (old, new))
    if before & now and before - now and now - before:
        return True
    if not (old.numbers and new.numbers):
        return False
    # Where a code or a year differs beside some other figure, that one says which is meant.
    labels = [_labels(told) for told in (earlier, later)]
    values = [t.claim.numbers - label for t, label in zip((earlier, later), labels, strict=True)]
    return (
        all(labels) and labels[0].isdisjoint(labels[1]) and all(values) and values[0] != values[1]
    )


def _labels(told: Told) -> Terms:
    codes = {n for n in told.claim.numbers if n[0].isalpha() and any(map(str.isdigit, n))}
    years = _YEAR.findall(told.text) if told.claim.mode == "past" else []
    dates = find_dates(told.text, told.claim.said_on) if years else []
    to_the_day = any(each.period.first == each.period.last for each in dates)
    return frozenset(codes if to_the_day else codes | set(years))
