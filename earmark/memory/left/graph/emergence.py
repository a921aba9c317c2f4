"""Logs what a conversation's queries activate, and at its close lets a schema emerge from that.

The log holds entities and no words, and is deleted at the close.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import networkx as nx
from sqlalchemy import Connection, delete, insert, select

from earmark.clock import Clock
from earmark.errors import Unavailable
from earmark.memory.background.steps import Commit
from earmark.memory.left.graph import links, naming
from earmark.memory.left.graph.cache import UserGraph
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.left.graph.groups import Group, largest_group
from earmark.memory.left.graph.judge import Proposal, SchemaVerdict, judge_locally, judge_with
from earmark.memory.left.graph.matching import match
from earmark.memory.left.graph.network import MemoryKey
from earmark.memory.left.graph.presets import PRESETS
from earmark.memory.query import Hit, Query
from earmark.memory.store import changes, facts, sessions, turns, users
from earmark.memory.store.tables.graph import activations
from earmark.memory.store.users import Profile
from earmark.models.embedder import Embedder
from earmark.models.structured import StructuredModel
from earmark.runtime import BackgroundThread

log = logging.getLogger(__name__)

STEP = "emergence"

# A hit with less of the best score than this only filled a slot.
_ACTIVATING = 0.5
_MAX_HITS = 5
# A rejection is for good, so nothing is proposed on less evidence than this.
_MIN_QUERIES = 3
_SAME_GROUP = 0.6
_MAX_QUERIES = 500
_SAMPLE = 12
_SAMPLE_CHARACTERS = 300


@dataclass
class Emergence:
    graph: EntityGraph
    clock: Clock
    background: BackgroundThread
    embedder: Embedder
    model: StructuredModel | None

    def note(self, query: Query, hits: Sequence[Hit]) -> None:
        """Log a recall that was really used: the entities it named, and those of its best hits."""
        user = query.profile.user
        if query.session is None or not hits:
            return
        floor = _ACTIVATING * max(hit.memory.score or 0 for hit in hits)
        with self.graph.reading(user) as graph:
            active = match(graph, query).entities
            for hit in hits[:_MAX_HITS]:
                kind = changes.FACT if hit.memory.kind == "fact" else changes.TURN
                if (hit.memory.score or 0) >= floor:
                    mentions, _ = graph.network.memories.get((kind, hit.key), ((), ()))
                    active.update(link.entity for link in mentions)
        now = self.clock()
        with self.graph.db.write(user) as tx:
            if users.exists(tx, user):
                # A conversation of questions alone must be able to close too.
                sessions.touch(tx, user, query.session, now, now)
                row = {"user": user, "session": query.session, "entities": sorted(active)}
                tx.execute(insert(activations), row)

    async def prepare(self, session: str, profile: Profile) -> Commit | None:
        logged = (activations.c.user == profile.user) & (activations.c.session == session)
        last, proposal, seq = await self.background.run(self._propose, session, profile)
        if not last:
            return None
        verdict = await self._judge(proposal) if proposal else None

        def commit(tx: Connection) -> None:
            tx.execute(delete(activations).where(logged, activations.c.key <= last))
            if proposal and verdict:
                origin = links.EMERGED if verdict.passes else links.REJECTED
                # Had memory changed, the name could quote words that were just erased.
                named = verdict.passes and changes.latest(tx, profile.user) == seq
                name = verdict.name.strip() if named else ""
                name = "" if name.lower() in PRESETS else name
                links.add_schema(tx, profile.user, origin, name or None, proposal.members)

        return commit

    async def _judge(self, proposal: Proposal) -> SchemaVerdict:
        if self.model:
            try:
                return await judge_with(self.model, proposal)
            except Unavailable as error:
                log.warning("Judging a schema with the local models. %s", error)
        return await self.background.run(judge_locally, proposal, self.embedder)

    def _propose(self, session: str, profile: Profile) -> tuple[int, Proposal | None, int]:
        """The last logged query that was read, the group to judge, and the state it is from."""
        query = select(activations.c.key, activations.c.entities)
        query = query.where(activations.c.user == profile.user, activations.c.session == session)
        with self.graph.db.read() as conn:
            rows = conn.execute(query.order_by(activations.c.key.desc()).limit(_MAX_QUERIES)).all()
            if not rows:
                return 0, None, 0
            with self.graph.cache.reading(conn, profile.user) as graph:
                active = [_people_as_one(graph, row.entities) for row in rows]
                group = _candidate(graph, active)
                proposal = _proposal(conn, graph, group, active, profile) if group else None
            return rows[0].key, proposal, changes.latest(conn, profile.user)


def _people_as_one(graph: UserGraph, keys: Sequence[int] | Group) -> Group:
    return frozenset(min(graph.identities.same(key)) for key in keys if key in graph.network.nodes)


def _candidate(graph: UserGraph, active: list[Group]) -> Group | None:
    network = graph.network
    activated = set[int]().union(*active)
    # Entities are connected by a memory that mentions both, or by a query that needed both.
    connected = nx.Graph(network.graph.subgraph(activated))
    for group in active:
        connected.add_edges_from(combinations(sorted(group), 2))
    by_schema: dict[int, set[int]] = defaultdict(set)
    for key in activated:
        for member in graph.identities.same(key):
            for preset in network.nodes[member].votes:
                by_schema[preset].add(key)
    judged = [_people_as_one(graph, s.members) for s in network.schemas.values() if s.members]

    def allowed(group: Group) -> bool:
        is_new = all(len(group & old) / len(group) < _SAME_GROUP for old in judged)
        return is_new and sum(bool(group & query) for query in active) >= _MIN_QUERIES

    return largest_group(connected, [frozenset(s) for s in by_schema.values()], active, allowed)


def _proposal(
    conn: Connection, graph: UserGraph, group: Group, active: list[Group], profile: Profile
) -> Proposal:
    network = graph.network
    keys = {member for key in group for member in graph.identities.same(key)}
    holding = Counter(memory for key in sorted(keys) for memory in network.nodes[key].memories)
    mentions = sum(len(network.memories[memory][0]) for memory in holding)
    return Proposal(
        members=group,
        names=[naming.entity_name(graph, key, profile.names) for key in sorted(group)],
        memories=_texts(conn, [memory for memory, _ in holding.most_common(3 * _SAMPLE)]),
        queries=sum(bool(group & query) for query in active),
        coverage=holding.total() / mentions,
    )


def _texts(conn: Connection, memories: Sequence[MemoryKey]) -> list[str]:
    said = turns.by_keys(conn, [key for kind, key in memories if kind == changes.TURN])
    drawn = facts.by_keys(conn, [key for kind, key in memories if kind == changes.FACT])
    by_turn = {key: turn.text for key, turn in said.items()}
    by_turn |= {fact.turn: fact.text for fact in drawn.values()}
    return [text[:_SAMPLE_CHARACTERS] for text in dict.fromkeys(by_turn.values())][:_SAMPLE]
