"""What an answer may need from the record, beyond the few memories that search found."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, false, or_, select

from earmark.memory import earlier_turns
from earmark.memory.answering.passages import Outdated
from earmark.memory.left.facts import neighbours
from earmark.memory.left.facts.claims import Claim, Told
from earmark.memory.query import Hit, Query, as_hit
from earmark.memory.store import facts, turns
from earmark.memory.store.database import Database
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.tables.core import turns as turn_table
from earmark.memory.store.tables.facts import facts as table
from earmark.memory.store.turns import StoredTurn

_LONGEST_HISTORY = 50
_MOST = 50


def told(fact: StoredFact) -> Told:
    return Told(fact.text, Claim.model_validate(fact.claim))


@dataclass(frozen=True)
class Record:
    """Blocking."""

    db: Database

    def behind(self, hits: Iterable[Hit]) -> list[StoredFact]:
        """The facts among the hits, and those drawn from the episodes among them."""
        found: dict[int, StoredFact] = {}
        with self.db.read() as conn:
            for hit in hits:
                if hit.memory.kind == "fact":
                    found |= facts.by_keys(conn, [hit.key])
                else:
                    found |= {fact.key: fact for fact in facts.of_turn(conn, hit.key)}
        return list(found.values())

    def beside(self, fact: StoredFact) -> list[StoredFact]:
        """The current facts that its turn went on to give."""
        with self.db.read() as conn:
            drawn = facts.of_turn(conn, fact.turn)
        return [each for each in drawn if each.key > fact.key and each.status == "current"]

    def latest(self, fact: StoredFact) -> StoredFact:
        """What stands in the fact's place now. That is the fact itself if nothing replaced it."""
        with self.db.read() as conn:
            return facts.successors(conn, fact.user, [fact.id]).get(fact.id, fact)

    def outdated(self, hits: Iterable[Hit]) -> Outdated:
        forms = (form for hit in hits for form in (hit, *hit.beside) if form.memory.kind != "fact")
        ids = {form.key: form.memory.id for form in forms if form.memory.status == "superseded"}
        with self.db.read() as conn:
            spans = facts.outdated_spans(conn, ids) if ids else {}
        return {ids[key]: found for key, found in spans.items()}

    def before(self, episode: Hit) -> list[StoredTurn]:
        """The turns that led up to it, oldest first."""
        with self.db.read() as conn:
            found = turns.by_keys(conn, [episode.key]).values()
            return [each for turn in found for each in earlier_turns.unerased(conn, turn)]

    def later(self, query: Query, turn_id: str, words: Iterable[str]) -> list[Hit]:
        """What people have said since that turn with any of the words, the latest first."""
        with self.db.read() as conn:
            return _as_hits(conn, query, _since(conn, query, turn_id, _holding(words), "user"))

    def episode(self, query: Query, turn_id: str) -> Hit | None:
        with self.db.read() as conn:
            rows = conn.execute(_said(query).where(turn_table.c.id == turn_id))
            return next(iter(_as_hits(conn, query, [turns.from_row(row) for row in rows])), None)

    def episodes(self, query: Query, ids: Sequence[str], after: str) -> list[Hit]:
        """Those of the turns that people have said since that one, the latest first."""
        among = turn_table.c.id.in_(ids)
        with self.db.read() as conn:
            return _as_hits(conn, query, _since(conn, query, after, among, "user"))

    def answers_to(self, query: Query, turn_id: str, word: str) -> list[tuple[str, Hit]]:
        """The latest replies with that word since that turn, each with what was said next."""
        column, found = turn_table.c, []
        with self.db.read() as conn:
            holding = _holding([word.removesuffix("i")])
            for reply in _since(conn, query, turn_id, holding, "assistant"):
                after = _said(query).where(column.session == reply.session, column.key > reply.key)
                rows = conn.execute(after.order_by(column.key).limit(1))
                said = [turn for turn in map(turns.from_row, rows) if turn.role == "user"]
                found += [(reply.text, hit) for hit in _as_hits(conn, query, said)]
        return found

    def history(self, fact: StoredFact) -> list[StoredFact]:
        """All that the fact's last successor replaced, and that one, in the order of saying."""
        line = newest = [self.latest(fact)]
        with self.db.read() as conn:
            while newest and len(line) < _LONGEST_HISTORY:
                replaced = table.c.superseded_by.in_([each.id for each in newest])
                newest = facts.where(conn, table.c.user == fact.user, replaced)
                line = line + newest
        return sorted(line, key=lambda each: (each.said_at, each.key))

    def introductions(self, query: Query) -> list[StoredFact]:
        """The asker's current facts that give their own name, the latest first."""
        with self.db.read() as conn:
            naming = Claim(said_on=query.at.date(), introduces=("", ""))
            found = neighbours.sharing_cues(
                conn, query.profile.user, query.speaker, naming, query.at
            )
        return sorted(found, key=lambda fact: (fact.said_at, fact.key), reverse=True)

    def ahead(self, query: Query, today: date) -> list[StoredFact]:
        """The asker's current facts about days to come, soonest first."""
        theirs = (table.c.user == query.profile.user) & (table.c.speaker == query.speaker)
        to_come = (table.c.status == "current") & (table.c.event_date >= today)
        soonest = select(table).where(theirs, to_come).order_by(table.c.event_date).limit(_MOST)
        with self.db.read() as conn:
            return [facts.from_row(row) for row in conn.execute(soonest)]

    def hits(self, query: Query, found: Iterable[StoredFact]) -> list[Hit]:
        """As if search had found them."""
        found = list(found)
        with self.db.read() as conn:
            memories = facts.memories(conn, found, query.profile.names)
        return [Hit(memories[fact.key], fact.key, fact.speaker, 1) for fact in found]

    def spoken(self, query: Query, speaker: str, from_the_start: bool) -> list[StoredTurn]:
        """The speaker's latest turns or their first, in the query's conversation if it has any."""
        column = turn_table.c
        order = (column.at, column.key) if from_the_start else (column.at.desc(), column.key.desc())
        theirs = _said(query).where(column.speaker == speaker)
        here = [theirs.where(column.session == query.session)] if query.session else []
        with self.db.read() as conn:
            for which in (*here, theirs):
                if rows := conn.execute(which.order_by(*order)).all():
                    return [turns.from_row(row) for row in rows]
        return []


