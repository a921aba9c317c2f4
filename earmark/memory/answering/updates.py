"""Finds later words about the thing that an answer names, so that a missed update is harmless."""

import re
from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise

from earmark.language import grammar, lexicon
from earmark.memory.answering import signals
from earmark.memory.answering.passages import Passage, statements
from earmark.memory.answering.people import Person
from earmark.memory.answering.question import Asked
from earmark.memory.answering.record import Record
from earmark.memory.left.graph.roles import role_of
from earmark.memory.query import Query
from earmark.models.words import stem, stems

_CHANGING = lexicon.ENDING | lexicon.REPLACING | lexicon.ALTERING | lexicon.RESCHEDULING
_CHANGING |= stems("anymore longer now")
_NO_THING = lexicon.EMPTY | lexicon.LIGHT | lexicon.ACCUMULATING | lexicon.HANDLING
_DIED = re.compile(r"((has|'s|is|sadly|just|,) )*(died|dead|passed away|funeral)\b")
_OF_DEATH = ["died", "dead", "passed away", "funeral"]
_OWNING = ("his", "her", "their", "your", "'s")


def is_about_now(question: Asked, query: Query) -> bool:
    """ "Where did I put it?" is, unlike "what did I buy?"."""
    over = question.period is not None and question.period.last < query.at.date()
    lately = not question.past or question.wants == "place"
    return lately and not (over or question.earlier or question.of_assistant)


def death(question: Asked, told: Passage, query: Query, record: Record) -> Passage | None:
    """Word that whoever is asked about has died, in the passage or since."""
    mentioned = (each.person for clause in told.clauses for each in clause.references)
    asked = [person for person in question.people[:1] if person.speaker != query.speaker]
    known = asked + [other for other in mentioned if asked and asked[0].may_be(other)]
    # A name or a birthday outlives its owner, and a question about the funeral knows of the death.
    of_a_life = question.wants in ("topic", "place", "job", "yesno") and not question.past
    if not (asked and of_a_life) or "funer" in question.stems:
        return None
    for whole in (*_since(question, told, _OF_DEATH, query, record), told):
        for clause in whole.clauses:
            for each in clause.references:
                said_of_them = " ".join(grammar.lowered(clause.words[each.last + 1 :]))
                if _DIED.match(said_of_them) and any(p.may_be(each.person) for p in known):
                    return Passage(whole.hit, [clause])
    return None


def latest_word(
    question: Asked, told: Passage, answer: frozenset[str], query: Query, record: Record
) -> Passage | None:
    """The last later clause that names the same thing, with a sign of change or another number."""
    words = [(before.text.lower(), stem(word.text)) for before, word in pairwise(told.words)]
    units = {key for before, key in words if signals.NUMBER.search(before)} - set(question.stems)
    said = told.stems & answer.union(question.stems) if answer else told.stems
    things = {each for each in said - _NO_THING - units - numbers(told) if not role_of(each)}
    named = things.intersection(question.stems) | question.codes
    for whole in _since(question, told, [each.removesuffix("i") for each in things], query, record):
        for clause in reversed(whole.clauses):
            later = Passage(whole.hit, [clause])
            renumbered = numbers(told) and numbers(later) - numbers(told)
            changed = renumbered or _CHANGING & {stem(word.text) for word in clause.words}
            same_thing = named <= clause.stems and things & clause.stems
            if same_thing and changed and _is_theirs(question, told, later, things):
                return later
    return None


def _since(
    question: Asked, told: Passage, words: list[str], query: Query, record: Record
) -> Iterator[Passage]:
    """Latest first. What has itself been superseded counts, since it revives nothing older."""
    later = record.later(query, told.turn, words)
    outdated = record.outdated(later)
    return (statements(hit, question.cast, outdated) for hit in later)


def numbers(passage: Passage) -> set[str]:
    keys = (stem(word.text) for word in passage.words if signals.NUMBER.search(word.text.lower()))
    return {lexicon.SAME_AS.get(key, key) for key in keys}


def _is_theirs(question: Asked, told: Passage, later: Passage, things: set[str]) -> bool:
    (clause,), lower = later.clauses, grammar.lowered(later.words)
    present = [Person(later.hit.speaker), *(each.person for each in clause.references)]
    person = next(iter(question.people), Person(told.hit.speaker))
    if not any(map(person.may_be, present)):
        return False
    first = next(at for at, word in enumerate(lower) if stem(word) in things)
    return person.speaker != later.hit.speaker or set(lower[:first][-2:]).isdisjoint(_OWNING)


def settles(question: Asked, told: Passage, later: Passage) -> bool:
    """Whether the later words answer by themselves, so that the earlier would only mislead."""
    about_it = later.stems.intersection(question.stems)
    same_sort = question.wants in ("amount", "time", "place") and signals.has_kind(question, later)
    return bool(about_it) and (same_sort or bool(numbers(told) and numbers(later)))


def place_in_time(passage: Passage, query: Query) -> tuple[bool, datetime, int]:
    """Later is greater. A turn that is dated after now loses to any other."""
    said_at = passage.hit.memory.said_at
    return said_at <= query.at, said_at, passage.hit.key
