"""The part of each recalled memory that could answer a question, if it has one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import pairwise

from earmark.language import grammar, lexicon
from earmark.language.dates import event_date
from earmark.language.grammar import Words
from earmark.language.sentences import sentences
from earmark.memory.answering.people import STRANGER, Cast, Person, Reference
from earmark.memory.answering.question import HISTORY, Question
from earmark.memory.left.graph import roles
from earmark.memory.left.graph.spelling import sound
from earmark.memory.query import Hit
from earmark.memory.store import speakers
from earmark.models.words import Piece, stem, stems

# The reader's time grows with every word.
MAX_WORDS = 32
_MAX_CHARACTERS = 1500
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
    sentence: int


@dataclass(frozen=True)
class Passage:
    hit: Hit
    clauses: list[Clause]
    unsaid: list[str]
    """Roles in the question that the memory may speak of in other words."""

    @cached_property
    def words(self) -> list[Piece]:
        return [word for clause in self.clauses for word in clause.words]

    @cached_property
    def stems(self) -> frozenset[str]:
        return frozenset(grammar.content_stems(self.words))

    @property
    def turn(self) -> list[str]:
        return self.hit.memory.turn_ids[:1]

    @cached_property
    def day(self) -> date | None:
        """The day that it speaks of."""
        memory, words = self.hit.memory, self.words
        said = memory.text[words[0].start : words[-1].end]
        if memory.kind == "fact":
            return memory.event_date
        return event_date(said, memory.said_at.date())


def passages(question: Question, hits: Sequence[Hit], cast: Cast) -> list[Passage]:
    forms = {(f.memory.kind, f.key): f for hit in hits for f in (hit, *hit.beside)}.values()
    read = (_passage(question, hit, cast) for hit in forms if _admissible(question, hit))
    found = [passage for passage in read if passage and _names_the_owners(question, passage)]
    if question.form != "yesno" or question.past:
        return found
    # "Do I still smoke?" can be answered by what is over, if nothing current speaks of it.
    about = [p for p in found if set(question.stems) <= p.stems]
    current = [passage for passage in found if passage.hit.memory.status == "current"]
    last = set(question.stems[-1:])
    covered = any(last <= passage.stems for passage in current)
    return current if covered or not about else about


def _names_the_owners(question: Question, passage: Passage) -> bool:
    """Nothing tells of "the plumber's address" without a word about the plumber."""
    owners = {
        stem(word.text)
        for word, after in pairwise(question.words)
        if after.text == "'s" and after.start < after.end
    }
    return owners & set(question.stems) <= passage.stems


def _admissible(question: Question, hit: Hit) -> bool:
    if (hit.speaker == speakers.ASSISTANT) != question.of_assistant:
        return False
    if hit.memory.status == "superseded":
        # What came before Oslo is not Oslo.
        later = [word.text for word in question.earlier[1:] if word.text.istitle()]
        asked_for = question.past or question.form == "yesno"
        return asked_for and not any(name in hit.memory.text for name in later if name != "I")
    text = hit.memory.text.lower()
    if grammar.lowered(question.earlier) == ["old"] and "old" in text.split():
        return True  # An old lighthouse is no earlier one.
    return not question.earlier or bool(HISTORY.search(text) or _LEFT_BEHIND.search(text))


def _passage(question: Question, hit: Hit, cast: Cast) -> Passage | None:
    clauses = list(_clauses(hit, cast))
    if question.of_assistant:
        return Passage(hit, _best_run(clauses, question), []) if clauses else None
    if question.names:
        said = {sound(word.text) for clause in clauses for word in clause.words}
        if not any(sound(name) in said for name in question.names):
            return None
    present = [Person(hit.speaker), *(r.person for clause in clauses for r in clause.references)]
    people, unsaid = [], []
    for person in question.people:
        if any(map(person.may_be, present)):
            people.append(person)
        elif person.owner and person.role and _may_go_unsaid(person, present, hit):
            people.append(person.owner)
            unsaid.append(person.role)
        elif not (person.speaker and people):
            return None
    kept = [clause for clause in clauses if _concerns(clause, people, question, unsaid)]
    if question.form == "name" and unsaid:
        kept = [clause for clause in kept if not _names_its_speaker(clause)]
    elif question.form == "name" and not question.stems and people == [Person(hit.speaker)]:
        kept = [clause for clause in kept if _names_its_speaker(clause)]
    return Passage(hit, _best_run(kept, question), unsaid) if kept else None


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


def _concerns(clause: Clause, people: list[Person], question: Question, unsaid: list[str]) -> bool:
    if not people or clause.holder is None or question.form == "person":
        return True
    by_name_only = clause.holder.name and not (clause.holder.role or clause.holder.speaker)
    if by_name_only and clause.holder != STRANGER and (unsaid or _asks_after(question, clause)):
        return True
    named = [reference.person for reference in clause.references if not reference.owns_next]
    if any(map(people[0].may_be, [clause.holder, *named])):
        return True
    return people[0].speaker is not None and any(p.may_be(clause.holder) for p in people[1:])


def _asks_after(question: Question, clause: Clause) -> bool:
    """Whether the question has the clause's subject, or wants a name such as it."""
    return question.form == "name" or stem(clause.words[0].text) in question.stems


def _clauses(hit: Hit, cast: Cast) -> Iterator[Clause]:
    """The statements in a memory. What it asks or only imagines answers nothing."""
    third: Person | None = None
    for number, sentence in enumerate(sentences(hit.memory.text[:_MAX_CHARACTERS])):
        if sentence.asks or _IMAGINED.search(" ".join(grammar.lowered(sentence.words))):
            continue
        for words in _split(sentence.words, cast, hit.speaker):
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
            yield Clause(words, references, holder, number)


def _named_subject(words: Words, hit: Hit) -> Person | None:
    """Someone who is known only by name, as in "Lotte is allergic to sesame"."""
    name = words[0].text.title()
    return Person(name=sound(name)) if name in hit.memory.entities and words[2:] else None


def _split(words: Words, cast: Cast, speaker: str) -> Iterator[Words]:
    """Cut where "and" or "but" brings a new person and something said of them."""
    lower = grammar.lowered(words)
    joined = not lexicon.CONJUNCTIONS.isdisjoint(lower)
    openings = {each.first for each in cast.references(words, speaker)} if joined else set()
    start = 0
    for at, word in enumerate(lower[:-3]):
        opens = at + 1 in openings or lower[at + 1] in ("he", "she")
        if word in lexicon.CONJUNCTIONS - {"because"} and opens and at - start >= 3:
            yield words[start : at - (lower[at - 1] == ",")]
            start = at + 1
    yield words[start:]


def _best_run(clauses: list[Clause], question: Question) -> list[Clause]:
    """The neighbouring clauses that share most with the question and fit in `MAX_WORDS`."""

    def shared(clause: Clause) -> int:
        return len(set(grammar.content_stems(clause.words)) & set(question.stems))

    if sum(len(clause.words) for clause in clauses) <= MAX_WORDS:
        return clauses
    best = max(range(len(clauses)), key=lambda at: (shared(clauses[at]), len(clauses[at].words)))
    run = [best]
    for at in (best + 1, best - 1):
        size = sum(len(clauses[taken].words) for taken in run)
        if 0 <= at < len(clauses) and size + len(clauses[at].words) <= MAX_WORDS:
            run.append(at)
    return [clauses[at] for at in sorted(run)]
