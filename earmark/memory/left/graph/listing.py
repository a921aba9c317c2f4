"""A user's entities and schemas, as lists."""

from collections import defaultdict
from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection

from earmark.memory.left.graph import naming, roles
from earmark.memory.left.graph.cache import UserGraph
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.left.graph.links import EMERGED, PRESET
from earmark.memory.store import speakers
from earmark.memory.store.paging import page_of_keys
from earmark.memory.types import Page

_RELATED = 20


class Entity(BaseModel):
    id: str
    name: str
    kind: str = Field(description="person, animal, place, organisation or concept.")
    aliases: list[str] = Field(description="Its other spellings, and roles such as `sister`.")
    schemas: list[str]
    related: list[str] = Field(description="The ids of the entities most often said with it.")
    mentions: int = Field(description="How many turns mention it, or gave a fact that does.")


class Schema(BaseModel):
    id: str
    name: str
    origin: Literal["preset", "emerged"]
    entities: list[str] = Field(description="The names of its entities.")


def entities(service: EntityGraph, user: str, limit: int, cursor: str | None) -> Page[Entity]:
    with service.db.read() as conn, service.cache.reading(conn, user) as graph:
        names = speakers.names(conn, user)
        keys = sorted({min(graph.identities.same(key)) for key in graph.network.nodes})
        shown, following = page_of_keys(keys, limit, cursor)
        return Page(items=[_entity(graph, key, names) for key in shown], next=following)


def schemas(service: EntityGraph, user: str, limit: int, cursor: str | None) -> Page[Schema]:
    with service.db.read() as conn, service.cache.reading(conn, user) as graph:
        names, network = speakers.names(conn, user), graph.network
        members: dict[int, list[int]] = defaultdict(list)
        for node in network.nodes.values():
            for preset in node.presets:
                members[preset].append(node.key)
        keys = [s.key for s in network.schemas.values() if s.origin in (PRESET, EMERGED)]
        shown, following = page_of_keys(keys, limit, cursor)
        items = []
        for schema in (network.schemas[key] for key in shown):
            held = sorted(schema.members or members[schema.key])
            items.append(
                Schema(
                    id=f"schema_{schema.key}",
                    name=naming.schema_name(graph, schema, names),
                    origin="preset" if schema.origin == PRESET else "emerged",
                    entities=list(dict.fromkeys(naming.entity_name(graph, k, names) for k in held)),
                )
            )
        return Page(items=items, next=following)


def turns_naming(service: EntityGraph, conn: Connection, user: str, name: str) -> set[int]:
    """The keys of the turns that `mentions` counts, for the entity that is shown by this name."""
    names = speakers.names(conn, user)
    with service.cache.reading(conn, user) as graph:
        return {
            link.turn
            for node in graph.network.nodes.values()
            if naming.entity_name(graph, node.key, names) == name
            for link in node.memories.values()
        }


def _entity(graph: UserGraph, key: int, names: speakers.Names) -> Entity:
    network, identities = graph.network, graph.identities
    group = [network.nodes[member] for member in sorted(identities.same(key))]
    keys, name = [node.key for node in group], naming.entity_name(graph, key, names)
    aliases = [text for node in group if node.form == "name" for text in node.wordings]
    aliases += [naming.wording(node, names) for node in group]
    for role in (holder.role for holder in identities.holders if holder.entity in keys):
        if role.speaker:
            whose = "" if role.speaker == speakers.DEFAULT else f"{names[role.speaker]}'s "
            aliases.append(whose + roles.spelled_out(role.term))
    filed = [network.schemas[preset] for node in group for preset in node.presets]
    filed += naming.emerged_around(graph, keys)
    related = (min(identities.same(other)) for other in network.neighbours(keys, _RELATED))
    return Entity(
        id=f"entity_{key}",
        name=name,
        kind=min((node.kind for node in group), key=lambda k: (k != "animal", k == "concept")),
        aliases=[alias for alias in dict.fromkeys(aliases) if alias != name],
        schemas=list(dict.fromkeys(naming.schema_name(graph, schema, names) for schema in filed)),
        related=[f"entity_{other}" for other in dict.fromkeys(related)],
        mentions=len({link.turn for node in group for link in node.memories.values()}),
    )
