"""Which entities are one person: "my sister", "Maya", "Maia" and "Maya Lopez".

SQL keeps a row for each way of referring to someone, and never merges them. They are joined here,
so correcting or erasing the fact that said who is who parts them again.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import combinations

from networkx.utils import UnionFind

from earmark.language.phonetics import one_letter_apart
from earmark.memory.left.graph import roles
from earmark.memory.left.graph.mentions import NICKNAME, Role
from earmark.memory.left.graph.network import Link, Network


@dataclass(frozen=True)
class Holder:
    """A named person in a role."""

    entity: int
    role: Role
    sole: bool
    """The bare role means them: there is no second sister."""


class Identities:
    """A snapshot, good until the network's `people_version` changes."""

    def __init__(self, network: Network) -> None:
        self.version = network.people_version
        self._network = network
        self._sets = UnionFind()
        self.unnamed: dict[Role, list[int]] = defaultdict(list)
        """The entities that are only a role."""
        for node in (network.nodes[key] for key in sorted(network.people)):
            if node.form == "role":
                self.unnamed[Role(node.term, node.owner)].append(node.key)
        self._join_first_names()
        named = self._named()
        self.holders = [
            Holder(entity, role, self._is_sole(entity, role, named))
            for role, entities in named.items()
            for entity in entities
        ]
        for keys in self.unnamed.values():
            self._sets.union(*keys)
        for holder in self.holders:
            for role in {holder.role, _plain(holder.role)} if holder.sole else ():
                if role == holder.role or self._is_sole(holder.entity, role, named):
                    self._sets.union(holder.entity, *self.unnamed.get(role, ()))
        self._groups = {key: frozenset(group) for group in self._sets.to_sets() for key in group}

    def same(self, key: int) -> frozenset[int]:
        return self._groups.get(key) or frozenset([key])

    def _join_first_names(self) -> None:
        """Maya is Maya Lopez, while there is no other Maya."""
        full: dict[str, list[int]] = defaultdict(list)
        for node in (self._network.nodes[key] for key in self._network.people):
            if node.form == "name" and " " in node.term:
                full[node.term.split()[0]].append(node.key)
        for first, keys in full.items():
            if len(keys) == 1:
                self._sets.union(*keys, *self._network.by_term.get(("name", first), ()))

    def _named(self) -> dict[Role, list[int]]:
        said: dict[Role, list[Link]] = defaultdict(list)
        for link in self._network.role_links.values():
            said[Role(link.role or "", link.role_owner)].append(link)
        named = {}
        for role, links in said.items():
            entities = sorted({link.entity for link in links})
            if role.term.startswith(NICKNAME):
                other = self._network.by_term.get(("name", role.term.removeprefix(NICKNAME)), ())
                self._sets.union(*entities, *other)
                continue
            for first, second in (
                combinations(entities, 2) if not roles.is_one_of_many(role.term) else ()
            ):
                if self._misheard(first, second):
                    self._sets.union(first, second)
            if roles.is_one_at_a_time(role.term):
                latest = max(links, key=lambda link: link.at).entity
                entities = [key for key in entities if self._sets[key] == self._sets[latest]]
            named[role] = entities
        return named

    def _misheard(self, first: int, second: int) -> bool:
        """Two names for one role, a letter apart, that were never said side by side."""
        a, b = self._network.nodes[first], self._network.nodes[second]
        return one_letter_apart(a.text, b.text) and not self._network.graph.has_edge(first, second)

    def _is_sole(self, entity: int, role: Role, named: dict[Role, list[int]]) -> bool:
        if (
            roles.is_one_of_many(role.term)
            or Role(role.term + roles.SEVERAL, role.speaker) in self.unnamed
        ):
            return False
        alike = [Role(term, role.speaker) for term in roles.variants(role.term)]
        if any(self._sets[key] != self._sets[entity] for r in alike for key in named.get(r, ())):
            return False
        return not any(r != role and r in self.unnamed and r not in named for r in alike)


def _plain(role: Role) -> Role:
    return Role(roles.unqualified(role.term), role.speaker)
