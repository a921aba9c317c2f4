"""Expires turns that are older than the retention period, with all that rests on them alone.

Unlike erasure it leaves newer turns alone, and a fact that was said again since stays.
"""

import asyncio
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import Connection, delete, exists, select, update

from earmark import runtime
from earmark.clock import Clock
from earmark.memory.erasure import apply
from earmark.memory.erasure.eraser import Eraser
from earmark.memory.erasure.plan import Batch, Cut
from earmark.memory.store import facts, turns
from earmark.memory.store.tables import core, metadata
from earmark.memory.store.tables.facts import fact_sources
from earmark.memory.store.tables.facts import facts as fact_table
from earmark.memory.store.tables.graph import links

_EVERY = timedelta(hours=1)
# Turns in one transaction, so that live conversations get to write in between.
_BATCH = 25


@dataclass
class Retention:
    eraser: Eraser
    clock: Clock
    days: float | None
    _due: datetime | None = None

    async def expire_if_due(self) -> None:
        now = self.clock()
        if self.days is not None and (self._due is None or now >= self._due):
            period = timedelta(days=self.days)
            await self.expire(now - period)
            self._due = now + min(_EVERY, period / 10)

    async def expire(self, before: datetime) -> None:
        changed = False
        for user in await asyncio.to_thread(self._users, before):
            while await runtime.WRITES.run(user, self._expire_some, user, before):
                changed = True
        if changed:
            await runtime.WRITES.run("", self.eraser.db.scrub)

    def _users(self, before: datetime) -> list[str]:
        # A conversation began with its earliest turn.
        query = select(core.sessions.c.user).where(core.sessions.c.started_at < before)
        with self.eraser.db.read() as conn:
            return list(conn.scalars(query.distinct()))

    def _expire_some(self, user: str, before: datetime) -> bool:
        """Whether there was anything."""
        old = select(core.turns.c.key).filter_by(user=user, erased=False)
        with self.eraser.db.write(user) as tx:
            keys = tx.scalars(old.where(core.turns.c.at < before).limit(_BATCH)).all()
            if keys:
                self._blank(tx, user, list(keys), before)
            changed = bool(keys) or _drop_conversations(tx, user, before)
        if changed:
            self.eraser.search.catch_up(user)
        return changed

    def _blank(self, tx: Connection, user: str, keys: list[int], before: datetime) -> None:
        drawn = facts.where(tx, fact_table.c.turn.in_(keys))
        doomed = [fact for fact in drawn if not _move_to_later_turn(tx, fact.key, before)]
        said = turns.by_keys(tx, keys).values()
        batch = Batch(
            cuts=[Cut.of(turn) for turn in said],
            touched=[turn.id for turn in said],
            facts=[fact.key for fact in doomed],
        )
        apply.erase(tx, user, batch, self.eraser.steps.graph)


def _move_to_later_turn(tx: Connection, fact: int, before: datetime) -> bool:
    """Rest a fact on the first turn that confirms it and has not expired, if there is one."""
    said = core.turns.c
    later = tx.execute(
        select(said.key, said.at, said.utc_offset_s)
        .join(fact_sources, fact_sources.c.turn == said.key)
        .where(fact_sources.c.fact == fact, said.role == "user", said.at >= before, ~said.erased)
        .order_by(said.at)
    ).first()
    if later:
        moved = {"turn": later.key, "said_at": later.at, "utc_offset_s": later.utc_offset_s}
        tx.execute(update(fact_table).filter_by(key=fact).values(moved))
        tx.execute(update(links).filter_by(fact=fact).values(turn=later.key))
    return later is not None


def _drop_conversations(tx: Connection, user: str, before: datetime) -> bool:
    """Markers stay while a conversation lasts, because its context revisions point at them."""
    session, said = core.sessions.c, core.turns.c
    lasting = exists().where(said.user == user, said.session == session.id, said.at >= before)
    over = (session.user == user) & (session.started_at < before) & ~lasting
    ids: Collection[str] = tx.scalars(select(session.id).where(over).limit(_BATCH)).all()
    for table in reversed(metadata.sorted_tables):
        if ids and "session" in table.c:
            tx.execute(delete(table).filter_by(user=user).where(table.c.session.in_(ids)))
    tx.execute(delete(core.sessions).filter_by(user=user).where(session.id.in_(ids)))
    return bool(ids)
