"""One recall: search both brains, judge what was found, and merge it into one block."""

import asyncio
import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

from earmark import runtime
from earmark.clock import Clock
from earmark.language.analysis import Analyser, Analysis
from earmark.language.plans.planner import Planned
from earmark.memory import context, earlier_turns
from earmark.memory.answering.question import Asked
from earmark.memory.answering.sufficiency import ENOUGH, Sufficiency
from earmark.memory.findings import sets
from earmark.memory.findings.bridges import Bridges
from earmark.memory.findings.finder import Finder
from earmark.memory.findings.finding import Finding
from earmark.memory.left.graph.emergence import Emergence
from earmark.memory.query import Hit, Query, Search, Timings
from earmark.memory.requests import RecallRequest
from earmark.memory.right.search import Meaning, PersonaSearch
from earmark.memory.store import changes, speakers, users
from earmark.memory.store.database import Database
from earmark.memory.store.turns import Heard
from earmark.memory.store.users import Defaults
from earmark.memory.types import Recall
from earmark.results import AlertKind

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
    analysis: Analysis | None = None
    """Of the words as they were said. None outside English."""
    errand: Finding | None = None
    """What storing the turn does to the lists."""
    bridged: Asked | None = None
    """The question, with a name where it described somebody."""
    continued: Asked | None = None
    """A question such as "who with?", as it was said, with the one that it goes on from."""
    danger: AlertKind | None = None
    """What a live turn tells of."""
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
    analyser: Analyser
    finder: Finder
    bridges: Bridges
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

    def _recall(self, said: Query) -> Recalled:
        timings, seq = Timings(), self._seq(said)
        with timings.stage("total"):
            with timings.stage("read"):
                analysis = self._analysis(said)
                meant = analysis.standalone if analysis else None
            query = replace(said, text=meant.text) if meant else said
            read = runtime.RECALL_STAGES.submit(
                lambda: (
                    _planned(said, analysis),
                    self.finder.errand(analysis, said) if analysis and said.session else None,
                    *self._asked(query, meant),
                )
            )
            searched = self.search.search(query, timings)
            with timings.stage("plan"):
                planned, errand, asked, topic = read.result()
                finding = self.finder.find(asked, planned, query, searched)
            bridged = None
            if finding is None and len(asked) == 1 and meant:
                bridged, searched = self._bridged(asked[0], query, meant, searched, timings)
            continued = None
            if finding is None and analysis and analysis.goes_on_from:
                continued, searched = self._continued(analysis, said, searched, timings)
            hits = finding.hits(searched, query.k) if finding else searched
            memories = [hit.memory for hit in hits]

            def merged() -> tuple[Meaning, str, int]:
                meaning = self.persona.search(query, seq, searched, asked[-1] if asked else None)
                notes = [note for each in (errand, finding) if each for note in each.notes]
                block = context.render(query, memories, [*notes, *meaning.notes])
                return meaning, block, context.count_tokens(block)

            merging = runtime.RECALL_STAGES.submit(merged)
            with timings.stage("sufficiency"):
                first = bridged or (asked[0] if asked else topic)
                chance = (
                    not finding.declines if finding else self.sufficiency.chance(query, first, hits)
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
            standalone=query.text if query.text != said.text else None,
            timings=timings,
        )
        return Recalled(
            said,
            hits,
            recall,
            seq,
            chance,
            meaning,
            finding,
            asked,
            topic,
            analysis,
            errand,
            bridged,
            continued,
        )

    def _analysis(self, query: Query) -> Analysis | None:
        if query.profile.language != "en":
            return None
        with self.db.read() as conn:
            return self.analyser.analyse(query.text, earlier_turns.of(conn, query))

    def _asked(self, query: Query, meant: Analysis | None) -> tuple[list[Asked], Asked | None]:
        asked, topic = self.sufficiency.asked(query, meant)
        if len(asked) == 1:
            # The head keeps its result, so this runs beside the search and not after it.
            sets.named_by(asked[0], query, self.analyser.syntax)
        return asked, topic

    def _bridged(
        self, question: Asked, query: Query, meant: Analysis, hits: list[Hit], timings: Timings
    ) -> tuple[Asked | None, list[Hit]]:
        """The question with a name for a description, and the memories of both in turn."""
        bridge = self.bridges.find(question, query, hits)
        if bridge is None:
            return None, hits
        named = replace(query, text=bridge.text)
        asked, _ = self.sufficiency.asked(
            named, self.analyser.analyse(named.text, meant.conversation)
        )
        further = self.search.search(named, timings)
        linking = [bridge.hit] * (not query.filters)
        bridge.hit.memory.route = bridge.hit.memory.route or ["bridge"]
        return next(iter(asked), None), _in_turn(
            [*further[:1], *linking, *further[1:]], hits, 1 + len(linking), query.k
        )

    def _continued(
        self, analysis: Analysis, said: Query, hits: list[Hit], timings: Timings
    ) -> tuple[Asked | None, list[Hit]]:
        """With what search finds for the two questions together."""
        before = analysis.goes_on_from
        assert before is not None
        both = replace(said, text=f"{before.text} {said.text}")
        question = self.sufficiency.continued(both, before.questions[-1], analysis.questions[0])
        return question, _in_turn(hits, self.search.search(both, timings), 0, said.k)

    def _seq(self, query: Query) -> int:
        with self.db.read() as conn:
            return changes.latest(conn, query.profile.user)

    def _note_used(self, recalled: Recalled) -> None:
        self.search.note_recalled(recalled.query, recalled.hits)
        self.emergence.note(recalled.query, recalled.hits)


def _planned(query: Query, analysis: Analysis | None) -> Planned | None:
    if query.plan:
        return Planned(query.plan, firm=True)
    return analysis.plan if analysis else None


def _in_turn(first: list[Hit], second: list[Hit], ahead: int, k: int) -> list[Hit]:
    """The best k of both, one for each turn. So many of the first come before any other."""
    both = [*first[:ahead], *chain(*zip_longest(first[ahead:], second))]
    by_turn: dict[str, Hit] = {}
    for hit in filter(None, both):
        by_turn.setdefault(hit.memory.turn_ids[0], hit)
    return list(by_turn.values())[:k]
