"""Who and what belongs to one of somebody's sets now: their medicines, pets or grandchildren."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from earmark.memory.left.graph import memberships, naming, roles
from earmark.memory.left.graph.cache import UserGraph
from earmark.memory.left.graph.memberships import SOMEBODY
from earmark.memory.left.graph.mentions import NICKNAME, Role, name_term
from earmark.memory.left.graph.network import Link, MemoryKey
from earmark.memory.store import changes
from earmark.memory.store.speakers import Names
from earmark.models.words import stem

# A trip, once made, stays made.
_FOR_GOOD = ("trip", "book", "film")
# Nobody is two of these to one person.
_KIN = ("parent", "sibling", "child", "grandparent", "grandchild", "partner")
PLAIN_NOUNS = frozenset({"medicine", "allergy", "condition"})
# A relative that is reached through another: a grandchild is a child's child.
_THROUGH = {
    "grandchild": ("child", "child"),
    "grandson": ("child", "son"),
    "granddaughter": ("child", "daughter"),
    "niece": ("sibling", "daughter"),
    "nephew": ("sibling", "son"),
    "son-in-law": ("daughter", "partner"),
    "daughter-in-law": ("son", "partner"),
    "mother-in-law": ("partner", "mother"),
    "father-in-law": ("partner", "father"),
}


@dataclass(frozen=True)
class Whose:
    """A speaker, or somebody whom a speaker talks of."""

    speaker: str
    called: frozenset[str] = frozenset()
    """Their roles and the sounds of their names. Empty for the speaker."""


@dataclass(frozen=True)
class Member:
    name: str
    memory: MemoryKey
    """The latest that says so."""
    entities: frozenset[int]
    role: str = ""
    lasts: bool = False
    """Whether it stays a member when its memory is superseded, since that may be over another."""


def things(graph: UserGraph, kinds: Collection[str], whose: Whose) -> list[Member]:
    """In the order first spoken of."""
    network = graph.network
    keys = {key for kind in kinds for key in network.members.get(kind, ())}
    found = []
    plain = not PLAIN_NOUNS.isdisjoint(kinds)
    groups = {_however_written(graph, k) if plain else graph.identities.same(k) for k in keys}
    for group in sorted(groups, key=min):
        said = _mentions(graph, group)
        own = [(m, link) for m, link in said if link.member_of in kinds and _is_of(link, whose)]
        held = [(memory, link) for memory, link in own if link.holds]
        # "My tablets" names the set, and no member of it.
        if not held or memberships.asked_for([stem(held[-1][1].text)]):
            continue
        memory, link = held[-1]
        since = [each for _, each in said if (each.at, each.turn) >= (link.at, link.turn)]
        votes = Counter(each.member_of for _, each in said if each.member_of)
        is_person = any(each.role and each.kind == "person" for _, each in said)
        # An allergy to a medicine or to a pet rules neither out as an allergy.
        if is_person or (
            votes[link.member_of or ""] < max(votes.values()) and "allergy" not in kinds
        ):
            continue
        ended = any(
            each.holds is False
            and each.member_of in (None, *kinds)
            and (each.holder == SOMEBODY or _is_of(each, whose))
            for each in since
        )
        if not ended or link.member_of in _FOR_GOOD:
            name = naming.entity_name(graph, link.entity, Names()) if len(group) > 1 else link.text
            beside = [e for e in network.memories[memory][0] if e.member_of == link.member_of]
            lasts = link.member_of in _FOR_GOOD or any(
                _has_news(graph, each, link) for each in beside if each.entity not in group
            )
            found.append(Member(name.removesuffix(" allergy"), memory, group, lasts=lasts))
    return found


def pets(graph: UserGraph, whose: Whose) -> list[Member]:
    """An animal and its name are one pet: "Biscuit the spaniel"."""
    nodes = graph.network.nodes
    by_role = [each for each in people(graph, "pet", whose) if not has_ended(graph, each)]
    taken = {key for each in by_role for key in each.entities}
    others = [each for each in things(graph, ["pet"], whose) if taken.isdisjoint(each.entities)]
    named = [each for each in others if any(nodes[key].form == "name" for key in each.entities)]
    kinds_named = {each.role for each in by_role}
    found = [Member(f"{m.name} the {m.role}", m.memory, m.entities, m.role) for m in by_role]
    sort_of: dict[Member, str] = {}
    for animal in (each for each in others if each not in named):
        beside = {
            link.entity
            for m, _ in _mentions(graph, animal.entities)
            for link in graph.network.memories[m][0]
        }
        names = [nodes[key] for key in beside if nodes[key].form == "name" and key not in taken]
        own = [each for each in named if not beside.isdisjoint(each.entities)]
        sort_of |= dict.fromkeys(own if len(own) == 1 else (), animal.name)
        # Its name may be known only of one that has since died.
        spoken_for = own or any(node.key in graph.network.members["pet"] for node in names)
        if not spoken_for and roles.role_of(animal.name) not in {*kinds_named, "pet"}:
            found.append(replace(animal, role=roles.role_of(animal.name) or ""))
    for each in named:
        sort = sort_of.get(each, "s")
        name = each.name if sort.endswith("s") else f"{each.name} the {sort}"
        found.append(replace(each, name=name, role=roles.role_of(sort) or ""))
    return found


def people(graph: UserGraph, role: str, whose: Whose) -> list[Member]:
    """Those who are known by name."""
    found = {m.entities: m for m in _in_role(graph, role, whose)}
    if role in _THROUGH:
        first, second = _THROUGH[role]
        between = [
            as_owner(graph, m.entities, whose.speaker) for m in _in_role(graph, first, whose)
        ]
        if not whose.called:
            between += [Whose(whose.speaker, frozenset([r])) for r in roles.narrower(first)]
        for owner in between:
            found |= {m.entities: m for m in _in_role(graph, second, owner)}
    return sorted(found.values(), key=lambda member: min(member.entities))


def as_owner(graph: UserGraph, entities: Collection[int], speaker: str) -> Whose:
    """With every way in which the speaker refers to them."""
    nodes = [graph.network.nodes[key] for key in entities]
    called = {node.term for node in nodes if node.form == "name"}
    holding = (h for h in graph.identities.holders if h.entity in entities and h.sole)
    called |= {roles.noun(h.role.term) for h in holding if "/" not in h.role.term}
    return Whose(speaker, frozenset(called))


def has_ended(graph: UserGraph, member: Member) -> bool:
    """Whether the last word on whether they are there is that they are not."""
    verdicts = [
        link.holds for _, link in _mentions(graph, member.entities) if link.holds is not None
    ]
    return verdicts[-1:] == [False]


def _has_news(graph: UserGraph, other: Link, since: Link) -> bool:
    said = _mentions(graph, _however_written(graph, other.entity))
    return any((link.at, link.turn) > (since.at, since.turn) for _, link in said)


def _however_written(graph: UserGraph, key: int) -> frozenset[int]:
    """A medicine is a name in one sentence and a plain noun in the next."""
    network, words = graph.network, graph.network.nodes[key].text.split()
    terms = ("name", name_term(words)), ("thing", " ".join(map(stem, words)))
    spelt = " ".join(words).lower()
    alike = [k for t in terms for k in network.by_term.get(t, ())]
    alike = [k for k in alike if network.nodes[k].text.lower() == spelt]
    return graph.identities.same(key).union(*map(graph.identities.same, alike))


def _in_role(graph: UserGraph, wanted: str, whose: Whose) -> Iterator[Member]:
    for holder in graph.identities.holders:
        noun = roles.noun(holder.role.term)
        both_partners = {wanted, noun} <= {"partner", *roles.narrower("partner")}
        fits = roles.answers_to(holder.role.term, wanted, None) or (
            both_partners and noun == "partner"
        )
        if fits and not noun.startswith(NICKNAME) and _belongs(holder.role, whose):
            group = graph.identities.same(holder.entity)
            naming_them = [
                m for m, link in _mentions(graph, group) if link.role == holder.role.term
            ]
            if _is_outvoted(graph, group, holder.role):
                continue
            yield Member(
                naming.entity_name(graph, holder.entity, Names()), naming_them[-1], group, noun
            )


def _is_outvoted(graph: UserGraph, group: Collection[int], role: Role) -> bool:
    """A brother who is called "the golden child" once is no child. A tie goes to the first said."""
    own = roles.noun(role.term)

    def agrees(link: Link) -> bool:
        other = roles.noun(link.role or "")
        return any(roles.includes(wide, own) and roles.includes(wide, other) for wide in _KIN)

    said = [link for _, link in _mentions(graph, group) if link.role_owner == role.speaker]
    kin = [e for e in said if e.role and "/" not in e.role and _is_kin(roles.noun(e.role))]
    votes = Counter({link.turn: agrees(link) for link in kin}.values())
    return "/" not in role.term and _is_kin(own) and max(votes, key=votes.__getitem__) is False


def _is_kin(role: str) -> bool:
    return any(roles.includes(wide, role) for wide in _KIN)


def _belongs(role: Role, whose: Whose) -> bool:
    owner = role.term.rpartition("/")[0]
    if not whose.called:
        return not owner and role.speaker == whose.speaker
    return re.sub(r"^\w+ (?=\w+$)", "", owner) in whose.called or owner in whose.called


def _is_of(link: Link, whose: Whose) -> bool:
    theirs = link.holder in whose.called if whose.called else link.holder is None
    return theirs and link.said_by == whose.speaker


def _mentions(graph: UserGraph, group: Collection[int]) -> Sequence[tuple[MemoryKey, Link]]:
    """Oldest first. A fact comes after its turn, since it has its pronouns filled in."""
    said = [each for key in group for each in graph.network.nodes[key].memories.items()]
    return sorted(said, key=lambda e: (e[1].at, e[1].turn, e[0][0] == changes.FACT, e[0][1]))
