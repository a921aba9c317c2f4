"""The part of each recalled memory that could answer a question, if it has one."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import pairwise
from typing import get_args

from earmark.language import grammar, lexicon
from earmark.language.acts import Errand
from earmark.language.dates import Period, find_dates
from earmark.language.grammar import Words
from earmark.language.phonetics import sound
from earmark.language.questions import HISTORY
from earmark.language.quotations import Span, quotations
from earmark.language.sentences import sentences
from earmark.memory.answering.people import STRANGER, Cast, Person, Reference
from earmark.memory.answering.question import OF_ANY_PLAN, Asked
from earmark.memory.left.graph import roles
from earmark.memory.query import Hit
from earmark.memory.store import speakers
from earmark.models.words import Piece, stem, stems

Outdated = Mapping[str, Sequence[Span]]
"""By a turn's id, where it says something that has since been superseded or corrected."""

_MAX_CHARACTERS = 1500
# People tell of things this long after they happen.
_TOLD_WITHIN = timedelta(days=14)
_IMAGINED = re.compile(
    r"\b(thinks?|says?|said) (i|we) (should|could|ought)\b|"
    r"^(imagine|suppose|pretend|let 's say|i wish)\b|^if .* (would|'d|could)\b|(would|'d) .* if\b"
)
_OWN_NAME = re.compile(
    r"(?i:\bmy (\w+ )?name\b|\bcalls? me\b|\bi go by\b|\bi ('m|am) (called|named|known as)\b)"
    r"|\b([Ii] ('m|am)|[Tt]his is|[Ii]t 's|name 's) [A-Z]"
)
_PAIRING = stems("marry engaged date wedding")
_LEFT_BEHIND = re.compile(
    r"\b(moved?|switched|changed) from\b|\b(left|lost|quit|lived|worked|was)\b"
)


@dataclass(frozen=True)
class Clause:
    words: Words
    references: list[Reference]
    holder: Person | None
    """Whom it is about."""

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(grammar.content_stems(self.words))


@dataclass(frozen=True)
class Passage:
    hit: Hit
    clauses: list[Clause]
    unsaid: Sequence[str] = ()
    """Roles in the question that the memory may speak of in other words."""

    @cached_property
    def words(self) -> list[Piece]:
        return [word for clause in self.clauses for word in clause.words]

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(grammar.content_stems(self.words))

    @property
    def is_supposed(self) -> bool:
        return any(_within(word, self.hit.supposed) for word in self.words)

    @cached_property
    def lead(self) -> list[Piece]:
        return [word for each in self.hit.lead for word in grammar.spoken_words(each.text)]

    @property
    def turn(self) -> str:
        return self.hit.memory.turn_ids[0]

    @cached_property
    def text(self) -> str:
        """As it was said, with dots for whatever is left out between its clauses."""
        said, parts = self.hit.memory.text, []
        for before, clause in zip([None, *self.clauses], self.clauses, strict=False):
            start, end = clause.words[0].start, clause.words[-1].end
            gap = said[before.words[-1].end : start] if before else ""
            skips = grammar.content_stems(grammar.spoken_words(gap)) or "?" in gap
            gap = ". " if gap.isspace() and "\n" in gap else gap
            parts += ["... " if skips else gap, said[start:end]]
        return " ".join("".join(parts).split())

    @cached_property
    def periods(self) -> list[Period]:
        """The times that it speaks of, each as wide as it was said: "in 2014" is no one day."""
        return [each.period for each in find_dates(self.text, self.hit.memory.said_at.date())]

    def shortened(self, question: Asked, size: int) -> "Passage":
        """To the neighbouring clauses that share most with the question and fit in `size` words."""
        runs = [
            run
            for first in range(len(self.clauses))
            for run in (
                self.clauses[first:last] for last in range(first + 1, len(self.clauses) + 1)
            )
            if not run[1:] or sum(len(clause.words) for clause in run) <= size
        ]

        def shared(run: list[Clause]) -> tuple[int, int]:
            said = frozenset().union(*(clause.stems for clause in run))
            return len(said.intersection(question.stems)), len(said)

        return Passage(self.hit, max(runs, key=shared), self.unsaid) if runs[1:] else self


