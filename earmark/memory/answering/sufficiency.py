"""Whether recalled memories answer a query, judged from a skim in the time that a recall has."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np

from earmark.language.analysis import Analysis
from earmark.language.questions import Question
from earmark.memory.answering import signals
from earmark.memory.answering.languages import asks, has_every_word
from earmark.memory.answering.passages import Passage, passages
from earmark.memory.answering.people import Cast
from earmark.memory.answering.question import Asked, asked_by
from earmark.memory.answering.reader_input import retell
from earmark.memory.left.graph.roles import Alias
from earmark.memory.query import Hit, Query
from earmark.memory.store import speakers
from earmark.models.arrays import Floats
from earmark.models.skimmer import Skimmer
from earmark.models.words import stems

HEAD = Path(__file__).parents[2] / "models" / "heads" / "sufficiency.npz"
"""A logistic head, which training/sufficiency fits."""
ENOUGH = 0.5
SKIMMED_WORDS = 32
# Words that a recall has time to skim (`earmark bench recall`), and what a pass itself costs.
_BUDGET, _PASS_AS_WORDS = 54, 8
_MAX_QUESTIONS = 3
# Cosines that stand in for the head where it does not apply (`earmark bench abstention`).
_ON_TOPIC = 0.45
_FOREIGN_ENOUGH = 0.45
_SURE = 10.0


@dataclass(frozen=True)
class Sufficiency:
    skimmer: Skimmer
    aliases: Callable[[Query], Sequence[Alias]]

    def asked(self, query: Query, analysis: Analysis | None) -> tuple[list[Asked], Asked | None]:
        """What an English query asks of memory, or else its topic. It needs no search."""
        if analysis is None:
            return [], None
        cast = Cast(query.profile.names, self.aliases(query))
        read = (asked_by(query.speaker, question, cast) for question in analysis.questions)
        asked = [question for question in read if not question.is_chat][:_MAX_QUESTIONS]
        asked[1:] = [each for each in asked[1:] if not each.only_presses]
        # "What dose am I on, how many milligrams?"
        asked[1:] = [
            each if each.references or each.stems[1:] else replace(each, follows=before)
            for before, each in pairwise(asked)
        ]
        topic = None if asked else analysis.topic
        return asked, asked_by(query.speaker, topic, cast) if topic else None

    def continued(self, query: Query, before: Question, question: Question) -> Asked:
        cast = Cast(query.profile.names, self.aliases(query))
        follows = asked_by(query.speaker, before, cast)
        return replace(asked_by(query.speaker, question, cast), follows=follows)

    def chance(self, query: Query, question: Asked | None, hits: Sequence[Hit]) -> float:
        """The probability that `hits` answer it."""
        if query.profile.language != "en":
            return float(closest(query, hits) is not None)
        if question is None:
            return 0
        short = (each.shortened(question, SKIMMED_WORDS) for each in passages(question, hits))
        best, spent, turns = -math.inf, 0, set[str]()
        for passage in sorted(short, key=lambda each: promise(question, each), reverse=True):
            if passage.turn in turns:
                continue
            spent += _PASS_AS_WORDS + len(question.words) + len(passage.words)
            if turns and (best >= 0 or spent > _BUDGET):
                break
            turns.add(passage.turn)
            best = max(best, self.skim(question, passage))
        return 1 / (1 + math.exp(-best))

    def skim(self, question: Asked, passage: Passage) -> float:
        """The log-odds that the passage answers."""
        if question.is_open:
            return _SURE if is_on_topic(question, passage) else -_SURE
        passage = passage.shortened(question, SKIMMED_WORDS)
        retold = retell(question, passage)
        vector = self.skimmer.skim(retold.question, retold.passage)
        return _weights()[0]["bias"] + promise(question, passage) + float(_weights()[1] @ vector)


def promise(question: Asked, passage: Passage) -> float:
    """The part of a skim that needs no model."""
    weights, found = _weights()[0], signals.word_signals(question, passage)
    return sum(weights[name] * value for name, value in found.items())


@cache
def _weights() -> tuple[Mapping[str, float], Floats]:
    """Of the signals by name, and of the skimmer's vector."""
    with np.load(HEAD) as file:
        named = dict(zip(file["names"].tolist(), file["signals"].tolist(), strict=True))
        return named, file["vector"]


def closest(query: Query, hits: Sequence[Hit]) -> Hit | None:
    """Outside English: the best current statement, if it is near enough to the query."""
    told = (
        hit
        for hit in hits
        if hit.memory.status == "current"
        and hit.speaker != speakers.ASSISTANT
        and not asks(hit.memory.text, query.profile.language)
    )
    best = next(told, None)
    if best is None or best.similarity >= _FOREIGN_ENOUGH:
        return best
    # A statement that says more than was asked lies further off, but has the question's words.
    return best if has_every_word(best.memory.text, query.text, query.profile.language) else None


def is_on_topic(question: Asked, passage: Passage) -> bool:
    if passage.unsaid:
        return False
    if not question.stems:
        return bool(question.people or question.period)
    filed_under = stems(" ".join(passage.hit.memory.schemas))
    if not signals.missing_words(question, passage) or set(question.stems) <= filed_under:
        return True
    shared = set(question.stems) & passage.stems
    # With a person in both, the cosine is high whatever is said of them.
    named = any(person.speaker is None for person in question.people)
    return passage.hit.similarity >= _ON_TOPIC and (bool(shared) or not named)
