"""Every entry, each user's term statistics, and how far each user's changes have been followed.

It is a file beside the shard and not part of the record: a search that has to catch up first must
not queue for the record's one writer, nor wait for a sync.
"""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from earmark.errors import Unavailable
from earmark.memory.store.index.entry import Entry

_SCHEMA = f"""
PRAGMA page_size=16384;
PRAGMA journal_mode=WAL;
PRAGMA synchronous=NORMAL;
PRAGMA secure_delete=ON;
PRAGMA temp_store=MEMORY;
PRAGMA wal_autocheckpoint=256;
BEGIN;
CREATE TABLE IF NOT EXISTS source (name);
CREATE TABLE IF NOT EXISTS cursors (owner INTEGER PRIMARY KEY, seq, language);
CREATE TABLE IF NOT EXISTS terms (owner, term, entries, PRIMARY KEY (owner, term)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS entries (point INTEGER PRIMARY KEY, {", ".join(Entry._fields[1:])});
CREATE INDEX IF NOT EXISTS of_owner ON entries (owner);
CREATE INDEX IF NOT EXISTS in_order ON entries (owner, session, at, turn) WHERE point & 1 = 0;
COMMIT;
"""
_LISTED = "(SELECT value FROM json_each(?))"
_BESIDE = """(
    SELECT json_group_array(turn) FROM (
        SELECT turn FROM entries INDEXED BY in_order
        WHERE point & 1 = 0 AND owner = this.owner AND session = this.session
            AND (at, turn) {side} (this.at, this.turn)
        ORDER BY at {way}, turn {way} LIMIT :reach
    )
)"""
_NEIGHBOURS = f"""
SELECT turn, {_BESIDE.format(side="<", way="DESC")}, {_BESIDE.format(side=">", way="ASC")}
FROM entries AS this WHERE point IN (SELECT value * 2 FROM json_each(:turns))
"""
_COUNT = """
INSERT INTO terms VALUES (?, ?, ?)
ON CONFLICT (owner, term) DO UPDATE SET entries = entries + excluded.entries
"""
# No hash is negative, so this term's count is free to hold how many entries a user has.
_ANY_TERM = -1


class Cursor(NamedTuple):
    seq: int
    language: str
    """The language in which the user's words were stemmed."""


class Neighbours(NamedTuple):
    """Keys of the turns around one in its conversation, nearest first."""

    before: list[int]
    after: list[int]


class Frequencies(NamedTuple):
    entries: int
    holding: dict[int, int]
    """How many of them hold each term."""


class Catalog:
    """One thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._reporting():
            self._db = sqlite3.connect(path, timeout=30, check_same_thread=False)
            try:
                self._db.executescript(_SCHEMA)
            except sqlite3.Error:
                self._db.close()
                raise

    def claim(self, source: str) -> bool:
        """Whether it was built from `source`, which an empty catalog is from now on."""
        with self.transaction():
            if not self._rows("SELECT name FROM source"):
                self._db.execute("INSERT INTO source VALUES (?)", [source])
        return self._rows("SELECT name FROM source") == [(source,)]

    def is_sound(self) -> bool:
        return self._rows("PRAGMA quick_check(1)") == [("ok",)]

    def cursors(self) -> dict[int, int]:
        return dict(self._rows("SELECT owner, seq FROM cursors"))

    def cursor(self, owner: int) -> Cursor | None:
        rows = self._rows("SELECT seq, language FROM cursors WHERE owner = ?", [owner])
        return Cursor(*rows[0]) if rows else None

    def entries(self, points: Collection[int]) -> list[Entry]:
        query = f"SELECT * FROM entries WHERE point IN {_LISTED}"
        return list(map(Entry._make, self._rows(query, [json.dumps(list(points))])))

    def batches(self, size: int = 256) -> Iterator[list[Entry]]:
        """Every entry, without holding a transaction open."""
        query = "SELECT * FROM entries WHERE point > ? ORDER BY point LIMIT ?"
        after = -1
        while batch := list(map(Entry._make, self._rows(query, [after, size]))):
            yield batch
            after = batch[-1].point

    def points(self, owner: int, limit: int = -1) -> list[int]:
        query = "SELECT point FROM entries WHERE owner = ? LIMIT ?"
        return [point for (point,) in self._rows(query, [owner, limit])]

    def neighbours(self, turns: Collection[int], reach: int) -> dict[int, Neighbours]:
        rows = self._rows(_NEIGHBOURS, {"turns": json.dumps(list(turns)), "reach": reach})
        return {turn: Neighbours(json.loads(back), json.loads(on)) for turn, back, on in rows}

    def frequencies(self, owner: int, terms: Collection[int]) -> Frequencies:
        query = f"SELECT term, entries FROM terms WHERE owner = ? AND term IN {_LISTED}"
        holding = dict(self._rows(query, [owner, json.dumps([_ANY_TERM, *terms])]))
        return Frequencies(holding.pop(_ANY_TERM, 0), holding)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._reporting(), self._db:
            yield

    def replace(self, owner: int, old: Sequence[Entry], new: Sequence[Entry]) -> None:
        counts = Counter(term for entry in new for term in (_ANY_TERM, *entry.distinct_terms()))
        counts.subtract(term for entry in old for term in (_ANY_TERM, *entry.distinct_terms()))
        run = self._db.executemany
        run("DELETE FROM entries WHERE point = ?", [(entry.point,) for entry in old])
        run(f"INSERT INTO entries VALUES ({', '.join('?' * len(Entry._fields))})", new)
        run(_COUNT, [(owner, term, count) for term, count in counts.items() if count])
        fewer = [(owner, term) for term, count in counts.items() if count < 0]
        run("DELETE FROM terms WHERE owner = ? AND term = ? AND entries = 0", fewer)

    def move_cursor(self, owner: int, cursor: Cursor) -> None:
        self._db.execute("REPLACE INTO cursors VALUES (?, ?, ?)", [owner, *cursor])

    def scrub(self) -> None:
        """Empty the write-ahead log, which still holds what was just deleted."""
        self._rows("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self._db.close()

    def _rows(self, query: str, parameters: Any = ()) -> list[Any]:
        with self._reporting():
            return self._db.execute(query, parameters).fetchall()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise Unavailable(
                f"The index {self.path} failed: {error}. Check the disk space, or run "
                "`earmark reindex`."
            ) from error
