"""Keeps each conversation's document current and within its budget."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from sqlalchemy import Connection

from earmark import runtime
from earmark.clock import Clock
from earmark.errors import Conflict, Unavailable
from earmark.memory.store import changes, users
from earmark.memory.store.database import Database
from earmark.memory.working import arrivals, edits, replies
from earmark.memory.working.arrivals import Draft
from earmark.memory.working.document import Block, Document, tokens_of
from earmark.memory.working.editor import STARTS, Editor
from earmark.memory.working.messages import Prompt
from earmark.memory.working.policy import FULL, Policy
from earmark.memory.working.revisions import Revisions

log = logging.getLogger(__name__)

Change = Callable[[Document], Document | None]


@dataclass(frozen=True)
class Given:
    """A reply's prompt, before it is recorded."""

    prompt: Prompt
    seq: int | None
    """How far the user's change log had come when the oldest part of it was read, if known."""
    draft: Draft | None = None


class WorkingContext(Protocol):
    """All that a conversation needs of its context."""

    async def read(self, user: str, session: str) -> Draft:
        """The document with every stored turn, within budget. Never writes or waits for an edit."""

    async def erased_since(self, user: str, seq: int) -> bool:
        """Whether what was read at this point of the change log may hold words since erased."""

    async def record(self, user: str, session: str, reply: str, given: Given) -> None:
        """Keep what a reply was given."""

    async def add(self, user: str, session: str, block: Block) -> None:
        """Append what is not a turn: a function call, or its result."""

    async def show(self, user: str, session: str, ids: Sequence[str]) -> None:
        """Append stored turns that a client replays, unless they are there already."""

    async def remove(self, user: str, session: str, item: str) -> None:
        """Take out an item at the client's word. Long-term memory keeps it."""

    async def move(self, user: str, session: str, item: str, after: str | None) -> None:
        """Put an item behind another at the client's word, or with None before all."""

    def tend(self, user: str, session: str) -> None:
        """Between turns: make room in the background, if it is running short."""


