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
_SURE, _AS_SURE = 0.5, 3.0
# The skimmer learnt from plain questions, and is too sure of a long one that is only partly met.
_SHORT_QUESTION = 2
_MARGIN_IN_STRENGTH, _SKIM_IN_STRENGTH, _CLEAR_LEAD = 0.3, 0.2, 4.0
_LIKELY = 19.5
_TRAILING_BY, _PROMISING = 3.5, 3.0


@dataclass(frozen=True)
class Evidence:
    passage: Passage
    answer: frozenset[str] = frozenset()
    """The stems of the reader's span."""
    odds: float = 0
    """The log-odds that it states the answer, which are reliable for a plain question."""
    strength: float = 0
    """Search's score and its lead, with the reader's. Better on long questions and loose talk."""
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
        # A question may have the right topic and the wrong person.
        speakers = {person.speaker for person in question.people[:1]} - {None}
        rival = max((_score(hit) for hit in hits if speakers - {hit.speaker}), default=None)
        read = [self._read(question, each, rival) for each in _worth_reading(question, found)]
        read.sort(key=lambda each: each.strength, reverse=True)
        likely = [
            e for e in read if e.strength >= _LIKELY and signals.has_kind(question, e.passage)
        ]
        sure = [each for each in read if each.sure]
        if sure and (not likely or likely[0].strength - sure[0].strength < 1):
            best = max(each.odds for each in sure)
            return _as_facts(question, [e for e in sure if e.odds >= best - _AS_SURE], found)
        return likely

    def _read(self, question: Asked, passage: Passage, rival: float | None) -> Evidence:
        """`rival` is the best score of what anyone said but the person asked about."""
        skimmed = self.sufficiency.skim(question, passage)
        span = self.reader.read(*retell(question, passage))
        margin = min(max(span.margin, -15), 10)
        answer = frozenset(grammar.content_stems(split_words(span.text)))
        answer -= stems(" ".join(grammar.STAND_INS))
        odds = skimmed / 2 + _MARGIN_IN_ODDS * margin
        unmet = len(signals.missing_words(question, passage))
        # The reader will take any statement as the answer to "do I...?".
        if question.wants == "yesno":
            sure = not unmet or (
                odds >= _SURE and bool(passage.stems.intersection(question.stems) or skimmed > 0)
            )
        else:
            sure = odds >= _SURE and signals.is_of_the_kind(question, passage, span.text)
            sure = sure or (skimmed > 0 and signals.sets_attribute(question, passage))
        score, met = _score(passage.hit), len(question.stems) - unmet
        lead = _CLEAR_LEAD if rival is None else min(score - rival, _CLEAR_LEAD)
        is_short = len(question.stems) <= _SHORT_QUESTION
        sure = sure and (not unmet or (is_short and lead >= 0))
        strength = score + lead + met + _MARGIN_IN_STRENGTH * margin + _SKIM_IN_STRENGTH * skimmed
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
