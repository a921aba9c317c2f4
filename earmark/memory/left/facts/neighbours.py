"""Finds the stored facts that a new one might repeat, replace or be replaced by."""

from collections import Counter
from datetime import datetime

from sqlalchemy import Connection, bindparam, or_, select

from earmark.language import lexicon
from earmark.memory.left.facts.claims import Claim
from earmark.memory.store import facts
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.tables.facts import fact_cues
from earmark.memory.store.tables.facts import facts as table

LISTED = "listed"
"""The one cue of an item on a list, which is nobody's neighbour."""
# These bound the work for one fact, however much is remembered.
_NEWEST_A_CUE = 60
_MOST = 12
_WITH_CUE = (
    select(fact_cues.c.fact)
    .join(table, table.c.key == fact_cues.c.fact)
    .where(fact_cues.c.user == bindparam("user"), fact_cues.c.cue == bindparam("cue"))
    .where(or_(table.c.valid_until.is_(None), table.c.valid_until > bindparam("at")))
    .order_by(fact_cues.c.fact.desc())
    .limit(_NEWEST_A_CUE)
)


def cues(claim: Claim, speaker: str) -> set[str]:
    if claim.listed:
        return {LISTED}
    found = set(claim.mentions | claim.dropped)
    if slot := claim.slot:
        owners = {claim.name, " ".join(claim.role)} - {""} or {""}
        found |= {f"{slot} of {owner}" for owner in owners}
    found |= {kind for kind, members in lexicon.MEMBERS.items() if members & claim.mentions}
    if claim.introduces:
        found.add(f"name of {claim.introduces[0]}")
    return {f"{speaker} {cue[:64]}" for cue in found}


def sharing_cues(
    conn: Connection, user: str, speaker: str, claim: Claim, at: datetime
) -> list[StoredFact]:
    """The speaker's facts not closed by `at`, those with the rarest cues in common first."""
    scores: Counter[int] = Counter()
    for cue in sorted(cues(claim, speaker))[:_NEWEST_A_CUE]:
        keys = conn.execute(_WITH_CUE, {"user": user, "cue": cue, "at": at}).all()
        for (key,) in keys:
            scores[key] += 1000 if " of " in cue else 1000 // (1 + len(keys))
    best = [key for key, _ in scores.most_common(_MOST)]
    found = facts.by_keys(conn, best)
    return [found[key] for key in best]


def identified(claim: Claim, known: list[Claim]) -> Claim:
    """The claim with both role and name, where other facts say that "Maya" is "my sister"."""
    people = {other.introduces for other in known if other.introduces and other.introduces[0]}
    people |= {
        (other.role[0], other.name) for other in known if len(other.role) == 1 and other.name
    }
    if claim.name and not claim.role:
        roles = {role for role, name in people if name == claim.name}
        return claim.model_copy(update={"role": tuple(roles)}) if len(roles) == 1 else claim
    if len(claim.role) == 1 and not claim.name and not claim.introduces:
        names = {name for role, name in people if role == claim.role[0]}
        if len(names) > 1 and claim.role[0] not in lexicon.ONLY_ONE:
            # With two sisters, "my sister" is neither.
            return claim.model_copy(update={"name": "?"})
        return claim.model_copy(update={"name": names.pop()}) if len(names) == 1 else claim
    return claim
