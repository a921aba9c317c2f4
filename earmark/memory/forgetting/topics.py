"""Finds what memory holds on a topic."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, Connection, Table, exists, select

from earmark import runtime
from earmark.memory.erasure import speech
from earmark.memory.erasure.clues import Clues, Matcher, Words
from earmark.memory.erasure.eraser import by_ids
from earmark.memory.erasure.plan import Cut, Selection
from earmark.memory.left.facts import quotes
from earmark.memory.left.facts.claims import key_of
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.left.search.words import content_words
from earmark.memory.query import Hit, Query, Search, Timings
from earmark.memory.store import facts, turns
from earmark.memory.store.database import Database
from earmark.memory.store.tables import core
from earmark.memory.store.tables.facts import fact_sources
from earmark.memory.store.tables.facts import facts as fact_table
from earmark.memory.store.tables.graph import links, schemas
from earmark.memory.store.turns import StoredTurn
from earmark.memory.types import MAX_K
from earmark.models.embedder import Embedder
from earmark.models.syntax import Syntax

# Cosines, set on tests/trust/test_forgetting.py. Whatever they pick is read back first.
_SAME_TOPIC = 0.55
_NEAREST = 0.3
_AS_NEAR = 0.05
# A topic that comes up more often than this is no single event.
_MOST_TELLINGS = 12
_TURNS_AFTER = 4
# It holds whatever fits nowhere else, so two sentences in it need have nothing in common.
_CATCH_ALL = "daily life"

_ID = re.compile(r"[a-z]+_[0-9a-f_]{16,}")
_AND = re.compile(r" (?:and|or) ")


@dataclass(frozen=True)
class Topics:
    db: Database
    search: Search
    graph: EntityGraph
    embedder: Embedder
    syntax: Syntax

    async def find(self, topic: Query, *, loosely: bool) -> Selection:
        """Among what the query's speaker said. `loosely` falls back on the nearest in meaning."""
        user = topic.profile.user
        return await runtime.RECALL.run(user, self._find, topic, topic.speaker, loosely)

    async def find_for_owner(self, topic: Query) -> Selection:
        """Among what anyone said. The topic may also be a memory's id."""
        return await runtime.RECALL.run(topic.profile.user, self._find_for_owner, topic)

    def _find_for_owner(self, topic: Query) -> Selection:
        user, id = topic.profile.user, topic.text
        with self.db.read() as conn:
            found = by_ids(conn, user, [id])
            # An id that is gone must not be taken for a topic, and match something else.
            if found or _ID.fullmatch(id) or turns.by_ids(conn, user, [id]):
                return found
        return self._find(topic, None, loosely=True)

    def _find(self, topic: Query, speaker: str | None, loosely: bool) -> Selection:
        hits = self.search.search(replace(topic, k=MAX_K, session=None), Timings())
        hits = [hit for hit in hits if speaker in (None, hit.speaker)]
        whole, parts = self._terms(topic), _AND.split(topic.text)
        each = [terms for part in parts for terms in self._terms(replace(topic, text=part))]
        with self.db.read() as conn:
            found = _by_words(conn, topic, speaker, whole)
            if not found and len(parts) > 1:
                found = _by_words(conn, topic, speaker, each)
            filed = _add_by_schema(conn, topic, speaker, found, hits)
            # A like topic is no reason to go beyond memories that name this one: sister, brother.
            if loosely and not found:
                _add_by_meaning(conn, hits, found)
            if not filed and topic.profile.language == "en":
                found.passages += list(self._rest_of_event(conn, topic, found))
        return found

    def _terms(self, topic: Query) -> list[Words]:
        """Each way to name the topic: "my sister" is also "Maya"."""
        own = _terms(topic.text, topic.profile.language)
        named = [own]
        for alias in self.graph.aliases(topic):
            names = [_terms(name, topic.profile.language) for name in alias.names]
            role = [_terms(alias.role, topic.profile.language)] if alias.sole else []
            named += [
                own - said | other for said in names + role if said <= own for other in names + role
            ]
        return [terms for terms in dict.fromkeys(named) if terms]

    def _rest_of_event(self, conn: Connection, topic: Query, found: Selection) -> Iterator[Cut]:
        """An event is told over several sentences: "I had a fall. I bruised my hip." """
        if len(found.facts) + len(found.passages) > _MOST_TELLINGS:
            return
        sources = conn.execute(select(fact_sources).where(fact_sources.c.fact.in_(found.facts)))
        told = [(source.turn, span) for source in sources for span in source.spans]
        told += [(cut.turn, span) for cut in found.passages for span in cut.spans]
        said = turns.by_keys(conn, (key for key, _ in told))
        for first, event in ((said[key], said[key].text[slice(*span)]) for key, span in told):
            areas = set(self.graph.presets.of(event)) - {_CATCH_ALL}
            if not (areas and self._happened(event)):
                continue
            for turn in [first, *turns.after(conn, first, _TURNS_AFTER)]:
                if turn.speaker == first.speaker and turn.id != topic.asking_turn:
                    spans = quotes.sentence_spans(turn.text)
                    more = [s for s in spans if self._goes_on(turn.text[slice(*s)], event, areas)]
                    yield from [Cut.of(turn, more)] if more else []

    def _goes_on(self, sentence: str, event: str, areas: set[str]) -> bool:
        # The event's own sentence may hold other facts too.
        if quotes.MARKER in sentence or _terms(event, "en") <= _terms(sentence, "en"):
            return False
        one, other = self.embedder.embed([sentence, event])
        alike = one @ other >= _NEAREST and areas.intersection(self.graph.presets.of(sentence)[:1])
        return bool(alike) and self._happened(sentence)

    def _happened(self, sentence: str) -> bool:
        return any(word.tag == "VBD" for word in self.syntax.parse(sentence))


