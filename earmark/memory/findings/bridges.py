"""A question that takes two memories: who "my daughter's husband" is, and then what he does."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmark.language import grammar, lexicon
from earmark.memory.answering.question import Asked
from earmark.memory.findings import sets
from earmark.memory.left.graph import members, roles
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.left.graph.members import Member, Whose
from earmark.memory.left.graph.spelling import sound
from earmark.memory.query import Hit, Query
from earmark.models.syntax import Syntax, Word
from earmark.models.words import Piece, stem, stems

_YOUNG = {"boy": "son", "girl": "daughter"}
_NAMING = stems("call name")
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
        if question.wants in ("name", "own_name") or (
            question.wants == "person" and not question.stems
        ):
            return None
        return self._by_roles(question, query) or self._by_description(question, query, hits)

    def _by_roles(self, question: Asked, query: Query) -> Bridge | None:
        words = question.words
        chains = (_chain(words, at) for at in reversed(range(len(words))) if _role(words[at]))
        chain = next(filter(None, chains), [])
        if len(chain) < 2 or (
            len(chain) == 2 and chain[0].text.lower() in lexicon.OWN and "-" not in chain[1].text
        ):
            return None
        with self.graph.db.read() as conn:
            with self.graph.cache.reading(conn, query.profile.user) as graph:
                first, found = chain[0].text, list[Member]()
                speaker = (
                    query.speaker
                    if first.lower() in lexicon.OWN
                    else query.profile.names.find(first)
                )
                whose = Whose(
                    speaker or query.speaker,
                    frozenset() if speaker else frozenset([_role(chain[0]) or sound(first)]),
                )
                for key in (
                    graph.network.by_term.get(("name", sound(first)), ()) if not speaker else ()
                ):
                    whose = members.as_owner(graph, graph.identities.same(key), query.speaker)
                for word in chain[1:]:
                    role = _role(word) or ""
                    found = members.people(graph, role, whose)
                    named = (
                        members.as_owner(graph, found[0].entities, whose.speaker).called
                        if len(found) == 1
                        else frozenset()
                    )
                    whose = Whose(whose.speaker, named | {role})
            standing = sets.current(conn, query.profile, found)
        if len(standing) != 1 or (speaker and len(chain) == 2 and "-" not in chain[1].text):
            return None
        return Bridge(_with(query.text, chain, standing[0][0].name), standing[0][1])

    def _by_description(self, question: Asked, query: Query, hits: Sequence[Hit]) -> Bridge | None:
        """ "Mam's key worker", "the man who fixed the boiler"."""
        lower = grammar.lowered(question.words)
        if not ({"who", "that"} & {*lower[2:]} or any(map(_is_a_trade, lower))):
            return None
        words = self.syntax.parse(query.text)
        for noun in (w for w in words if w.pos == "NOUN" and w.child("poss", "relcl")):
            described = noun.subtree()
            wanted = set(grammar.content_stems([Piece(w.text, w.start, w.end) for w in described]))
            wanted -= {noun.stem} if noun.child("relcl") else set()
            if not (
                (wanted and set(question.stems) - wanted)
                or question.wants in ("place", "job", "amount")
            ):
                continue
            for hit in (h for h in hits[:_DESCRIBING] if h.memory.status == "current"):
                if wanted <= stems(
                    " ".join(w.text for w in grammar.spoken_words(hit.memory.text))
                ) and (name := self._name_given(hit.memory.text, noun, described)):
                    return Bridge(_with(query.text, described, name), hit)
        return None

    def _name_given(self, text: str, noun: Word, described: Sequence[Word]) -> str | None:
        """The one name that the text equates with the noun, or that does what the clause says."""
        known = {word.lower for word in described}
        doing = {word.stem for word in noun.having("relcl")}
        names = {
            word.text
            for word in self.syntax.parse(text)
            if word.pos == "PROPN"
            and word.kind in ("person", "")
            and word.lower not in known
            and word.head
            and (
                word.dep == "nsubj" and word.head.stem in doing
                if doing
                else word.head.stem in {*_NAMING, "be", noun.stem} and word.dep != "pobj"
            )
        }
        return names.pop() if len(names) == 1 else None


def _role(word: Piece) -> str | None:
    return roles.role_of(word.text) or _YOUNG.get(word.text.lower())


def _is_a_trade(word: str) -> bool:
    return (
        word.endswith(("er", "or", "ist", "ian", "man"))
        and not roles.role_of(word)
        and stem(word) not in lexicon.EMPTY
    )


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


def _with(text: str, words: Sequence[Piece | Word], name: str) -> str:
    return f"{text[: words[0].start]}{name}{text[words[-1].end :]}"
