"""Finds the words of a user's memory and settings that sound like something just heard."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from earmark.language.phonetics import outline, sounds, unlikeness
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.left.search.words import content_words
from earmark.memory.store.users import Profile
from earmark.pipeline.speech.transcript import Hints
from earmark.text import bare_words

WORD = re.compile(r"\w+(?:['’]\w+)?")

# Each costs decoding time, and a long list tempts the model to use it.
_MOST_NAMES, _MOST_WORDS, _MOST_FACTS = 12, 4, 2
_LONGEST_FACT = 100
_SHORTLIST = 16
# An unknown name is often written as several short words.
_LONGEST_SPAN = 3
_MOST_UNLIKE = 0.38
# Any word's outline is about this like some part of any sentence.
_BY_CHANCE = 0.45


@dataclass(frozen=True)
class _Term:
    text: str
    outline: str
    entity: int | None = None


class UserVocabulary:
    """Blocking. Made for one turn, so that it holds nothing that has been erased since."""

    def __init__(self, graph: EntityGraph, profile: Profile) -> None:
        self._graph = graph
        self._user = profile.user
        speakers = [name for id, name in profile.names.items() if name != id]
        own = [*profile.vocabulary, *speakers]
        usual = [*own, *graph.proper_names(profile.user, _MOST_NAMES)]
        self.names = list(dict.fromkeys(usual))[:_MOST_NAMES]
        self._terms = [
            *(_Term(text, outline(text)) for text in own),
            *(_Term(*word) for word in graph.spoken_words(profile.user)),
        ]

    def near(self, texts: Sequence[str]) -> Hints:
        heard = list(dict.fromkeys(text[a:b] for text in texts for a, b in spans(text)))
        if not (heard and self._terms):
            return Hints(self.names)
        likeness = cdist(
            [term.outline for term in self._terms],
            [outline(span) for span in heard],
            scorer=Levenshtein.normalized_similarity,
        )
        # A long word that is nearly matched says more than a short one that is matched exactly.
        evidence = (likeness.max(axis=1) - _BY_CHANCE) * [len(term.outline) for term in self._terms]
        found = []
        for row in (-evidence).argsort(kind="stable")[:_SHORTLIST]:
            term, closest = self._terms[row], (-likeness[row]).argsort(kind="stable")[:3]
            unlike = min(unlikeness(term.text, heard[column]) for column in closest)
            if unlike <= _MOST_UNLIKE:
                found.append(((_MOST_UNLIKE - unlike) * len(sounds(*bare_words(term.text))), term))
        terms = [term for _, term in sorted(found, key=lambda each: -each[0])]
        entities = [term.entity for term in terms if term.entity is not None]
        facts = self._graph.latest_facts(self._user, entities)
        short = [fact for fact in facts if len(fact) <= _LONGEST_FACT]
        short.sort(key=lambda fact: -_echoed(fact, heard))
        words = list(dict.fromkeys(term.text for term in terms))
        return Hints(self.names, words[:_MOST_WORDS], short[:_MOST_FACTS])


def _echoed(fact: str, heard: Sequence[str]) -> float:
    """How much of a fact the heard words sound like."""
    words = [fact[word.start : word.end] for word in content_words(fact, "en")]
    likeness = cdist(
        list(map(outline, words)),
        list(map(outline, heard)),
        scorer=Levenshtein.normalized_similarity,
    )
    return float(
        np.maximum(likeness.max(axis=1) - _BY_CHANCE, 0) @ [len(outline(word)) for word in words]
    )


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each run of words starts and ends that might be one known word."""
    words, content = list(WORD.finditer(text)), content_words(text, "en")
    for first, word in enumerate(words):
        for last in words[first : first + _LONGEST_SPAN]:
            if any(word.start() <= each.start < last.end() for each in content):
                # The ending of "Maya's" is no part of the name.
                yield word.start(), last.start() + len(re.sub(r"['’]s$", "", last[0]))
