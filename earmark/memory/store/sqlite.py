"""The record as a SQLite file, for one process."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event
from sqlalchemy.exc import DBAPIError, IntegrityError

from earmark.errors import Unavailable

_BUSY_TIMEOUT_S = 30
_EMPTY_LOG = "PRAGMA wal_checkpoint(TRUNCATE)"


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
        self._writer = threading.Lock()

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
        # A process that was killed may have erased something and not yet scrubbed.
        self._maintain(_EMPTY_LOG)

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    @contextmanager
    def write(self, user: str | None) -> Iterator[Connection]:
        with self._writer, self._transaction("BEGIN IMMEDIATE") as connection:
            yield connection

    def alone(self, task: str) -> AbstractContextManager[object]:
        return nullcontext()

    def scrub(self) -> None:
        """Writers wait meanwhile, and readers do not.

        `secure_delete` zeroes a deleted row, but not the copies that SQLite left behind when it
        moved that row between pages. Only rewriting the file removes those.
        """
        try:
            # Emptying the log first does most of the job even on a disk too full for the rest.
            busy = self._maintain(_EMPTY_LOG) or self._maintain("VACUUM", _EMPTY_LOG)
        except Unavailable as error:
            raise Unavailable(f"The data is erased, but traces may remain. {error}") from error
        if busy:
            raise Unavailable(
                f"The data is erased, but another program is reading {self._path}, so a copy "
                "stays in its write-ahead log until that program lets go."
            )

    def empty_log(self) -> bool:
        """Waits for no reader, since a live turn may be waiting to write."""
        with self._writer, self._explained(), self._engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA busy_timeout=0")
            try:
                return not connection.exec_driver_sql(_EMPTY_LOG).scalar()
            finally:
                connection.exec_driver_sql(f"PRAGMA busy_timeout={_BUSY_TIMEOUT_S * 1000}")

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self._explained(), self._engine.begin() as connection:
            connection.exec_driver_sql(begin)
            yield connection

    def _maintain(self, *statements: str) -> bool:
        """Whether a reader kept the log from being emptied by the last statement."""
        with self._writer, self._explained(), self._engine.connect() as connection:
            for statement in statements:
                result = connection.exec_driver_sql(statement)
            return bool(result.scalar())

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise
        except DBAPIError as error:
            raise Unavailable(f"The database {self._path} failed: {error.orig}") from error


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
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")


def read_only(path: Path) -> closing[sqlite3.Connection]:
    # Only a log that is in use, or that a killed process left, takes a file beside it to read.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True))
