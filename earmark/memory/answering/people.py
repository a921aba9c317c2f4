"""Who a run of words speaks of, and whether two such mentions can be one person."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from earmark.language import grammar, lexicon
from earmark.language.grammar import Words
from earmark.language.phonetics import sound
from earmark.memory.left.graph import roles
from earmark.memory.left.graph.mentions import name_term
from earmark.memory.left.graph.roles import Alias
from earmark.memory.store import speakers

_MODIFIERS = 2


@dataclass(frozen=True)
class Person:
    """A speaker, a name, or a role with its owner. The same person may have all three."""

    speaker: str | None = None
    name: str | None = None
    """As `sound` gives it."""
    role: str | None = None
    qualifier: str | None = None
    owner: "Person | None" = None
    """None where the words leave it open, as in "the kids"."""
    sole: bool = True
    """False for one of two sisters, whom a bare "my sister" need not mean."""

    def may_be(self, other: "Person") -> bool:
        """Whether `other`, from a memory, fits this person, from a question."""
        if self.speaker and other.speaker:
            # Two voices that nobody placed need not be one person.
            return self.speaker == other.speaker != speakers.UNKNOWN
        if self.name and other.name:
            return self.name == other.name
        if not (self.sole and self.role and other.role and roles.includes(self.role, other.role)):
            return False
        if self.qualifier and other.qualifier and self.qualifier != other.qualifier:
            return False
        return not (self.owner and other.owner) or self.owner.may_be(other.owner)


STRANGER = Person(name="?")
"""A "she" or a "you" who cannot be told."""


@dataclass(frozen=True)
class Reference:
    person: Person
    first: int
    last: int
    owns_next: bool = False
    """It only says whose the next person is, as "my" and "sister's" do in "my sister's son"."""


class Cast:
    """The people whom memory knows by name."""

    def __init__(self, names: speakers.Names, aliases: Sequence[Alias]) -> None:
        self._known: dict[str, Person] = {}
        for alias in aliases:
            parts = (part for name in alias.names for part in name.split())
            keys = [key for part in parts if (key := name_term([part]))]
            person = Person(None, keys[0], alias.role, None, Person(alias.owner), alias.sole)
            self._known |= dict.fromkeys(keys, person)
        for speaker, name in names.items():
            if name != speaker:
                key = sound(name.split()[0])
                self._known[key] = replace(self._known.get(key, Person(name=key)), speaker=speaker)

    def references(self, words: Words, speaker: str, asked: bool = False) -> list[Reference]:
        """The people in `words`, as said by `speaker`, in order."""
        found: list[Reference] = []
        for at, word in enumerate(words):
            lower = word.text.lower()
            if lower in lexicon.FIRST_PERSON:
                found.append(Reference(Person(speaker), at, at))
            elif (role := roles.role_of(lower)) and not _is_verb(words, at):
                self._add_role(found, words, at, role, speaker, asked)
            elif person := self._named(words, at, found):
                # In "is my dog called Rex?" the name is what is asked, and not who is asked about.
                supposed = asked and words[at - 1].text.lower() in ("called", "named")
                if supposed or (person.speaker and not asked and _is_addressed(words, at)):
                    continue
                if found and found[-1].person.role and _follows(words, found[-1].last, at):
                    both = replace(found[-1].person, name=person.name, speaker=person.speaker)
                    found[-1] = replace(found[-1], person=both, last=at)
                else:
                    found.append(Reference(person, at, at))
        return found

    def _named(self, words: Words, at: int, found: list[Reference]) -> Person | None:
        if not grammar.is_content(words[at]):
            return None
        text = words[at].text
        if not (text[0].isupper() or (self._known and not any(w.text.istitle() for w in words))):
            return None
        key = sound(text)
        if key in self._known:
            return self._known[key]
        after_role = found and found[-1].person.role and _follows(words, found[-1].last, at)
        return Person(name=key) if after_role and text.istitle() else None

    def _add_role(
        self, found: list[Reference], words: Words, at: int, role: str, speaker: str, asked: bool
    ) -> None:
        lower = grammar.lowered(words[max(at - _MODIFIERS - 1, 0) : at])
        first = at
        while first > max(at - _MODIFIERS, 0) and grammar.is_content(words[first - 1]):
            if found and found[-1].last == first - 1:
                break
            first -= 1
        before = words[first - 1].text.lower() if first else ""
        # In "my sister has a cat" the cat is the subject's.
        subject = next((r.person for r in found if not r.owns_next), Person(speaker))
        # "The kids" and "how many kids" may be anybody's who is spoken of.
        unowned = asked and (before == "the" or not found)
        owner = None if unowned else Person(speaker) if before == "the" else subject
        if before in lexicon.OWN | {"'s"} and found and found[-1].last >= first - 2:
            owner = found[-1].person
            found[-1] = replace(found[-1], owns_next=True)
        elif before == "'s" and first > 1 and grammar.is_content(words[first - 2]):
            owner = Person(name=sound(words[first - 2].text))
        elif before in ("his", "her", "their"):
            owner = subject if subject.speaker != speaker else STRANGER
        elif before in ("your", "that") and not asked:
            owner = STRANGER
        qualifier = next(filter(None, map(roles.qualifier_of, lower[-1:])), None)
        found.append(Reference(Person(role=role, qualifier=qualifier, owner=owner), at, at))


def _is_verb(words: Words, at: int) -> bool:
    return at > 0 and words[at - 1].text.lower() in lexicon.SELF


def _follows(words: Words, role: int, name: int) -> bool:
    between = grammar.lowered(words[role + 1 : name])
    return between in ([], [","], ["called"], ["named"])


def _is_addressed(words: Words, at: int) -> bool:
    """A name with nothing said of it: "Thanks, Ben", "Ben, I got the job"."""
    before, after = (words[n].text if 0 <= n < len(words) else "," for n in (at - 1, at + 1))
    return (
        after in ",!-"
        and (at < 3 or before in ",-")
        and not any(roles.role_of(w.text) for w in words[:at][-2:])
    )
