"""Each active user's graph, in a bounded cache that follows the change log."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from sys import intern
from typing import Any

from sqlalchemy import BigInteger, Connection, Row, bindparam, select, type_coerce

from earmark.memory.left.graph.identities import Identities
from earmark.memory.left.graph.links import SCHEMA_CHANGED
from earmark.memory.left.graph.network import Link, MemoryKey, Network, Schema
from earmark.memory.store import changes
from earmark.memory.store.changes import Change
from earmark.memory.store.tables.base import among
from earmark.memory.store.tables.core import turns
from earmark.memory.store.tables.graph import entities, links, schema_members, schemas

MAX_USERS = 256
MAX_MEMORIES = 300_000
_BATCH = 500

_LINKS = (
    select(
        *(links.c.turn, links.c.fact, links.c.schema, links.c.entity),
        *(entities.c.form, entities.c.term, entities.c.speaker),
        *(links.c.text, links.c.kind, links.c.role, links.c.speaker),
        type_coerce(turns.c.at, BigInteger),
        *(links.c.turn, turns.c.speaker, links.c.member_of, links.c.holds, links.c.holder),
    )
    .join_from(links, turns, links.c.turn == turns.c.key)
    .outerjoin(entities, links.c.entity == entities.c.key)
    .order_by(links.c.key)
)
_OF_USER = _LINKS.where(links.c.user == bindparam("user"))
_OF_KIND = {
    changes.TURN: _LINKS.where(among(links.c.turn, "keys"), (links.c.fact + 0).is_(None)),
    changes.FACT: _LINKS.where(among(links.c.fact, "keys")),
}


class UserGraph:
    """Use it only inside `GraphCache.reading`."""

    def __init__(self, user: str) -> None:
        self.user = user
        self.lock = threading.Lock()
        self.network = Network()
        self._identities = Identities(self.network)
        self._seq: int | None = None

    @property
    def identities(self) -> Identities:
        if self._identities.version != self.network.people_version:
            self._identities = Identities(self.network)
        return self._identities

    def catch_up(self, conn: Connection) -> None:
        while self._seq is not None:
            batch = changes.since(conn, self._seq, user=self.user, limit=_BATCH)
            if any(change.kind == changes.USER_ERASED for change in batch):
                break
            if batch:
                self._apply(conn, batch)
                self._seq = batch[-1].seq
            if len(batch) < _BATCH:
                return
        self._seq = None
        self.network = Network()
        self._identities = Identities(self.network)
        self._set_links(conn.execute(_OF_USER, {"user": self.user}), [])
        self._read_schemas(conn)
        self._seq = changes.latest(conn, self.user)

    def _apply(self, conn: Connection, batch: Sequence[Change]) -> None:
        for kind, query in _OF_KIND.items():
            if keys := list({change.key for change in batch if change.kind == kind}):
                self._set_links(conn.execute(query, {"keys": keys}), [(kind, key) for key in keys])
        if any(change.kind == SCHEMA_CHANGED for change in batch):
            self._read_schemas(conn)

    def _set_links(
        self, rows: Iterable[Row[*tuple[Any, ...]]], changed: Sequence[MemoryKey]
    ) -> None:
        found: dict[MemoryKey, tuple[list[Link], list[int]]] = defaultdict(lambda: ([], []))
        found.update({memory: ([], []) for memory in changed})
        for turn, fact, schema, *columns in rows:
            mentions, presets = found[(changes.FACT, fact) if fact else (changes.TURN, turn)]
            if schema:
                presets.append(schema)
            else:
                mentions.append(Link._make(intern(c) if type(c) is str else c for c in columns))
        for memory, (mentions, presets) in found.items():
            self.network.set_memory(memory, mentions, presets)

    def _read_schemas(self, conn: Connection) -> None:
        own = schemas.c.user == self.user
        members: dict[int, set[int]] = defaultdict(set)
        query = select(schema_members.c.schema, schema_members.c.entity).join(schemas).where(own)
        for schema, entity in conn.execute(query):
            members[schema].add(entity)
        self.network.schemas = {
            row.key: Schema(row.key, row.origin, row.name, frozenset(members[row.key]))
            for row in conn.execute(select(schemas).where(own).order_by(schemas.c.key))
        }


class GraphCache:
    """The least recently used graph goes first, and is read from the record when next needed."""

    def __init__(self, max_users: int = MAX_USERS, max_memories: int = MAX_MEMORIES) -> None:
        self._max_users = max_users
        self._max_memories = max_memories
        self._graphs: OrderedDict[str, UserGraph] = OrderedDict()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._graphs)

    @contextmanager
    def reading(self, conn: Connection, user: str) -> Iterator[UserGraph]:
        """The user's graph, at least as new as `conn` sees. `conn` must not have written."""
        with self._lock:
            graph = self._graphs.get(user) or self._admit(user)
            self._graphs.move_to_end(user)
        with graph.lock:
            graph.catch_up(conn)
            yield graph

    def _admit(self, user: str) -> UserGraph:
        while self._graphs and (
            len(self._graphs) >= self._max_users
            or sum(len(g.network.memories) for g in self._graphs.values()) > self._max_memories
        ):
            self._graphs.popitem(last=False)
        self._graphs[user] = UserGraph(user)
        return self._graphs[user]