def passages(
    question: Asked, hits: Sequence[Hit], outdated: Outdated | None = None
) -> list[Passage]:
    """Without `outdated`, nothing is used of a turn that is outdated in part."""
    read = (_about_them(question, each) for each in _stated(question, hits, outdated or {}))
    return [passage for passage in read if passage and _qualifies(question, passage)]


def may_concern(question: Asked, hits: Sequence[Hit], outdated: Outdated) -> list[Passage]:
    """Whole memories that mention the speakers and names asked about. Roles go by many words."""

    def fits(whole: Passage) -> bool:
        present = _present(whole)
        if any(roles.is_mistaken(p.role, [e.role for e in present]) for p in question.people[:1]):
            return False
        asked = [person for person in question.people if person.speaker or person.name]
        asked = asked or [person.owner for person in question.people if person.owner]
        known = [person for person in asked[:1] if person.speaker or person.name]
        return question.of_assistant or all(any(map(p.may_be, present)) for p in known)

    return [p for p in _stated(question, hits, outdated) if fits(p) and _qualifies(question, p)]


def _stated(question: Asked, hits: Sequence[Hit], outdated: Outdated) -> Iterator[Passage]:
    forms = {(f.memory.kind, f.key): f for hit in hits for f in (hit, *hit.beside)}.values()
    stated = (statements(hit, question.cast, outdated, question.stems) for hit in forms)
    return (each for each in stated if each.clauses and _admissible(question, each.hit))


def _present(passage: Passage) -> list[Person]:
    mentioned = [each.person for clause in passage.clauses for each in clause.references]
    # Nothing else need be known of the Ana of "Ana's son".
    owners = (each.owner for each in mentioned if each.owner and each.owner != STRANGER)
    return [Person(passage.hit.speaker), *mentioned, *owners]


def statements(hit: Hit, cast: Cast, outdated: Outdated, asked: Sequence[str] = ()) -> Passage:
    """All that a memory asserts, and that has not been taken back.

    A dream, or somebody's speech, is part of it if one of the `asked` stems leads in to it.
    """
    clauses = list(_clauses(hit, cast, asked))
    if hit.memory.kind == "episode" and hit.memory.status == "superseded":
        spans = outdated.get(hit.memory.id) or [(0, len(hit.memory.text))]
        clauses = [rest for c in clauses if (rest := _standing(c, spans, cast, hit.speaker))]
        standing = hit.memory.model_copy(update={"status": "current"})
        hit = Hit(standing, hit.key, hit.speaker, hit.similarity, supposed=hit.supposed)
    return Passage(hit, clauses)


def _standing(clause: Clause, outdated: Sequence[Span], cast: Cast, speaker: str) -> Clause | None:
    """Of "the rent is 900 and the parking is 40", the parking outlasts a new rent."""
    gone = [at for at, word in enumerate(clause.words) if _within(word, outdated)]
    if not gone:
        return clause
    rest = [word for word in clause.words[gone[-1] + 1 :] if word.text != ","]
    lower = grammar.lowered(rest)
    opens = lower[:1] in (["and"], ["but"]) and not lexicon.DETERMINERS.isdisjoint(lower[1:2])
    if not opens or lexicon.AUXILIARIES.isdisjoint(lower):
        return None
    return Clause(rest[1:], cast.references(rest[1:], speaker), clause.holder)


def on_day(question: Asked, passage: Passage) -> bool:
    """Whether it speaks of the time asked about, or names none and was said then."""
    asked = question.period
    if asked is None or (question.wants == "agenda" and not (question.past or passage.periods)):
        return False  # What is on today is not all that was said today.
    if not passage.periods:
        return passage.hit.memory.said_at.date() in asked
    return any(each.first in asked and each.last in asked for each in passage.periods)


