"""The record as a SQLite file, for one process."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError, IntegrityError

from earmark.errors import Unavailable
from earmark.memory.store.fair_lock import FairLock
from earmark.memory.store.sweeper import Sweeper

log = logging.getLogger(__name__)

_BUSY_TIMEOUT_S = 30
_LOG_BYTES = 4 << 20
"""A longer write-ahead log is checkpointed. SQLite's own default is about the same."""
_RETRY_S = 0.005
_PRAGMAS = (
    "journal_mode=WAL",
    "synchronous=FULL",
    "foreign_keys=ON",
    "secure_delete=ON",
    # Sorts and statement journals would otherwise spill into the system's temporary folder.
    "temp_store=MEMORY",
    # Checkpoints are made here, so that none escapes the sweeper.
    "wal_autocheckpoint=0",
    f"journal_size_limit={_LOG_BYTES}",
)


class Sqlite:
    shared = False

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = path
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _BUSY_TIMEOUT_S},
            pool_size=8,
            max_overflow=-1,
            # The connection that was used last has the pages and statements in its cache.
            pool_use_lifo=True,
            # Parameters are people's words, and errors end up in logs.
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure)
        # SQLite makes a second writer poll. A lock hands over at once.
        self._writer = FairLock()
        self._log: _Log | None = None
        self._scrub_owed = False

    def format(self) -> str | None:
        """Read without changing a byte in the folder, if at all possible."""
        path = self._path
        if not path.exists():
            return None
        try:
            with read_only(path) as file:
                tables = file.execute("SELECT name FROM sqlite_master").fetchall()
                if ("alembic_version",) not in tables:
                    return None
                row = file.execute("SELECT version_num FROM alembic_version").fetchone()
        except sqlite3.Error as error:
            raise Unavailable(
                f"The database {path} cannot be read ({error}) and was left untouched. "
                "If it is damaged, restore a backup."
            ) from error
        return str(row[0]) if row else None

    def prepare(self) -> None:
        _make_private(self._path)
        with self._explained():
            self._log = _Log(self._path)
        # A process that was killed may have erased something and not yet scrubbed.
        self._tidy(empty=True)

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    @contextmanager
    def write(self, user: str | None) -> Iterator[Connection]:
        with self._writer:
            with self._transaction("BEGIN IMMEDIATE") as connection:
                yield connection
            if self._log and (self._scrub_owed or self._log.is_long()):
                self._tidy(empty=self._scrub_owed)

    def alone(self, task: str) -> AbstractContextManager[object]:
        return nullcontext()

    def scrub(self) -> None:
        """Waits for readers of the old rows, and lets writers through meanwhile."""
        deadline = time.monotonic() + _BUSY_TIMEOUT_S
        try:
            while not self.empty_log():
                if time.monotonic() > deadline:
                    raise Unavailable(
                        f"Another program is reading {self._path}, so a copy stays in its "
                        "write-ahead log until that program lets go."
                    )
                time.sleep(_RETRY_S)
        except Unavailable as error:
            raise Unavailable(f"The data is erased, but traces may remain. {error}") from error

    def empty_log(self) -> bool:
        with self._writer:
            return self._checkpoint(empty=True)

    def close(self) -> None:
        with self._writer:
            swept = self._log is not None and self._tidy(empty=True)
            self._engine.dispose()
            if self._log:
                self._log.close(swept=swept)
            self._log = None

    def _checkpoint(self, *, empty: bool) -> bool:
        if self._log is None:
            raise Unavailable(f"The database {self._path} has been closed.")
        # A scrub that fails is tried again after every write.
        self._scrub_owed |= empty
        with self._explained():
            done = self._log.checkpoint(empty=empty)
        self._scrub_owed &= not done
        return done

    def _tidy(self, *, empty: bool) -> bool:
        """What was committed is safe in the log, so a failure here is not the caller's."""
        try:
            return self._checkpoint(empty=empty)
        except Unavailable as error:
            log.warning("A checkpoint is put off. %s", error)
            return False

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._explained(), self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise Unavailable(f"The database {self._path} failed: {error.orig}") from error
        except sqlite3.Error as error:
            raise Unavailable(f"The database {self._path} failed: {error}") from error


class _Log:
    """Checkpoints the write-ahead log. It never waits, since its caller holds up every writer."""

    def __init__(self, path: Path) -> None:
        self._file = path.with_name(f"{path.name}-wal")
        with _as_sqlite_error():
            self._sweeper = Sweeper(path)
        # Neither ever writes a page, so neither can bring one back from its cache.
        self._guard, self._checkpointer = (
            sqlite3.connect(path, timeout=0, check_same_thread=False) for _ in range(2)
        )
        for connection in (self._guard, self._checkpointer):
            _configure(connection, None)

    def is_long(self) -> bool:
        return self._file.exists() and self._file.stat().st_size > _LOG_BYTES

    def checkpoint(self, *, empty: bool) -> bool:
        """False if a reader, or another program, was in the way."""
        # With the write lock taken and the log copied, no other program can change the file.
        try:
            self._guard.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            return False
        try:
            busy, frames, copied = self._run("PASSIVE")
            if busy or copied < frames:
                return False
            with _as_sqlite_error():
                self._sweeper.sweep(frames)
                if empty:
                    self._sweeper.sync()
        finally:
            self._guard.rollback()
        # Emptying the log also makes every connection drop its cache of unswept pages.
        return not (empty and self._run("TRUNCATE")[0])

    def close(self, *, swept: bool) -> None:
        self._guard.close()
        self._checkpointer.close()
        self._sweeper.close(swept=swept)

    def _run(self, mode: str) -> tuple[int, int, int]:
        busy, frames, copied = self._checkpointer.execute(
            f"PRAGMA wal_checkpoint({mode})"
        ).fetchone()
        return busy, frames, copied


@contextmanager
def _as_sqlite_error() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise sqlite3.OperationalError(error.strerror or str(error)) from error


def _make_private(path: Path) -> None:
    """SQLite gives the files beside it the same mode. A restored backup may have lost it."""
    try:
        if not path.exists():
            path.touch(mode=0o600)
        elif path.stat().st_mode & 0o007:
            path.chmod(0o600)
    except OSError as error:
        raise Unavailable(f"Cannot use {path}: {error.strerror}") from error


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    # The driver would begin transactions late, and not at all for reads and schema changes.
    connection.isolation_level = None
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def read_only(path: Path) -> closing[sqlite3.Connection]:
    # Only a log that is in use, or that a killed process left, takes a file beside it to read.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True))
