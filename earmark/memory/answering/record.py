"""What an answer may need from the record, beyond the few memories that search found."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date

from sqlalchemy import select

from earmark.memory.left.facts import neighbours
from earmark.memory.left.facts.claims import Claim, Told
from earmark.memory.query import Hit, Query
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

    def near(self, query: Query, speaker: str, claim: Claim) -> list[StoredFact]:
        """The speaker's current facts that the claim might repeat or clash with."""
        with self.db.read() as conn:
            found = neighbours.sharing_cues(conn, query.profile.user, speaker, claim, query.at)
        return [fact for fact in found if fact.status == "current"]

    def since(self, fact: StoredFact) -> list[StoredFact]:
        """The fact, then each one that took the last one's place."""
        line = [fact]
        with self.db.read() as conn:
            while line[-1].superseded_by and len(line) < _LONGEST_HISTORY:
                later = facts.by_id(conn, fact.user, line[-1].superseded_by)
                if later is None:
                    break
                line.append(later)
        return line

    def history(self, fact: StoredFact) -> list[StoredFact]:
        """All that the fact's last successor replaced, and that one, in the order of saying."""
        line = newest = self.since(fact)[-1:]
        with self.db.read() as conn:
            while newest and len(line) < _LONGEST_HISTORY:
                replaced = table.c.superseded_by.in_([each.id for each in newest])
                newest = facts.where(conn, table.c.user == fact.user, replaced)
                line = line + newest
        return sorted(line, key=lambda each: (each.said_at, each.key))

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
        theirs = select(turn_table).where(
            column.user == query.profile.user,
            column.speaker == speaker,
            column.id != (query.asking_turn or ""),
            ~column.erased,
        )
        here = [theirs.where(column.session == query.session)] if query.session else []
        with self.db.read() as conn:
            for which in (*here, theirs):
                if rows := conn.execute(which.order_by(*order).limit(_MOST)).all():
                    return [turns.from_row(row) for row in rows]
        return []
