"""Reads the lists from the record, and ticks items off."""

import asyncio
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, insert, select

from earmark import runtime
from earmark.clock import Clock
from earmark.errors import NotFound
from earmark.language.analysis import Analyser
from earmark.memory import earlier_turns
from earmark.memory.background import careful
from earmark.memory.left.facts import ledger
from earmark.memory.left.facts import step as fact_step
from earmark.memory.left.facts.claims import times
from earmark.memory.left.facts.neighbours import LISTED
from earmark.memory.query import Query
from earmark.memory.store import facts, speakers, turns
from earmark.memory.store.database import Database
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.tables.core import jobs
from earmark.memory.store.tables.persona import briefed
from earmark.memory.tasks.changes import Item, changes
from earmark.memory.voices import introductions
from earmark.results import Task

STEP = "tasks"

_NOT_YET = (careful.STEP, introductions.STEP, fact_step.STEP, STEP)
# More than this many are a backlog of imports, which no reply waits for.
_MOST_QUEUED = 24
_DUE = "due"


def stored(conn: Connection, user: str) -> list[Item]:
    """The open ones, oldest first."""
    return [Item.of(fact) for fact in facts.with_cues(conn, user, [LISTED])]


@dataclass(frozen=True)
class Lists:
    """A household shares its lists, whoever speaks."""

    db: Database
    clock: Clock
    analyser: Analyser

    def before(self, query: Query) -> list[Item]:
        """Blocking. As the query's own turn finds them, with what queued turns will do to them."""
        user = query.profile.user
        queued = select(jobs.c.turn).filter_by(user=user).where(jobs.c.step.in_(_NOT_YET))
        with self.db.read() as conn:
            items = stored(conn, user)
            for asking in turns.by_ids(conn, user, [query.asking_turn or ""]).values():
                items = [item for item in items if item.fact and item.fact.turn != asking.key]
                closed = facts.with_cues(conn, user, [LISTED], "superseded")
                items += [Item.of(fact) for fact in closed if fact.valid_until == asking.at]
            keys = conn.scalars(queued.order_by(jobs.c.key.desc()).limit(_MOST_QUEUED)).all()
            for _, turn in sorted(turns.by_keys(conn, keys).items()):
                if turn.role == "user" and turn.id != query.asking_turn and not turn.heard.doubtful:
                    analysis = self.analyser.analyse(turn.text, earlier_turns.before(conn, turn))
                    items = changes(analysis, items, turn.at).applied_to(items)
        return items

    async def all(self, user: str, name: str | None = None, *, done: bool = False) -> list[Task]:
        """The open ones, or those that are done, oldest first."""

        def read() -> list[Task]:
            with self.db.read() as conn:
                found = facts.with_cues(conn, user, [LISTED], "superseded" if done else "current")
                names = speakers.names(conn, user)
            listed = (_public(fact, names) for fact in found)
            return [task for task in listed if name is None or task.list == name.lower()]

        return await asyncio.to_thread(read)

    async def tick(self, user: str, id: str, *, done: bool = True) -> Task:
        def write() -> Task:
            with self.db.write(user) as tx:
                fact = facts.by_id(tx, user, id)
                if fact is None or not fact.claim.get("listed"):
                    raise NotFound(f"No reminder and no item on a list has the id {id}")
                if done and fact.status == "current":
                    ledger.close(tx, fact, None, "DELETE", self.clock())
                elif not done and fact.status != "current":
                    ledger.reopen(tx, fact)
                return _public(facts.by_keys(tx, [fact.key])[fact.key], speakers.names(tx, user))

        return await runtime.WRITES.run(user, write)

    async def newly_due(self, user: str, now: datetime) -> list[tuple[Item, list[str]]]:
        """Each with the ids of its turns. From now on they count as brought up."""

        def unraised(conn: Connection) -> list[Item]:
            due = {i.fact.key: i for i in stored(conn, user) if i.fact and _is_due(i, now)}
            raised = select(briefed.c.fact).filter_by(occasion=_DUE).where(briefed.c.fact.in_(due))
            return [
                due[key] for key in sorted(due.keys() - {*(conn.scalars(raised) if due else ())})
            ]

        def any_due() -> bool:
            with self.db.read() as conn:
                return bool(unraised(conn))

        def claim() -> list[tuple[Item, list[str]]]:
            with self.db.write(user) as tx:
                found = [item.fact for item in unraised(tx) if item.fact]
                for fact in found:
                    tx.execute(insert(briefed).values(user=user, fact=fact.key, occasion=_DUE))
                shown = facts.memories(tx, found, speakers.Names())
            return [(Item.of(fact), shown[fact.key].turn_ids) for fact in found]

        return await runtime.LIVE.run(user, claim) if await asyncio.to_thread(any_due) else []


def _is_due(item: Item, now: datetime) -> bool:
    """One with no hour is due all day, unless that is the day on which it was asked for."""
    if item.due is None or item.due != now.date():
        return item.due is not None and item.due < now.date()
    hour = times.time_of_day(item.words, item.said_at if item.due == item.said_at.date() else None)
    return hour <= now.time() if hour else item.said_at.date() < item.due


def _public(fact: StoredFact, names: speakers.Names) -> Task:
    item = Item.of(fact)
    return Task(
        id=fact.id,
        text=item.words,
        list=item.list_name,
        speaker=names[fact.speaker],
        due=item.due,
        done=fact.status != "current",
    )
