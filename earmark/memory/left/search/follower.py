"""Follows the record's change log into the index, one user at a time."""

import logging
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from weakref import WeakValueDictionary

from sqlalchemy import Connection, select

from earmark.memory.left.search.entries import Source, entry
from earmark.memory.left.search.routing import Graph
from earmark.memory.store import changes, facts, turns, users
from earmark.memory.store.changes import Change
from earmark.memory.store.database import Database
from earmark.memory.store.index.catalog import Cursor
from earmark.memory.store.index.entry import Embedded, digest, episode_point, fact_point
from earmark.memory.store.index.index import Index
from earmark.memory.store.tables import core
from earmark.memory.store.users import Defaults
from earmark.models.embedder import Embedder

log = logging.getLogger(__name__)

_BATCH = 32
# Closing waits for the batch in progress, so one of long turns is cut down.
_BATCH_CHARACTERS = 50_000
_POINT = {changes.TURN: episode_point, changes.FACT: fact_point}


Lender = Callable[[Collection[int], str], Mapping[int, Embedded]]


def points_of(batch: Sequence[Change]) -> set[int]:
    return {_POINT[change.kind](change.key) for change in batch if change.kind in _POINT}


def _characters(sources: Sequence[Source]) -> int:
    return sum(len((source.fact or source.turn).text) for source in sources)


def is_ahead(db: Database, cursors: Mapping[int, int]) -> bool:
    with db.read() as conn:
        latest = changes.latest_of(conn, cursors)
    return any(seq > latest.get(owner, 0) for owner, seq in cursors.items())


class OwnerLocks:
    def __init__(self) -> None:
        self._locks: WeakValueDictionary[int, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def __getitem__(self, owner: int) -> threading.Lock:
        with self._lock:
            return self._locks.setdefault(owner, threading.Lock())


class Follower:
    """Each user has a cursor and a lock of their own, so nobody waits for another's backlog."""

    def __init__(
        self,
        db: Database,
        defaults: Defaults,
        index: Index,
        embedder: Embedder,
        graph: Graph,
        lender: Lender | None = None,
    ) -> None:
        """A `lender` gives what other servers have embedded already."""
        self._db = db
        self._defaults = defaults
        self._index = index
        self._embedder = embedder
        self._graph = graph
        self._lender = lender
        self._locks = OwnerLocks()
        self._erased_until = 0

    def catch_up(self, user: str, language: str | None = None) -> int:
        """Index all that was committed before this call, and return the last change of it.

        A search passes the user's `language`, because a change of language is not in the log.
        """
        owner = digest(user)
        with self._db.read() as conn:
            target = changes.latest(conn, user)

        def behind() -> bool:
            cursor = self._index.cursor(owner)
            if cursor is None:
                return target > 0
            return cursor.seq < target or language not in (None, cursor.language)

        while behind():
            with self._locks[owner]:
                if behind():
                    self._step(user)
            # The record decides the language from here on, should it change again.
            language = None
        return target

    def check(self) -> None:
        """After a start. An index that is ahead of the record belongs to a later copy of it."""
        with self._index.reading() as (catalog, _):
            cursors = catalog.cursors()
        if is_ahead(self._db, cursors):
            log.warning("Rebuilding the search index: the database is older than it")
            self._index.empty()

    def catch_up_all(self, *, but_queued: bool = False) -> None:
        """With `but_queued`, users who have background work are left for the worker to index."""
        with self._index.reading() as (catalog, _):
            cursors = catalog.cursors()
        with self._db.read() as conn:
            wanted = select(core.users.c.id)
            if but_queued:
                wanted = wanted.where(core.users.c.id.not_in(select(core.jobs.c.user)))
            living = {digest(user): user for user in conn.scalars(wanted)}
            latest = changes.latest_of(conn, living)
        behind = [living[owner] for owner, seq in latest.items() if cursors.get(owner, 0) < seq]
        for number, user in enumerate(behind, 1):
            log.info("Indexing the memories of user %d of %d", number, len(behind))
            self.catch_up(user)

    def finish_erasures(self) -> None:
        """Those of other servers, and those that a crash cut short.

        All that changed since the user's cursor goes. Catching up restores what still lives.
        """
        with self._db.read() as conn:
            erased = changes.erasures(conn, self._erased_until)
        for owner, seq in erased.items():
            with self._locks[owner]:
                cursor = self._index.cursor(owner)
                if cursor and cursor.seq < seq:
                    with self._db.read() as conn:
                        later = changes.of_owner(conn, owner, cursor.seq)
                    if any(change.kind == changes.USER_ERASED for change in later):
                        self._index.clear(owner)
                    else:
                        self._index.drop(owner, list(points_of(later)))
        self._erased_until = max(erased.values(), default=self._erased_until)

    def _step(self, user: str) -> None:
        owner = digest(user)
        start = self._index.cursor(owner)
        with self._db.read() as conn:
            profile = users.profile(conn, user, self._defaults)
            seq = start.seq if start and start.language == profile.language else 0
            batch = changes.since(conn, seq, user=user, limit=_BATCH)
            sources = self._sources(conn, user, batch)
            while len(batch) > 1 and _characters(sources) > _BATCH_CHARACTERS:
                batch = batch[: len(batch) // 2]
                sources = self._sources(conn, user, batch)
        # Rows from before an erasure are gone from the record, so its place in the batch is moot.
        erased = any(change.kind == changes.USER_ERASED for change in batch)
        if erased or (start and start.language != profile.language):
            self._index.clear(owner)
        with self._index.reading() as (catalog, _):
            old = {known.point: known for known in catalog.entries(points_of(batch))}
        unseen = {source.point for source in sources} - old.keys()
        lent = self._lender(unseen, profile.language) if self._lender and unseen else {}
        now = [
            entry(self._embedder, profile, s, old.get(s.point) or lent.get(s.point))
            for s in sources
        ]
        changed = [new for new in now if new != old.get(new.point)]
        gone = old.keys() - {new.point for new in now}
        end = Cursor(batch[-1].seq if batch else seq, profile.language)
        self._index.advance(owner, start, end, changed, list(gone))

    def _sources(self, conn: Connection, user: str, batch: Sequence[Change]) -> list[Source]:
        turn_keys = {change.key for change in batch if change.kind == changes.TURN}
        fact_keys = {change.key for change in batch if change.kind == changes.FACT}
        drawn = facts.by_keys(conn, fact_keys).values() if fact_keys else ()
        said = turns.by_keys(conn, turn_keys | {fact.turn for fact in drawn})
        of_turns, of_facts = self._graph.links(conn, user, turn_keys, fact_keys)
        return [
            *(
                Source(turn, None, of_turns.get(key))
                for key, turn in said.items()
                if key in turn_keys and not turn.erased
            ),
            *(Source(said[fact.turn], fact, of_facts.get(fact.key)) for fact in drawn),
        ]
