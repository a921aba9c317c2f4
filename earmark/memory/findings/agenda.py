"""Answers "what have I got on next week?" with all that falls in those days, in order."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, time, timedelta

from sqlalchemy import Connection, or_

from earmark.language import grammar, lexicon
from earmark.language.dates import Period, find_dates
from earmark.language.dates.periods import WEEKDAY_NAMES
from earmark.memory.answering.passages import Passage, passages
from earmark.memory.answering.question import OF_ANY_PLAN, Asked
from earmark.memory.answering.rewording import reword
from earmark.memory.findings.finding import Finding
from earmark.memory.left.facts.claims import Claim, times
from earmark.memory.query import Hit, Query
from earmark.memory.store import facts
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.tables.facts import facts as table
from earmark.models.syntax import Syntax

_SAID = 6
_COMING_UP = timedelta(days=60)
_WEEKLY = re.compile(rf"(?i)\b(?:every (?=\w+day\b)|(?=\w+days\b))({'|'.join(WEEKDAY_NAMES)})")


@dataclass(frozen=True)
class _Entry:
    day: date
    hour: time
    hit: Hit


def is_asked(question: Asked, today: date) -> bool:
    ahead = question.period is None or question.period.last >= today
    general = question.wants in ("thing", "yesno", "topic") and question.period is not None
    wanted = question.wants == "agenda" or (general and set(question.stems) <= OF_ANY_PLAN)
    only_one = question.period is None and any(w.text.lower() == "next" for w in question.words)
    return wanted and ahead and not (question.past or only_one)


def answer(
    conn: Connection, question: Asked, query: Query, hits: Sequence[Hit], syntax: Syntax
) -> Finding | None:
    today = query.at.date()
    whose = {person.speaker for person in question.people} or {query.speaker}
    if None in whose:
        return None
    asked = question.period or Period(today, today + _COMING_UP, today)
    days = Period(max(asked.first, today), min(asked.last, today + timedelta(366)), today)
    theirs = [table.c.user == query.profile.user, table.c.speaker.in_(whose)]
    theirs.append(table.c.status == "current")
    weekly = or_(*(table.c.text.contains(name) for name in WEEKDAY_NAMES))
    stored = facts.where(conn, *theirs, table.c.event_date.between(days.first, days.last))
    if question.period:
        stored += facts.where(conn, *theirs, table.c.event_date.is_(None), weekly)
    shown = facts.memories(conn, stored, query.profile.names)
    entries = [
        _entry(day, Hit(shown[fact.key], fact.key, fact.speaker, 1))
        for fact in stored
        for day in _days(fact, days, asked)
    ]
    drawn = {turn for memory in shown.values() for turn in memory.turn_ids}
    # A plan from which no fact was drawn still stands in its turn.
    for passage in passages(question, [hit for hit in hits if hit.speaker in whose]):
        memory = passage.hit.memory
        dated = [p.first for p in passage.periods if p.first in days and p.last in asked]
        planned = dated and memory.said_at.date() < dated[0] and not _is_called_off(passage)
        if planned and memory.kind == "episode" and memory.id not in drawn:
            entries.append(_entry(dated[0], passage.hit))
    entries.sort(key=lambda entry: (entry.day, entry.hour))
    if not entries:
        return None
    said = [reword(entry.hit.memory.text, entry.hit, query, syntax) for entry in entries[:_SAID]]
    more = len(entries) - _SAID
    said += [f"There {'is' if more == 1 else 'are'} {more} more after that."] * (more > 0)
    return Finding(" ".join(dict.fromkeys(said)), [entry.hit for entry in entries], route="date")


def _is_called_off(passage: Passage) -> bool:
    negated = not lexicon.NEGATIONS.isdisjoint(grammar.lowered(passage.words))
    return negated or not lexicon.ENDING.isdisjoint(passage.stems)


def _entry(day: date, hit: Hit) -> _Entry:
    return _Entry(day, times.time_of_day(hit.memory.text) or time.max, hit)


def _days(fact: StoredFact, days: Period, asked: Period) -> Iterator[date]:
    """The first day on which it falls, if it is a plan and surely falls in these days."""
    claim = Claim.model_validate(fact.claim)
    if claim.stopped or claim.negated or claim.is_passing_state:
        return
    if fact.event_date is None:
        named = {match[1].title() for match in _WEEKLY.finditer(fact.text)}
        week = (days.first + timedelta(n) for n in range(7))
        yield from [d for d in week if d in days and WEEKDAY_NAMES[d.weekday()] in named][:1]
        return
    periods = [each.period for each in find_dates(fact.text, claim.said_on, "future")]
    around = [period for period in periods if fact.event_date in period]
    # "In March" is on no particular day, and "this year" is dated with the day that it was said.
    exact = not around or any(p.first in asked and p.last in asked for p in around)
    if exact and (claim.mode != "past" or fact.event_date > claim.said_on):
        yield fact.event_date
