"""Connections to the record, and its migrations."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path
from typing import Protocol

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection
from sqlalchemy.exc import DBAPIError

from earmark.errors import Unavailable
from earmark.memory.store.sqlite import Sqlite


class Backend(Protocol):
    """What differs between SQL engines. `Database` says what the shared methods promise."""

    name: str
    shared: bool

    def format(self) -> str | None:
        """The last migration, if there has been one."""

    def prepare(self) -> None:
        """Called once the format is known to be ours, before the first write."""

    def read(self) -> AbstractContextManager[Connection]: ...

    def write(self, user: str | None) -> AbstractContextManager[Connection]: ...

    def alone(self, task: str) -> AbstractContextManager[object]: ...

    def scrub(self) -> None: ...

    def empty_log(self) -> bool: ...

    def close(self) -> None: ...


class Database:
    """A SQLite file, or PostgreSQL at a URL. Blocking, and safe to use from any thread."""

    def __init__(self, where: Path | str) -> None:
        self._backend = _backend(where)
        self.name = self._backend.name
        """Where it is, without a password."""
        self.shared = self._backend.shared
        """Whether other processes may have it open too."""
        self.write_failure: str | None = None
        """Why the engine last refused a write. The health check clears it."""
        try:
            self._migrate()
        except BaseException:
            self.close()
            raise

    def read(self) -> AbstractContextManager[Connection]:
        """A consistent view of the record."""
        return self._backend.read()

    @contextmanager
    def write(self, user: str | None = None) -> Iterator[Connection]:
        """A transaction that is on disk when the block ends. Not re-entrant.

        Meanwhile no thread or process writes this user's rows. With no user, none writes at all.
        """
        try:
            with self._backend.write(user) as tx:
                yield tx
        except Unavailable as error:
            if isinstance(error.__cause__, DBAPIError):
                self.write_failure = str(error)
            raise

    def alone(self, task: str) -> AbstractContextManager[object]:
        """Keeps other processes from the same task for some seconds, and holds up no write."""
        return self._backend.alone(task)

    def scrub(self) -> None:
        """Leave no byte of what was just erased, as far as the engine allows."""
        self._backend.scrub()

    def empty_log(self) -> bool:
        """One try at `scrub`, which waits for nothing. False if a reader was in the way."""
        return self._backend.empty_log()

    def close(self) -> None:
        self._backend.close()

    def _migrate(self) -> None:
        config, known, current = _formats(self._backend)
        self._backend.prepare()
        if current != known[0]:
            # Of servers that start together, all but the first find nothing left to do.
            with self.write() as connection:
                config.attributes["connection"] = connection
                command.upgrade(config, "head")


def inspect(where: Path | str) -> str | None:
    """The record's format, or None if it is yet to be made. Raises if it is not ours to open."""
    with closing(_backend(where)) as backend:
        return _formats(backend)[2]


def _formats(backend: Backend) -> tuple[Config, list[str], str | None]:
    """The migrations, their names from the newest down, and the last that this record had."""
    config = Config()
    config.set_main_option("script_location", "earmark.memory.store:migrations")
    known = [script.revision for script in ScriptDirectory.from_config(config).walk_revisions()]
    current = backend.format()
    if current is not None and current not in known:
        raise Unavailable(
            f"{backend.name} was written by a newer Earmark (format {current}) and was left "
            "untouched. Upgrade Earmark to open it."
        )
    return config, known, current


def _backend(where: Path | str) -> Backend:
    if isinstance(where, Path):
        return Sqlite(where)
    try:
        from earmark.memory.store.postgres import Postgres
    except ImportError as error:
        raise Unavailable(
            f"EARMARK_DATABASE_URL needs the postgres extra ({error}): pip install '.[postgres]'"
        ) from error
    return Postgres(where)
