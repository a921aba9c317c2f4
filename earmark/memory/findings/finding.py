"""An answer from the whole record, with its evidence."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmark.memory.query import Hit

MARK = "[from all turns"
"""How a finding's lines begin in the block of context."""


@dataclass(frozen=True)
class Finding:
    answer: str
    evidence: Sequence[Hit] = ()
    """The most telling first."""
    declines: bool = False
    route: str = "plan"
    lines: Sequence[str] = ()
    """For the block of context, where the answer alone will not do."""

    @property
    def notes(self) -> list[str]:
        return [*self.lines] or [f"{MARK}] Answer: {self.answer}"]

    def hits(self, searched: Sequence[Hit], k: int) -> list[Hit]:
        """The evidence, then what search found."""
        by_id = {hit.memory.id: hit for hit in searched}
        score = max((hit.memory.score or 0 for hit in searched), default=0)
        found = list(
            {e.memory.id: by_id.get(e.memory.id, e) for e in self.evidence[: 2 * k]}.values()
        )
        for hit in found:
            hit.memory.score, hit.memory.route = score, [self.route, *hit.memory.route]
        taken = {hit.memory.turn_ids[0] for hit in found}
        return [*found, *(hit for hit in searched if hit.memory.turn_ids[0] not in taken)][:k]
