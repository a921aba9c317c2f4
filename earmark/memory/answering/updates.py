"""Finds later words about the thing that an answer names, so that a missed update is harmless."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from earmark.language import corrections, grammar, lexicon
from earmark.memory.answering import excerpts, signals
from earmark.memory.answering.odds import Evidence
from earmark.memory.answering.passages import Passage, statements
from earmark.memory.answering.people import Person
from earmark.memory.answering.question import Asked
from earmark.memory.answering.record import Record
from earmark.memory.answering.selection import PassageSelector
from earmark.memory.left.graph.roles import role_of
from earmark.memory.query import Query
from earmark.models.tone import Tone
from earmark.models.words import stem, stems
from earmark.text import bare_words

_UNDOING = lexicon.ENDING | lexicon.REPLACING | stems("anymore longer not")
_CHANGING = _UNDOING | lexicon.ALTERING | lexicon.RESCHEDULING | stems("now")
_NO_THING = lexicon.EMPTY | lexicon.LIGHT | lexicon.ACCUMULATING | lexicon.HANDLING
_LATER_READ, _BESIDE = 4, 2
_PASSED_OVER = lexicon.FUNCTION_WORDS - {"not"}
# Log-odds, set on the tuning cases of `earmark bench conversation`.
_RESTATED, _CHANGED_UNSAID, _CHANGED, _BEARS_ON_IT = 1.2, 0.6, -0.3, -0.7
_DIED = re.compile(r"((has|'s|is|sadly|just|,) )*(died|dead|passed away|funeral)\b")
_OF_DEATH = ["died", "dead", "passed away", "funeral"]
_POINTING = stems("it that he she they we i")
_OF_A_KIND = ("amount", "time", "place")
_AS_SURELY = 2.0
_OWNING = ("his", "her", "their", "your", "'s")


def is_about_now(question: Asked, query: Query) -> bool:
    """ "Where did I put it?" is, unlike "what did I buy?"."""
    over = question.period is not None and question.period.last < query.at.date()
    lately = not question.past or question.wants == "place"
    return lately and not (over or question.earlier or question.of_assistant)


def death(
    question: Asked, told: Passage, query: Query, record: Record, tone: Tone
) -> Passage | None:
    """Word that whoever is asked about has died, in the passage or since."""
    mentioned = [(each.person, c.words[each.last]) for c in told.clauses for each in c.references]
    asked = [person for person in question.people[:1] if person.speaker != query.speaker]
    known = asked + [other for other, _ in mentioned if asked and asked[0].may_be(other)]
    names = [*question.names, *(w.text for p, w in mentioned if p in known and w.text.istitle())]
    # A name or a birthday outlives its owner, and a question about the funeral knows of the death.
    how = grammar.lowered(question.words[:1]) == ["how"] and question.wants == "thing"
    of_a_life = (how or question.wants in ("topic", "place", "job", "yesno")) and not question.past
    if not (asked and of_a_life) or "funer" in question.stems:
        return None
    for whole in (*_since(question, told, _OF_DEATH, query, record), told):
        for clause in whole.clauses:
            for each in clause.references:
                said_of_them = " ".join(grammar.lowered(clause.words[each.last + 1 :]))
                if _DIED.match(said_of_them) and any(p.may_be(each.person) for p in known):
                    return Passage(whole.hit, [clause])
    # People seldom say "died". If the last word of them is one of grief, it is told as it was said.
    last = next(_since(question, told, names, query, record), told)
    is_theirs = any(name.lower() in last.text.lower() for name in names)
    alone = not any(
        each.person.speaker is None and not any(p.may_be(each.person) for p in known)
        for clause in last.clauses[-1:]
        for each in clause.references
    )
    said = (each.memory.text for each in (last.hit, *last.hit.beside))
    return last if is_theirs and alone and "grief" in map(tone.mood, said) else None


def objection(question: Asked, told: Passage, query: Query, record: Record) -> Passage | None:
    """What was said against it when it was given as an answer, understood or not."""
    gist = told.stems - _NO_THING
    for reply, answer in record.answers_to(query, told.turn, max(gist, key=len, default="")):
        if len(gist - stems(" ".join(bare_words(reply)))) > len(gist) // 4:
            continue
        said = statements(answer, question.cast, record.outdated([answer]))
        if not (said.clauses and corrections.objects(answer.memory.text)):
            continue
        new = [word for word in said.words[1:] if stem(word.text) not in told.stems]
        named = any(word.text.istitle() and grammar.is_content(word) for word in new)
        kind = question.wants in _OF_A_KIND and signals.has_kind(question, said)
        if named or kind or _CHANGING & _keys(said) - {"not"}:
            return said
    return None


def latest_word(
    question: Asked, found: Evidence, query: Query, record: Record, selector: PassageSelector
) -> Passage | None:
    """The last later words on the same thing, if they tell of a change or give another answer."""
    told, asked = excerpts.telling(question, found), set(question.stems) - _NO_THING
    words = [(before.text.lower(), stem(word.text)) for before, word in pairwise(told.words)]
    units = {key for before, key in words if signals.NUMBER.search(before)} - asked
    said = told.stems & (found.answer | asked) if found.answer else told.stems
    # Two memories are not about one thing because they share a month, or a person.
    people = {stem(c.words[r.last].text) for c in told.clauses for r in c.references}
    said -= _NO_THING | units | numbers(told) | _dates(told) - asked
    things = {each for each in said if not role_of(each)}
    things |= told.stems & asked
    named, met = things & asked | question.codes, asked & told.stems
    # "The dentist" is a thing as well as a person, but only the reader can tell which.
    mentioned = told.stems & set(grammar.content_stems(question.words)) - _NO_THING
    links = things | (mentioned - people if asked and things else mentioned)
    since = _since(question, told, [each.removesuffix("i") for each in links], query, record)
    for whole in islice((each for each in since if links & each.stems), _LATER_READ):
        about = [Passage(whole.hit, [c]) for c in reversed(whole.clauses) if links & c.stems]
        if not (question.codes <= whole.stems and _is_theirs(question, told, about[0], links)):
            continue
        same = (each for each in about if named <= each.stems and things & each.stems)
        changes = [each for each in same if _tells_a_change(told, each)]
        read = selector.glance(question, whole)
        signalled = bool(changes) or _tells_a_change(told, whole)
        differs = bool(read.answer - told.stems) and question.wants != "yesno"
        # Another answer is of the same thing only if it is read nearly as surely, or in like words.
        alike = 2 * len(met & whole.stems) > len(met) or len(met) < 2
        rival = bool(changes) or (alike and read.read > found.read - _AS_SURELY)
        if differs and rival and read.odds > (_CHANGED if signalled else _RESTATED):
            stands = all(fact.status == "current" for fact in record.behind([whole.hit]))
            # That he tutors algebra is no news of what he studies.
            apart = asked and asked <= told.stems and asked.isdisjoint(whole.stems)
            if signalled or (stands and not apart and not excerpts.wants_several(question)):
                return excerpts.telling(question, read)
        # "They've stopped the ramipril" answers no question about its dose, and must be told.
        elif changes:
            restates = asked <= named and settles(question, told, changes[0])
            if restates or _undoes(changes[0], things) or read.odds > _BEARS_ON_IT:
                return changes[0]
    return None


def later_answer(
    question: Asked,
    told: Passage,
    recalled: Sequence[Passage],
    query: Query,
    selector: PassageSelector,
) -> Passage | None:
    """A recalled change that shares no word with it: "she can't come, so it's Friday instead"."""
    then = excerpts.place_in_time(told, query)[:2]
    for whole in sorted(recalled, key=lambda each: each.hit.memory.said_at, reverse=True):
        is_later = excerpts.place_in_time(whole, query)[:2] > then and whole.turn != told.turn
        # With no pronoun and no word in common, it tells of another thing.
        tied = (_POINTING | set(question.stems) | told.stems - _dates(told)) & _keys(whole)
        if is_later and tied and whole.hit.memory.status == "current" and _CHANGING & _keys(whole):
            read = selector.glance(question, whole)
            if read.answer - told.stems and read.odds > _CHANGED_UNSAID:
                return excerpts.telling(question, read)
    return None


def speaks_of_change(passage: Passage) -> bool:
    return not (_CHANGING | lexicon.BEGINNING).isdisjoint(_keys(passage))


def _dates(passage: Passage) -> frozenset[str]:
    return stems(" ".join(period.phrase for period in passage.periods))


def _keys(passage: Passage) -> set[str]:
    return {stem(word.text) for word in passage.words}


def _tells_a_change(told: Passage, later: Passage) -> bool:
    renumbered = numbers(told) and numbers(later) - numbers(told)
    return bool(renumbered or _CHANGING & _keys(later))


def _undoes(later: Passage, things: set[str]) -> bool:
    """Whether a word for an ending stands beside one of the things."""
    keys = [stem(word.text) for word in later.words if word.text.lower() not in _PASSED_OVER]
    near = (
        keys[max(at - _BESIDE, 0) : at + _BESIDE + 1] for at, k in enumerate(keys) if k in things
    )
    return any(_UNDOING.intersection(each) for each in near)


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
    same_sort = question.wants in _OF_A_KIND and signals.has_kind(question, later)
    return bool(about_it) and (same_sort or bool(numbers(told) and numbers(later)))
