"""Brings a document up to date with its conversation's turns. Writes nothing.

Turns enter a document only from the record, so nothing can leave the context that long-term memory
does not already hold.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, select

from earmark.memory.store import changes, speakers
from earmark.memory.store.tables.core import turns
from earmark.memory.types import Role
from earmark.memory.working.document import Block, Document
from earmark.memory.working.policy import Policy
from earmark.memory.working.revisions import Revisions


@dataclass(frozen=True)
class Draft:
    """The stored head of a document, and the revisions that have yet to be stored after it."""

    user: str
    session: str
    seq: int
    """How far the user's change log had come."""
    head: Document
    pending: tuple[Document, ...] = ()

    @property
    def document(self) -> Document:
        return self.pending[-1] if self.pending else self.head

    def then(self, document: Document) -> "Draft":
        return replace(self, pending=(*self.pending, document))


@dataclass(frozen=True)
class Arrivals:
    """What the record holds now for the turns in a document, and for those that came since."""

    draft: Draft
    blocks: Sequence[Block]
    budget: int
    said_at: Mapping[int | None, datetime]
    """By the turn's key. A revision is dated by its turns, however late it is first read."""

    def applied(self, policy: Policy, hurried: bool) -> Draft:
        draft = self._corrected(policy, hurried)
        document = draft.document
        for block in self.blocks:
            if (block.turn or 0) <= (document.last_turn or 0) or not block.text:
                continue
            document = replace(document.plus(block), last_turn=block.turn)
            if document.fuller_than(1):
                # History shows the turns that fitted before it shows them cut.
                full = replace(document, blocks=document.blocks[:-1])
                if full.blocks != draft.document.blocks:
                    full = replace(full, last_turn=full.blocks[-1].turn, next_id=full.next_id - 1)
                    draft = draft.then(self._arrived(full))
                document = replace(document, revision=draft.document.revision)
                document = policy.make_room(document, hurried)
                document = document.revised("policy", "over budget", self.said_at[block.turn])
                draft = draft.then(document)
            elif block.origin == "assistant":
                # Each exchange of a live conversation is a revision, whoever wrote the reply.
                document = self._arrived(document)
                draft = draft.then(document)
        if document.blocks != draft.document.blocks:
            draft = draft.then(self._arrived(document))
        return draft

    def _arrived(self, document: Document) -> Document:
        at = self.said_at.get(document.last_turn)
        return document.revised("conversation", "turns arrived", at)

    def _corrected(self, policy: Policy, hurried: bool) -> Draft:
        """A turn changes when its careful transcript arrives, or its playback is cut short."""
        head, now = self.draft.head, {block.turn: block for block in self.blocks}
        blocks = []
        for block in head.blocks:
            current = replace(now[block.turn], id=block.id) if block.is_turn else block
            current = current.clipped(self.budget)
            if current.text or not block.is_turn:
                blocks.append(block if current == block else current)
        document = replace(head, blocks=tuple(blocks), budget=self.budget)
        if document.fuller_than(1):
            document = policy.make_room(document, hurried)
            return self.draft.then(document.revised("policy", "over budget"))
        if document == head:
            return self.draft
        reason = "turns were corrected" if head.budget == self.budget else "the budget changed"
        return self.draft.then(document.revised("conversation", reason))


def read(conn: Connection, user: str, session: str, budget: int) -> Arrivals:
    head = Revisions(conn, user, session).head(budget)
    shown = [block.turn for block in head.blocks if block.is_turn]
    since = (turns.c.session == session) & (turns.c.key > (head.last_turn or 0))
    rows = _rows(conn, user, turns.c.key.in_(shown)) if shown else []
    rows += _rows(conn, user, since)
    draft, names = (
        Draft(user, session, changes.latest(conn, user), head),
        speakers.names(conn, user),
    )
    blocks = [_block(row, names) for row in rows]
    return Arrivals(draft, blocks, budget, {row.key: row.at for row in rows})


def by_ids(conn: Connection, user: str, ids: Sequence[str]) -> list[Block]:
    """These turns, of any of the user's conversations, in the order given."""
    names = speakers.names(conn, user)
    found = {row.id: _block(row, names) for row in _rows(conn, user, turns.c.id.in_(ids))}
    return [found[id] for id in ids if id in found]


def _rows(conn: Connection, user: str, which: ColumnElement[bool]) -> list[Row[*tuple[Any, ...]]]:
    columns = turns.c["key", "id", "role", "speaker", "text", "live", "at"]
    query = select(*columns).where(turns.c.user == user, which).order_by(turns.c.key)
    return list(conn.execute(query))


def live_block(text: str, speaker: str, names: speakers.Names, role: Role = "user") -> Block:
    name = None if speaker in (speakers.DEFAULT, speakers.ASSISTANT) else names[speaker]
    return Block("", role, "guest" if name == speaker else role, text, name=name)


def _block(turn: Row[*tuple[Any, ...]], names: speakers.Names) -> Block:
    block = live_block(turn.text, turn.speaker, names, turn.role)
    return replace(
        block, origin=block.origin if turn.live else "import", turn=turn.key, item=turn.id
    )
