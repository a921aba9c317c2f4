"""What the sufficiency head sees of a question and a passage."""

import re
from itertools import pairwise

from earmark.language import grammar
from earmark.language.dates import find_dates
from earmark.language.grammar import Words
from earmark.memory.answering import implied
from earmark.memory.answering.kinds import Kinds
from earmark.memory.answering.passages import Passage
from earmark.memory.answering.question import Question
from earmark.memory.left.graph.roles import role_of
from earmark.memory.left.graph.spelling import sound
from earmark.models.embedder import Embedder
from earmark.models.reader import Span
from earmark.models.words import Piece, split_words, stem, stems

_NUMBER = re.compile(
    r"\d|\b(one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty"
    r"|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|million|once|twice|every|daily"
    r"|weekly|few|couple|since|second|third|half)\b"
)
_TIME = re.compile(
    r"\b(\w+days?|mornings?|evenings?|nights?|weekends?|noon|o'clock|ago|before|after|when"
    r"|at (\d|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\w*"
    r"|\d+(st|nd|rd|th))\b"
)
_PLACE = re.compile(
    r"\b(?:in|at|to|from|on|into|under|near|behind|inside|by|for|is|visit\w*) (?=((?:the )?\S+))"
)
_CUES = {
    "reason": re.compile(r"\b(because|since|so|for|to|after|as|due)\b"),
    "name": re.compile(r"\b(name|names|named|called)\b"),
    "amount": _NUMBER,
}
UNREAL = frozenset({"if", "wish", "would", "'d", "should", "might", "maybe", "imagine", "suppose"})
_RELATED_WORDS = 8
_SURE_KIND = 0.3


def missing_words(question: Question, passage: Passage) -> list[str]:
    """The question's content words that the passage does not have."""
    said = passage.stems
    missing = {a for a in set(question.stems) - said if not any(_akin(a, s) for s in said)}
    missing -= implied.by_attribute(passage.hit.attribute)
    words = [word.text.lower() for word in question.words if stem(word.text) in missing]
    return [*passage.unsaid, *dict.fromkeys(words)]


def new_words(question: Question, passage: Passage) -> list[Piece]:
    """The passage's content words that the question does not have."""
    asked = {*grammar.content_stems(question.words)}
    return [w for w in passage.words if grammar.is_content(w) and stem(w.text) not in asked]


def word_signals(question: Question, passage: Passage) -> dict[str, float]:
    """Those that need no model."""
    words = passage.words
    missing, new = missing_words(question, passage), new_words(question, passage)
    sounds = {sound(word.text) for word in words} if question.names else set()
    has_kind = _has_kind(question, passage, new)
    yesno = question.form == "yesno"
    return {
        "similarity": passage.hit.similarity,
        "all_words": not missing,
        "count_missing": min(len(missing), 3) / 3,
        "names_missing": any(sound(name) not in sounds for name in question.names),
        "date_missing": not fits_date(question, passage),
        "date_found": on_day(question, passage),
        "kind_missing": not has_kind,
        "kind_found": has_kind and question.form not in ("thing", "yesno"),
        "nothing_new": not new and not yesno,
        "unreal": bool(UNREAL & {*grammar.lowered(words)} - {*grammar.lowered(question.words)}),
        "sets_attribute": _asks_for_attribute(question, passage) and not missing,
        "share_found": 1 - min(len(missing) / max(len(question.stems), 1), 1),
        "yesno": yesno,
        "yesno_missing": yesno and bool(missing),
        "nothing_shared": bool(question.stems) and len(missing) >= len(question.stems),
    }


def meaning_signals(
    question: Question, passage: Passage, span: Span, embedder: Embedder, kinds: Kinds
) -> dict[str, float]:
    """Whether the words that only the passage has mean what those only the question has ask for.

    It embeds up to three short texts, and none if the passage has every word of the question.
    """
    missing = missing_words(question, passage)
    wanted = " ".join(missing[:_RELATED_WORDS])
    offered = " ".join(grammar.lowered(new_words(question, passage)[:_RELATED_WORDS]))
    unmet_focus = question.focus.rpartition(" ")[2] in missing
    related = same_facet = other_facet = 0.0
    if wanted and offered:
        related = float(embedder.encode(wanted).vector @ embedder.encode(offered).vector)
        same_facet, other_facet = kinds.facets(wanted, offered)
    fit = kinds.fit(question.focus, offered) if unmet_focus else None
    if fit is not None and fit < _SURE_KIND:
        fit = max(fit, kinds.fit(question.focus, span.text.lower()) or 0)
    return {
        "related": related,
        "same_facet": same_facet,
        "other_facet": other_facet,
        "unmet_focus": unmet_focus,
        "right_kind": 0 if fit is None else min(fit / _SURE_KIND, 1),
        "wrong_kind": 0 if fit is None else max(1 - fit / _SURE_KIND, 0) ** 2,
        "other_attribute": _other_attribute(question, passage, missing),
    }


