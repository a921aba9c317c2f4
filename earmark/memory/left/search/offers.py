"""Checks the best-scored entries against the record, and offers each turn in one form only."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from earmark.memory.left.search import heat
from earmark.memory.left.search.cue import Cue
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
class Offer:
    source: StoredTurn | StoredFact
    score: float
    outdated: bool
    scored: Scored | None
    """None for a fact that the search missed, and that is offered for one that it found."""
    beside: tuple["Offer", ...] = ()
    """The forms of its turn that were passed over, best first."""

    @property
    def turn(self) -> int:
        return self.source.turn if isinstance(self.source, StoredFact) else self.source.key


def offers(conn: Connection, query: Query, cue: Cue, ranked: Sequence[Scored]) -> list[Offer]:
    """Best first. The record has the last word, so what was just erased is never offered."""
    user = query.profile.user
    said = turns.by_keys(conn, {item.entry.turn for item in ranked})
    said = {key: t for key, t in said.items() if t.user == user and t.id != query.asking_turn}
    drawn = facts.by_keys(conn, [item.entry.key for item in ranked if item.entry.is_fact])
    outdated = facts.outdated_turns(conn, said)
    warmth = heat.bonuses(conn, {key: turn.at for key, turn in said.items()}, query.at)
    shift = 0 if cue.earlier or cue.period else _OUTDATED

    by_turn: dict[int, list[Offer]] = defaultdict(list)
    for item in ranked:
        turn = said.get(item.entry.turn)
        fact = drawn.get(item.entry.key) if item.entry.is_fact else None
        if turn is None or (fact is None and (item.entry.is_fact or turn.erased)):
            continue
        old = fact.status == "superseded" if fact else turn.key in outdated
        score = item.score + warmth[turn.key] + shift * old
        by_turn[turn.key].append(Offer(fact or turn, score, old, item))

    found = [offer for group in by_turn.values() for offer in group]
    chosen = [_with_the_rest(_one_form(group), group) for group in by_turn.values()]
    if cue.earlier:
        chosen += _predecessors(conn, found, user)
    elif cue.period is None:
        chosen += (_with_its_sequel(conn, query, o) for o in _successors(conn, found, user))
    if cue.wants_list:
        chosen = list(_spread(_best_first(chosen), said))
    return _best_first(chosen)


def _best_first(offers: list[Offer]) -> list[Offer]:
    return sorted(offers, key=lambda offer: -offer.score)


def _spread(offers: list[Offer], said: dict[int, StoredTurn]) -> Iterator[Offer]:
    """The items of a list ("Which cities have I seen?") were mostly told on different occasions."""
    seen: set[str] = set()
    for offer in offers:
        turn = said.get(offer.turn)
        again = turn is not None and turn.session in seen
        yield replace(offer, score=offer.score + _SAME_OCCASION) if again else offer
        if turn:
            seen.add(turn.session)


def _with_the_rest(chosen: Offer, group: list[Offer]) -> Offer:
    rest = [offer for offer in _best_first(group) if offer.source is not chosen.source]
    return replace(chosen, beside=tuple(rest[:_BESIDE]))


def _one_form(group: list[Offer]) -> Offer:
    """A fact stands alone and is short. The episode is better when it says more that may matter."""
    best = max(offer.score for offer in group)
    episode = next((o for o in group if isinstance(o.source, StoredTurn)), None)
    drawn = sorted((o for o in group if o is not episode), key=lambda offer: -offer.score)
    if episode is None:
        return drawn[0]
    if not drawn:
        return episode
    fact = drawn[0]
    close = sum(offer.score > fact.score - _ABOUT_AS_GOOD for offer in drawn)
    if episode.outdated and not fact.outdated:
        use_fact = fact.score > episode.score
    else:
        clearer = close == 1 and fact.score > episode.score + _ABOUT_AS_GOOD / 2
        use_fact = clearer or (fact.outdated == episode.outdated and _keeps_gist(fact, episode))
    return replace(fact if use_fact else episode, score=best)


def _keeps_gist(fact: Offer, episode: Offer) -> bool:
    said = _entry(episode).distinct_terms()
    return len(said & _entry(fact).distinct_terms()) >= _GIST * len(said)


def _entry(offer: Offer) -> Entry:
    assert offer.scored is not None
    return offer.scored.entry


def _successors(conn: Connection, found: list[Offer], user: str) -> Iterator[Offer]:
    """ "I moved to Oslo" answers "Where do I live?" as well as "I live in Turin" once did."""
    scores: dict[str, float] = {}
    for offer in found:
        if isinstance(offer.source, StoredFact) and (id := offer.source.superseded_by):
            scores[id] = max(scores.get(id, offer.score), offer.score - _OUTDATED)
    for id, fact in facts.successors(conn, user, scores).items() if scores else ():
        if fact.status == "current":
            yield Offer(fact, scores[id], False, None)


def _with_its_sequel(conn: Connection, query: Query, offer: Offer) -> Offer:
    """ "I sold the Fiat" only ends a fact. What took its place may be in the rest of the turn."""
    assert isinstance(offer.source, StoredFact)
    claim = offer.source.claim
    if not (claim.get("ended") or claim.get("attribute") == "jobless"):
        return offer
    drawn = facts.of_turn(conn, offer.turn)
    turn = turns.by_keys(conn, [offer.turn]).get(offer.turn)
    if turn is None or turn.erased or turn.id == query.asking_turn or len(drawn) < 2:
        return offer
    if any(fact.status != "current" for fact in drawn):
        return offer
    beside = tuple(replace(offer, source=fact) for fact in drawn[:_BESIDE])
    return replace(offer, source=turn, beside=beside)


def _predecessors(conn: Connection, found: list[Offer], user: str) -> Iterator[Offer]:
    """ "Before Oslo" is answered by the fact that the one about Oslo replaced."""
    scores = {
        offer.source.id: offer.score for offer in found if isinstance(offer.source, StoredFact)
    }
    replaced = fact_table.c.superseded_by.in_(list(scores))
    for fact in facts.where(conn, fact_table.c.user == user, replaced):
        yield Offer(fact, scores[fact.superseded_by or ""] + _SOUGHT_AS_EARLIER, True, None)
