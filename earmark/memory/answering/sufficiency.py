"""Whether recalled memories answer a query, and which of them do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from earmark.language import grammar
from earmark.language.sentences import sentences
from earmark.memory.answering import head, signals
from earmark.memory.answering.kinds import Kinds
from earmark.memory.answering.languages import asks, has_every_word
from earmark.memory.answering.passages import Passage, passages
from earmark.memory.answering.people import Cast
from earmark.memory.answering.question import Question, read_question
from earmark.memory.answering.retelling import retell
from earmark.memory.left.graph.roles import Alias
from earmark.memory.query import Hit, Query
from earmark.memory.store import speakers
from earmark.models.embedder import Embedder
from earmark.models.reader import SpanReader
from earmark.models.skimmer import Skimmer
from earmark.models.words import split_words, stems

ENOUGH = 0.5
# A passage that the quick look left out must be this sure, since each is another chance to err.
_SECOND_LOOK = 0.6
# The reader all but never overturns a skim this low, and takes four times as long.
_HOPELESS = 0.01
_CLOSELY_RELATED = 0.55
# Words that a recall has time to skim (`earmark bench recall`), and what a pass itself costs.
_SKIMMED_WORDS, _PASS_AS_WORDS = 54, 8
# Short passages are read together, up to this many words.
_QUICK_WORDS = 20
# Passages with less than this share of the best one's promise only distract the reader.
_RIVAL = 0.25
_THOROUGH_PASSAGES = 6
_MAX_QUESTIONS = 3
_MAX_CHARACTERS = 600
# Cosines that stand in for the head where it does not apply (`earmark bench abstention`).
_ON_TOPIC = 0.45
_FOREIGN_ENOUGH = 0.45


class Asked(NamedTuple):
    question: Question
    cast: Cast


@dataclass(frozen=True)
class Evidence:
    passage: Passage
    chance: float
    answer: str = ""
    """The reader's span."""


@dataclass(frozen=True)
class Sufficiency:
    embedder: Embedder
    skimmer: Skimmer
    reader: SpanReader
    kinds: Kinds
    aliases: Callable[[Query], Sequence[Alias]]

    def asked(self, query: Query) -> Asked | None:
        """The query's first question, if it is English. It can be read while search runs."""
        if query.profile.language != "en":
            return None
        cast = self.cast(query)
        found = questions(query, cast) or as_topic(query, cast)
        return Asked(found[0], cast) if found else None

    def chance(self, query: Query, asked: Asked | None, hits: Sequence[Hit]) -> float:
        """The probability that `hits` answer it, from a skim."""
        if not hits:
            return 0
        if query.profile.language != "en":
            return float(closest(query, hits) is not None)
        if asked is None:
            return 0
        (question, cast), best, spent = asked, 0.0, 0
        for number, passage in enumerate(_rivals(question, passages(question, hits, cast))):
            spent += _PASS_AS_WORDS + len(question.words) + len(passage.words)
            if number and (best >= ENOUGH or spent > _SKIMMED_WORDS):
                break
            best = max(best, self._skim(question, passage))
        return best

    def cast(self, query: Query) -> Cast:
        return Cast(query.profile.names, self.aliases(query))

    def evidence(self, question: Question, hits: Sequence[Hit], cast: Cast) -> list[Evidence]:
        """Every passage that answers, best first. It may take a pass of the reader for each."""
        candidates = passages(question, hits, cast)
        first = self._quick(question, candidates)
        if first is None:
            return []
        likeliest = _by_promise(question, candidates)[:_THOROUGH_PASSAGES]
        settled = first.passage if first.chance >= ENOUGH else None
        others = [passage for passage, _ in likeliest if passage is not settled]
        rest = sorted((self._judge(question, [p]) for p in others), key=lambda e: -e.chance)
        if first.chance >= ENOUGH:
            enough = [first, *(found for found in rest if found.chance >= ENOUGH)]
        else:
            enough = [found for found in rest if found.chance >= _SECOND_LOOK]
        return [_as_fact(question, found, candidates) for found in enough]

    def _quick(self, question: Question, candidates: list[Passage]) -> Evidence | None:
        """One pass of the reader, over the passages that look most likely."""
        chosen: list[Passage] = []
        for passage in _rivals(question, candidates):
            if not chosen or sum(len(taken.words) for taken in [*chosen, passage]) <= _QUICK_WORDS:
                chosen.append(passage)
        return self._judge(question, chosen) if chosen else None

    def _skim(self, question: Question, passage: Passage) -> float:
        if question.form == "topic":
            return float(_on_topic(question, passage))
        asked, (said,) = retell(question, [passage])
        known = signals.word_signals(question, passage)
        return head.chance_skimmed(known, self.skimmer.skim(asked, said))

    def _judge(self, question: Question, chosen: list[Passage]) -> Evidence:
        if question.form == "topic":
            found = [Evidence(p, float(_on_topic(question, p))) for p in chosen]
            return max(found, key=lambda evidence: evidence.chance)
        skimmed = [self._skim(question, passage) for passage in chosen]
        if max(skimmed) < _HOPELESS:
            return Evidence(chosen[0], skimmed[0])
        spans = self.reader.read(*retell(question, chosen))
        known = [
            signals.word_signals(question, passage)
            | signals.reader_signals(question, passage, span)
            for passage, span in zip(chosen, spans, strict=True)
        ]
        best = max(range(len(chosen)), key=lambda at: head.chance(known[at]))
        meaning = signals.meaning_signals(
            question, chosen[best], spans[best], self.embedder, self.kinds
        )
        chance = head.agreed(head.chance(known[best] | meaning), skimmed[best])
        # The reader will take any statement as the answer to "do I...?".
        if known[best]["yesno"] and known[best]["nothing_shared"]:
            chance *= meaning["related"] >= _CLOSELY_RELATED
        return Evidence(chosen[best], chance, spans[best].text)


