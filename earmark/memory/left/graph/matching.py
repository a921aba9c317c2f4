"""Finds the entities that a query or a partial transcript mentions, without running a model."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from earmark.language.phonetics import fold, one_letter_apart, sound
from earmark.memory.left.graph import memberships, roles
from earmark.memory.left.graph.cache import UserGraph
from earmark.memory.left.search.languages import language
from earmark.memory.query import Query
from earmark.models.words import split_words, stem

_MAX_CHARACTERS = 400
_MAX_WORDS = 3
_MIN_PREFIX = 4
# "Meeting" stands for the budget meeting, but not for each of fifty kinds of meeting.
_MAX_BY_HEAD = 4


@dataclass
class Matched:
    entities: set[int] = field(default_factory=set)
    aliases: list[str] = field(default_factory=list)
    """Words for the same people that the query did not use."""
    mentions: dict[str, set[int]] = field(default_factory=dict)
    """The entities that each name, role or kind in the query stands for."""


def match(graph: UserGraph, query: Query) -> Matched:
    words = [piece.text for piece in split_words(query.text[-_MAX_CHARACTERS:])]
    mentions = {
        word: {member for key in keys for member in graph.identities.same(key)}
        for word, keys in (*_names(graph, words, query), *_holders(graph, words, query))
        if keys
    }
    people = {key for keys in mentions.values() for key in keys}
    others = [graph.network.nodes[key].text for key in sorted(people)]
    others += [
        roles.noun(holder.role.term)
        for holder in graph.identities.holders
        if holder.sole and holder.entity in people
    ]
    said = {word.casefold() for word in words}
    aliases = [text for text in dict.fromkeys(others) if not said >= {*text.casefold().split()}]
    for word in words:
        kinds = memberships.asked_for([stem(word)])
        if members := {key for kind in kinds for key in graph.network.members.get(kind, ())}:
            mentions[word] = mentions.get(word, set()) | members
    return Matched(set().union(*mentions.values(), _things(graph, words)), aliases, mentions)


def _names(graph: UserGraph, words: list[str], query: Query) -> Iterator[tuple[str, set[int]]]:
    common = language(query.profile.language).function_words
    # Nearly every memory of a household is by or to a speaker, so their names narrow nothing.
    speakers = {sound(part) for name in query.profile.names.values() for part in name.split()}
    uncased = not any(word.istitle() for word in words[1:] if word != "I")
    sounds = [sound(word) for word in words]
    for at, word in enumerate(words):
        if word.lower() in common or sounds[at] in speakers or roles.role_of(word):
            continue
        spans = (" ".join(sounds[at : at + size]) for size in range(1, _MAX_WORDS + 2))
        keys = {key for term in spans for key in graph.network.by_term.get(("name", term), ())}
        if not (uncased or word[0].isupper()):
            keys = {k for k in keys if word in graph.network.nodes[k].text.lower().split()}
        is_name = at > 0 and word.istitle()
        unfinished = at == len(words) - 1 and len(word) >= _MIN_PREFIX
        if not keys and (is_name or unfinished):
            keys = _nearest_person(graph, word, is_name, unfinished)
        yield word, keys


def _nearest_person(graph: UserGraph, word: str, is_name: bool, unfinished: bool) -> set[int]:
    """The one person whose name is a letter off, has this as a part, or was cut short."""
    heard, near = sound(word), set()
    for node in (graph.network.nodes[key] for key in graph.network.people):
        if node.form != "name" or heard[:1] not in node.term:
            continue
        misheard = is_name and node.term[-1:] == heard[-1:] and _vowel_apart(heard, node.term)
        # A long name's key drops vowels that the key of its beginning keeps.
        begins = node.term.startswith(heard) or fold(node.text).startswith(fold(word))
        if misheard or heard in node.term.split() or (unfinished and begins):
            near.add(graph.identities.same(node.key))
    return set(near.pop()) if len(near) == 1 else set()


def _vowel_apart(first: str, second: str) -> bool:
    """Mya for Maya, but not Marta for Maria."""
    vowels = str.maketrans("", "", "aeiou")
    return first.translate(vowels) == second.translate(vowels) and one_letter_apart(first, second)


def _holders(graph: UserGraph, words: list[str], query: Query) -> Iterator[tuple[str, set[int]]]:
    """Whoever has a role that the query mentions: each sister for "my siblings"."""
    identities = graph.identities
    for at, word in enumerate(words):
        if wanted := roles.role_of(word):
            owner = _owner(words[:at], query)
            qualifier = roles.qualifier_of(words[at - 1]) if at else None
            known = [(holder.role, [holder.entity]) for holder in identities.holders]
            fitting = (
                keys
                for role, keys in [*known, *identities.unnamed.items()]
                if role.speaker == owner and roles.answers_to(role.term, wanted, qualifier)
            )
            yield word, set().union(*fitting)


def _owner(before: list[str], query: Query) -> str:
    """The speaker last referred to, by "my" or by name."""
    for word in reversed(before):
        if word.lower() in ("my", "our", "i", "we"):
            break
        if speaker := query.profile.names.find(word):
            return speaker
    return query.speaker


def _things(graph: UserGraph, words: list[str]) -> set[int]:
    by_term, stems = graph.network.by_term, [stem(word) for word in words]
    found: set[int] = set()
    for at, last in enumerate(stems):
        spans = (" ".join(stems[max(at - size, 0) : at + 1]) for size in range(_MAX_WORDS))
        found.update(key for term in spans for key in by_term.get(("thing", term), ()))
        kinds_of_it = by_term.get(("head", last), set())
        if len(kinds_of_it) <= _MAX_BY_HEAD and not kinds_of_it & found:
            found |= kinds_of_it
    return found
