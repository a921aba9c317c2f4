"""Turns that put right something said earlier: "Sorry...", "I got that wrong, it's Johanna"."""

import re
from itertools import takewhile

from earmark.language.clauses import Clause
from earmark.language.repairs import opens_with_edit
from earmark.language.writing import join, spelled
from earmark.models.syntax import Word

_APOLOGIES = ("wrong", "mistake", "misspoke", "correction", "plans", "plan")
_OWNING_UP = re.compile(
    r"\b(did i (just )?say|i (just )?said .*\bbut|i (was|got \w+( \w+)?) wrong|my (mistake|bad)"
    r"|i mis(spoke|read|remembered|heard)|i (\S+ )?mixed|should have said|i meant"
    r"|to be (precise|exact)|correction|let me correct|(scratch|ignore|forget) (that|what i said)"
    r"|i tell a lie|i take (that|it) back|not an? \w+( \w+)? (exactly|really))\b"
)
_CONTRASTING = re.compile(r"\b(actually|sorry|oops|wait)\b")
_IT_IS = re.compile(
    r"\b(?:it ('s|is|was)|should (be|have said)|make that)( actually| really| spel(led|t))* "
)
_ENDS_VALUE = ("actually", "not", "with", "that", "sorry", "i", "though", "instead")
_MAX_WORDS = 18
_MAX_VALUE = 3


def offered_as(clause: Clause, words: list[Word]) -> tuple[bool, bool]:
    """Whether it is put as a correction ("Sorry..."), and whether as a contrast ("No...")."""
    first = sum(word.start < clause.words[0].start for word in words)
    lead_in = [word for word in words[max(0, first - 6) : first] if word.dep not in ("det", "neg")]
    edits = [word.lower for at, word in enumerate(lead_in) if opens_with_edit(lead_in[at:])]
    # A lone "no" or "actually" or "I mean" opens all kinds of sentence.
    corrects = (
        any(word.lower in _APOLOGIES for word in lead_in[-3:])
        or any(word.lower in ("meant", "sorry", "oops", "scratch") for word in lead_in)
        or len(set(edits) - {"oh", "well", "so"}) > 1
        or bool(_OWNING_UP.search(_spoken(words[max(0, first - 9) : first])))
    )
    verb = sum(word.start < clause.verb.start for word in words)
    actually = any(word.lower == "actually" for word in words[first : verb + 2])
    corrects = corrects or clause.words[0].lower == "technically"
    return corrects, bool(edits) or actually


def right_value(words: list[Word]) -> list[Word] | None:
    """The X of "it's X", in a short turn that owns up to a slip."""
    said = _spoken(words)
    given = _IT_IS.search(said) if len(words) <= _MAX_WORDS else None
    owned = _OWNING_UP.search(said)
    if given is None or not (owned or _CONTRASTING.search(said)):
        return None
    after = words[said.count(" ", 0, given.end()) :]
    value = list(takewhile(lambda w: w.pos != "PUNCT" and w.lower not in _ENDS_VALUE, after))
    if value[1:] and value[0].pos == "DET" and value[1].pos == "PROPN":
        value = value[1:]
    is_a_length = value[1:] and value[0].pos == "NUM" and value[-1].tag == "NNS"
    if not 0 < len(value) <= _MAX_VALUE or (value[0].kind == "time" and not is_a_length):
        return None
    # "Sorry, it's late" corrects nothing.
    is_thing = owned and all(word.pos in ("NOUN", "PROPN", "DET", "ADJ") for word in value)
    return value if _sort(value[0]) in ("name", "number") or is_thing else None


def with_value(earlier: list[Word], value: list[Word]) -> str | None:
    """The earlier turn with `value` in place of its last name, number or thing."""
    sort = _sort(value[0])
    if sort == "name" and any(_sort(word) != sort for word in value):
        return None
    value = [word for word in value if _sort(word) == sort]
    last = next((word for word in reversed(earlier) if _sort(word) == sort), None)
    if last is None or not value:
        return None
    start = last.index
    while start and _sort(earlier[start - 1]) == sort:
        start -= 1
    before = [spelled(word) for word in earlier[:start]]
    if before and before[-1] in ("a", "an"):
        before[-1] = "an" if value[0].lower[0] in "aeiou" else "a"
    return join([*before, *map(spelled, [*value, *earlier[last.index + 1 :]])])


def _sort(word: Word) -> str:
    if word.pos == "NUM" or (word.pos == "PROPN" and word.kind != "time"):
        return "number" if word.pos == "NUM" else "name"
    return "thing" if word.pos in ("NOUN", "ADJ", "DET") and word.tag != "PRP$" else ""


def _spoken(words: list[Word]) -> str:
    return "".join(f"{word.lower} " for word in words)