def _as_fact(question: Question, found: Evidence, candidates: list[Passage]) -> Evidence:
    """An episode's answer is better told by a fact of that turn, if one holds all of it."""
    episode, answer = found.passage, set(grammar.content_stems(split_words(found.answer)))
    if episode.hit.memory.kind == "fact" or not answer:
        return found
    missing = set(signals.missing_words(question, episode))
    for fact in candidates:
        memory = fact.hit.memory
        if (
            (memory.kind, fact.turn, memory.status)
            == ("fact", episode.turn, episode.hit.memory.status)
            and answer <= fact.stems
            and set(signals.missing_words(question, fact)) <= missing
        ):
            return replace(found, passage=fact)
    return found


def _rivals(question: Question, candidates: list[Passage]) -> list[Passage]:
    """The most promising passage, then those of other turns that come near it."""
    chosen: list[Passage] = []
    ranked = _by_promise(question, candidates)
    for passage, (right_time, promise) in ranked:
        best_time, best = ranked[0][1]
        again = any(passage.turn == taken.turn for taken in chosen)
        if right_time == best_time and promise >= best * _RIVAL and not again:
            chosen.append(passage)
    return chosen


def _by_promise(
    question: Question, candidates: list[Passage]
) -> list[tuple[Passage, tuple[bool, float]]]:
    """Each with whether it is of the time asked about, and its chance by its words alone."""

    def promise(passage: Passage) -> tuple[bool, float]:
        right_time = (passage.hit.memory.status == "superseded") == bool(question.earlier)
        return right_time, head.chance(signals.word_signals(question, passage))

    return sorted(((p, promise(p)) for p in candidates), key=lambda each: each[1], reverse=True)


def questions(query: Query, cast: Cast) -> list[Question]:
    """What the query asks of memory. "How are you?" is not among it."""
    asked = [s.words for s in sentences(query.text, last=_MAX_CHARACTERS) if s.asks]
    read = (read_question(words, query, cast) for words in asked)
    return [question for question in read if not question.is_chat][:_MAX_QUESTIONS]


def as_topic(query: Query, cast: Cast) -> list[Question]:
    """A query with no question in it, such as "sister's job", read as one."""
    said = [s.words for s in sentences(query.text, last=_MAX_CHARACTERS) if not s.asks]
    return [read_question(said[-1], query, cast)] if said else []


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


def _on_topic(question: Question, passage: Passage) -> bool:
    if not signals.fits_date(question, passage) or passage.unsaid:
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
