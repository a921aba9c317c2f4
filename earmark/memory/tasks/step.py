"""The background step that puts what a turn asks for on the lists, or takes it off."""

import asyncio
from dataclasses import dataclass
from functools import partial

from sqlalchemy import Connection

from earmark.language.analysis import Analyser
from earmark.language.statements import Statement
from earmark.memory import earlier_turns
from earmark.memory.background.steps import Commit
from earmark.memory.left.facts import ledger
from earmark.memory.left.facts.claims import Claim, times
from earmark.memory.store import facts
from earmark.memory.store.database import Database
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile
from earmark.memory.tasks import lists
from earmark.memory.tasks.changes import Changes, Item, changes


@dataclass(frozen=True)
class TaskStep:
    db: Database
    analyser: Analyser

    async def prepare(self, turn: StoredTurn, profile: Profile) -> Commit | None:
        if turn.role == "assistant" or turn.heard.doubtful or profile.language != "en":
            return None
        found = await asyncio.to_thread(self._changes, turn)
        return partial(_record, turn=turn, found=found) if found.added or found.done else None

    def _changes(self, turn: StoredTurn) -> Changes:
        with self.db.read() as conn:
            # A turn is read again once its voice has a name.
            if any(fact.claim.get("listed") for fact in facts.of_turn(conn, turn.key)):
                return Changes([])
            items = [item for item in lists.stored(conn, turn.user) if item.said_at <= turn.at]
            analysis = self.analyser.analyse(turn.text, earlier_turns.before(conn, turn))
        return changes(analysis, items, turn.at)


def _record(tx: Connection, turn: StoredTurn, found: Changes) -> None:
    ledger.record(tx, turn, [_entry(item, turn) for item in found.added if item not in found.done])
    for item in found.done:
        if item.fact:
            ledger.close(tx, item.fact, None, "DELETE", turn.at)


def _entry(item: Item, turn: StoredTurn) -> ledger.Entry:
    claim = Claim(
        said_on=turn.at.date(),
        words=item.gist,
        things=item.gist,
        clock=times.clock(item.text),
        mode="future",
        listed=item.list_name,
    )
    start = turn.text.find(item.words, item.span[0])
    # So that erasing one of several items leaves the others' words.
    span = (start, start + len(item.words)) if start >= 0 else item.span
    return ledger.Entry(Statement(item.text, [span], item.due), claim, "local")
