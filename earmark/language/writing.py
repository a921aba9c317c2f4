"""Writes a statement down so that it reads the same next year."""

import re
from collections.abc import Iterable
from datetime import date

from earmark.language.dates import Lean, event_date, find_dates
from earmark.models.syntax import Word

_JOINS_LEFT = re.compile(r"n't|'(s|m|re|ve|ll|d)?|[,;:%)]", re.IGNORECASE)
_REPLACED_PREPOSITION = re.compile(r"\b(on|in|at|over) $", re.IGNORECASE)
_KEPT_PREPOSITION = re.compile(
    r"\b(to|until|till|since|from|by|for|before|after|of|than|through|not) $", re.IGNORECASE
)
_PART_OF_DAY = re.compile(r" (morning|afternoon|evening|night)\b")
_HABIT = re.compile(
    r"\b(every|usually|always|normally|weekly)\b|(?<!from )\b\w+day (to|through) \w+day", re.I
)
_RESCHEDULED = re.compile(
    r"\b(?:mov|push|reschedul|postpon|chang|shift|switch|bump|delay|put|brought"
    r"|rebook|rearrang|adjourn|extend|defer|slip)\w* "
    r".*\b(to|until|for) $"
)


def spelled(word: Word) -> str:
    """The word with the capital that a recogniser may have left out."""
    is_name = word.pos == "PROPN" and word.kind and word.text.isalpha()
    if word.text.islower() and (word.lower == "i" or (is_name and not _among_capitals(word))):
        return word.text[0].upper() + word.text[1:]
    return (
        word.text.lower()
        if word.text.istitle() and word.pos in ("PRON", "DET") and word.lower != "i"
        else word.text
    )


def _among_capitals(word: Word) -> bool:
    """Whether other names in its sentence have theirs, so that this word is none."""
    while word.head:
        word = word.head
    return any(other.pos == "PROPN" and other.text.istitle() for other in word.subtree()[1:])


def join(words: Iterable[str]) -> str:
    text = ""
    for word in words:
        tight = not text or _JOINS_LEFT.fullmatch(word) or text[-1] in "$£€#("
        text += word if tight else f" {word}"
    return text.replace("can not", "cannot").strip(' ,;:-"')


def dated(text: str, today: date, tense: Lean) -> tuple[str, date | None]:
    """The text with "yesterday" and "on Friday" spelled out as dates, and the day it is about."""
    if _HABIT.search(text) and tense != "past":
        return text, None
    mentions = find_dates(text, today, tense)
    if any(_RESCHEDULED.search(text[: mention.start]) for mention in mentions):
        # "They moved it to Friday" is in the past tense, and about the future.
        tense = "future"
        mentions = find_dates(text, today, tense)
    day = event_date(text, today, tense)
    for mention in reversed(mentions):
        before, after = text[: mention.start], text[mention.end :]
        if not mention.relative or after.startswith("'s"):
            continue
        phrase = mention.period.phrase
        if _KEPT_PREPOSITION.search(before) or (not before and after.startswith((" is ", " was "))):
            phrase = phrase.removeprefix("on ").removeprefix("in ")
        if part := _PART_OF_DAY.match(after):
            after = (" at night" if part[1] == "night" else f" in the {part[1]}") + after[
                part.end() :
            ]
        text = _REPLACED_PREPOSITION.sub("", before) + phrase + after
    return text, day
