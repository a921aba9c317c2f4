"""What a plan found, with lines of context that say who spoke and how."""

from collections.abc import Collection, Sequence

from earmark.language.plans.vocabulary import EMOTIONS
from earmark.memory.findings.finding import MARK, Finding
from earmark.memory.findings.talk import wording
from earmark.memory.findings.talk.cues import manners_of
from earmark.memory.query import Query, as_hit
from earmark.memory.store.turns import StoredTurn
from earmark.models.hearing.feeling import NEUTRAL

# Of the lines that must go when consent to emotion inference is withdrawn.
_FELT_MARK = f"{MARK}, with emotion]"
_LISTED = 8


def found_in(
    turns: Sequence[StoredTurn], answer: str, outdated: Collection[int], query: Query
) -> Finding:
    felt = {label for turn in turns for label in manners_of(turn)} & EMOTIONS.keys()
    mark = _FELT_MARK if felt - {NEUTRAL} else f"{MARK}]"
    listed = [wording.evidence(t, query) for t in sorted(turns[:_LISTED], key=lambda t: t.at)]
    listed += [f"{len(turns) - _LISTED} more"] * (len(turns) > _LISTED)
    lines = [f"{mark} Answer: {answer}", *[f"{mark} Evidence: {'; '.join(listed)}."] * bool(listed)]
    evidence = [as_hit(turn, query.profile, turn.key in outdated) for turn in turns]
    return Finding(answer, evidence, declines=not turns, lines=lines)
