"""The range of days that a question asks about."""

import re
from datetime import date, timedelta

from earmark.language.dates.expressions import COUNT, UNIT, DateMention, find_dates, plain
from earmark.language.dates.periods import Lean, Period, shift
from earmark.language.dates.vocabulary import number

_WINDOW = re.compile(
    rf"\b(?:the|this|these) (?P<side>last|past|next|coming) (?:{COUNT} )?{UNIT}\b(?! of)"
)
_OFFSET = re.compile(rf"\b(?:{COUNT}|the) {UNIT} (?P<side>before|after) $")
_OPEN = re.compile(r"\b(?P<side>since|after|before|until|till|by|prior to|as of) $")
_PART = re.compile(
    r"\b(?:(?P<early>early|beginning|start|first half)|(?P<mid>mid|middle)"
    r"|(?P<late>late|end|second half)|(?P<nth>first|second|third|last) week(?:end)?)(?: of)?[ -]$"
)


def query_range(query: str, today: date, tense: Lean | None = None) -> Period | None:
    """None if `query` names no time. An open end ("before May") is `date.min` or `date.max`."""
    text = plain(query)
    try:
        if window := _WINDOW.search(text):
            sign = -1 if window["side"] in ("last", "past") else 1
            edge = shift(today, sign * number(window["count"] or "1"), window["unit"])
            return _between(min(edge, today), max(edge, today))
        periods = [_qualified(text[: m.start], m, today) for m in _dates(text, today, tense)]
    except (ValueError, OverflowError):
        return None  # Beyond the calendar.
    if len(periods) < 2:
        return periods[0] if periods else None
    return _between(min(p.first for p in periods), max(p.last for p in periods))


def _dates(text: str, today: date, tense: Lean | None) -> list[DateMention]:
    mentions = find_dates(text, today, tense)
    if len(mentions) != 2 or not re.search(r"\b(between|from) $", text[: mentions[0].start]):
        return mentions
    # In "between March and May 2023" the end says which March is meant.
    start, end = mentions
    if start.period.first > end.period.last or not (start.relative or end.relative):
        start = find_dates(text, end.period.last, "past")[0]
    return [start, end]


def _qualified(before: str, mention: DateMention, today: date) -> Period:
    """The mention's period, narrowed or opened by the words in front of it."""
    first, last = mention.period.first, mention.period.last
    if offset := _OFFSET.search(before):
        count, unit = number(offset["count"] or "1"), offset["unit"]
        if offset["side"] == "before":
            return _between(shift(first, -count, unit), first - timedelta(1))
        return _between(last + timedelta(1), shift(last, count, unit))
    if part := _PART.search(before):
        return _part_of(first, last, part)
    if not (opening := _OPEN.search(before)):
        return mention.period
    if opening["side"] == "since":
        return _between(first, max(last, today))
    if opening["side"] == "after":
        return Period(last + timedelta(1), date.max, last + timedelta(1))
    end = first - timedelta(1) if opening["side"] in ("before", "prior to") else last
    return Period(date.min, end, end)


def _part_of(first: date, last: date, part: re.Match[str]) -> Period:
    half = (last - first) // 2
    if part["nth"] == "last":
        return _between(max(first, last - timedelta(7)), last)
    if part["nth"]:
        start = min(last, shift(first, number(part["nth"]) - 1, "week"))
        return _between(start, min(last, start + timedelta(7)))
    if part["mid"]:
        return _between(first + half // 2, last - half // 2)
    return _between(first, first + half) if part["early"] else _between(last - half, last)


def _between(first: date, last: date) -> Period:
    return Period(first, last, first)