def _terms(text: str, language: str) -> Words:
    return frozenset(key_of(text[word.start : word.end]) for word in content_words(text, language))


def _spoken(table: Table, topic: Query, speaker: str | None) -> list[ColumnElement[bool]]:
    """Conditions on facts or on turns."""
    which = [table.c.user == topic.profile.user]
    if table is core.turns:
        which += [table.c.role == "user", ~table.c.erased, table.c.id != (topic.asking_turn or "")]
    return which + ([table.c.speaker == speaker] if speaker else [])


def _by_words(conn: Connection, topic: Query, speaker: str | None, terms: list[Words]) -> Selection:
    """Reads everything, since a search gives only the best and erasure must miss none."""
    found, matcher = Selection(terms=terms), Matcher(Clues(gists=set(terms)))
    drawn = select(fact_table.c.key, fact_table.c.text).where(
        *_spoken(fact_table, topic, speaker), matcher.might_be_in(fact_table.c.text)
    )
    found.facts = {key for key, text in conn.execute(drawn) if matcher.restated_in(text)}
    said = select(core.turns).where(
        *_spoken(core.turns, topic, speaker), matcher.might_be_in(core.turns.c.text)
    )
    naming = [turns.from_row(row) for row in conn.execute(said) if matcher.restated_in(row.text)]
    sources = speech.sources(conn, (turn.key for turn in naming))
    for turn in naming:
        told = [span for s in sources[turn.key] if s.fact in found.facts for span in s.spans]
        if rest := matcher.restated_in(_masked(turn, told)):
            found.passages.append(Cut.of(turn, rest))
    return found


def _masked(turn: StoredTurn, spans: list[tuple[int, int]]) -> str:
    """With line breaks in place of these stretches, so that the rest keeps its place."""
    text = turn.text
    for start, end in spans:
        text = text[:start] + "\n" * len(text[start:end]) + text[end:]
    return text


def _add_by_schema(
    conn: Connection, topic: Query, speaker: str | None, found: Selection, hits: list[Hit]
) -> bool:
    """ "My health" names a schema. Whether this topic does."""
    known = conn.execute(select(schemas).filter_by(user=topic.profile.user))
    named = [row.key for row in known if _terms(row.name or "", "en") in found.terms]
    filed = links.c.schema.in_(named)
    drawn = select(fact_table.c.key).join(links, links.c.fact == fact_table.c.key).where(filed)
    found.facts.update(conn.scalars(drawn.where(*_spoken(fact_table, topic, speaker))))
    # An episode that has facts would take those of other schemas with it.
    said = select(core.turns.c.key).join(links, links.c.turn == core.turns.c.key).where(filed)
    said = said.where(~exists().where(fact_sources.c.turn == core.turns.c.key))
    found.turns.update(conn.scalars(said.where(*_spoken(core.turns, topic, speaker))))
    # A schema that emerged holds entities, so only the search knows its memories.
    emerged = [h for h in hits if any(_terms(s, "en") in found.terms for s in h.memory.schemas)]
    found.facts.update(hit.key for hit in emerged if hit.memory.kind == "fact")
    return bool(named or emerged)


def _add_by_meaning(conn: Connection, hits: list[Hit], found: Selection) -> None:
    """ "My job" only resembles "I work at Acme"."""
    best = max((hit.similarity for hit in hits), default=0)
    floor = min(_SAME_TOPIC, max(_NEAREST, best - _AS_NEAR))
    for hit in (hit for hit in hits if hit.similarity >= floor):
        if hit.memory.kind == "fact":
            found.facts.add(hit.key)
        elif not facts.of_turn(conn, hit.key):
            found.turns.add(hit.key)
