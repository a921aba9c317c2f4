"""What a plan found, as an answer, as memories and as lines of the context block."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from earmark.memory.evidence import sentences
from earmark.memory.evidence.cues import manners_of
from earmark.memory.evidence.vocabulary import EMOTIONS
from earmark.memory.query import Hit, Query, as_hit
from earmark.memory.store.turns import StoredTurn
from earmark.models.hearing.feeling import NEUTRAL

MARK = "[from all turns"
"""How a finding's lines begin."""
FELT_MARK = f"{MARK}, with emotion]"
"""Of those that must go when consent to emotion inference is withdrawn."""

_LISTED = 8


@dataclass(frozen=True)
class Finding:
    answer: str
    turns: Sequence[StoredTurn] = ()
    """Its evidence, the most telling first. With none, the answer declines."""
    outdated: frozenset[int] = field(default_factory=frozenset)

    def notes(self, query: Query) -> list[str]:
        felt = {label for turn in self.turns for label in manners_of(turn)} & EMOTIONS.keys()
        mark = FELT_MARK if felt - {NEUTRAL} else f"{MARK}]"
        shown = sorted(self.turns[:_LISTED], key=lambda turn: turn.at)
        evidence = [sentences.evidence(turn, query) for turn in shown]
        evidence += [f"{len(self.turns) - _LISTED} more"] * (len(self.turns) > _LISTED)
        listed = [f"{mark} Evidence: {'; '.join(evidence)}."] if evidence else []
        return [f"{mark} Answer: {self.answer}", *listed]

    def hits(self, query: Query, searched: Sequence[Hit]) -> list[Hit]:
        """The evidence, then what search found."""
        by_turn = {hit.memory.turn_ids[0]: hit for hit in searched if hit.memory.kind == "episode"}
        score = max((hit.memory.score or 0 for hit in searched), default=0)
        found = []
        for turn in {turn.id: turn for turn in self.turns[: 2 * query.k]}.values():
            hit = by_turn.get(turn.id) or as_hit(turn, query, turn.key in self.outdated)
            hit.memory.score, hit.memory.route = score, ["plan", *hit.memory.route]
            found.append(hit)
        taken = {hit.memory.id for hit in found}
        return [*found, *(h for h in searched if h.memory.turn_ids[0] not in taken)][: query.k]