def fits_date(question: Asked, passage: Passage) -> bool:
    if question.period is None or on_day(question, passage):
        return True
    words = {stem(word.text) for word in question.date_words if grammar.is_content(word)}
    moving = words & {"yesterday", "today", "tonight", "tomorrow"}
    return not moving and words <= passage.stems


def _qualifies(question: Asked, passage: Passage) -> bool:
    """Whether it has the question's codes, names, owners and time. A yes or no may lack them."""
    if question.wants == "yesno" and not (question.period and set(question.stems) <= OF_ANY_PLAN):
        return True
    if question.period and not fits_date(question, passage):
        said_on = passage.hit.memory.said_at.date()
        if question.is_open or not any(
            day in question.period for day in (said_on, said_on - _TOLD_WITHIN)
        ):
            return False
    # Nothing tells of "the plumber's address" without a word about the plumber.
    # In "how old's Jack?" it is the verb.
    helpers = [word for word in question.words if word.text.lower() in lexicon.AUXILIARIES]
    verb = helpers[:1] * all(word.text == "'s" for word in helpers)
    owners = {
        stem(word.text)
        for word, after in pairwise(question.words)
        if after.text == "'s" and after.start < after.end and after not in verb
    }
    said = [*passage.lead, *passage.words]
    sounds = {sound(word.text) for word in said} if question.names else set()
    named = not question.names or any(sound(name) in sounds for name in question.names)
    return named and question.codes | owners.intersection(question.stems) <= passage.stems


def _admissible(question: Asked, hit: Hit) -> bool:
    if (hit.speaker == speakers.ASSISTANT) != question.of_assistant:
        return False
    if hit.memory.status == "superseded":
        # What came before Oslo is not Oslo.
        later = [word.text for word in question.earlier[1:] if word.text.istitle()]
        return question.past and not any(name in hit.memory.text for name in later if name != "I")
    text = hit.memory.text.lower()
    if grammar.lowered(question.earlier) == ["old"] and "old" in text.split():
        return True  # An old lighthouse is no earlier one.
    return not question.earlier or bool(HISTORY.search(text) or _LEFT_BEHIND.search(text))


def _about_them(question: Asked, whole: Passage) -> Passage | None:
    """The clauses about the person asked about."""
    hit, clauses = whole.hit, whole.clauses
    if question.of_assistant:
        return whole
    present, people, unsaid = _present(whole), [], []
    for person in question.people:
        if any(map(person.may_be, present)):
            people.append(person)
        elif person.owner and person.role and _may_go_unsaid(person, present, hit):
            people.append(person.owner)
            unsaid.append(person.role)
        elif not (person.speaker and people):
            return None
    kept = [clause for clause in clauses if _concerns(clause, people, question, unsaid)]
    if question.wants == "name" and unsaid:
        kept = [clause for clause in kept if not _names_its_speaker(clause)]
    elif question.wants in ("name", "own_name") and not question.stems and people == present[:1]:
        kept = [clause for clause in kept if _names_its_speaker(clause)]
    return Passage(hit, kept, unsaid) if kept else None


def _names_its_speaker(clause: Clause) -> bool:
    """My name is not my dog's, nor is my niece's mine."""
    return bool(_OWN_NAME.search(" ".join(word.text for word in clause.words)))


def _may_go_unsaid(person: Person, present: list[Person], hit: Hit) -> bool:
    """Whether a memory can speak of someone in other words.

    "I adopted a beagle" tells of my dog, and "I married Jonas" of my husband. "I have a cat" tells
    nothing of my dog, and no other word means my sister.
    """
    if person.name or not person.role or not person.owner:
        return False
    kind = next((kind for kind in ("pet", "partner") if roles.includes(kind, person.role)), None)
    if kind == "partner" and not _PAIRING & stems(hit.memory.text):
        return False
    rivals = any(roles.includes(kind or "", other.role) for other in present if other.role)
    return kind is not None and not rivals and any(map(person.owner.may_be, present))


