"""History that a client replays into a conversation: shown to the reply model, and stored once."""

import asyncio
from collections.abc import Sequence
from itertools import groupby

from earmark.memory.conversations import Conversations, Said
from earmark.memory.resent import Earlier, RecentTurns
from earmark.memory.types import MAX_TURNS, NewTurn, Turn
from earmark.memory.working.edited_context import WorkingContext


class Replay:
    """An item is known by its id at any time, and by its words until the client says something new.

    The last item of a replay may be no replay at all, but the same words said again. That shows
    only in what comes next, so `end` decides it.
    """

    def __init__(
        self, user: str, session: str, conversations: Conversations, context: WorkingContext
    ) -> None:
        self._user = user
        self._session = session
        self._conversations = conversations
        self._context = context
        self._open = True
        self._record: RecentTurns | None = None
        self._last: NewTurn | None = None
        self._doubtful: tuple[NewTurn, Earlier] | None = None
        self._turn_ids: dict[str, str] = {}

    def turn_id(self, item: str) -> str:
        """The turn that an item stands for."""
        return self._turn_ids.get(item, item)

    async def recognise(self, item: NewTurn) -> Turn | None:
        """The stored turn that this item repeats, which the reply model now sees."""
        conversations, id = self._conversations, item.id or ""
        turn = await conversations.turn(self._user, self.turn_id(id))
        if turn is None and self._open and (earlier := await self._by_words(item)):
            self._turn_ids[id] = earlier.id
            turn = await conversations.turn(self._user, earlier.id)
        self._last = item
        if turn:
            await self._context.show(self._user, self._session, [turn.id])
            if item.role == "assistant" and (turn.id, turn.session) == (id, self._session):
                # How LiveKit truncates a reply that has no audio.
                await conversations.shorten(self._user, id, item.text)
        elif item.role == "user":
            await self.end(asked=False)
        return turn

    async def restore(self, history: Sequence[NewTurn]) -> Turn | None:
        """A whole saved conversation. Gives its last turn."""
        await self.end(asked=False)
        if not history:
            return None
        conversations, record = self._conversations, await self._read(len(history))
        found = await asyncio.to_thread(record.match, history, conversations.clock())
        ids: list[str] = []
        for new, run in groupby(zip(history, found, strict=True), lambda pair: pair[1] is None):
            if new:
                said = [Said(turn, live=True) for turn, _ in run]
                for start in range(0, len(said), MAX_TURNS):
                    stored = await conversations.add(self._user, said[start : start + MAX_TURNS])
                ids = [turn.id for turn in stored]
            else:
                ids = [earlier.id for _, earlier in run if earlier]
                await self._context.show(self._user, self._session, ids)
        return await conversations.turn(self._user, ids[-1])

    async def end(self, *, asked: bool) -> Turn | None:
        """Gives the last item if it turns out to be new. With `asked`, a reply to it is wanted."""
        doubtful, last = self._doubtful, self._last
        self._open, self._record, self._doubtful = False, None, None
        if doubtful is None:
            return None
        item, earlier = doubtful
        asked = asked and last is not None and last.id == item.id
        if not asked and item.at and earlier.is_near(item.at):
            return None
        del self._turn_ids[item.id or ""]
        if earlier.session != self._session:
            await self._context.remove(self._user, self._session, earlier.id)
        return (await self._conversations.add(self._user, [Said(item, live=True)]))[0]

    async def _by_words(self, item: NewTurn) -> Earlier | None:
        record = self._record = self._record or await self._read(0)
        taken = set(self._turn_ids.values())
        in_order = record.follows(self._last, item) if self._last else []
        copies = [*in_order, *reversed(record.copies(item))]
        earlier = next((turn for turn in copies if turn.id not in taken), None)
        if earlier:
            said = [turn for turn in record.turns if turn.role == "user"]
            # Pipecat sends back the first turn that it heard transcribed.
            just_heard = earlier.session == self._session and [earlier] == said[-1:]
            sure = item.role != "user" or earlier in in_order or just_heard
            at = self._conversations.clock()
            self._doubtful = None if sure else (item.model_copy(update={"at": at}), earlier)
        return earlier

    async def _read(self, messages: int) -> RecentTurns:
        def read() -> RecentTurns:
            with self._conversations.db.read() as conn:
                return RecentTurns(conn, self._user, messages)

        return await asyncio.to_thread(read)
