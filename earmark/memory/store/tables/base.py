"""What every table is built from."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Dialect,
    ForeignKey,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    bindparam,
)
from sqlalchemy.schema import SchemaItem

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)

Key = BigInteger().with_variant(Integer, "sqlite")

Value = TypeVar("Value")

_IN_A_STATEMENT = 500
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Instant(TypeDecorator[datetime]):
    """An aware time, kept as microseconds since 1970 so that every engine orders it alike."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else (value - _EPOCH) // _MICROSECOND

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else _EPOCH + value * _MICROSECOND


def among(column: ColumnElement[Any], parameter: str) -> ColumnElement[bool]:
    """For a statement that is built once, since building one costs more than running it."""
    return column.in_(bindparam(parameter, expanding=True))


def in_chunks(values: Iterable[Value], size: int = _IN_A_STATEMENT) -> Iterator[list[Value]]:
    """A statement takes only so many parameters."""
    rest = iter(values)
    while chunk := list(islice(rest, size)):
        yield chunk


def newer(table: Table, user: str, key: int | None) -> ColumnElement[bool]:
    """The user's rows, or with a `key` those that were added after it."""
    if key is None:
        return table.c.user == user
    # Adding "" keeps SQLite from reading all the user's rows through the index on `user`.
    return (table.c.key > key) & (table.c.user + "" == user)


def user_table(name: str, *items: SchemaItem) -> Table:
    """A table of one user's data: rows go with their user, and a `key` is never used twice."""
    return Table(
        name,
        metadata,
        Column("key", Key, primary_key=True),
        Column("user", Text, ForeignKey("users.id", ondelete="CASCADE"), nullable=False),
        *items,
        sqlite_autoincrement=True,
    )


def reference(name: str, table: str, *, nullable: bool = False) -> Column[int]:
    """A column that points at a row of `table`, and whose own row goes when that one does."""
    target = ForeignKey(f"{table}.key", ondelete="CASCADE")
    return Column(name, Key, target, nullable=nullable, index=True)