def reader_signals(question: Question, passage: Passage, span: Span) -> dict[str, float]:
    margin = min(max(span.margin / 10, -1.5), 1)
    asked = {*grammar.content_stems(question.words), *stems(" ".join(grammar.STAND_INS))}
    yesno = question.form == "yesno"
    wants_name = question.form in ("place", "person", "name")
    return {
        "margin": margin,
        "margin_all_words": margin * (not missing_words(question, passage)),
        "margin_yesno": margin * yesno,
        "echo": not yesno and {*grammar.content_stems(split_words(span.text))} <= asked,
        "time_for_name": wants_name and _is_time(span.text, passage),
    }


def _asks_for_attribute(question: Question, passage: Passage) -> bool:
    """Whether it asks what, where or who of the very thing that a fact sets."""
    asked = implied.by_attribute(passage.hit.attribute).intersection(question.stems)
    if question.form == "place":
        return bool(asked) and passage.hit.attribute in ("home", "employer", "post", "school")
    if question.form == "amount":
        return bool(asked) and passage.hit.attribute == "age"
    if question.form == "person":
        return bool(asked) and question.words[-1].text.lower() != "with"
    if question.form == "thing" and passage.hit.attribute == "employer":
        return bool(asked - stems("job work"))
    return bool(asked) and question.form in ("thing", "yesno")


def _other_attribute(question: Question, passage: Passage, missing: list[str]) -> bool:
    """A two-word phrase with one word swapped: "blood type" for "blood pressure"."""
    said = [
        (stem(first.text), stem(second.text))
        for first, second in pairwise(passage.words)
        if grammar.is_content(first) and grammar.is_content(second)
    ]
    return any(
        (second in missing and stem(first) == left) or (first in missing and stem(second) == right)
        for first, second in pairwise(grammar.lowered(question.words))
        for left, right in said
        if stem(first) in question.stems and stem(second) in question.stems
    )


def _is_time(text: str, passage: Passage) -> bool:
    return bool(_TIME.search(text.lower()) or find_dates(text, passage.hit.memory.said_at.date()))


def _akin(first: str, second: str) -> bool:
    """Stems that a stemmer leaves apart: allergic and allergy, favorite and favourite."""
    short, long = sorted((first.replace("our", "or"), second.replace("our", "or")), key=len)
    return (
        implied.synonymous(first, second)
        or short == long
        or (len(short) >= 5 and long.startswith(short) and len(long) <= len(short) + 2)
    )


def fits_date(question: Question, passage: Passage) -> bool:
    if question.period is None or on_day(question, passage):
        return True
    words = {stem(word.text) for word in question.date_words if grammar.is_content(word)}
    moving = words & {"yesterday", "today", "tonight", "tomorrow"}
    return not moving and words <= passage.stems


def on_day(question: Question, passage: Passage) -> bool:
    if question.period is None:
        return False
    if question.form == "topic" and not (question.stems or question.past or passage.day):
        return False  # What is on today is not all that was said today.
    return (passage.day or passage.hit.memory.said_at.date()) in question.period


def _has_kind(question: Question, passage: Passage, new: Words) -> bool:
    """Whether the passage holds something of the kind that is asked for."""
    text = " ".join(grammar.lowered(passage.words))
    named = any(word.text[0].isupper() for word in new)
    if question.form == "time":
        return passage.day is not None or _is_time(text, passage)
    if question.form in ("person", "name"):
        # Without capitals a name looks like any other word, and the reader alone can tell.
        uncased = passage.hit.memory.text[1:].islower() and passage.hit.memory.text[-1].isalnum()
        if question.form == "name":
            return named or uncased or bool(_CUES["name"].search(text))
        # "Who is Maya?" takes any description, and "who is my boss?" only a name.
        described = bool(new) and any(word.text.istitle() for word in question.words[1:])
        return named or uncased or described or any(role_of(word.text) for word in new)
    if question.form == "place":
        # "On Tuesday at three" has the prepositions of a place.
        return any(not _is_time(f"on {m[1]} at {m[1]}", passage) for m in _PLACE.finditer(text))
    return question.form not in _CUES or bool(_CUES[question.form].search(text))
