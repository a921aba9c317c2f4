"""Gives persona nodes the names that the left brain has for their entities."""

from collections.abc import Sequence

from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.left.graph.naming import entity_name
from earmark.memory.right.descriptions import Named
from earmark.memory.right.graph import PersonaGraph
from earmark.memory.right.nodes import Node
from earmark.memory.store.users import Profile

_ARTICLES = ("the", "my", "our")


def named(
    nodes: Sequence[Node], graph: PersonaGraph, entities: EntityGraph, profile: Profile
) -> list[Named]:
    """In the order given, with the nodes about one person under several names made one."""
    if not nodes:
        return []
    found: dict[str, Named] = {}
    with entities.reading(profile.user) as left:
        for part in nodes:
            node = graph.whole(part, left.identities.same)
            key = node.subject.entity
            # "Meeting" alone would not tell the one with Bob from the one with Ann.
            if key is not None and key in left.network.nodes and not node.subject.companion:
                name: str | None = entity_name(left, key, profile.names)
            else:
                name = None if node.is_trait else _bare(node.latest.target or "")
            found.setdefault(node.id, Named(node, name))
    return list(found.values())


def _bare(target: str) -> str:
    first, _, rest = target.partition(" ")
    return rest if rest and first.lower() in _ARTICLES else target
