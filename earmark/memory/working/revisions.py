"""Documents in the record. A revision is a list of block numbers, so no text is stored twice."""

from collections.abc import Sequence
from dataclasses import fields, replace
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, Select, func, insert, select

from earmark.errors import NotFound
from earmark.memory.store.tables.working import context_blocks as blocks
from earmark.memory.store.tables.working import context_revisions as revisions
from earmark.memory.working.document import Block, Document

_FIELDS = [field.name for field in fields(Block)]


class Revisions:
    """Those of one conversation, through one connection."""

    def __init__(self, conn: Connection, user: str, session: str) -> None:
        self._conn = conn
        self._owner = {"user": user, "session": session}
        self._blocks: dict[int, Block] = {}

    @property
    def query(self) -> Select[*tuple[Any, ...]]:
        return select(revisions).filter_by(**self._owner)

    def newest(self) -> int:
        query = select(func.max(revisions.c.number)).filter_by(**self._owner)
        return self._conn.execute(query).scalar() or 0

    def head(self, budget: int) -> Document:
        """An empty document if there is none yet."""
        row = self._conn.execute(self.query.order_by(revisions.c.number.desc()).limit(1)).first()
        return self.document(row) if row else Document(budget)

    def row(self, number: int) -> Row[*tuple[Any, ...]]:
        row = self._conn.execute(self.query.where(revisions.c.number == number)).first()
        if row is None:
            raise NotFound(f"This conversation's context has no revision {number}")
        return row

    def get(self, number: int) -> Document:
        return self.document(self.row(number))

    def after(self, number: int) -> list[Document]:
        query = self.query.where(revisions.c.number > number).order_by(revisions.c.number)
        return [self.document(row) for row in self._conn.execute(query).all()]

    def document(self, row: Row[*tuple[Any, ...]]) -> Document:
        if missing := [number for number in row.blocks if number not in self._blocks]:
            query = select(*(blocks.c[name] for name in _FIELDS)).filter_by(**self._owner)
            for block in self._conn.execute(query.where(blocks.c.number.in_(missing))):
                self._blocks[block.number] = Block(*block)
        return Document(
            budget=row.budget,
            blocks=tuple(self._blocks[number] for number in row.blocks),
            revision=row.number,
            author=row.author,
            reason=row.reason,
            last_turn=row.last_turn,
            next_id=row.next_id,
        )

    def append(self, documents: Sequence[Document], now: datetime) -> int:
        """Store these as the next revisions, whatever their numbers. Gives the last one's."""
        last = self.query.order_by(revisions.c.number.desc()).limit(1)
        head = self._conn.execute(last).first()
        number, before = (head.number, head.at) if head else (0, None)
        numbers = self._store_blocks(documents)
        for document in documents:
            number += 1
            # A turn may bear any date, but history runs forward and ends now.
            at = document.at or now
            at = before = min(max(at, before or at), now)
            row = {
                **self._owner,
                "number": number,
                "author": document.author,
                "reason": document.reason,
                "at": at,
                "budget": document.budget,
                "last_turn": document.last_turn,
                "next_id": document.next_id,
                "blocks": [block.number or numbers[block] for block in document.blocks],
            }
            self._conn.execute(insert(revisions), row)
        return number

    def _store_blocks(self, documents: Sequence[Document]) -> dict[Block, int]:
        new = dict.fromkeys(b for document in documents for b in document.blocks if not b.number)
        query = select(func.max(blocks.c.number)).filter_by(**self._owner)
        first = (self._conn.execute(query).scalar() or 0) + 1
        numbers = {block: number for number, block in enumerate(new, first)}
        stored = (replace(block, number=number) for block, number in numbers.items())
        if rows := [{name: getattr(b, name) for name in _FIELDS} | self._owner for b in stored]:
            self._conn.execute(insert(blocks), rows)
        return numbers
