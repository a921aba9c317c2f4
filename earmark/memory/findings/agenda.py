"""Answers "what have I got on next week?" with all that falls in those days, in order."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, time, timedelta

from sqlalchemy import Connection, or_, select

from earmark.language import grammar, lexicon
from earmark.language.dates import Period, find_dates
from earmark.language.dates.periods import WEEKDAY_NAMES
from earmark.language.sentences import sentences
from earmark.memory.answering.passages import Passage, statements
from earmark.memory.answering.question import OF_ANY_PLAN, Asked
from earmark.memory.answering.rewording import reword
from earmark.memory.findings.finding import Finding
from earmark.memory.left.facts.claims import Claim, times
from earmark.memory.query import Hit, Query, as_hit
from earmark.memory.store import facts, turns
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.tables.core import turns as turn_table
from earmark.memory.store.tables.facts import facts as table
from earmark.memory.store.turns import StoredTurn
from earmark.models.syntax import Syntax
from earmark.models.words import stems

_SAID = 6
_COMING_UP, _NEAR = timedelta(days=60), timedelta(days=21)
_TURNS_READ = 300
_CALLING_OFF, _MOVING = lexicon.ENDING | lexicon.REPLACING, lexicon.RESCHEDULING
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


def answer(conn: Connection, question: Asked, query: Query, syntax: Syntax) -> Finding | None:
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
    turn = turn_table.c
    recent = (turn.user == query.profile.user) & turn.speaker.in_(whose) & ~turn.erased
    latest = select(turn_table).where(recent, turn.at <= query.at).order_by(turn.at.desc())
    told = [turns.from_row(row) for row in conn.execute(latest.limit(_TURNS_READ))]
    undrawn = [entry for each in told for entry in _undrawn(conn, each, question, query, days)]
    known = {(entry.day, id) for entry in entries for id in entry.hit.memory.turn_ids}
    entries += [each for each in undrawn if (each.day, each.hit.memory.id) not in known]
    if not entries:
        return None
    changing = (each for each in told if _words(each.text) & (_CALLING_OFF | _MOVING))
    # To ask for a cancellation is not to tell of one.
    changing = (e for e in changing if any(s.act == "statement" for s in sentences(e.text)))
    changes = [statements(as_hit(each, query.profile), question.cast, {}) for each in changing]
    entries = [entry for entry in entries if not _is_called_off(entry, changes)]
    entries.sort(key=lambda entry: (entry.day, entry.hour))
    if not entries:
        return Finding("I know of nothing that is still planned for then.", declines=True)
    said = [reword(entry.hit.memory.text, entry.hit, query, syntax) for entry in entries[:_SAID]]
    more = len(entries) - _SAID
    said += [f"There {'is' if more == 1 else 'are'} {more} more after that."] * (more > 0)
    return Finding(" ".join(dict.fromkeys(said)), [entry.hit for entry in entries], route="date")


def _undrawn(
    conn: Connection, turn: StoredTurn, question: Asked, query: Query, days: Period
) -> Iterator[_Entry]:
    """A plan from which no fact was drawn still stands in its turn."""
    on = query.profile.local(turn.at).date()
    # Only a month's name dates a plan that is further off.
    near = days.first - on <= _NEAR or _words(turn.text) & stems(f"{days.first:%B} {days.last:%B}")
    if not (near and any(each.period.first in days for each in find_dates(turn.text, on))):
        return
    drawn = {fact.event_date for fact in facts.of_turn(conn, turn.key)}
    outdated = facts.outdated_spans(conn, [turn.key]).get(turn.key, [])
    whole = statements(
        as_hit(turn, query.profile, bool(outdated)), question.cast, {turn.id: outdated}
    )
    for part in (Passage(whole.hit, [clause]) for clause in whole.clauses):
        named = find_dates(part.text, on)
        for dated in [each for each in named if not part.text.endswith("not ", 0, each.start)][-1:]:
            first, lead = dated.period.first, grammar.spoken_words(part.text[: dated.start])
            inside = on < first and first in days and dated.period.last in days
            denied = lexicon.NEGATIONS & {*grammar.lowered(lead)} or part.stems & lexicon.ENDING
            if inside and first not in drawn and not denied:
                memory = whole.hit.memory.model_copy(update={"text": part.text})
                yield _entry(first, replace(whole.hit, memory=memory))


def _is_called_off(entry: _Entry, changes: list[Passage]) -> bool:
    """Whether a later turn tells of a change, and names the plan by its words before the date."""
    memory = entry.hit.memory
    dated = find_dates(memory.text, memory.said_at.date())
    lead = grammar.spoken_words(memory.text[: dated[0].start] if dated else "")
    things = set(grammar.content_stems(lead)) - OF_ANY_PLAN - lexicon.LIGHT - lexicon.EMPTY
    later = (each for each in changes if each.hit.memory.said_at > memory.said_at)
    changed = (words for each in later for words in _what_changes(each))
    return bool(things) and any(len(things & words) >= min(len(things), 2) for words in changed)


def _what_changes(turn: Passage) -> Iterator[frozenset[str]]:
    """The words of each clause that ends or redates something. Its "it" is anything in the turn."""
    for clause in turn.clauses:
        lower = set(grammar.lowered(clause.words))
        changes = clause.stems & _CALLING_OFF or (clause.stems & _MOVING and turn.periods)
        if changes and lexicon.NEGATIONS.isdisjoint(lower):
            yield turn.stems if "it" in lower else clause.stems


def _words(text: str) -> set[str]:
    return set(grammar.content_stems(grammar.spoken_words(text)))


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