def _concerns(clause: Clause, people: list[Person], question: Asked, unsaid: list[str]) -> bool:
    if not people or clause.holder is None:
        return True
    by_name_only = clause.holder.name and not (clause.holder.role or clause.holder.speaker)
    asked_after = question.wants == "name" or stem(clause.words[0].text) in question.stems
    if by_name_only and clause.holder != STRANGER and (unsaid or asked_after):
        return True
    # "Tell me about my sister" takes in her cat, which "how old is my sister?" does not.
    in_general = question.is_open and not question.stems
    named = [each.person for each in clause.references if in_general or not each.owns_next]
    if any(map(people[0].may_be, [clause.holder, *named])):
        return True
    return people[0].speaker is not None and any(p.may_be(clause.holder) for p in people[1:])


def _clauses(hit: Hit, cast: Cast, asked: Sequence[str]) -> Iterator[Clause]:
    """What a memory asks, only imagines, or gives as another's words answers nothing."""
    third: Person | None = None
    text = hit.memory.text[:_MAX_CHARACTERS]
    quoted = quotations(text) if hit.memory.kind == "episode" else []
    for sentence in sentences(text):
        cited = (w.text.lower() for w in sentence.words if _within(w, quoted))
        if (
            sentence.asks
            or sentence.act in get_args(Errand)
            or not lexicon.FIRST_PERSON.isdisjoint(cited)
        ):
            continue
        if _IMAGINED.search(" ".join(grammar.lowered(sentence.words))):
            continue
        own = [word for word in sentence.words if not _within(word, hit.supposed)]
        parts: Iterable[Words] = _split(sentence.words, cast, hit.speaker)
        if len(own) < len(sentence.words):
            plain = [each for each in parts if all(word in own for word in each)]
            parts = [sentence.words] if set(asked) & set(grammar.content_stems(own)) else plain
        for words in parts:
            references = cast.references(words, hit.speaker)
            people = [reference for reference in references if not reference.owns_next]
            lower = grammar.lowered(words)
            opening = lower[: people[0].first if people else len(lower)]
            if {"he", "she", "his", "her"} & set(opening[:3]):
                holder: Person | None = third or STRANGER
            elif {"you", "your"} & set(opening[:2]) and hit.speaker != speakers.ASSISTANT:
                holder = STRANGER
            elif people:
                holder = people[0].person
            else:
                holder = _named_subject(words, hit)
            third = next((r.person for r in people if r.person.speaker != hit.speaker), third)
            yield Clause(words, references, holder)


def _within(word: Piece, spans: Sequence[Span]) -> bool:
    return any(start <= word.start < end for start, end in spans)


def _named_subject(words: Words, hit: Hit) -> Person | None:
    """Someone who is known only by name, as in "Lotte is allergic to sesame"."""
    name = words[0].text.title()
    return Person(name=sound(name)) if name in hit.memory.entities and words[2:] else None


def _split(words: Words, cast: Cast, speaker: str) -> Iterator[Words]:
    """Cut where "and", "but" or a comma brings a new subject and something said of it."""
    lower = grammar.lowered(words)
    joined = not lexicon.CONJUNCTIONS.isdisjoint(lower)
    openings = {each.first for each in cast.references(words, speaker)} if joined else set()
    # A condition or a slip of the tongue belongs with what follows its comma.
    runs_on = lower[0] not in ("if", "when", "because") and {"sorry", "no", "mean"}.isdisjoint(
        lower
    )
    start = 0
    for at, word in enumerate(lower[:-3]):
        if word == ",":
            opens = runs_on and lower[at + 1] in lexicon.SUBJECTS and at - start > 3
        else:
            opens = word in lexicon.CONJUNCTIONS - {"because"} and at - start >= 3
            opens &= at + 1 in openings or lower[at + 1] in ("he", "she")
        if opens:
            yield words[start : at - (lower[at - 1] == ",")]
            start = at + 1
    yield words[start:]
