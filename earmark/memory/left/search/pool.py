"""Gathers the few hundred memories that are worth scoring."""

import math
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain

from earmark.memory.left.search.parsed_query import ParsedQuery
from earmark.memory.store.index.catalog import Catalog, Frequencies
from earmark.memory.store.index.entry import Entry, episode_point
from earmark.memory.store.index.vectors import Lookup, Scope

# How many points each search gives. More add time and no recall (`earmark bench locomo`).
_BY_MEANING = 24
_BY_WORDS = 24
_NARROWED = 12
_NOT_TOLD = 6
_FILTERED = 200

REACH = 2
"""How many turns either side of a turn make up its context."""
TOLD_WITHIN_DAYS = 7
"""People tend to tell of a thing in the days after it happened."""


@dataclass(frozen=True)
class Pool:
    entries: list[Entry]
    previous: dict[int, int]
    """The turn before a turn in its conversation."""
    rarity: dict[int, float]
    """For each term of the query."""
    found_by: dict[str, set[int]]
    """The points that each search gave. The other entries are their context."""


def plan(catalog: Catalog, parsed: ParsedQuery, k: int) -> tuple[list[Lookup], dict[int, float]]:
    """Lookups by meaning and by words in turn, and the rarity of each term of the query."""
    terms = [*parsed.terms, *parsed.alias_terms, *parsed.name_terms]
    frequencies = catalog.frequencies(parsed.owner, terms)
    rarity = {term: _rarity(frequencies, term) for term in terms}
    sought = {term: rarity[term] for term in terms if term in frequencies.holding}
    lookups = []
    for scope, by_meaning, by_words in _searches(parsed, k) if frequencies.entries else ():
        lookups += [Lookup(scope, parsed.vector, by_meaning), Lookup(scope, sought, by_words)]
    return lookups, rarity


def gather(
    catalog: Catalog, parsed: ParsedQuery, answers: list[list[int]], rarity: dict[int, float]
) -> Pool:
    """What the planned lookups found, with its context."""
    found_by = {"meaning": set(chain(*answers[::2])), "words": set(chain(*answers[1::2]))}
    points = found_by["meaning"] | found_by["words"]
    found = [entry for entry in catalog.entries(points) if entry.owner == parsed.owner]
    previous: dict[int, int] = {}
    context: set[int] = set()
    for turn, beside in catalog.neighbours({entry.turn for entry in found}, REACH).items():
        run = [*reversed(beside.before), turn, *beside.after]
        previous.update(zip(run[1:], run, strict=False))
        context.update(map(episode_point, run))
    return Pool(found + catalog.entries(context - points), previous, rarity, found_by)


def narrowed(pool: Pool, catalog: Catalog, parsed: ParsedQuery, turns: frozenset[int]) -> Pool:
    """Only these turns. They are ranked afresh, since the lookups may have found none of them."""
    kept = {entry.point: entry for entry in pool.entries if entry.turn in turns}
    others = catalog.entries({episode_point(turn) for turn in turns} - kept.keys())
    nearest = nlargest(_FILTERED, others, key=lambda entry: float(entry.meaning() @ parsed.vector))
    previous = {turn: before for turn, before in pool.previous.items() if {turn, before} <= turns}
    return Pool([*kept.values(), *nearest], previous, pool.rarity, pool.found_by)


def _searches(parsed: ParsedQuery, k: int) -> list[tuple[Scope, int, int]]:
    """Questions and the assistant's replies are searched apart from what people stated, so that
    no number of them can crowd it out. The first search spans the whole store whatever the route.
    """
    others = max(_BY_MEANING if parsed.to_assistant else _NOT_TOLD, k)
    searches = [
        (Scope(parsed.owner, told=True), max(_BY_MEANING, 2 * k), max(_BY_WORDS, k)),
        (Scope(parsed.owner, told=False), others, others),
    ]
    route = parsed.route
    if tags := {*route.entities, *route.wider, *route.schemas}:
        searches.append((Scope(parsed.owner, tags=tags), _NARROWED, _NARROWED))
    if parsed.period:
        days = parsed.period.first.toordinal(), parsed.period.last.toordinal() + TOLD_WITHIN_DAYS
        searches.append((Scope(parsed.owner, days=days), max(_NARROWED, k), _NARROWED))
    return searches


def _rarity(frequencies: Frequencies, term: int) -> float:
    """Inverse document frequency within one user's memories, smoothed: in a small store neither a
    word that all of them hold nor one that none does says much.
    """
    return 1 + math.log((frequencies.entries + 1) / (frequencies.holding.get(term, 0) + 1))
