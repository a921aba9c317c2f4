"""Reads the recalled passages, and selects those that answer a question."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from earmark.language import grammar
from earmark.language.dates import find_dates
from earmark.language.phonetics import sound
from earmark.memory.answering import implied, odds, signals
from earmark.memory.answering.odds import Evidence
from earmark.memory.answering.passages import Outdated, Passage, may_concern, passages
from earmark.memory.answering.question import Asked
from earmark.memory.answering.reader_input import retell
from earmark.memory.answering.sufficiency import is_on_topic
from earmark.memory.left.graph.memberships import asked_for
from earmark.memory.query import Hit
from earmark.models.reader import Span, SpanReader
from earmark.models.relations import Relations
from earmark.models.words import stems

# The reader's time grows with every word and every passage.
READ_WORDS, _READ_PASSAGES = 64, 7
# A second answer is told if it is within this of the best, in log-odds.
_AS_SURE = 1.2
_MAY_BE_A_DRUG = 0.25
# A span below these log-odds is not compared with the answer to the question before.
_WORTH_A_CHECK = -1.5


@dataclass(frozen=True)
class PassageSelector:
    reader: SpanReader
    relations: Relations

    def select(self, question: Asked, hits: Sequence[Hit], outdated: Outdated) -> list[Evidence]:
        """Best first."""
        theirs = passages(question, hits, outdated)
        if question.is_open:
            found = [Evidence(each) for each in theirs if is_on_topic(question, each)]
            return _as_facts(question, found, theirs)
        whole = may_concern(question, hits, outdated)
        whole = [each for each in whole if not implied.is_opposed(question, each)]
        whole = [each for each in whole if not self._is_of_another(question, each)]
        spans = [(each, self._read(question, each)) for each in _worth_reading(question, whole)]
        spans = [(each, span) for each, span in spans if not self._repeats(question, each, span)]
        read = odds.weighed(question, spans, theirs, hits)
        sure = [e for e in read if e.sure and (e.sets_it or e.odds >= read[0].odds - _AS_SURE)]
        return _as_facts(question, sure, whole) or [e for e in read[:1] if e.odds >= odds.LIKELY]

    def glance(self, question: Asked, passage: Passage) -> Evidence:
        if self._is_of_another(question, passage):
            return Evidence(passage, odds=-math.inf)
        span = self._read(question, passage.shortened(question, READ_WORDS))
        return odds.by_the_reader(question, passage, span)

    def _read(self, question: Asked, passage: Passage) -> Span:
        return self.reader.read(*retell(question, passage))

    def _repeats(self, question: Asked, passage: Passage, span: Span) -> bool:
        """Of two questions in a row, the reader has answered the first again."""
        before = question.follows
        if not before or span.odds < _WORTH_A_CHECK or "yesno" in (question.wants, before.wants):
            return False
        return stems(span.text) == stems(self._read(before, passage).text)

    def _is_of_another(self, question: Asked, passage: Passage) -> bool:
        """It lacks a rare word, or a medicine's name. To the reader, one is like the next."""
        asked = question.follows or question
        words = grammar.lowered(asked.words)
        tagged = zip(words, self.relations.tags([word.text for word in asked.words]), strict=True)
        # Another medicine's dose is so bad an answer that a suspicion is enough.
        drugs = {w for w, tag in tagged if tag.kind.of("medicine") > _MAY_BE_A_DRUG}
        drugs = {word for word in drugs if not asked_for(stems(word))}
        heard = {sound(word.text) for word in passage.words}
        missing = (w for w in signals.missing_words(asked, passage) if sound(w) not in heard)
        # "The entomology conference" may be just "the conference".
        heads = {word for word, after in pairwise([*words, ""]) if not stems(after) & passage.stems}
        return any(w in drugs or (w in heads and self.reader.is_rare(w)) for w in missing)


def _worth_reading(question: Asked, found: list[Passage]) -> list[Passage]:
    """Of each turn, what was said, and a fact that adds a word of the question to it."""
    chosen: list[Passage] = []
    asked = set(grammar.content_stems(question.words))
    for passage in sorted(
        found, key=lambda p: (-odds.score_of(p.hit), p.hit.memory.kind == "fact")
    ):
        same_turn = [each for each in chosen if each.turn == passage.turn]
        told = [each for each in same_turn if each.hit.memory.kind == "episode"]
        if not any(passage.stems <= each.stems for each in same_turn) and not any(
            passage.stems & asked <= each.stems and each.hit.memory.status == "current"
            for each in told
        ):
            chosen.append(passage.shortened(question, READ_WORDS))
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
            and (each.answer <= fact.stems or _spells_out(fact, each))
            and set(signals.missing_words(question, fact)) <= missing
        )
        return each.passage if each.passage.hit.memory.kind == "fact" else next(facts, each.passage)

    return [replace(each, passage=told_by(each)) for each in found]


def _spells_out(fact: Passage, found: Evidence) -> bool:
    """Whether the answer is a "yesterday", for which the fact has the date."""
    text = found.passage.text
    dated = find_dates(text, found.passage.hit.memory.said_at.date())
    meant = (each.period for each in dated if found.answer <= stems(text[each.start : each.end]))
    return any(period.day in given for period in meant for given in fact.periods)
