"""A model's reply that is begun in the silence before a turn ends."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing

from earmark.errors import Unavailable
from earmark.models.chat import ChatModel, ChatRequest, Speech, ToolCall

Piece = str | Speech | ToolCall


class HeadStart:
    """It is used only if the turn then gives the very same prompt."""

    def __init__(self) -> None:
        self._request: ChatRequest | None = None
        self._pieces: asyncio.Queue[Piece | Unavailable | None] = asyncio.Queue()
        self._task: asyncio.Task[None] | None = None

    def begin(self, model: ChatModel, request: ChatRequest) -> None:
        self._request = request
        self._task = asyncio.create_task(self._run(model, request))

    def drop(self) -> None:
        self._request = None
        if self._task:
            self._task.cancel()

    def stream(self, model: ChatModel, request: ChatRequest) -> AsyncGenerator[Piece]:
        if request == self._request:
            self._request = None
            return self._replay()
        self.drop()
        return model.stream(request)

    async def _run(self, model: ChatModel, request: ChatRequest) -> None:
        try:
            async with aclosing(model.stream(request)) as pieces:
                async for piece in pieces:
                    self._pieces.put_nowait(piece)
        except Unavailable as error:
            self._pieces.put_nowait(error)
        finally:
            self._pieces.put_nowait(None)

    async def _replay(self) -> AsyncGenerator[Piece]:
        try:
            while (piece := await self._pieces.get()) is not None:
                if isinstance(piece, Unavailable):
                    raise piece
                yield piece
        finally:
            self.drop()
