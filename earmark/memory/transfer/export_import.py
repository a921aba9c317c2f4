"""Exports a user, and imports a document into a user who has no data."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Table, delete, insert, select
from sqlalchemy.exc import IntegrityError

from earmark import runtime
from earmark.clock import Clock
from earmark.errors import Conflict, InvalidInput
from earmark.memory import consent
from earmark.memory.query import Search
from earmark.memory.store import changes, speakers
from earmark.memory.store.database import Database
from earmark.memory.store.tables import core, voices
from earmark.memory.transfer import document
from earmark.memory.transfer.checks import check
from earmark.memory.transfer.document import TABLES, Row, target
from earmark.memory.transfer.narrowing import narrow
from earmark.memory.working import replies
from earmark.results import Imported

# For each table, the new key of each row by its old one.
Keys = dict[str, dict[int, int]]

_FRESH_JOB = {"attempts": 0, "retry_at": None, "error": None}


@dataclass
class Transfer:
    db: Database
    clock: Clock
    search: Search
    wake: Callable[[str], None]
    turn_steps: Collection[str]
    close_steps: Collection[str]

    async def export(self, user: str) -> bytes:
        """One moment's state, pending work included. An unknown user gives an empty document."""
        return await asyncio.to_thread(self._export, user)

    async def restore(self, user: str, data: bytes) -> Imported:
        """All or nothing."""
        imported = await runtime.WRITES.run(user, self._restore, user, data)
        self.wake(user)
        return imported

    def _export(self, user: str) -> bytes:
        keys: Keys = {}
        rows: dict[str, list[Row]] = {}
        with self.db.read() as conn:
            found = conn.execute(select(core.users).filter_by(id=user)).mappings().first()
            for table in TABLES:
                query = select(table).filter_by(user=user).order_by(table.c.key)
                rows[table.name] = [dict(row) for row in conn.execute(query).mappings()]
                # Numbered afresh: the folder's own keys would tell how busy other users are.
                keys[table.name] = {row["key"]: n for n, row in enumerate(rows[table.name], 1)}
        for table in TABLES:
            for row in _repointed(table, rows[table.name], keys):
                row["key"] = keys[table.name][row["key"]]
                del row["user"]
        for entry in rows["feed"]:
            del entry["unsent"]
        settings = {name: value for name, value in (found or {}).items() if name != "id"}
        return document.write(user, self.clock(), settings, rows)

    def _restore(self, user: str, data: bytes) -> Imported:
        with self.db.read() as conn:
            _require_empty(conn, user)
        settings, rows = document.read(data)
        check(rows, self.turn_steps, self.close_steps)
        if not any(row["id"] == speakers.DEFAULT for row in rows["speakers"]):
            rows["speakers"].insert(0, {"key": None, "id": speakers.DEFAULT, "name": None})
        for job in rows["jobs"]:
            job.update(_FRESH_JOB)
        for entry in rows["feed"]:
            entry["unsent"] = False
        with self.db.write(user) as tx:
            _require_empty(tx, user)
            warnings = narrow(settings, rows, consent.stored(tx, user))
            tx.execute(delete(core.users).filter_by(id=user))
            tx.execute(insert(core.users).values(id=user, **settings))
            keys: Keys = {}
            for table in _insertion_order():
                keys[table.name] = _insert(
                    tx, table, user, _repointed(table, rows[table.name], keys)
                )
            prompts = zip(keys["reply_prompts"].values(), rows["reply_prompts"], strict=True)
            replies.link(tx, dict(prompts))
            # Whatever follows the log starts again from the record.
            changes.record(tx, user, changes.USER_ERASED, [0])
            changes.record(tx, user, changes.TURN, keys["turns"].values())
            changes.record(tx, user, changes.FACT, keys["facts"].values())
        self.search.catch_up(user)
        return Imported(
            id=user, turns=len(rows["turns"]), facts=len(rows["facts"]), warnings=warnings
        )


def _require_empty(conn: Connection, user: str) -> None:
    """Settings, and a conversation in which nothing was said, give way to an import."""
    for table in (core.turns, voices.voiceprints, voices.taught_sounds):
        if conn.execute(select(table.c.key).filter_by(user=user).limit(1)).first():
            raise Conflict("This user already has data. Import into another, or erase them first.")


def _insertion_order() -> list[Table]:
    ordered: list[Table] = []

    def place(table: Table) -> None:
        if table not in ordered:
            needed = {target(column) for column in table.c}
            for other in TABLES:
                if other.name in needed:
                    place(other)
            ordered.append(table)

    for table in TABLES:
        place(table)
    return ordered


def _repointed(table: Table, rows: list[Row], keys: Keys) -> list[Row]:
    for column in table.c:
        if pointed_at := target(column):
            for row in rows:
                row[column.name] = _new_keys(row[column.name], keys[pointed_at])
    return rows


def _new_keys(old: Any, new: dict[int, int]) -> int | list[int] | None:
    return [new[key] for key in old if key in new] if isinstance(old, list) else new.get(old)


def _insert(tx: Connection, table: Table, user: str, rows: list[Row]) -> dict[int, int]:
    old = [row.pop("key") for row in rows]
    try:
        if rows:
            tx.execute(insert(table), [row | {"user": user} for row in rows])
    except IntegrityError as error:
        cause = str(error.orig).partition("\n")[0]  # PostgreSQL goes on to quote the row.
        raise InvalidInput(f"This is not a valid export: {table.name}: {cause}") from error
    # Keys rise in the order of insertion, and the user had no rows before.
    new = tx.scalars(select(table.c.key).filter_by(user=user).order_by(table.c.key))
    return {before: after for before, after in zip(old, new, strict=True) if before is not None}
