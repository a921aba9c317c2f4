"""One user's entities as a networkx graph, built from their links."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import networkx as nx

from earmark.language.phonetics import outline

MemoryKey = tuple[str, int]
"""`changes.TURN` or `changes.FACT`, and the row's key."""

# An entity belongs to each schema that has this share of the votes of its best one.
_BELONGS = 0.5


class Link(NamedTuple):
    """A memory's mention of an entity."""

    entity: int
    form: str
    term: str
    owner: str | None
    text: str
    kind: str
    role: str | None
    role_owner: str | None
    at: float
    turn: int = 0
    said_by: str = ""
    member_of: str | None = None
    holds: bool | None = None
    holder: str | None = None


@dataclass
class Node:
    key: int
    form: str
    term: str
    owner: str | None
    memories: dict[MemoryKey, Link] = field(default_factory=dict)
    wordings: Counter[str] = field(default_factory=Counter)
    kinds: Counter[str] = field(default_factory=Counter)
    votes: Counter[int] = field(default_factory=Counter)

    @property
    def text(self) -> str:
        return self.wordings.most_common(1)[0][0]

    @cached_property
    def spoken(self) -> list[tuple[str, str]]:
        """The words that it is called by, each with an outline of its sound."""
        roles = {link.role for link in self.memories.values() if link.role}
        called = " ".join([self.text, *sorted(roles)])
        words = dict.fromkeys(re.findall(r"[^\W\d]{3,}", called))
        return [(word, outline(word)) for word in words]

    @property
    def kind(self) -> str:
        """Miso passes for a person wherever it is not called a cat. "concept" is no evidence."""
        shown = (kind for kind, _ in self.kinds.most_common() if kind != "concept")
        return "animal" if self.kinds["animal"] else next(shown, "concept")

    @property
    def presets(self) -> list[int]:
        ranked = self.votes.most_common()
        return [schema for schema, votes in ranked if votes >= _BELONGS * ranked[0][1]]


@dataclass(frozen=True)
class Schema:
    key: int
    origin: str
    name: str | None
    members: frozenset[int]


class Network:
    """Two entities are joined by the number of memories that mention both. Not thread-safe."""

    def __init__(self) -> None:
        self.graph: nx.Graph[int] = nx.Graph()
        self.nodes: dict[int, Node] = {}
        self.schemas: dict[int, Schema] = {}
        self.memories: dict[MemoryKey, tuple[Sequence[Link], Sequence[int]]] = {}
        self.by_term: dict[tuple[str, str], set[int]] = defaultdict(set)
        """By form and term. A thing is also under "head" and its last word."""
        self.people: set[int] = set()
        """Nodes that are roles, or names of people or animals."""
        self.members: dict[str, Counter[int]] = defaultdict(Counter)
        """By kind, such as "medicine", the nodes that some memory puts in it."""
        self.role_links: dict[tuple[MemoryKey, int], Link] = {}
        self.people_version = 0
        """Changes whenever who is who may have."""

    def set_memory(self, memory: MemoryKey, links: Sequence[Link], presets: Sequence[int]) -> None:
        """Replace what a memory is linked to. With nothing, it is removed."""
        # Of two mentions of one entity, the one that gives it a role says more.
        links = list({link.entity: link for link in sorted(links, key=_has_role)}.values())
        old_links, old_presets = self.memories.pop(memory, ((), ()))
        if links or presets:
            self.memories[memory] = (links, presets)
        if (links, list(presets)) == (list(old_links), list(old_presets)):
            return
        for link in old_links:
            self._remove(memory, link, old_presets)
        self._join(old_links, -1)
        for link in links:
            self._add(memory, link, presets)
        self._join(links, 1)
        for link in old_links:
            self._drop_if_unmentioned(link.entity)

    def neighbours(self, keys: Iterable[int], limit: int) -> list[int]:
        """One hop out, those first that seldom occur without `keys`."""
        inside = set(keys)
        shared: Counter[int] = Counter()
        for key in inside:
            shared.update({other: edge["weight"] for other, edge in self.graph[key].items()})
        outside = shared.keys() - inside
        return sorted(outside, key=lambda k: -(shared[k] ** 2) / len(self.nodes[k].memories))[
            :limit
        ]

    def _add(self, memory: MemoryKey, link: Link, presets: Sequence[int]) -> None:
        node = self.nodes.get(link.entity)
        if node is None:
            node = self.nodes[link.entity] = Node(link.entity, link.form, link.term, link.owner)
            self.graph.add_node(node.key)
            for term in _terms(node):
                self.by_term[term].add(node.key)
        is_new = link.kind in ("person", "animal") and node.key not in self.people
        if is_new or link.role or node.owner != link.owner:
            self.people.add(node.key)
            self.people_version += 1
        if link.role:
            self.role_links[memory, node.key] = link
        node.owner = link.owner
        node.memories[memory] = link
        node.wordings[link.text] += 1
        vars(node).pop("spoken", None)
        node.kinds[link.kind] += 1
        if link.member_of:
            self.members[link.member_of][node.key] += 1
        node.votes.update(presets)

    def _remove(self, memory: MemoryKey, link: Link, presets: Sequence[int]) -> None:
        node = self.nodes[link.entity]
        del node.memories[memory]
        node.wordings -= Counter([link.text])
        vars(node).pop("spoken", None)
        node.kinds -= Counter([link.kind])
        node.votes -= Counter(presets)
        if link.member_of:
            self.members[link.member_of] -= Counter([node.key])
        if self.role_links.pop((memory, node.key), None):
            self.people_version += 1

    def _drop_if_unmentioned(self, key: int) -> None:
        if self.nodes[key].memories:
            return
        self.graph.remove_node(key)
        for term in _terms(self.nodes.pop(key)):
            self.by_term[term].discard(key)
            if not self.by_term[term]:
                del self.by_term[term]
        if key in self.people:
            self.people.remove(key)
            self.people_version += 1

    def _join(self, links: Sequence[Link], change: int) -> None:
        for first, second in combinations([link.entity for link in links], 2):
            edge = self.graph.get_edge_data(first, second)
            if edge is None:
                self.graph.add_edge(first, second, weight=change)
            elif edge["weight"] + change:
                edge["weight"] += change
            else:
                self.graph.remove_edge(first, second)


def _has_role(link: Link) -> bool:
    return link.role is not None


def _terms(node: Node) -> list[tuple[str, str]]:
    _, space, last = node.term.rpartition(" ")
    whole = (node.form, node.term)
    return [whole, ("head", last)] if node.form == "thing" and space else [whole]
