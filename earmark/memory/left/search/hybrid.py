"""Search by meaning, by words and by route, from the query to its hits."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from sqlalchemy import Connection

from earmark.memory.left.search import heat, parsed_query, scoring
from earmark.memory.left.search.candidates import Candidate, candidates
from earmark.memory.left.search.duplicates import distinct
from earmark.memory.left.search.follower import Follower
from earmark.memory.left.search.parsed_query import ParsedQuery
from earmark.memory.left.search.pool import Pool, gather, narrowed, plan
from earmark.memory.left.search.routing import Graph, Links
from earmark.memory.left.search.scoring import Scored
from earmark.memory.query import Hit, Query, Timings
from earmark.memory.store import facts, filters
from earmark.memory.store.database import Database
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.index.entry import digest, episode_point, fact_point
from earmark.memory.store.index.index import Index
from earmark.memory.store.turns import StoredTurn
from earmark.memory.types import Memory
from earmark.models.embedder import Embedder

if TYPE_CHECKING:
    from earmark.memory.left.search.mirror import Mirror

# Turns checked against the record beyond the k asked for, since heat and history reorder them.
_SPARE_TURNS = 8
# Hits further behind the best than this only filled the slots, and gain no heat.
_USED_WITHIN = 2.0


@dataclass
class HybridSearch:
    db: Database
    index: Index
    follower: Follower
    embedder: Embedder
    graph: Graph
    mirror: "Mirror | None" = None

    def search(self, query: Query, timings: Timings) -> list[Hit]:
        with timings.stage("route"):
            route = self.graph.route(query)
        with timings.stage("embed"):
            parsed = parsed_query.read(query, route, self.embedder)
        pool = self._pool(query, parsed, timings)
        passing = None
        if query.filters:
            with timings.stage("filter"):
                with self.db.read() as conn:
                    passing = filters.keys(conn, query.filters, query.profile)
                with self.index.reading() as (catalog, _):
                    pool = narrowed(pool, catalog, parsed, passing)
        with timings.stage("rank"):
            ranked = scoring.rank(parsed, pool)
        with timings.stage("select"), self.db.read() as conn:
            return self._hits(
                conn, query, parsed, pool, _select(conn, query, parsed, ranked, passing)
            )

    def note_recalled(self, query: Query, hits: Sequence[Hit]) -> None:
        scores = [hit.memory.score or 0 for hit in hits]
        used = [
            hit.memory.turn_ids[0]
            for hit, score in zip(hits, scores, strict=True)
            if score >= max(scores) - _USED_WITHIN
        ]
        if used:
            with self.db.write(query.profile.user) as tx:
                heat.warm(tx, query.profile.user, used, query.at)

    @property
    def failure(self) -> str | None:
        return self.mirror.failure if self.mirror else None

    def catch_up(self, user: str) -> None:
        self.follower.catch_up(user)
        if self.mirror:
            self.mirror.send(digest(user))

    def keep_up(self) -> None:
        self.follower.finish_erasures()
        if self.mirror:
            self.mirror.keep_up()

    def rebuild(self) -> None:
        if self.mirror:
            self.mirror.remote.empty()
        self.index.empty()
        self.follower.catch_up_all()
        self.index.compact(only_if_due=True)
        if self.mirror:
            self.mirror.send_all()

    def close(self) -> None:
        if self.mirror:
            self.mirror.remote.close()
        self.index.close()

    def _pool(self, query: Query, parsed: ParsedQuery, timings: Timings) -> Pool:
        """Starts again if a rebuild empties the index meanwhile."""
        while True:
            with timings.stage("catch_up"):
                seq = self.follower.catch_up(query.profile.user, query.profile.language)
            with timings.stage("search"):
                with self.index.reading() as (planned_on, _):
                    cursor = planned_on.cursor(parsed.owner)
                    if (cursor.seq if cursor else 0) < seq:
                        continue
                    lookups, rarity = plan(planned_on, parsed, query.k)
                # Outside the index's lock, which all users share.
                answers = (
                    self.mirror.find(parsed.owner, lookups) if self.mirror and lookups else None
                )
                with self.index.reading() as (catalog, vectors):
                    if catalog is planned_on:
                        return gather(catalog, parsed, answers or vectors.find(lookups), rarity)

    def _hits(
        self,
        conn: Connection,
        query: Query,
        parsed: ParsedQuery,
        pool: Pool,
        chosen: list[Candidate],
    ) -> list[Hit]:
        drawn = [
            candidate.source for candidate in chosen if isinstance(candidate.source, StoredFact)
        ]
        besides = (other.source for candidate in chosen for other in candidate.beside)
        passed_over = [source for source in besides if isinstance(source, StoredFact)]
        said = [candidate.turn for candidate in chosen if isinstance(candidate.source, StoredTurn)]
        every = drawn + passed_over
        as_facts = facts.memories(conn, every, query.profile.names) if every else {}
        of_turns, of_facts = self.graph.links(
            conn, query.profile.user, said, [f.key for f in drawn]
        )

        def hit(candidate: Candidate) -> Hit:
            source, similarity = candidate.source, self._similarity(parsed, candidate)
            beside = tuple(map(hit, candidate.beside))
            if isinstance(source, StoredFact):
                memory, attribute = as_facts[source.key], str(source.claim.get("attribute", ""))
            else:
                memory, attribute = _episode(source, candidate, query), ""
            return Hit(
                memory.model_copy(), source.key, source.speaker, similarity, attribute, beside
            )

        hits = [hit(candidate) for candidate in chosen]
        for candidate, found in zip(chosen, hits, strict=True):
            memory = found.memory
            links = (of_facts if memory.kind == "fact" else of_turns).get(found.key)
            memory.score = round(candidate.score, 3)
            memory.route = _route(candidate, links, parsed, pool)
            if links:
                memory.entities = list(links.entities.values())
                memory.schemas = list(links.schemas.values())
            for other in found.beside:
                other.memory.entities, other.memory.score = memory.entities, memory.score
        return hits

    def _similarity(self, parsed: ParsedQuery, candidate: Candidate) -> float:
        if candidate.scored:
            return candidate.scored.similarity
        point = fact_point if isinstance(candidate.source, StoredFact) else episode_point
        with self.index.reading() as (catalog, _):
            entries = catalog.entries([point(candidate.source.key)])
        return float(entries[0].meaning() @ parsed.vector) if entries else 0.0


def _select(
    conn: Connection,
    query: Query,
    parsed: ParsedQuery,
    ranked: list[Scored],
    passing: frozenset[int] | None,
) -> list[Candidate]:
    """Looks further down the ranking only when the top of it repeats itself."""
    order = list(dict.fromkeys(item.entry.turn for item in ranked))
    chosen: list[Candidate] = []
    for depth in (query.k + _SPARE_TURNS, len(order)):
        top = set(order[:depth])
        if top:
            offered = candidates(
                conn, query, parsed, [item for item in ranked if item.entry.turn in top]
            )
            offered = [
                candidate for candidate in offered if passing is None or candidate.turn in passing
            ]
            chosen = distinct(offered, query, keep_echoes=parsed.to_assistant)
        if len(chosen) == query.k or depth >= len(order):
            break
    return chosen


def _route(candidate: Candidate, links: Links | None, parsed: ParsedQuery, pool: Pool) -> list[str]:
    if candidate.scored is None:
        return ["predecessor" if candidate.outdated else "successor"]
    entry = candidate.scored.entry
    tags = {*links.entities, *links.schemas} if links else set()
    days = [date.fromordinal(day) for day in (entry.said_day, entry.event_day) if day]
    ways = {
        **{way: entry.point in points for way, points in pool.found_by.items()},
        "entity": not tags.isdisjoint(parsed.route.entities),
        "neighbour": not tags.isdisjoint(parsed.route.wider),
        "schema": not tags.isdisjoint(parsed.route.schemas),
        "date": any(day in parsed.period for day in days) if parsed.period else False,
    }
    return [way for way, taken in ways.items() if taken] or ["context"]


def _episode(turn: StoredTurn, candidate: Candidate, query: Query) -> Memory:
    event_day = candidate.scored.entry.event_day if candidate.scored else None
    return Memory(
        id=turn.id,
        kind="episode",
        text=turn.text,
        status="superseded" if candidate.outdated else "current",
        speaker=query.profile.names[turn.speaker],
        said_at=turn.at,
        event_date=date.fromordinal(event_day) if event_day else None,
        turn_ids=[turn.id],
        metadata=turn.metadata or {},
    )
