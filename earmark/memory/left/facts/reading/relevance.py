"""Whether a clause tells something about the speaker, or the people and things in their life."""

import re
from collections.abc import Collection

from earmark.language import lexicon
from earmark.language.clauses import OBJECTS, Clause
from earmark.models.syntax import Word
from earmark.models.words import stems

_CONTENT = ("NOUN", "PROPN", "NUM", "ADJ", "VERB")
_POINTING = ("he", "she", "his", "her", "their", "it", "its", "that", "this", "these", "those")
_PLACING = ("in", "on", "under", "at", "behind")
_CHANGING = lexicon.HANDLING | stems("die end close start expire arrive happen spell")
_IMPERSONAL = stems("be sound look seem make mean feel take cost")
_CHANGE = re.compile(r"\b(now|nowadays|any ?more|no longer|these days|used to|lately)\b")
_PAST = ("VBD", "VBN")
# Nobody gives these as orders.
_STATES = ("love", "hate", "prefer", "need", "live", "own", "adore")
_ANYBODY = stems("man woman guy girl boy lady person bird horse student client")


def is_worth_keeping(clause: Clause, resolved: Collection[Word]) -> bool:
    """`resolved` holds the pronouns whose referent is known."""
    return _is_personal(clause, resolved) and _informs(clause, resolved)


def is_verdict(clause: Clause) -> bool:
    """Whether it may tell of a taste, as "cooking feels like a chore now" does."""
    subject = clause.subject
    if subject is None or subject.pos not in ("NOUN", "PROPN", "VERB") or subject.child("det"):
        return False
    spoken = {word.lower for word in clause.words}
    thought = clause.verb.head is not None and clause.verb.head.lower in ("think", "reckon", "was")
    return spoken.isdisjoint(lexicon.SECOND_PERSON) and (thought or speaks_of_change(clause))


def speaks_of_change(clause: Clause) -> bool:
    return bool(_CHANGE.search(" ".join(word.lower for word in clause.words)))


def is_concrete(clause: Clause) -> bool:
    """Whether it gives a time, place, name, number or change, unlike "it's lovely today"."""
    verb = clause.verb
    beside = {word.lower for word in verb.children}
    said = [word for word in clause.words if word.index > verb.index]
    if verb.stem in _CHANGING or "off" in beside:
        return True
    if beside & {"up", "down"} and any(word.pos == "NUM" for word in said):
        return True
    if verb.child("acomp") and beside.isdisjoint({"due", "old", "broken"}):
        return False
    if any(word.lower in ("anymore", "now") for word in said) and verb.child("prep"):
        return True
    if verb.stem != "be":
        return any(word.kind == "time" and word.lower not in ("today", "day") for word in said)
    return not beside.isdisjoint(_PLACING) or any(word.kind or word.pos == "NUM" for word in said)


def _is_personal(clause: Clause, resolved: Collection[Word]) -> bool:
    subject, verb, about = clause.subject, clause.verb, clause.about
    spoken = {word.lower for word in clause.words}
    # "I meant Friday" is the end of an earlier sentence.
    if spoken & lexicon.SECOND_PERSON or verb.stem == "mean":
        return False
    if subject is None or not about:
        return silent_subject(clause) is not None
    if any(word in resolved for word in about):
        return True
    if about[0].lower in _POINTING and subject.kind != "time":
        return False
    if subject.dep == "expl":
        return any(word.kind == "time" for word in clause.words) or "my" in spoken
    if any(word.lower in lexicon.FIRST_PERSON for word in about) or spoken & {"me", "my", "our"}:
        return True
    if verb.stem == "be" and (spoken & {"favourite", "favorite"} or _is_home(verb, spoken)):
        return True
    if subject.lower == "they":
        return verb.stem in lexicon.HANDLING and (bool(resolved) or "the" in spoken)
    return _names_someone(subject, about) or _is_about_a_particular_thing(subject, clause)


def silent_subject(clause: Clause) -> str | None:
    """The "I" of "Moved to Oslo" or "can't stand olives". None for a request or a comment."""
    verb = clause.verb
    before = [w for w in clause.words if w.index < verb.index and w.pos != "ADV"]
    lead = [word.lower for word in before if word.dep != "neg"]
    if verb.stem in _IMPERSONAL or any(word.lower == "me" for word in clause.words):
        return None
    if verb.head is not None and not (verb.index < verb.head.index and verb.tag in _PAST):
        return None
    if lead == ["been"]:
        return "I've"
    if lead in (["ca"], ["have"], ["did"], ["wo"]) and len(before) == 2:
        return "I"
    if lead in ([], ["do"]) and verb.lower in _STATES:
        return "I"
    if not before and verb.tag == "VBG" and any(word.kind for word in clause.words):
        return "I'm"
    return "I" if not before and verb.tag in _PAST else None


def _names_someone(subject: Word, about: list[Word]) -> bool:
    if any(
        word.kind == "person"
        or (word.pos == "PROPN" and not word.kind and not word.lower.endswith("s"))
        for word in about
    ):
        return True
    if subject.stem not in lexicon.BEINGS:
        return False
    # "Mum is coming" and "the kids are ill", but not "kids are funny".
    familiar = len(about) == 2 and about[0].lower == "the" and subject.stem not in _ANYBODY
    return familiar or (len(about) == 1 and not subject.lower.endswith("s"))


def _is_home(verb: Word, spoken: set[str]) -> bool:
    """As in "Accra is home now" and "Denver is where I live"."""
    placed = any(word.pos == "PROPN" for word in verb.having("nsubj", "attr"))
    mine = "where" in spoken and not spoken.isdisjoint({"i", "we"})
    return placed and (mine or any(word.lower == "home" for word in verb.children))


def _is_about_a_particular_thing(subject: Word, clause: Clause) -> bool:
    if subject.pos != "NOUN" or subject.kind == "time" or not is_concrete(clause):
        return False
    definite = any(word.lower == "the" for word in subject.having("det"))
    return (
        definite
        or any(word.kind == "time" or word.pos == "NUM" for word in clause.words)
        or clause.verb.stem in lexicon.HANDLING
    )


def _informs(clause: Clause, resolved: Collection[Word]) -> bool:
    """ "I see" and "I love it" do not."""
    about = clause.about
    said = [word for word in clause.words if word not in about]
    content = [word for word in said if word.pos in _CONTENT and word.stem not in lexicon.EMPTY]
    vague = [w for w in said if w.pos in ("PRON", "DET") and w.dep in OBJECTS]
    if clause.verb.lower in ("seeing", "dating") and any(w.lower == "someone" for w in vague):
        return True
    vague = [word for word in vague if word not in resolved and len(word.text) > 1]
    if any(word.lower not in lexicon.FIRST_PERSON for word in vague):
        return any(word.pos in ("NOUN", "PROPN") and word.kind != "time" for word in content)
    if re.search(
        r"\blet (me )?go\b", " ".join(word.lower for word in said[:5] if word.pos != "ADV")
    ):
        return True
    if clause.verb.stem in ("be", "turn") and any(word.pos == "NUM" for word in said):
        return True
    if any(word.pos in ("NOUN", "PROPN") or word in resolved for word in about):
        return len(said) > 1 or bool(content)
    return any(word.kind != "time" for word in content) or any(word in resolved for word in said)