class EditedContext:
    """Every write is worked out from a draft, and lands only if the head is still the draft's."""

    def __init__(
        self,
        db: Database,
        clock: Clock,
        budget: int,
        policy: Policy,
        editor: Editor | None,
    ) -> None:
        self._db = db
        self._clock = clock
        self._budget = budget
        self._policy = policy
        self._editor = editor
        self._tending: dict[tuple[str, str], asyncio.Task[None]] = {}

    async def read(self, user: str, session: str) -> Draft:
        return await asyncio.to_thread(self._draft, user, session, hurried=True)

    async def erased_since(self, user: str, seq: int) -> bool:
        def read() -> bool:
            with self._db.read() as conn:
                return changes.erased_after(conn, user, seq)

        return await asyncio.to_thread(read)

    async def record(self, user: str, session: str, reply: str, given: Given) -> None:
        def write() -> None:
            with self._db.write(user) as tx:
                if given.seq is not None and changes.erased_after(tx, user, given.seq):
                    return
                users.ensure(tx, user)
                revision = self._revision_of(tx, given.draft) if given.draft else None
                replies.add(tx, user, session, reply, given.prompt, revision, self._clock())

        await runtime.LIVE.run(user, write)

    async def add(self, user: str, session: str, block: Block) -> None:
        def change(document: Document) -> Document:
            added = self._fitted(document.plus(block), hurried=True)
            return added.revised("conversation", f"a function's {block.kind} arrived")

        await runtime.LIVE.run(user, self.change, user, session, change)

    async def show(self, user: str, session: str, ids: Sequence[str]) -> None:
        def change(head: Document) -> Document | None:
            with self._db.read() as conn:
                blocks = arrivals.by_ids(conn, user, ids)
            document, present = head, {block.turn for block in head.blocks if block.is_turn}
            for block in blocks:
                if block.text and block.turn not in present:
                    newest = max(document.last_turn or 0, block.turn or 0)
                    document = replace(document.plus(block), last_turn=newest)
                    document = self._fitted(document, hurried=True)
            return None if document is head else document.revised("client", "turns were replayed")

        await runtime.LIVE.run(user, self.change, user, session, change)

    async def remove(self, user: str, session: str, item: str) -> None:
        def change(document: Document) -> Document | None:
            kept = tuple(block for block in document.blocks if block.item != item)
            if kept == document.blocks:
                return None
            return replace(document, blocks=kept).revised("client", "an item was deleted")

        await runtime.LIVE.run(user, self.change, user, session, change)

    async def move(self, user: str, session: str, item: str, after: str | None) -> None:
        def change(document: Document) -> Document | None:
            moved = [block for block in document.blocks if block.item == item]
            rest = [block for block in document.blocks if block.item != item]
            # One that has left the document was older than all that is still there.
            at = max(
                (n + 1 for n, block in enumerate(rest) if after and block.item == after), default=0
            )
            blocks = (*rest[:at], *moved, *rest[at:])
            if blocks == document.blocks:
                return None
            return replace(document, blocks=blocks).revised("client", "an item was inserted")

        await runtime.LIVE.run(user, self.change, user, session, change)

    async def restore(self, user: str, session: str, revision: int) -> Document:
        """Make an old revision the newest. The latest exchange stays, and only that takes room."""

        def change(head: Document) -> Document:
            with self._db.read() as conn:
                old = Revisions(conn, user, session).get(revision)
            latest = {block.id for block in head.exchange}
            kept = [block.clipped(head.budget) for block in old.blocks if block.id not in latest]
            room, whole = head.budget - tokens_of(head.exchange), len(kept)
            while kept and tokens_of(kept) > room:
                # The oldest gives way, and a pinned one last.
                kept.remove(min(kept, key=lambda block: block.pinned))
            restored = self._fitted(replace(head, blocks=(*kept, *head.exchange)), hurried=False)
            part = f" in part: {len(kept)} of its {whole} blocks fit" if len(kept) < whole else ""
            return restored.revised("operator", f"revision {revision} was restored{part}")

        await runtime.WRITES.run(user, self.change, user, session)
        return await runtime.WRITES.run(user, self.change, user, session, change)

    def tend(self, user: str, session: str) -> None:
        if (user, session) not in self._tending:
            self._tending[user, session] = asyncio.create_task(self._tend(user, session))

    async def settled(self) -> None:
        """Until the edits that are under way have ended."""
        if self._tending:
            await asyncio.wait(self._tending.values())

    async def aclose(self) -> None:
        for task in self._tending.values():
            task.cancel()
        await self.settled()

    def change(self, user: str, session: str, change: Change = lambda _: None) -> Document:
        """Blocking. Store the turns that have arrived and then `change`, all or nothing."""
        while True:
            draft = self._draft(user, session, hurried=False)
            if changed := change(draft.document):
                draft = draft.then(changed)
            if not draft.pending:
                return draft.document
            with self._db.write(user) as tx:
                history = Revisions(tx, user, session)
                if history.newest() == draft.head.revision and not changes.erased_after(
                    tx, user, draft.seq
                ):
                    users.ensure(tx, user)
                    history.append(draft.pending, self._clock())
                    return draft.document

    def _draft(self, user: str, session: str, hurried: bool) -> Draft:
        with self._db.read() as conn:
            arrived = arrivals.read(conn, user, session, self._budget)
        return arrived.applied(self._policy, hurried)

    def _fitted(self, document: Document, hurried: bool) -> Document:
        return self._policy.make_room(document, hurried) if document.fuller_than(1) else document

    def _revision_of(self, tx: Connection, draft: Draft) -> int | None:
        """Store the document that a reply was given, unless it is stored already."""
        history, now = Revisions(tx, draft.user, draft.session), self._clock()
        if not draft.pending:
            return draft.head.revision or None
        since = history.after(draft.head.revision)
        if not since:
            return history.append(draft.pending, now)
        for stored in since:
            if stored.blocks == draft.document.blocks:
                return stored.revision
        # Another write got in first. Both are kept, and that one stays the newest.
        seen = replace(draft.document, reason="as a reply saw it")
        return history.append([seen, replace(since[-1], reason="carried forward")], now) - 1

    async def _tend(self, user: str, session: str) -> None:
        try:
            document = await runtime.WRITES.run(user, self.change, user, session)
            if self._editor and document.fuller_than(STARTS):
                await self._let_model_edit(user, session, self._editor)
            elif document.fuller_than(FULL):
                await self._let_policy_edit(user, session, FULL, "nearly full")
        except Exception:
            log.exception("A working context was not tended. Its budget still holds.")
        finally:
            del self._tending[user, session]

    async def _let_model_edit(self, user: str, session: str, editor: Editor) -> None:
        draft = await self.read(user, session)
        seen = await runtime.WRITES.run(user, self.change, user, session)

        def commit(head: Document) -> Document:
            with self._db.read() as conn:
                if changes.erased_after(conn, user, draft.seq):
                    raise Conflict("Something was erased while the model edited its context")
            merged = self._fitted(edits.rebase(edited, seen, head), hurried=False)
            return merged.revised("model", f"edited revision {seen.revision}")

        try:
            edited = await editor.edit(seen)
            await runtime.WRITES.run(user, self.change, user, session, commit)
        except (Unavailable, Conflict) as error:
            log.warning("%s. The local policy makes room instead.", error)
            await self._let_policy_edit(user, session, STARTS, f"in the model's place: {error}")

    async def _let_policy_edit(self, user: str, session: str, share: float, reason: str) -> None:
        def change(document: Document) -> Document | None:
            edited = (
                self._policy.make_room(document, False) if document.fuller_than(share) else None
            )
            return edited.revised("policy", reason) if edited and edited != document else None

        await runtime.WRITES.run(user, self.change, user, session, change)
