"""What a user can see of their persona."""

import asyncio
from dataclasses import dataclass

from earmark.errors import NotFound
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.right.descriptions import Named
from earmark.memory.right.graph import PersonaGraphs
from earmark.memory.right.naming import named
from earmark.memory.store import feelings, users
from earmark.memory.store.database import Database
from earmark.memory.store.paging import page_of_keys
from earmark.memory.store.tables.persona import feelings as table
from earmark.memory.store.users import Defaults, Profile
from earmark.memory.types import Feeling, Page, PersonaNode


@dataclass
class Persona:
    """Shows nothing while emotion is off."""

    db: Database
    defaults: Defaults
    graphs: PersonaGraphs
    entities: EntityGraph

    async def page(self, user: str, limit: int, cursor: str | None) -> Page[PersonaNode]:
        """Nodes, oldest first."""
        return await asyncio.to_thread(self._page, user, limit, cursor)

    async def all(self, user: str) -> list[PersonaNode]:
        return list((await asyncio.to_thread(self._ranked, user)).values())

    async def history(self, user: str, id: str, limit: int, cursor: str | None) -> Page[Feeling]:
        """A node's evidence, and the opposite feelings before it, oldest first."""
        return await asyncio.to_thread(self._feelings, user, id, limit, cursor)

    async def feelings(self, user: str, limit: int, cursor: str | None) -> Page[Feeling]:
        """Every feeling, with or without a target, oldest first."""
        return await asyncio.to_thread(self._feelings, user, None, limit, cursor)

    def nodes(self, profile: Profile) -> list[Named]:
        """Blocking."""
        if not profile.emotion:
            return []
        with self.graphs.of(profile.user) as graph:
            return named(graph.nodes(), graph, self.entities, profile)

    def _profile(self, user: str) -> Profile:
        with self.db.read() as conn:
            return users.profile(conn, user, self.defaults)

    def _ranked(self, user: str) -> dict[int, PersonaNode]:
        profile = self._profile(user)
        nodes = sorted(self.nodes(profile), key=lambda each: each.node.rank)
        return {each.node.rank: each.public(profile.names) for each in nodes}

    def _page(self, user: str, limit: int, cursor: str | None) -> Page[PersonaNode]:
        nodes = self._ranked(user)
        shown, following = page_of_keys(list(nodes), limit, cursor)
        return Page(items=[nodes[rank] for rank in shown], next=following)

    def _feelings(self, user: str, id: str | None, limit: int, cursor: str | None) -> Page[Feeling]:
        profile = self._profile(user)
        nodes = [each.node for each in self.nodes(profile) if id in (None, each.node.id)]
        if id is not None and not nodes:
            raise NotFound(f"No persona node has the id {id}")
        if not profile.emotion:
            return Page(items=[], next=None)
        which = [table.c.key.in_([f.key for f in nodes[0].history])] if id else []
        with self.db.read() as conn:
            page = feelings.page(conn, user, profile.names, limit, cursor, *which)
        replaced = {f.id for node in nodes for f in node.history[: -len(node.evidence)]}
        for feeling in page.items:
            feeling.current = feeling.id not in replaced
        return page
