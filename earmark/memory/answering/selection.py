"""Reads the recalled passages, and selects those that answer a question."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from earmark.language import grammar
from earmark.memory.answering import implied, signals
from earmark.memory.answering.passages import Outdated, Passage, passages
from earmark.memory.answering.question import Asked
from earmark.memory.answering.reader_input import retell
from earmark.memory.answering.sufficiency import Sufficiency, promise
from earmark.memory.query import Hit
from earmark.models.reader import SpanReader
from earmark.models.words import split_words, stems

# The reader's time grows with every word and every passage.
_READ_WORDS, _READ_PASSAGES = 64, 6
# Set on the tuning part of `earmark bench answers`, and on `earmark bench abstention`.
_MARGIN_IN_ODDS = 0.3
_MARGIN_IN_SCORE = 0.25
_SURE = 0.5
_LIKELY = 12.0
_WORDS_MET = 2
_OUTSHONE_BY = 0.0
_TRAILING_BY = 3.5
_PROMISING = 3.0
_AS_SURE = 3.0
_SKIM_IN_SCORE = 0.1


@dataclass(frozen=True)
class Evidence:
    passage: Passage
    answer: frozenset[str] = frozenset()
    """The stems of the reader's span."""
    odds: float = 0
    """The log-odds that it states the answer, which are reliable for a plain question."""
    strength: float = 0
    """Search's score with the reader's, which ranks long questions and rambling turns better."""
    sure: bool = True
    """If not, it may only be quoted."""


@dataclass(frozen=True)
class PassageSelector:
    sufficiency: Sufficiency
    reader: SpanReader

    def select(self, question: Asked, hits: Sequence[Hit], outdated: Outdated) -> list[Evidence]:
        """Best first."""
        found = passages(question, hits, outdated)
        found = [p for p in found if not implied.is_opposed(question, p)]
        if question.is_open:
            found = [p for p in found if self.sufficiency.skim(question, p) > 0]
            return _as_facts(question, [Evidence(p) for p in found], found)
        read = [self._read(question, passage) for passage in _worth_reading(question, found)]
        read.sort(key=lambda each: each.strength, reverse=True)
        # A question may have the right topic and the wrong person.
        theirs = {passage.turn for passage in found}
        speakers = {person.speaker for person in question.people[:1]} - {None}
        others = [h for h in hits if h.memory.turn_ids[0] not in theirs and speakers - {h.speaker}]
        rival = max(map(_score, others), default=0) + _OUTSHONE_BY
        likely = [e for e in read if _is_likely(question, e) and _score(e.passage.hit) >= rival]
        sure = [each for each in read if each.sure]
        if sure and (not likely or likely[0].strength - sure[0].strength < 1):
            best = max(each.odds for each in sure)
            return _as_facts(question, [e for e in sure if e.odds >= best - _AS_SURE], found)
        return likely

    def _read(self, question: Asked, passage: Passage) -> Evidence:
        skimmed = self.sufficiency.skim(question, passage)
        span = self.reader.read(*retell(question, passage))
        margin = min(max(span.margin, -15), 10)
        answer = frozenset(grammar.content_stems(split_words(span.text)))
        answer -= stems(" ".join(grammar.STAND_INS))
        odds = (skimmed + _MARGIN_IN_ODDS * margin * 2) / 2
        # The reader will take any statement as the answer to "do I...?".
        if question.wants == "yesno":
            sure = not signals.missing_words(question, passage) or (
                odds >= _SURE and bool(passage.stems.intersection(question.stems) or skimmed > 0)
            )
        else:
            sure = odds >= _SURE and signals.is_of_the_kind(question, passage, span.text)
            sure = sure or (skimmed > 0 and signals.sets_attribute(question, passage))
        strength = _score(passage.hit) + _MARGIN_IN_SCORE * margin + _SKIM_IN_SCORE * skimmed
        return Evidence(passage, answer, odds, strength, sure)


def _score(hit: Hit) -> float:
    return hit.memory.score or 0


def _worth_reading(question: Asked, found: list[Passage]) -> list[Passage]:
    """Of each turn that search thought well of, what was said, and a fact that adds to it."""
    best = max((_score(passage.hit) for passage in found), default=0)
    chosen: list[Passage] = []
    for passage in sorted(found, key=lambda p: (-_score(p.hit), -promise(question, p))):
        same_turn = [each for each in chosen if each.turn == passage.turn]
        if any(passage.stems <= each.stems for each in same_turn):
            continue
        another = any(each.hit.memory.kind == passage.hit.memory.kind for each in same_turn)
        leading = best - _score(passage.hit) <= _TRAILING_BY and not another
        if leading or promise(question, passage) > _PROMISING:
            chosen.append(passage.shortened(question, _READ_WORDS))
    return chosen[:_READ_PASSAGES]


def _is_likely(question: Asked, found: Evidence) -> bool:
    met = len(question.stems) - len(signals.missing_words(question, found.passage))
    enough = met >= _WORDS_MET or met == len(question.stems) > 0
    return found.strength >= _LIKELY and enough and signals.has_kind(question, found.passage)


def _as_facts(question: Asked, found: list[Evidence], others: list[Passage]) -> list[Evidence]:
    """An episode's answer is better told by a fact of that turn, if one holds all of it."""

    def told_by(each: Evidence) -> Passage:
        missing = set(signals.missing_words(question, each.passage))
        facts = (
            fact
            for fact in others
            if (fact.hit.memory.kind, fact.turn) == ("fact", each.passage.turn)
            and fact.hit.memory.status == each.passage.hit.memory.status
            and each.answer <= fact.stems
            and set(signals.missing_words(question, fact)) <= missing
        )
        return each.passage if each.passage.hit.memory.kind == "fact" else next(facts, each.passage)

    return [replace(each, passage=told_by(each)) for each in found]
