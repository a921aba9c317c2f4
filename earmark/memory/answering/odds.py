"""The log-odds that a passage states the answer, from the reader, search and the words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from earmark.language import grammar
from earmark.memory.answering import signals
from earmark.memory.answering.passages import Passage
from earmark.memory.answering.question import Asked
from earmark.memory.query import Hit
from earmark.models.reader import Span
from earmark.models.words import split_words, stems

# Set on the tuning parts of `earmark bench conversation` and `earmark bench answers`.
_WEIGHTS = {
    "reader": 0.25,
    "lead": 0.3,  # How much surer the reader is of it than of any other turn.
    "meaning": 1.5,  # How far its cosine to the question lies above a middling one.
    "search": 0.15,  # How far a long question is from being matched in full.
    "trailing": -0.3,  # How far search put it behind the best.
    "rivalled": -0.55,  # How far short it is of a clear lead over what somebody else said.
    "unmet": -0.17,  # The question's words that it lacks.
    "astray": -0.9,  # The answer is in no clause about the person asked about.
    "mistaken": -3,  # It is plainly about somebody else.
    "wrong_kind": -0.5,
    "complete": 0.4,  # A fact of its turn has all of the question's words.
    "attribute": 0.9,  # That fact sets the very thing that is asked for.
    "bias": 0.6,
}
LIKELY, _PLAIN, _SURE = 0.25, 0.65, 0.9
# The reader's own log-odds: below which shared words count for nothing, and at least what a
# passage counts as if it settles a yes or no.
_RULED_OUT, _SETTLED = -1.5, 1.8
_NO_RIVAL, _MOST_LEAD, _MIDDLING = -2.0, 3.0, 0.5
_CLEAR = 0.5
_ALONE = 0.45
"""The reader's weight where nothing else is known."""
_CLEAR_LEAD, _FULL_MATCH, _LONG_QUESTION = 3.0, 15.0, 3


@dataclass(frozen=True)
class Evidence:
    passage: Passage
    answer: frozenset[str] = frozenset()
    """The stems of the reader's span."""
    odds: float = _SURE
    sets_it: bool = False
    """It sets the very attribute that is asked for, such as a home."""
    read: float = 0
    """The reader's own log-odds, by which passages that search did not find can be compared."""

    @property
    def sure(self) -> bool:
        """If not, it may only be quoted."""
        return self.odds >= _SURE

    @property
    def doubtful(self) -> bool:
        """Whoever quotes it must say so."""
        return self.odds < _PLAIN


def by_the_reader(question: Asked, passage: Passage, span: Span) -> Evidence:
    """For a memory that search did not find."""
    wrong_kind = not signals.is_of_the_kind(question, passage, span.text)
    odds = _ALONE * span.odds + _sum({"wrong_kind": wrong_kind})
    return Evidence(passage, _stems(span), odds, read=span.odds)


def weighed(
    question: Asked,
    read: Sequence[tuple[Passage, Span]],
    theirs: Sequence[Passage],
    hits: Sequence[Hit],
) -> list[Evidence]:
    """Best first. `theirs` are the recalled clauses that are about the person asked about."""
    found = []
    for passage, span in read:
        rival = max([_NO_RIVAL, *(s.odds for other, s in read if other.turn != passage.turn)])
        found.append(_evidence(question, passage, span, rival, theirs, hits))
    return sorted(found, key=lambda each: each.odds, reverse=True)


def _evidence(
    question: Asked,
    passage: Passage,
    span: Span,
    rival: float,
    theirs: Sequence[Passage],
    hits: Sequence[Hit],
) -> Evidence:
    answer, unmet = _stems(span), len(signals.missing_words(question, passage))
    holding = [each for each in theirs if answer & each.stems or not answer]
    astray = all(each.hit.memory.id != passage.hit.memory.id for each in holding)
    facts = [
        each for each in holding if (each.turn, each.hit.memory.kind) == (passage.turn, "fact")
    ]
    # A fact with a date and all the words of "when was my driving test?" settles that.
    drawn = (e for e in theirs if (e.turn, e.hit.memory.kind) == (passage.turn, "fact"))
    dated = (each.periods and not signals.missing_words(question, each) for each in drawn)
    dates_it = question.wants == "time" and len(question.stems) > 1 and any(dated)
    facts *= span.odds > _RULED_OUT
    complete = any(not signals.missing_words(question, each) for each in facts)
    sets_it = any(signals.sets_attribute(question, each) for each in facts)
    # Whatever has all the words of "I live in Rome, don't I?" settles it.
    settles = question.wants == "yesno" and not (unmet or astray)
    score, speakers = score_of(passage.hit), {each.speaker for each in question.people[:1]} - {None}
    rivals = (score_of(hit) + _CLEAR_LEAD - score for hit in hits if speakers - {hit.speaker})
    lead = min(max(span.odds - rival, 0), _MOST_LEAD)
    found = {
        "reader": max(span.odds, _SETTLED if settles or dates_it else -math.inf),
        "lead": lead,
        "meaning": passage.hit.similarity - _MIDDLING,
        "search": min(score - _FULL_MATCH, 0) * (len(question.stems) >= _LONG_QUESTION),
        "trailing": 0 if sets_it else max(map(score_of, hits)) - score,
        "rivalled": 0 if complete or settles else max([0, *rivals]),
        "unmet": min(unmet, 3),
        "astray": astray,
        "mistaken": astray and signals.is_mistaken(question, passage, answer),
        "wrong_kind": not (settles or signals.is_of_the_kind(question, passage, span.text)),
        "complete": complete,
        "attribute": sets_it,
        "bias": 1,
    }
    # With none of what was asked about, and an unsure reader, it may well tell of something else.
    asked = set(question.stems) - stems(" ".join(question.names))
    blind = asked and unmet >= len(asked) and span.odds < _CLEAR
    blind = blind and not (question.follows or sets_it)
    odds = min(_sum(found), LIKELY if blind else math.inf)
    return Evidence(passage, answer, odds, sets_it, span.odds)


def score_of(hit: Hit) -> float:
    return hit.memory.score or 0


def _sum(found: dict[str, float]) -> float:
    return sum(_WEIGHTS[name] * value for name, value in found.items())


def _stems(span: Span) -> frozenset[str]:
    said = frozenset(grammar.content_stems(split_words(span.text)))
    return said - stems(" ".join(grammar.STAND_INS))
