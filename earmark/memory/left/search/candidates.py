"""Checks the best-scored entries against the record, and keeps each turn in one form only."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from earmark.memory.left.search import heat
from earmark.memory.left.search.parsed_query import ParsedQuery
from earmark.memory.left.search.scoring import Scored
from earmark.memory.query import Query
from earmark.memory.store import facts, turns
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.index.entry import Entry
from earmark.memory.store.tables.facts import facts as fact_table
from earmark.memory.store.turns import StoredTurn

# In the units of `scoring.WEIGHTS`, where a full match scores about 15.
_OUTDATED = -1.5
_SOUGHT_AS_EARLIER = 1.5
_SAME_OCCASION = -0.75
_ABOUT_AS_GOOD = 1.0
# A fact that holds this share of its turn's words loses nothing by standing in for it.
_GIST = 0.7
_BESIDE = 3


@dataclass(frozen=True)
class Candidate:
    source: StoredTurn | StoredFact
    score: float
    outdated: bool
    scored: Scored | None
    """None for a fact that the search missed, and that stands in for one that it found."""
    beside: tuple["Candidate", ...] = ()
    """The forms of its turn that were passed over, best first."""

    @property
    def turn(self) -> int:
        return self.source.turn if isinstance(self.source, StoredFact) else self.source.key


def candidates(
    conn: Connection, query: Query, parsed: ParsedQuery, ranked: Sequence[Scored]
) -> list[Candidate]:
    """Best first. The record has the last word, so what was just erased is never returned."""
    user = query.profile.user
    said = turns.by_keys(conn, {item.entry.turn for item in ranked})
    said = {key: t for key, t in said.items() if t.user == user and t.id != query.asking_turn}
    drawn = facts.by_keys(conn, [item.entry.key for item in ranked if item.entry.is_fact])
    outdated = facts.outdated_turns(conn, said)
    warmth = heat.bonuses(conn, {key: turn.at for key, turn in said.items()}, query.at)
    shift = 0 if parsed.earlier or parsed.period else _OUTDATED

    by_turn: dict[int, list[Candidate]] = defaultdict(list)
    for item in ranked:
        turn = said.get(item.entry.turn)
        fact = drawn.get(item.entry.key) if item.entry.is_fact else None
        if turn is None or (fact is None and (item.entry.is_fact or turn.erased)):
            continue
        old = fact.status == "superseded" if fact else turn.key in outdated
        score = item.score + warmth[turn.key] + shift * old
        by_turn[turn.key].append(Candidate(fact or turn, score, old, item))

    found = [candidate for group in by_turn.values() for candidate in group]
    chosen = [_with_the_rest(_one_form(group), group) for group in by_turn.values()]
    if parsed.earlier:
        chosen += _predecessors(conn, found, user)
    elif parsed.period is None:
        chosen += (_with_its_sequel(conn, query, o) for o in _successors(conn, found, user))
    if parsed.wants_list:
        chosen = list(_spread(_best_first(chosen), said))
    return _best_first(chosen)


def _best_first(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.score)


def _spread(candidates: list[Candidate], said: dict[int, StoredTurn]) -> Iterator[Candidate]:
    """The items of a list ("Which cities have I seen?") were mostly told on different occasions."""
    seen: set[str] = set()
    for candidate in candidates:
        turn = said.get(candidate.turn)
        again = turn is not None and turn.session in seen
        yield replace(candidate, score=candidate.score + _SAME_OCCASION) if again else candidate
        if turn:
            seen.add(turn.session)


def _with_the_rest(chosen: Candidate, group: list[Candidate]) -> Candidate:
    rest = [candidate for candidate in _best_first(group) if candidate.source is not chosen.source]
    return replace(chosen, beside=tuple(rest[:_BESIDE]))


def _one_form(group: list[Candidate]) -> Candidate:
    """A fact stands alone and is short. The episode is better when it says more that may matter."""
    best = max(candidate.score for candidate in group)
    episode = next((o for o in group if isinstance(o.source, StoredTurn)), None)
    drawn = sorted((o for o in group if o is not episode), key=lambda candidate: -candidate.score)
    if episode is None:
        return drawn[0]
    if not drawn:
        return episode
    fact = drawn[0]
    close = sum(candidate.score > fact.score - _ABOUT_AS_GOOD for candidate in drawn)
    if episode.outdated and not fact.outdated:
        use_fact = fact.score > episode.score
    else:
        clearer = close == 1 and fact.score > episode.score + _ABOUT_AS_GOOD / 2
        use_fact = clearer or (fact.outdated == episode.outdated and _keeps_gist(fact, episode))
    return replace(fact if use_fact else episode, score=best)


def _keeps_gist(fact: Candidate, episode: Candidate) -> bool:
    said = _entry(episode).distinct_terms()
    return len(said & _entry(fact).distinct_terms()) >= _GIST * len(said)


def _entry(candidate: Candidate) -> Entry:
    assert candidate.scored is not None
    return candidate.scored.entry


def _successors(conn: Connection, found: list[Candidate], user: str) -> Iterator[Candidate]:
    """ "I moved to Oslo" answers "Where do I live?" as well as "I live in Turin" once did."""
    scores: dict[str, float] = {}
    for candidate in found:
        if isinstance(candidate.source, StoredFact) and (id := candidate.source.superseded_by):
            scores[id] = max(scores.get(id, candidate.score), candidate.score - _OUTDATED)
    for id, fact in facts.successors(conn, user, scores).items() if scores else ():
        if fact.status == "current":
            yield Candidate(fact, scores[id], False, None)


def _with_its_sequel(conn: Connection, query: Query, candidate: Candidate) -> Candidate:
    """ "I sold the Fiat" only ends a fact. What took its place may be in the rest of the turn."""
    assert isinstance(candidate.source, StoredFact)
    claim = candidate.source.claim
    if not (claim.get("ended") or claim.get("attribute") == "jobless"):
        return candidate
    drawn = facts.of_turn(conn, candidate.turn)
    turn = turns.by_keys(conn, [candidate.turn]).get(candidate.turn)
    if turn is None or turn.erased or turn.id == query.asking_turn or len(drawn) < 2:
        return candidate
    if any(fact.status != "current" for fact in drawn):
        return candidate
    beside = tuple(replace(candidate, source=fact) for fact in drawn[:_BESIDE])
    return replace(candidate, source=turn, beside=beside)


def _predecessors(conn: Connection, found: list[Candidate], user: str) -> Iterator[Candidate]:
    """ "Before Oslo" is answered by the fact that the one about Oslo replaced."""
    scores = {
        candidate.source.id: candidate.score
        for candidate in found
        if isinstance(candidate.source, StoredFact)
    }
    replaced = fact_table.c.superseded_by.in_(list(scores))
    for fact in facts.where(conn, fact_table.c.user == user, replaced):
        yield Candidate(fact, scores[fact.superseded_by or ""] + _SOUGHT_AS_EARLIER, True, None)