def _holding(words: Iterable[str]) -> ColumnElement[bool]:
    return or_(false(), *(turn_table.c.text.icontains(w, autoescape=True) for w in words))


def _since(
    conn: Connection, query: Query, turn_id: str, wanted: ColumnElement[bool], role: str
) -> list[StoredTurn]:
    column = turn_table.c
    turn = turns.by_ids(conn, query.profile.user, [turn_id]).get(turn_id)
    if turn is None:
        return []
    # A turn that is dated after now goes by when it arrived.
    since = column.key > turn.key
    if turn.at <= query.at:
        since = (column.at > turn.at) | ((column.at == turn.at) & since)
    rows = conn.execute(
        _said(query)
        .where(column.role == role, since, column.at <= query.at, wanted)
        .order_by(column.at.desc(), column.key.desc())
    )
    return [turns.from_row(row) for row in rows]


def _as_hits(conn: Connection, query: Query, said: list[StoredTurn]) -> list[Hit]:
    outdated = facts.corrected_turns(conn, [turn.key for turn in said])
    return [as_hit(turn, query.profile, turn.key in outdated) for turn in said]


def _said(query: Query) -> Select[*tuple[Any, ...]]:
    column = turn_table.c
    theirs = (column.user == query.profile.user) & (column.id != (query.asking_turn or ""))
    return select(turn_table).where(theirs, ~column.erased).limit(_MOST)
