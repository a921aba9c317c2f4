"""Cursors for lists."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from sqlalchemy import BigInteger, ColumnElement, Connection, Row, Select, tuple_, type_coerce

from earmark.errors import InvalidInput
from earmark.memory.types import MAX_PAGE, Item, Page


def paged(
    conn: Connection,
    query: Select[*tuple[Any, ...]],
    order: list[ColumnElement[Any]],
    build: Callable[[list[Row[*tuple[Any, ...]]]], list[Item]],
    limit: int,
    cursor: str | None,
) -> Page[Item]:
    """One page of `query`. `order` holds columns stored as integers that together are unique."""
    if not 1 <= limit <= MAX_PAGE:
        raise InvalidInput(f"limit must be between 1 and {MAX_PAGE}")
    marks = [type_coerce(column, BigInteger) for column in order]
    if cursor:
        query = query.where(tuple_(*marks) > _parse(cursor, len(marks)))
    labelled = [mark.label(f"mark_{index}") for index, mark in enumerate(marks)]
    rows = list(conn.execute(query.add_columns(*labelled).order_by(*order).limit(limit + 1)))
    following = "_".join(map(str, rows[limit - 1][-len(marks) :])) if len(rows) > limit else None
    return Page(items=build(rows[:limit]), next=following)


def page_of_keys(
    keys: Sequence[int], limit: int, cursor: str | None
) -> tuple[list[int], str | None]:
    """One page of `keys`, which are in order, and the cursor of the next."""
    if cursor and not (cursor.isdecimal() and len(cursor) <= 18):
        raise InvalidInput("cursor must be the `next` of an earlier page of this list")
    later = [key for key in keys if key > int(cursor or 0)]
    return later[:limit], str(later[limit - 1]) if len(later) > limit else None


async def all_pages(
    read: Callable[[int, str | None], Awaitable[Page[Item]]], cursor: str | None = None
) -> list[Item]:
    page = await read(MAX_PAGE, cursor)
    found = page.items
    while page.next:
        page = await read(MAX_PAGE, page.next)
        found += page.items
    return found


def _parse(cursor: str, length: int) -> tuple[int, ...]:
    parts = cursor.split("_")
    if len(parts) != length or not all(
        part.removeprefix("-").isdecimal() and len(part) <= 18 for part in parts
    ):
        raise InvalidInput("cursor must be the `next` of an earlier page of this list")
    return tuple(map(int, parts))
