"""Persona nodes, each worked out from its evidence."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from math import prod
from statistics import fmean, mode
from typing import NamedTuple

from earmark.language import grammar
from earmark.memory.left.graph.roles import role_of
from earmark.memory.store.feelings import StoredFeeling
from earmark.models.words import split_words, stem

_MOST_SURE = 0.99

Same = Callable[[int], frozenset[int]]
"""Gives the entities that are one person with this one: "my sister" and "Maya"."""


class Subject(NamedTuple):
    """What the feelings of one node have in common: an entity, else words, else a trait."""

    speaker: str
    entity: int | None = None
    companion: int | None = None
    words: frozenset[str] | None = None
    """Of a target that is no entity."""
    trait: str | None = None


def content(text: str) -> frozenset[str]:
    """The words that matter, in a form that "Mum" and "my mother" share."""
    words = (word.text for word in split_words(text) if grammar.is_content(word))
    return frozenset(role_of(word) or stem(word) for word in words)


def about(feeling: StoredFeeling) -> Subject | None:
    """None for a mood."""
    if feeling.entity is not None:
        return Subject(feeling.speaker, feeling.entity, feeling.companion)
    return Subject(feeling.speaker, words=content(feeling.target)) if feeling.target else None


def subjects(feeling: StoredFeeling) -> list[Subject]:
    """The nodes that a feeling is evidence for."""
    trait = Subject(feeling.speaker, trait=feeling.trait) if feeling.trait else None
    return [subject for subject in (about(feeling), trait) if subject]


def under_one_name(felt: Iterable[StoredFeeling], same: Same) -> list[StoredFeeling]:
    """With one entity standing for all the names of a person."""
    return [replace(f, entity=min(same(f.entity))) if f.entity else f for f in felt]


def in_order(feelings: Iterable[StoredFeeling]) -> list[StoredFeeling]:
    return sorted(feelings, key=lambda feeling: (feeling.at, feeling.key))


@dataclass(frozen=True)
class Node:
    subject: Subject
    history: Sequence[StoredFeeling]
    """Oldest first by when it was said, so a turn that arrives late does not overrule."""

    @property
    def is_trait(self) -> bool:
        return self.subject.trait is not None

    @property
    def id(self) -> str:
        first = min(self.history, key=lambda feeling: feeling.key)
        return f"{'trait' if self.is_trait else 'node'}_{first.id.partition('_')[2]}"

    @property
    def rank(self) -> int:
        """Its place in a list. A trait and a feeling can begin with the same evidence."""
        return 2 * min(feeling.key for feeling in self.history) + self.is_trait

    @property
    def latest(self) -> StoredFeeling:
        return self.history[-1]

    @cached_property
    def evidence(self) -> Sequence[StoredFeeling]:
        """All since the feeling last reversed. What came before is never averaged in."""
        if self.is_trait:
            return self.history
        sign = self.latest.valence > 0
        return [*takewhile(lambda f: (f.valence > 0) == sign, reversed(self.history))][::-1]

    @property
    def before(self) -> StoredFeeling | None:
        """The opposite feeling that this one replaced."""
        earlier = self.history[: -len(self.evidence)]
        return earlier[-1] if earlier else None

    @property
    def emotion(self) -> str:
        return mode(f.emotion for f in self.evidence) if self.is_trait else self.latest.emotion

    @cached_property
    def valence(self) -> float:
        return round(fmean(feeling.valence for feeling in self.evidence), 2)

    @cached_property
    def confidence(self) -> float:
        if self.is_trait:
            # Each further conversation makes chance a poorer explanation.
            conversations = len({feeling.session for feeling in self.evidence})
            return round(min(conversations / (conversations + 1), _MOST_SURE), 2)
        return round(min(1 - prod(1 - f.confidence for f in self.evidence), _MOST_SURE), 2)

    @cached_property
    def words(self) -> frozenset[str]:
        """Of every way in which its target was put."""
        targets = () if self.is_trait else {feeling.target or "" for feeling in self.history}
        return frozenset(word for target in targets for word in content(target))
