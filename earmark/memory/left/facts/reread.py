"""Draws facts again from stored turns with today's reader, keeping corrections and erasures."""

import asyncio
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection, delete, select

from earmark import runtime
from earmark.errors import NotFound
from earmark.memory.background.steps import Commit, TurnStep
from earmark.memory.left.facts import ledger
from earmark.memory.left.facts.ledger import Entry
from earmark.memory.left.facts.neighbours import LISTED
from earmark.memory.left.facts.quotes import MARKER
from earmark.memory.left.facts.step import EARLIER_TURNS, FactStep
from earmark.memory.store import facts, turns, users
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.tables import core
from earmark.memory.store.tables.facts import fact_cues, fact_sources
from earmark.memory.store.tables.facts import facts as table
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Defaults, Profile
from earmark.results import Reread


@dataclass(frozen=True)
class Rereader:
    """One transaction a turn, so it can be stopped and run again at any point."""

    step: FactStep
    entities: TurnStep
    defaults: Defaults

    async def reread(self, user: str) -> Reread:
        done = await self._pass(user)
        if done.removed:
            # What a misread fact had superseded is current again, and may have a true successor.
            again = await self._pass(user)
            done.added += again.added
            done.removed += again.removed
        await runtime.INDEXING.run(user, self.step.search.catch_up, user)
        return done

    async def _pass(self, user: str) -> Reread:
        done = Reread()
        for key in await asyncio.to_thread(self._turns, user, done):
            turn, profile, stored = await asyncio.to_thread(self._load, user, key)
            if turn and turn.role == "assistant":
                await self._commit(turn, await self.step.prepare(turn, profile))
                continue
            entries = await self.step.entries(turn, profile, stored) if turn else None
            if (
                turn is None
                or entries is None
                or not await self._commit(
                    turn, partial(_swap, turn=turn, stored=stored, entries=entries), stored
                )
            ):
                done.left += 1
                continue
            await self._commit(turn, await self.entities.prepare(turn, profile))
            kept = {entry.repeats.key for entry in entries if entry.repeats}
            done.turns += 1
            done.added += sum(entry.repeats is None for entry in entries)
            done.removed += sum(fact.key not in kept for fact in stored)
        return done

    def _turns(self, user: str, done: Reread) -> list[int]:
        """The keys of those that can be read again, in the order said. Counts the others."""
        said = core.turns.c
        rows = select(said.key, said.session, said.role, said.text.contains(MARKER))
        with self.step.db.read() as conn:
            everything = conn.execute(rows.filter_by(user=user).order_by(said.at, said.key)).all()
            settled = _settled(conn, user, has_model=self.step.model is not None)
        if not everything:
            raise NotFound(f"The user {user} has no turns to read")
        # What is left of an erased passage would be misread, and so would a "she" that follows it.
        gaps: dict[str, deque[bool]] = defaultdict(lambda: deque(maxlen=EARLIER_TURNS + 1))
        keys = []
        for key, session, role, blanked in everything:
            gaps[session].append(blanked)
            if key in settled or any(gaps[session]):
                done.left += role == "user"
            else:
                keys.append(key)
        return keys

    def _load(self, user: str, key: int) -> tuple[StoredTurn | None, Profile, list[StoredFact]]:
        """No turn, if it was erased or corrected since the rereading began."""
        with self.step.db.read() as conn:
            turn, stored = turns.by_keys(conn, [key]).get(key), facts.of_turn(conn, key)
            touched = (
                turn is None or MARKER in turn.text or any(f.written_by == "edit" for f in stored)
            )
            return None if touched else turn, users.profile(conn, user, self.defaults), stored

    async def _commit(
        self, turn: StoredTurn, commit: Commit | None, stored: list[StoredFact] | None = None
    ) -> bool:
        """False if the turn, or its `stored` facts, changed while the models ran."""

        def write() -> bool:
            with self.step.db.write(turn.user) as tx:
                same = turns.by_keys(tx, [turn.key]).get(turn.key) == turn
                same = same and stored in (None, facts.of_turn(tx, turn.key))
                if same and commit:
                    commit(tx)
                return same

        return await runtime.WRITES.run(turn.user, write) if commit else True


def _settled(conn: Connection, user: str, has_model: bool) -> set[int]:
    """Turns that are still queued, or whose facts hold something that no reading gives back."""
    closed_by_erased = (table.c.status == "superseded") & table.c.superseded_by.is_(None)
    by_others = table.c.written_by.not_in(["local", "model"] if has_model else ["local"])
    sources = select(fact_sources.c.turn).join(table, table.c.key == fact_sources.c.fact)
    listed = table.c.key.in_(select(fact_cues.c.fact).filter_by(user=user, cue=LISTED))
    kept = closed_by_erased | by_others | listed | (fact_sources.c.relation == facts.CORRECTED)
    queued = select(core.jobs.c.turn).filter_by(user=user)
    return {*conn.scalars(sources.where(table.c.user == user, kept)), *conn.scalars(queued)}


def _swap(tx: Connection, turn: StoredTurn, stored: list[StoredFact], entries: list[Entry]) -> None:
    kept = {entry.repeats.key: entry for entry in entries if entry.repeats}
    for older in ledger.closed_by(tx, stored, turn.at):
        ledger.reopen(tx, older)
    for fact in stored:
        if fact.key in kept:
            ledger.set_claim(tx, fact, kept[fact.key].claim)
        else:
            ledger.withdraw(tx, fact, heir=fact.superseded_by)
    begun = fact_sources.c.fact.in_(kept) & (fact_sources.c.relation == facts.BEGUN)
    tx.execute(delete(fact_sources).where((fact_sources.c.turn == turn.key) | begun))
    ledger.record(tx, turn, entries)
