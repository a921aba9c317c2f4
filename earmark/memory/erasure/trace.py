"""Follows the links from a selection to all that rests on it. Reads only, so nobody waits."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from sqlalchemy import Connection, func, select

from earmark.language.quotations import Span
from earmark.memory.erasure import contexts, entities, feelings, speech
from earmark.memory.erasure.clues import Clues, Matcher
from earmark.memory.erasure.plan import Batch, Cut, Newest, Selection
from earmark.memory.erasure.replies import Paraphrases
from earmark.memory.left.facts import quotes
from earmark.memory.left.facts.claims import Claim
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.right.graph import PersonaGraphs
from earmark.memory.store import facts, turns
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.feelings import StoredFeeling
from earmark.memory.store.tables import metadata
from earmark.memory.store.tables.base import in_chunks
from earmark.memory.store.tables.facts import fact_revisions, fact_sources
from earmark.memory.store.tables.facts import facts as fact_table
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile
from earmark.models.embedder import Embedder

# Set by `earmark bench storage`, so that a batch holds the write lock for tens of milliseconds.
_TURNS_IN_A_BATCH = 25
_CHARACTERS_IN_A_BATCH = 20_000


@dataclass
class Trace:
    """All that an erasure will remove."""

    newest: Newest = field(default_factory=Newest)
    facts: list[StoredFact] = field(default_factory=list)
    told: dict[int, list[Span]] = field(default_factory=dict)
    """By turn, where those facts were stated."""
    turns: dict[int, StoredTurn] = field(default_factory=dict)
    """Every turn that something erased rests on, whether or not it loses words."""
    cuts: dict[int, Cut] = field(default_factory=dict)
    feelings: list[StoredFeeling] = field(default_factory=list)
    traits: list[str] = field(default_factory=list)
    links: list[int] = field(default_factory=list)
    entities: dict[int, str] = field(default_factory=dict)
    copies: dict[str, list[int]] = field(default_factory=dict)
    clues: Clues = field(default_factory=Clues)

    def batches(self) -> list[Batch]:
        """Each takes some turns, with the facts and feelings that came from them."""
        drawn, felt = defaultdict(list), defaultdict(list)
        for fact in self.facts:
            drawn[fact.turn].append(fact.key)
        for feeling in self.feelings:
            felt[feeling.turn].append(feeling.key)
        batches = [
            Batch(
                cuts=[self.cuts[turn.key] for turn in some if turn.key in self.cuts],
                touched=[turn.id for turn in some],
                facts=[key for turn in some for key in drawn[turn.key]],
                feelings=[key for turn in some for key in felt[turn.key]],
                newest=self.newest,
            )
            for some in _shares(self.turns.values())
        ]
        for last in batches[-1:]:
            last.links, last.copies, last.clues = self.links, self.copies, self.clues
        return batches


@dataclass(frozen=True)
class Tracer:
    graph: EntityGraph
    personas: PersonaGraphs
    embedder: Embedder

    def trace(self, conn: Connection, profile: Profile, chosen: Selection) -> Trace:
        user, found = profile.user, Trace(newest(conn))

        # The chosen words, and the facts that they state.
        said = turns.by_keys(conn, {*chosen.turns, *(cut.turn for cut in chosen.passages)})
        said = {key: turn for key, turn in said.items() if not turn.erased}
        whole = chosen.turns & said.keys()
        spans: dict[int, list[Span]] = defaultdict(list)
        for cut in (cut for cut in chosen.passages if cut.turn in said):
            spans[cut.turn] += cut.within(said[cut.turn].text)
        spans |= {key: [(0, len(said[key].text))] for key in whole}
        stated = facts.by_keys(conn, {*chosen.facts, *speech.facts_stated(conn, spans)})
        found.facts = _with_older_versions(conn, list(stated.values()))
        found.clues = _clues(conn, found.facts, said, spans, chosen.terms)
        matcher, doomed = Matcher(found.clues), {fact.key for fact in found.facts}

        # The turns that state, confirm or quote those facts.
        found.told = _sources(conn, found.facts)
        for key, more in [*found.told.items(), *speech.quoting(conn, user, matcher).items()]:
            spans.setdefault(key, []).extend(more)
        found.turns = turns.by_keys(conn, spans)
        shared = [turn for key, turn in found.turns.items() if key not in whole]
        spans |= speech.sparing_other_facts(conn, shared, spans, doomed, matcher.words)
        found.cuts = {key: Cut.of(turn, spans[key]) for key, turn in found.turns.items()}

        # The replies that give them away in other words.
        paraphrases = Paraphrases(conn, profile, self.embedder, matcher)
        for reply, more in paraphrases.find(found.turns, found.cuts, found.facts):
            found.turns[reply.key] = reply
            found.cuts[reply.key] = Cut.of(reply, spans.get(reply.key, []) + more)
        found.cuts = {key: cut for key, cut in found.cuts.items() if cut.spans}
        left = {key: quotes.blank(cut.text, cut.spans) for key, cut in found.cuts.items()}

        # What was inferred from the words.
        resting = feelings.resting_on(conn, left)
        found.feelings, found.traits = feelings.with_consequences(
            conn, user, resting, self.graph, self.personas
        )
        found.turns |= turns.by_keys(conn, {f.turn for f in found.feelings} - found.turns.keys())
        found.links, found.entities = entities.unsupported(conn, profile, doomed, left)

        # Copies that have no link.
        found.copies = contexts.quoting(conn, user, matcher, found.turns.values())
        return found


def newest(conn: Connection) -> Newest:
    keys = (select(func.max(metadata.tables[name].c.key)) for name in Newest.model_fields)
    row = conn.execute(select(*(query.scalar_subquery() for query in keys))).one()
    return Newest(**{name: key or 0 for name, key in zip(Newest.model_fields, row, strict=True)})


def _with_older_versions(conn: Connection, chosen: list[StoredFact]) -> list[StoredFact]:
    """An old PIN, or the liking before a dislike, gives the new away. An old home does not."""
    doomed = {fact.id: fact for fact in chosen}
    while chosen:
        own = fact_table.c.user == chosen[0].user
        older = [
            fact
            for ids in in_chunks(fact.id for fact in chosen)
            for fact in facts.where(conn, own, fact_table.c.superseded_by.in_(ids))
            if fact.id not in doomed and _things(fact) & _things(doomed[fact.superseded_by or ""])
        ]
        doomed |= {fact.id: fact for fact in older}
        chosen = older
    return sorted(doomed.values(), key=lambda fact: fact.key)


def _things(fact: StoredFact) -> frozenset[str]:
    return Claim.model_validate(fact.claim).things


def _clues(
    conn: Connection,
    doomed: list[StoredFact],
    said: dict[int, StoredTurn],
    spans: dict[int, list[Span]],
    terms: list[frozenset[str]],
) -> Clues:
    clues = Clues(gists=set(terms))
    for fact in doomed:
        clues.add_fact(fact.text, Claim.model_validate(fact.claim))
    for keys in in_chunks(fact.key for fact in doomed):
        for old in conn.execute(select(fact_revisions).where(fact_revisions.c.fact.in_(keys))):
            clues.add_fact(old.text, Claim.model_validate(old.claim))
    # Erasing a reply leaves alone whatever it repeated.
    for turn in (turn for turn in said.values() if turn.role == "user"):
        for start, end in spans[turn.key]:
            clues.add_speech(turn.text[start:end])
    return clues


def _sources(conn: Connection, doomed: list[StoredFact]) -> dict[int, list[Span]]:
    spans: dict[int, list[Span]] = defaultdict(list, {fact.turn: [] for fact in doomed})
    for keys in in_chunks(fact.key for fact in doomed):
        for source in conn.execute(select(fact_sources).where(fact_sources.c.fact.in_(keys))):
            spans[source.turn] += map(tuple, source.spans)
    return spans


def _shares(said: Collection[StoredTurn]) -> Iterator[list[StoredTurn]]:
    share: list[StoredTurn] = []
    for turn in sorted(said, key=lambda turn: turn.key):
        share.append(turn)
        size = sum(len(each.text) for each in share)
        if len(share) == _TURNS_IN_A_BATCH or size >= _CHARACTERS_IN_A_BATCH:
            yield share
            share = []
    if share:
        yield share
