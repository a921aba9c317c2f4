"""Writes a statement down so that it reads the same next year."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from earmark.language.dates import Lean, event_date, find_dates
from earmark.language.dates.expressions import COUNT
from earmark.language.dates.vocabulary import WEEKDAYS
from earmark.models.syntax import Word

_JOINS_LEFT = re.compile(r"n't|'(s|m|re|ve|ll|d)?|[,;:%)]", re.IGNORECASE)
_REPLACED_PREPOSITION = re.compile(r"\b(on|in|at|over) $", re.IGNORECASE)
_KEPT_PREPOSITION = re.compile(
    r"\b(to|until|till|since|from|by|for|before|after|of|than|through|not) $", re.IGNORECASE
)
_RANGE_START = re.compile(rf"\b{COUNT},? (to |or )?$")
_UNREAD = "\u02b9"
"""A letter that keeps the word behind it from being taken for a date."""
_ORDINAL = re.compile(r"\d(st|nd|rd|th)$")
_PART_OF_DAY = re.compile(r" (morning|afternoon|evening|night)\b")
_OPENS_A_VERB = re.compile(r" (is|was|has|had|will)\b")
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
    is_name = word.pos == "PROPN" and word.kind not in ("", "name") and word.text.isalpha()
    if word.text.islower() and (word.lower == "i" or (is_name and not _among_capitals(word))):
        return word.text[0].upper() + word.text[1:]
    return (
        word.text.lower()
        if word.text.istitle() and word.pos in ("PRON", "DET") and word.lower != "i"
        else word.text
    )


def _among_capitals(word: Word) -> bool:
    """Whether whoever wrote its sentence uses capitals, and so meant this word to have none."""
    while word.head:
        word = word.head
    return any(other.text.istitle() and other.text != "I" for other in word.subtree())


def join(words: Iterable[str]) -> str:
    text = ""
    for word in words:
        tight = not text or _JOINS_LEFT.fullmatch(word) or text[-1] in "$£€#("
        text += word if tight else f" {word}"
    return text.replace("can not", "cannot").strip(' ,;:-"')


def as_said(words: Sequence[Word], instead: Mapping[Word, str]) -> str:
    """The words with the spacing that they had, so that "-18°C" and "$4.50" stay as they were."""
    text, previous = "", None
    for word, following in zip(words, [*words[1:], None], strict=True):
        if word.text == "," and previous and following and is_a_pause(previous, following):
            continue
        written = instead.get(word, spelled(word))
        touches = previous is not None and (previous.end == word.start or written == "'s")
        spelled_out = word in instead and written[:1].isalnum() and word.text[0] == "'"
        text += written if (touches and not spelled_out) or word.text == "," else f" {written}"
        previous = word
    for marks in ('""', "()", "“”", "[]"):
        if sum(map(text.count, set(marks))) % 2:
            text = text.replace(marks[0], "").replace(marks[1], "")
    return " ".join(text.split()).strip(",;: ")


def is_a_pause(before: Word, after: Word) -> bool:
    """Whether a comma between the two only marks a hesitation: "I'm allergic to, nuts"."""
    if before.pos == after.pos:
        return after.pos == "PUNCT"
    while after.head and after.head.index > after.index and after.dep not in ("aux", "auxpass"):
        after = after.head
    if before.pos == "ADP":
        return after.dep != "npadvmod"
    if before.pos in ("AUX", "DET", "CCONJ", "SCONJ", "PUNCT") or before.tag in ("PRP$", "TO"):
        return True
    # After one object, another is an afterthought.
    completing = () if before.dep in ("dobj", "pobj") else ("dobj", "attr", "acomp")
    return after.dep in (*completing, "xcomp", "prep", "pobj") or before.dep in ("nsubj", "neg")


def dated_words(
    words: Sequence[Word], instead: Mapping[Word, str], today: date, tense: Lean
) -> tuple[str, date | None]:
    """As `dated`, but the "Sunday" of "Sunday school" is no date."""
    describing = {
        word: f"{_UNREAD}{word.text}"
        for word in words
        if word.lower in WEEKDAYS and word.dep == "compound" and word.head
        if word.head.pos == "NOUN" and word.head.kind != "time"
    }
    text, day = dated(as_said(words, {**instead, **describing}), today, tense)
    return text.replace(_UNREAD, "") if describing else text, day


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
        said = text[mention.start : mention.end]
        # "Two to three years ago" is a range, of which the date would be only one end.
        ends_a_range = said.endswith("ago") and _RANGE_START.search(before)
        # "In July, not the 4th" has its month elsewhere.
        monthless = before.endswith("not ") and _ORDINAL.search(said)
        if not mention.relative or after.startswith(("'s", "-")) or ends_a_range or monthless:
            continue
        phrase = mention.period.phrase
        if _KEPT_PREPOSITION.search(before) or (not before and _OPENS_A_VERB.match(after)):
            phrase = phrase.removeprefix("on ").removeprefix("in ")
        if part := _PART_OF_DAY.match(after):
            after = (" at night" if part[1] == "night" else f" in the {part[1]}") + after[
                part.end() :
            ]
        text = _REPLACED_PREPOSITION.sub("", before) + phrase + after
    return text, day


def day_from_today(day: date, today: date) -> str:
    away = (day - today).days
    if abs(away) <= 1:
        return ("yesterday", "today", "tomorrow")[away + 1]
    return f"on {day:%A}" if abs(away) < 7 else f"on {day:%A} {day.day} {day:%B}"


def from_today(text: str, today: date) -> str:
    """The reverse of `dated`, for speech: "tomorrow" for a date that is a day away."""
    for mention in reversed(find_dates(text, today)):
        if mention.period.first == mention.period.last and not mention.relative:
            before = text[: mention.start].removesuffix("on ").removesuffix("On ")
            when = day_from_today(mention.period.day, today)
            when = when.removeprefix("on ") if _KEPT_PREPOSITION.search(before) else when
            text = before + when + text[mention.end :]
    return text
