"""Scores a pool of memories against a query.

Every signal lies between about 0 and 1 whatever the size of the store, so five memories are
ranked like a hundred thousand.
"""

from typing import NamedTuple

import numpy as np

from earmark.memory.left.search.neighbours import Neighbours
from earmark.memory.left.search.parsed_query import ParsedQuery
from earmark.memory.left.search.pool import TOLD_WITHIN_DAYS, Pool
from earmark.memory.left.search.table import Array, Table
from earmark.memory.store.index.entry import Entry, Trait

# Set with `earmark bench locomo` on five of its ten conversations.
WEIGHTS = {
    "meaning": 2.5,  # The cosine between the query and the memory.
    "stated": 2.5,  # The query's words, by rarity, met by like words that it states or answers.
    "in_context": 5.5,  # The same, where nearby turns may supply the words.
    "exact": 1.5,  # The query's words that occur there, as stems or as a linked entity.
    "answers": 1.5,  # The cosine between the query and the question that it answers.
    "conversation": 4.0,  # The best match in the same dialogue.
    "speaker": 2.5,  # It was said by, or of, whoever the query is about.
    "period": 5.0,  # It happened within the query's dates, or was said in or just after them.
    "kind": 1.5,  # It has a date for a "when", or a proper name for a "where" or "who".
    "routed": 0.5,  # It is linked to an entity of the query.
}
# The least similarity of two forms of one word, or two names of one entity.
_SAME_WORD = np.float32(0.7)
# A word is judged against its best match in the pool, so that "instrument" is as well met by
# "cello" as "cello" is by itself. This keeps a word that nothing resembles from being met by noise.
_NO_MATCH = 0.15
# What is left of the score of a mere question, or of words of the assistant's not asked for.
_NOT_TOLD = 0.6
# Likewise of "my sister is called Maya", which is near to every question about her.
_INTRODUCTION = 0.65
_SPOKEN_OF = 1.5
_PLANNED_WITHIN_DAYS = 2
# "The latest" and "the first" choose among memories that score within this of the best.
_ORDERED_WITHIN = 2.0


class Scored(NamedTuple):
    entry: Entry
    score: float
    similarity: float


def rank(parsed: ParsedQuery, pool: Pool) -> list[Scored]:
    """Best first."""
    if not pool.entries:
        return []
    table = Table(pool)
    found = signals(parsed, pool, table)
    scores = found["told"] * sum(weight * found[name] for name, weight in WEIGHTS.items())
    if parsed.introducing:
        says_more = table.best(~np.isin(table.terms, parsed.introducing))
        scores = scores * np.where(says_more, 1, _INTRODUCTION)
    if parsed.order:
        scores = _in_time_order(parsed, table, scores)
    scored = list(map(Scored, pool.entries, scores.tolist(), found["meaning"].tolist()))
    return [scored[row] for row in np.argsort(-scores, kind="stable").tolist()]


def signals(parsed: ParsedQuery, pool: Pool, table: Table) -> dict[str, Array]:
    assistant = table.has(Trait.ASSISTANT)
    heard = ~assistant | parsed.to_assistant | np.isin(table.speaker, parsed.speakers)
    told = table.has(Trait.TELLS) & heard
    around = Neighbours(pool, table, heard)
    rarity = np.array([pool.rarity[term] for term in parsed.terms])
    share = rarity / rarity.sum()
    meaning = table.vectors @ parsed.vector

    # From here on, a row for each word of the query: how close each memory's closest word comes.
    same = np.equal.outer(parsed.terms, table.terms)
    linked = np.array([table.linked_to(entities) for entities in parsed.entities])
    exact = (table.best(same) | linked).astype(np.float32)
    close = np.maximum(table.word_similarity(parsed.states), _SAME_WORD * same)
    asked = table.best(close * table.asked)
    stated = np.maximum(table.best(close * ~table.asked), _SAME_WORD * linked)
    anywhere = np.maximum(asked, stated)
    own = np.maximum(stated, around.from_question(asked))
    in_context = np.maximum(own, around.from_nearby(anywhere))
    period = _in_period(parsed, table)
    best = np.max(own * told * (period if parsed.period else 1), axis=1, keepdims=True) + _NO_MATCH
    reach = np.maximum(1 - _NO_MATCH / best, own)
    return {
        "meaning": meaning,
        "stated": share @ np.minimum(own / best, reach),
        "in_context": share @ np.minimum(in_context / best, reach),
        "exact": share @ np.maximum(exact, around.from_nearby(exact)),
        "answers": around.from_question(meaning),
        "conversation": around.best_of_conversation(share @ anywhere + meaning) / 2,
        "speaker": _about(parsed, table),
        "period": period,
        "kind": table.has(parsed.wants),
        "routed": table.linked_to(parsed.route.entities),
        "told": np.where(told, 1, _NOT_TOLD),
    }


def _about(parsed: ParsedQuery, table: Table) -> Array:
    """Whether it was said by, or about, someone whom the query is about."""
    spoken_of = table.best(np.isin(table.terms, parsed.name_terms) & table.leads & ~table.asked)
    said_by = np.isin(table.speaker, parsed.speakers[:1]) + 0.0
    said_by = (said_by + np.isin(table.speaker, parsed.speakers)) / 2
    if parsed.to_assistant:
        said_by = table.has(Trait.ASSISTANT)
    about: Array = np.maximum(said_by, _SPOKEN_OF * spoken_of)
    return about


def _in_period(parsed: ParsedQuery, table: Table) -> Array:
    if parsed.period is None:
        return np.zeros(len(table.said_day))
    first, last = parsed.period.first.toordinal(), parsed.period.last.toordinal()
    early = np.maximum(first - table.said_day, 0) / _PLANNED_WITHIN_DAYS
    late = np.maximum(table.said_day - last, 0) / TOLD_WITHIN_DAYS
    happened = (table.event_day >= first) & (table.event_day <= last)
    closeness: Array = np.maximum(happened, np.exp(-early - late))
    return closeness


def _in_time_order(parsed: ParsedQuery, table: Table, scores: Array) -> Array:
    """Deals the top scores out again, the highest to the latest day or to the first."""
    rivals = np.flatnonzero(scores > scores.max() - _ORDERED_WITHIN)
    days = np.where(table.event_day > 0, table.event_day, table.said_day)[rivals]
    dealt = scores.copy()
    dealt[rivals[np.lexsort((scores[rivals], parsed.order * days))]] = np.sort(scores[rivals])
    return dealt
