"""A question that takes two memories: who "my daughter's husband" is, and then what he does."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmark.language import grammar, lexicon
from earmark.language.phonetics import sound
from earmark.memory.answering.question import Asked
from earmark.memory.findings import sets
from earmark.memory.left.graph import members, roles
from earmark.memory.left.graph.cache import UserGraph
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.left.graph.members import Member, Whose
from earmark.memory.left.graph.mentions import YOUNG
from earmark.memory.query import Hit, Query
from earmark.models.syntax import Syntax, Word
from earmark.models.words import Piece, stem, stems

_NAMING = stems("be call name")
# People have so many of these that the one whom memory knows need not be the one who is meant.
_TOO_MANY = ("friend", "colleague", "client", "classmate", "teammate", "family", "parent", "pet")
_DESCRIBING = 3


@dataclass(frozen=True)
class Bridge:
    text: str
    """The question, with the name in place of the description."""
    hit: Hit
    """The memory that gives the name."""


@dataclass(frozen=True)
class Bridges:
    graph: EntityGraph
    syntax: Syntax

    def find(self, question: Asked, query: Query, hits: Sequence[Hit]) -> Bridge | None:
        """None unless it describes somebody whom memory knows by one name, and asks about them."""
        if question.wants in ("name", "own_name", "person") and not question.stems:
            return None
        return self._by_roles(question, query) or self._by_description(question, query, hits)

    def _by_roles(self, question: Asked, query: Query) -> Bridge | None:
        words = question.words
        last = next((at for at in reversed(range(len(words))) if _role(words[at])), None)
        chain = [] if last is None else _chain(words, last)
        if not chain[1:] or _role(chain[-1]) in _TOO_MANY:
            return None
        with self.graph.db.read() as conn:
            with self.graph.cache.reading(conn, query.profile.user) as graph:
                found = _at_the_end_of(chain, graph, query)
            standing = sets.current(conn, query.profile, found)
        if len(standing) != 1:
            return None
        # All of "my daughter Susan's husband" gives way to his name.
        first = words.index(chain[0])
        if first > 1 and _role(words[first - 1]) and words[first - 2].text.lower() in lexicon.OWN:
            chain = [words[first - 2], *chain]
        return Bridge(_with(query.text, chain, standing[0][0].name), standing[0][1])

    def _by_description(self, question: Asked, query: Query, hits: Sequence[Hit]) -> Bridge | None:
        """ "Mam's key worker", "the man who fixed the boiler"."""
        lower = grammar.lowered(question.words)
        if not ("who" in lower[2:] or any(map(_is_a_trade, lower))):
            return None
        nouns = (word for word in self.syntax.parse(query.text) if word.pos == "NOUN")
        for noun in nouns:
            if not (noun.child("relcl") or (noun.child("poss") and _is_a_trade(noun.lower))):
                continue
            described = noun.subtree()
            wanted = {word.stem for word in described if word.lower not in lexicon.FUNCTION_WORDS}
            wanted -= {noun.stem} if noun.child("relcl") else set()
            mine = any(word.lower in lexicon.OWN for word in described)
            for hit in hits[:_DESCRIBING]:
                if hit.memory.status != "current" or (mine and hit.speaker != query.speaker):
                    continue
                said = grammar.content_stems(grammar.spoken_words(hit.memory.text))
                if wanted <= {*said} and (name := self._name_given(hit.memory.text, noun)):
                    return Bridge(_with(query.text, described, name), hit)
        return None

    def _name_given(self, text: str, noun: Word) -> str | None:
        """The one name that the text equates with the noun, or that does what its clause says."""
        known = {word.lower for word in noun.subtree()}
        doing = {word.stem for word in noun.having("relcl")}

        def fits(name: Word) -> bool:
            if name.head is None or name.lower in known or name.dep in ("pobj", "poss"):
                return False
            if doing:
                return name.dep == "nsubj" and name.head.stem in doing
            return name.head.stem in {*_NAMING, noun.stem}

        words = self.syntax.parse(text)
        # My sister's hairdresser is not mine, nor mine hers.
        owned = {_is_own(word) for word in words if word.stem == noun.stem and word.child("poss")}
        if owned and noun.child("poss") and _is_own(noun) not in owned:
            return None
        proper = (word for word in words if word.pos == "PROPN" and word.kind != "place")
        names = {word.text for word in proper if fits(word)}
        return names.pop() if len(names) == 1 else None


def _role(word: Piece) -> str | None:
    return roles.role_of(word.text) or YOUNG.get(word.text.lower())


def _is_own(noun: Word) -> bool:
    return any(owner.lower in lexicon.OWN for owner in noun.having("poss"))


def _is_a_trade(word: str) -> bool:
    ends_so = word.endswith(("er", "or", "ist", "ian", "man")) and len(word) > 5
    return ends_so and not roles.role_of(word) and stem(word) not in lexicon.EMPTY


def _chain(words: Sequence[Piece], at: int) -> list[Piece]:
    """ "My", "daughter" and "husband" of "my daughter's husband"."""
    chain = [words[at]]
    while at > 1 and words[at - 1].text == "'s" and grammar.is_content(words[at - 2]):
        at -= 2
        chain.insert(0, words[at])
        if not _role(words[at]):
            return chain
    owned = at > 0 and words[at - 1].text.lower() in lexicon.OWN
    return [words[at - 1], *chain] if owned else chain


def _at_the_end_of(chain: Sequence[Piece], graph: UserGraph, query: Query) -> list[Member]:
    first = chain[0].text
    speaker = query.speaker if first.lower() in lexicon.OWN else query.profile.names.find(first)
    whose = Whose(speaker or query.speaker)
    if speaker is None:
        whose = Whose(query.speaker, frozenset([_role(chain[0]) or sound(first)]))
        for key in graph.network.by_term.get(("name", sound(first)), ()):
            whose = members.as_owner(graph, graph.identities.same(key), query.speaker)
    found: list[Member] = []
    for role in filter(None, map(_role, chain[1:])):
        found = members.people(graph, role, whose)
        only = [members.as_owner(graph, m.entities, whose.speaker) for m in found if not found[1:]]
        whose = Whose(whose.speaker, frozenset([role]).union(*(each.called for each in only)))
    # Search already knows that "my sister" is Maya, where there is no other sister.
    known = {holder.entity for holder in graph.identities.holders if holder.sole}
    direct = speaker and not chain[2:] and all(each.role == _role(chain[1]) for each in found)
    return [] if direct and any(known & m.entities and " " not in m.name for m in found) else found


def _with(text: str, words: Sequence[Piece | Word], name: str) -> str:
    return f"{text[: words[0].start]}{name}{text[words[-1].end :]}"
