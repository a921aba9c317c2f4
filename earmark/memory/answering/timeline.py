"""Answers from the order of facts: what held at a time, what came before, and what comes next."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from earmark.language import grammar, lexicon
from earmark.language.dates import Period
from earmark.memory.answering import implied
from earmark.memory.answering.passages import passages
from earmark.memory.answering.question import Asked
from earmark.memory.answering.record import Record, told
from earmark.memory.query import Hit, Query
from earmark.memory.store.facts import StoredFact
from earmark.models.words import stems

_OF_TIME = stems("previous former last first old use")
_ANY_PLAN = stems("appointment plan event engagement calendar schedule diary agenda booking")
_NEXT = stems("next upcoming")
_COMING = _NEXT | stems("come")
_PLANS_TOLD = 3


def held_then(
    question: Asked, query: Query, hits: Sequence[Hit], record: Record
) -> list[StoredFact] | None:
    """The homes, jobs and the like of the time asked about. None if that is not the question."""
    lower = grammar.lowered(question.words)
    helper = next((word for word in lower if word in lexicon.AUXILIARIES), "")
    ever = (helper in ("have", "has") and "got" not in lower) or "ever" in lower
    first = not {"originally", "first"}.isdisjoint(lower + grammar.lowered(question.earlier))
    then = question.period if question.period and question.period.last < query.at.date() else None
    wanted = set(question.stems) - _OF_TIME
    looks_back = ever or then or question.earlier or (first and question.past)
    if not (wanted and looks_back and question.wants in ("place", "thing", "job")):
        return None
    timeless = replace(question, past=True, earlier=[], period=None, names=[])
    about = record.behind(p.hit for p in passages(timeless, hits) if p.hit.memory.kind == "fact")
    if first and any(wanted | {"first"} <= stems(fact.text) for fact in about):
        return None  # "My first car was a Panda" outranks the first one that memory heard of.
    about = [f for f in about if _sets(f, wanted)]
    lines = {line[-1].key: line for line in map(record.history, about)}.values()
    if then:
        held = [fact for line in lines for fact in _during(line, then) if _is_a_value(fact)]
        dated = any(told(f).claim.attribute == "other" for f in record.behind(hits) if _on(f, then))
        return held or (None if dated or not lines else [])
    for line in lines:
        held = line if ever else _before(line, question)
        if line[1:] and (values := list(filter(_is_a_value, held))):
            return values if ever else [values[0 if first else -1]]
    return None


def to_come(question: Asked, query: Query, record: Record) -> list[StoredFact] | None:
    """For "what's my next appointment?" and "what's coming up?"."""
    asked = set(question.stems)
    mine = all(person.speaker == query.speaker for person in question.people)
    # "When is the sweep coming?" is about one plan, whichever is next.
    ahead = asked & _COMING and (asked & _NEXT or asked - _COMING <= _ANY_PLAN)
    if question.period or question.past or not (mine and (question.wants == "agenda" or ahead)):
        return None
    plans = [(fact, told(fact).claim) for fact in record.ahead(query, query.at.date())]
    plans = [(f, claim) for f, claim in plans if not (claim.stopped or claim.role or claim.name)]
    # "This year" is dated with the day on which it was said.
    plans = [(f, claim) for f, claim in plans if claim.clock or claim.day != claim.said_on]
    wanted = asked - _COMING
    named = [fact for fact, claim in plans if wanted and wanted <= claim.words]
    found = named or [fact for fact, _ in plans if wanted <= _ANY_PLAN]
    return found[: 1 if "next" in asked else _PLANS_TOLD] or None


def _sets(fact: StoredFact, asked: set[str]) -> bool:
    claim = told(fact).claim
    return bool(claim.slot) and asked <= implied.by_attribute(claim.attribute)


def _is_a_value(fact: StoredFact) -> bool:
    """Unlike "I left Turin", which only ends one."""
    claim = told(fact).claim
    return not (
        claim.negated or claim.attribute == "jobless" or (claim.ended and not claim.dropped)
    )


def _on(fact: StoredFact, period: Period) -> bool:
    return fact.event_date is not None and fact.event_date in period


def _began(fact: StoredFact) -> date:
    return min(fact.said_at.date(), fact.event_date or date.max)


def _during(line: list[StoredFact], period: Period) -> list[StoredFact]:
    ends = [*map(_began, line[1:]), date.max]
    held = zip(line, ends, strict=True)
    lasted = (fact for fact, end in held if _began(fact) <= period.last and period.first < end)
    return [fact for fact in lasted if not _is_a_spell(fact) or _on(fact, period)]


def _is_a_spell(fact: StoredFact) -> bool:
    """ "I lived in Paris in 2019" tells of that year alone."""
    claim = told(fact).claim
    return claim.mode == "past" and claim.verb in lexicon.LASTING and not claim.began


def _before(line: list[StoredFact], question: Asked) -> list[StoredFact]:
    """Those that came before the one named, or else before the present one."""
    named = stems(" ".join(w.text for w in question.earlier[1:] if grammar.is_content(w)))
    named -= lexicon.BEGINNING | lexicon.RESCHEDULING | _OF_TIME | stems("then first past")
    if not named:
        return line[:-1]
    at = (n for n, fact in enumerate(line) if named & told(fact).claim.things)
    return line[: next(at, 0)]
