"""Conversations that outlive a request, for protocols that send each turn by itself."""

import asyncio
from collections import OrderedDict
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import asynccontextmanager

from earmark.memory.types import Turn
from earmark.pipeline import events
from earmark.pipeline.assemble import Pipeline
from earmark.pipeline.options import Options, ReplyOptions

_MOST = 256


class Held:
    def __init__(self, pipeline: Pipeline, user: str, session: str, options: Options) -> None:
        self.lock = asyncio.Lock()
        self._events: asyncio.Queue[events.Event] = asyncio.Queue()
        self.conversation = pipeline.converse(user, options, self._events.put, session)

    def reported(self) -> Iterator[events.Event]:
        """What has happened since this was last asked."""
        while not self._events.empty():
            yield self._events.get_nowait()

    async def reply(
        self, options: ReplyOptions, to: Turn | None = None
    ) -> AsyncGenerator[events.Event]:
        """What has not been reported yet, up to the reply's end."""
        await self.conversation.respond(options, to)
        while not isinstance(event := await self._events.get(), events.ReplyEnded):
            yield event
        yield event


class HeldConversations:
    """All that is lost with one is an open offer to erase. Memory closes its session when idle."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._held: OrderedDict[tuple[str, str], Held] = OrderedDict()

    @asynccontextmanager
    async def take(self, user: str, session: str, options: Options) -> AsyncIterator[Held]:
        """For one request at a time. A reply that is still running afterwards is cancelled."""
        key = user, session
        held = self._held[key] = self._held.get(key) or Held(self._pipeline, *key, options)
        self._held.move_to_end(key)
        async with held.lock:
            for old in list(self._held)[:-_MOST]:
                if (spare := self._held.get(old)) and not spare.lock.locked():
                    await self._held.pop(old).conversation.hang_up()
            await held.conversation.silence()
            list(held.reported())
            held.conversation.configure(options)
            try:
                yield held
            finally:
                await held.conversation.silence()

    async def aclose(self) -> None:
        while self._held:
            await self._held.popitem()[1].conversation.hang_up()
