"""The graph as the rest of memory uses it. Blocking, and safe to call from any thread."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from heapq import nlargest

from sqlalchemy import Connection

from earmark.memory.left.graph import naming, roles
from earmark.memory.left.graph.cache import GraphCache, UserGraph
from earmark.memory.left.graph.links import EMERGED
from earmark.memory.left.graph.matching import Matched, match
from earmark.memory.left.graph.network import MemoryKey
from earmark.memory.left.graph.presets import Presets
from earmark.memory.left.graph.roles import Alias
from earmark.memory.left.search.routing import Links, Route
from earmark.memory.left.search.words import normalized
from earmark.memory.query import Query
from earmark.memory.store import changes, facts, speakers
from earmark.memory.store.database import Database
from earmark.memory.types import Memory
from earmark.models.words import split_words, stem

_WIDER = 12
_MAX_CHARACTERS = 400


@dataclass
class EntityGraph:
    """Schemas and entities share the index's tags, so there a schema's key is negated."""

    db: Database
    presets: Presets
    cache: GraphCache = field(default_factory=GraphCache)

    @contextmanager
    def reading(self, user: str) -> Iterator[UserGraph]:
        with self.db.read() as conn, self.cache.reading(conn, user) as graph:
            yield graph

    def route(self, query: Query) -> Route:
        """The entities that the query mentions, one hop around them, and its schemas."""
        with self.reading(query.profile.user) as graph:
            network, matched = graph.network, match(graph, query)
            entities = matched.entities | _in_named_schemas(graph, query.text)
            emerged = naming.emerged_around(graph, entities)
            wider = {*network.neighbours(entities, _WIDER)}
            wider.update(member for schema in emerged for member in schema.members)
            presets = {schema.name: schema.key for schema in network.schemas.values()}
        schemas = [schema.key for schema in emerged]
        # A preset holds a large part of the store, so it would drown the few entities.
        if presets and not entities:
            about = self.presets.of(normalized(query.text)[-_MAX_CHARACTERS:])
            schemas = [presets[name] for name in about]
        tags = [-key for key in schemas]
        return Route(entities, wider - entities, tags, matched.aliases, matched.mentions)

    def links(
        self, conn: Connection, user: str, turns: Collection[int], facts: Collection[int]
    ) -> tuple[Mapping[int, Links], Mapping[int, Links]]:
        names = speakers.names(conn, user)
        with self.cache.reading(conn, user) as graph:
            return (
                {key: _links(graph, (changes.TURN, key), names) for key in turns},
                {key: _links(graph, (changes.FACT, key), names) for key in facts},
            )

    def label(self, conn: Connection, user: str, facts: dict[int, Memory]) -> None:
        """Fill in the entities and schemas of facts, given by key."""
        for key, links in self.links(conn, user, (), facts)[1].items():
            facts[key].entities = list(links.entities.values())
            facts[key].schemas = list(links.schemas.values())

    def names(self, user: str, keys: Iterable[int]) -> dict[int, str]:
        """What each entity is shown as. One that no longer exists is left out."""
        with self.db.read() as conn, self.cache.reading(conn, user) as graph:
            names = speakers.names(conn, user)
            return {
                k: naming.entity_name(graph, k, names) for k in keys if k in graph.network.nodes
            }

    def proper_names(self, user: str, limit: int) -> list[str]:
        """The names that the user says most, to help a recogniser spell them."""
        with self.reading(user) as graph:
            named = (node for node in graph.network.nodes.values() if node.form == "name")
            return [node.text for node in nlargest(limit, named, key=lambda n: len(n.memories))]

    def spoken_words(self, user: str) -> list[tuple[str, str, int]]:
        """Each word of each entity, with an outline of its sound and the entity's key."""
        with self.reading(user) as graph:
            nodes = graph.network.nodes.values()
            return [(word, sound, node.key) for node in nodes for word, sound in node.spoken]

    def latest_facts(self, user: str, entities: Iterable[int]) -> list[str]:
        """For each entity that has one, the newest of its facts if that is still current."""
        with self.db.read() as conn:
            with self.cache.reading(conn, user) as graph:
                nodes = filter(None, map(graph.network.nodes.get, entities))
                newest = [
                    max((key for kind, key in node.memories if kind == changes.FACT), default=0)
                    for node in nodes
                ]
            found = facts.by_keys(conn, newest)
        stated = (found[key] for key in dict.fromkeys(newest) if key in found)
        return [fact.text for fact in stated if fact.status == "current"]

    def same(self, user: str, key: int) -> frozenset[int]:
        """The entities that are one person with this one, itself included."""
        with self.reading(user) as graph:
            return graph.identities.same(key)

    def sameness(self, user: str) -> Callable[[int], frozenset[int]]:
        """`same`, for many entities at one moment."""
        with self.reading(user) as graph:
            return graph.identities.same

    def aliases(self, query: Query) -> list[Alias]:
        """The spellings and roles of the people whom the query mentions."""
        with self.reading(query.profile.user) as graph:
            matched = match(graph, query)
            return [
                Alias(
                    names=_spellings(graph, holder.entity, matched),
                    role=roles.noun(holder.role.term),
                    owner=holder.role.speaker,
                    sole=holder.sole,
                )
                for holder in graph.identities.holders
                if holder.entity in matched.entities
                and holder.role.speaker
                and "/" not in holder.role.term
            ]


def _spellings(graph: UserGraph, key: int, matched: Matched) -> list[str]:
    """Those in memory, then the query's own."""
    group = [graph.network.nodes[member] for member in sorted(graph.identities.same(key))]
    asked = [w for w, keys in matched.mentions.items() if key in keys and not roles.role_of(w)]
    return [*(node.text for node in group if node.form == "name"), *asked]


def _in_named_schemas(graph: UserGraph, text: str) -> set[int]:
    """The members of each emerged schema that the text calls by its name."""
    named = [s for s in graph.network.schemas.values() if s.origin == EMERGED and s.name]
    said = _stems(text[-_MAX_CHARACTERS:]) if named else set()
    members = {key for s in named if _stems(s.name or "") <= said for key in s.members}
    return members & graph.network.nodes.keys()


def _stems(text: str) -> set[str]:
    return {stem(piece.text) for piece in split_words(text)}


def _links(graph: UserGraph, memory: MemoryKey, names: speakers.Names) -> Links:
    mentions, presets = graph.network.memories.get(memory, ((), ()))
    keys = [link.entity for link in mentions]
    schemas = [graph.network.schemas[key] for key in presets] + naming.emerged_around(graph, keys)
    # Two words for one person are one entity, and a route carries the keys of both.
    shown = {naming.entity_name(graph, key, names): key for key in keys}
    return Links(
        entities={key: name for name, key in shown.items()},
        schemas={-schema.key: naming.schema_name(graph, schema, names) for schema in schemas},
    )
