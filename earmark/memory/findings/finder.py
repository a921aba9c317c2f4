"""Gives each question that takes the whole record to the part that can answer it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from earmark.language import grammar
from earmark.language.analysis import Analysis
from earmark.language.dates import Period
from earmark.language.errands import errands, list_named
from earmark.language.plans.planner import Planned
from earmark.language.writing import day_from_today
from earmark.memory import summaries
from earmark.memory.answering.question import Asked
from earmark.memory.answering.record import Record
from earmark.memory.answering.rewording import as_sentence, reword
from earmark.memory.findings import agenda, sets
from earmark.memory.findings.finding import MARK, Finding
from earmark.memory.findings.profile import ProfileWriter
from earmark.memory.findings.talk.queries import TalkQueries
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.query import Hit, Query
from earmark.memory.tasks import lists, wording
from earmark.memory.tasks.changes import Item, changes
from earmark.memory.tasks.lists import Lists
from earmark.models.syntax import Syntax
from earmark.text import in_a_row


@dataclass(frozen=True)
class Finder:
    """Blocking, safe to call from any thread, and writes nothing."""

    record: Record
    graph: EntityGraph
    lists: Lists
    profile: ProfileWriter
    talk: TalkQueries
    syntax: Syntax

    def find(
        self, asked: Sequence[Asked], planned: Planned | None, query: Query, hits: Sequence[Hit]
    ) -> Finding | None:
        """None leaves the questions to `hits`, which search found."""
        if planned and (found := self.talk.answer(planned, query, hits)):
            return found
        return (
            self._about_life(asked[0], query, hits)
            if len(asked) == 1 and not query.filters
            else None
        )

    def _about_life(self, question: Asked, query: Query, hits: Sequence[Hit]) -> Finding | None:
        match question.wants:
            case "clock":
                return Finding(_clock(question, query))
            case "profile":
                return self.profile.answer(query)
            case "recap":
                return self._recap(question, query)
            case "list":
                found = self.listed(list_named(question.words), question.period, query)
                if found.evidence or question.period is None:
                    return found
                # "Nothing to do tomorrow" must not pass over tomorrow's appointments.
                return self._about_life(replace(question, wants="agenda"), query, hits) or found
        if agenda.is_asked(question, query.at.date()):
            with self.record.db.read() as conn:
                return agenda.answer(conn, question, query, self.syntax)
        return sets.answer(question, query, hits, self.graph, self.syntax)

    def errand(self, analysis: Analysis, query: Query) -> Finding | None:
        """What storing this turn does to the lists."""
        if errands(analysis):
            items = self.lists.before(query)
        else:
            with self.record.db.read() as conn:
                items = lists.stored(conn, query.profile.user)
        found = changes(analysis, items, query.at)
        if not (found.errands or found.done):
            return None
        said = wording.confirmation(found, query.at.date())
        line = f"{MARK}] The server does this itself, so confirm it: {said}"
        return Finding(said, self._hits([*found.done, *found.already], query), lines=[line])

    def listed(self, name: str, period: Period | None, query: Query) -> Finding:
        items = [item for item in self.lists.before(query) if name in ("", item.list_name)]
        if period and period.first > query.at.date():
            items = [item for item in items if item.due and item.due in period]
        said = wording.reading(items, name, query.at.date())
        return Finding(said, self._hits(items, query), route="list")

    def _hits(self, items: Sequence[Item], query: Query) -> list[Hit]:
        return self.record.hits(query, (item.fact for item in items if item.fact))

    def _recap(self, question: Asked, query: Query) -> Finding:
        so_far = query.session and {"far", "just"} & set(grammar.lowered(question.words))
        with self.record.db.read() as conn:
            found = [] if so_far else summaries.latest(conn, query, question.period)
            if not (found or question.period):
                found = summaries.extract(conn, query.profile, query.session or "")
        found = [hit for hit in found if hit.memory.id != query.asking_turn]
        if not found:
            return Finding("I have no record of a conversation then.", declines=True)
        when = day_from_today(found[-1].memory.said_at.date(), query.at.date())
        if all(hit.memory.text.endswith("?") for hit in found):
            asked = in_a_row([f'"{hit.memory.text}"' for hit in found])
            return Finding(f"When we talked {when}, you asked {asked}", found, route="summary")
        said = " ".join(self._retold(hit, query) for hit in found)
        return Finding(f"This came up when we talked {when}. {said}", found, route="summary")

    def _retold(self, hit: Hit, query: Query) -> str:
        """A quotation needs no date of its own here."""
        if hit.memory.kind == "fact":
            return reword(hit.memory.text, hit, query, self.syntax)
        who = "You" if hit.speaker == query.speaker else hit.memory.speaker
        return f'{who} said: "{as_sentence(hit.memory.text)}"'


def _clock(question: Asked, query: Query) -> str:
    now, lower = query.at, grammar.lowered(question.words)
    day = question.period.day if question.period and {"tomorrow", "yesterday"} & {*lower} else None
    if day:
        told = "Tomorrow is" if day > now.date() else "Yesterday was"
        return f"{told} {day:%A} {day.day} {day:%B %Y}."
    hour = f"{now.hour % 12 or 12}:{now:%M} {'am' if now.hour < 12 else 'pm'}"
    today = f"{now:%A} {now.day} {now:%B %Y}"
    return (
        f"It's {hour}, on {today}." if {"time", "late", "morning"} & {*lower} else f"It's {today}."
    )
