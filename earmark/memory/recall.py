"""One recall: search both brains, judge what was found, and merge it into one block."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from earmark import runtime
from earmark.clock import Clock
from earmark.memory import context
from earmark.memory.answering.question import Asked
from earmark.memory.answering.sufficiency import ENOUGH, Sufficiency
from earmark.memory.evidence.finding import Finding
from earmark.memory.evidence.inquiry import Inquiry
from earmark.memory.left.graph.emergence import Emergence
from earmark.memory.query import Hit, Query, Search, Timings
from earmark.memory.requests import RecallRequest
from earmark.memory.right.search import Meaning, PersonaSearch
from earmark.memory.store import changes, speakers, users
from earmark.memory.store.database import Database
from earmark.memory.store.turns import Heard
from earmark.memory.store.users import Defaults
from earmark.memory.types import Recall

log = logging.getLogger(__name__)

_NOTING_PATIENCE_S = 0.25


@dataclass(frozen=True)
class Recalled:
    query: Query
    hits: list[Hit]
    recall: Recall
    seq: int = 0
    """How far the user's change log had come."""
    chance: float = 0
    """The probability behind `recall.sufficient`."""
    meaning: Meaning = field(default_factory=Meaning)
    finding: Finding | None = None
    """It answers or declines in place of the hits."""
    asked: Sequence[Asked] = ()
    """What it asks of memory. If nothing, `topic` is what it is about."""
    topic: Asked | None = None
    failure: str | None = None
    """Why a live turn goes without memories."""


@dataclass
class Recaller:
    db: Database
    defaults: Defaults
    clock: Clock
    search: Search
    sufficiency: Sufficiency
    emergence: Emergence
    persona: PersonaSearch
    inquiry: Inquiry
    _noting: set[asyncio.Task[None]] = field(default_factory=set, init=False)

    async def recall(
        self,
        user: str,
        request: RecallRequest,
        asking_turn: str | None = None,
        heard: Heard | None = None,
    ) -> Recalled:
        """Writes nothing, so a speculation can be dropped. Follow with `used` if it is not."""
        return await runtime.RECALL.run(
            user, lambda: self._recall(replace(self.query(user, request, asking_turn), heard=heard))
        )

    async def answering(self, query: Query) -> Recalled:
        return await runtime.RECALL.run(query.profile.user, self._recall, query)

    def query(self, user: str, request: RecallRequest, asking_turn: str | None = None) -> Query:
        with self.db.read() as conn:
            profile = users.profile(conn, user, self.defaults)
        asker = request.speaker or speakers.DEFAULT
        return Query(
            text=request.query,
            profile=profile,
            at=profile.local(request.at or self.clock()),
            speaker=profile.names.find(asker) or asker,
            k=request.k,
            session=request.session,
            asking_turn=asking_turn,
            filters=request.filters,
        )

    async def refreshed(self, recalled: Recalled) -> Recalled:
        """The same recall, unless the user's memory has changed since it was made."""
        query = recalled.query
        return await runtime.RECALL.run(
            query.profile.user,
            lambda: recalled if self._seq(query) == recalled.seq else self._recall(query),
        )

    async def used(self, recalled: Recalled) -> None:
        """Count a recall inside a conversation towards heat and emergence.

        That is a write, and a recall must not wait for writers: if it is slow, it goes on alone.
        """
        if recalled.query.session is not None and not recalled.failure:
            noting = asyncio.create_task(self._note(recalled))
            self._noting.add(noting)
            noting.add_done_callback(self._noting.discard)
            await asyncio.wait([noting], timeout=_NOTING_PATIENCE_S)

    async def aclose(self) -> None:
        await asyncio.gather(*self._noting)

    async def _note(self, recalled: Recalled) -> None:
        try:
            await runtime.WRITES.run(recalled.query.profile.user, self._note_used, recalled)
        except Exception:
            log.exception("A recall was answered, but does not count towards heat and emergence")

    def _recall(self, query: Query) -> Recalled:
        timings, seq = Timings(), self._seq(query)
        with timings.stage("total"):
            read = runtime.RECALL_STAGES.submit(
                lambda: (self.inquiry.planned(query), *self.sufficiency.asked(query))
            )
            searched = self.search.search(query, timings)
            with timings.stage("plan"):
                planned, asked, topic = read.result()
                finding = self.inquiry.find(query, planned, searched)
            hits = finding.hits(query, searched) if finding else searched
            memories = [hit.memory for hit in hits]

            def merged() -> tuple[Meaning, str, int]:
                meaning = self.persona.search(query, seq, searched, asked[-1] if asked else None)
                notes = [*(finding.notes(query) if finding else ()), *meaning.notes]
                block = context.render(query, memories, notes)
                return meaning, block, context.count_tokens(block)

            merging = runtime.RECALL_STAGES.submit(merged)
            with timings.stage("sufficiency"):
                first = asked[0] if asked else topic
                chance = (
                    bool(finding.turns) if finding else self.sufficiency.chance(query, first, hits)
                )
            with timings.stage("persona"):
                meaning, block, tokens = merging.result()
        recall = Recall(
            memories=memories,
            persona=[each.public(query.profile.names) for each in meaning.nodes],
            context=block,
            tokens=tokens,
            sufficient=chance >= ENOUGH or bool(meaning.answers and not finding),
            finding=finding.answer if finding else None,
            timings=timings,
        )
        return Recalled(query, hits, recall, seq, chance, meaning, finding, asked, topic)

    def _seq(self, query: Query) -> int:
        with self.db.read() as conn:
            return changes.latest(conn, query.profile.user)

    def _note_used(self, recalled: Recalled) -> None:
        self.search.note_recalled(recalled.query, recalled.hits)
        self.emergence.note(recalled.query, recalled.hits)
