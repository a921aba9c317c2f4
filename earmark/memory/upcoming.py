"""Everybody's plans as one list, by asking the agenda for each speaker. Blocking."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, time, timedelta

from sqlalchemy import Connection, select

from earmark.language.dates import Period, find_dates
from earmark.language.questions import Question
from earmark.memory.answering.people import Cast
from earmark.memory.answering.question import asked_by
from earmark.memory.findings.finder import Finder
from earmark.memory.left.facts.claims import times
from earmark.memory.query import Query
from earmark.memory.store import facts, turns
from earmark.memory.store.tables import core
from earmark.memory.store.tables.facts import facts as fact_table
from earmark.memory.types import Memory

# How far the agenda looks ahead, and back through one speaker's turns.
_HORIZON = timedelta(days=366)
_TURNS_READ = 300


def plans(finder: Finder, query: Query) -> list[Memory]:
    """From the query's day on, soonest first. One that gave no fact is a clause of its turn."""
    today, names, column = query.at.date(), query.profile.names, fact_table.c
    with finder.record.db.read() as conn:
        current = (column.user == query.profile.user) & (column.status == "current")
        dated = facts.where(conn, current, column.event_date >= today)
        distant = [fact for fact in dated if (fact.event_date or today) > today + _HORIZON]
        found = list(facts.memories(conn, distant, names).values())
        asking = [(who, days) for who in names for days in _undrawn(conn, query, who)]
    ever = Period(today, date.max, today)
    asking += [(who, ever) for who in dict.fromkeys(fact.speaker for fact in dated)]
    for speaker, days in asking:
        found += _agenda(finder, replace(query, speaker=speaker), days)
    distinct = {(plan.id, plan.event_date, plan.text): plan for plan in found}.values()
    return sorted(distinct, key=lambda p: (p.event_date, times.time_of_day(p.text) or time.max))


def _undrawn(conn: Connection, query: Query, speaker: str) -> Iterator[Period]:
    """The coming days that the speaker named, and no fact of that turn has.

    They come a month at a time, as the agenda reads an old turn only for the month that it names.
    """
    today, column = query.at.date(), core.turns.c
    theirs = select(core.turns).filter_by(user=query.profile.user, speaker=speaker, role="user")
    latest = theirs.where(~column.erased, column.at <= query.at).order_by(column.at.desc())
    months: dict[date, list[Period]] = defaultdict(list)
    for turn in map(turns.from_row, conn.execute(latest.limit(_TURNS_READ)).all()):
        for days in _named(turn.text, query.profile.local(turn.at).date(), today):
            if all(fact.event_date != days.first for fact in facts.of_turn(conn, turn.key)):
                months[days.first.replace(day=1)].append(days)
    for named in months.values():
        yield Period(min(days.first for days in named), max(days.last for days in named), today)


def _agenda(finder: Finder, query: Query, days: Period) -> Iterator[Memory]:
    """The speaker's plans in those days, without what recurs and so has no date."""
    question = Question(
        words=[],
        wants="agenda",
        period=days,
        date_words=[],
        past=False,
        earlier=[],
        of_assistant=False,
        for_advice=False,
    )
    cast = Cast(query.profile.names, finder.graph.aliases(query))
    finding = finder.find([asked_by(query.speaker, question, cast)], None, query, [])
    for plan in (hit.memory for hit in (finding.evidence if finding else ())):
        if plan.kind != "fact":
            named = _named(plan.text, query.profile.local(plan.said_at).date(), days.first)
            for each in [each for each in named if each.last in days][-1:]:
                yield plan.model_copy(update={"event_date": each.first})
        elif plan.event_date:
            yield plan


def _named(text: str, said_on: date, since: date) -> list[Period]:
    return [each.period for each in find_dates(text, said_on) if each.period.first >= since]
