"""Bounds how long a caller waits for a model, and spares later callers once it has failed."""

import asyncio
import logging
from collections.abc import AsyncGenerator
from contextlib import aclosing
from time import monotonic

from earmark.errors import Unavailable
from earmark.memory.types import MAX_TEXT
from earmark.models.chat import ChatModel, ChatRequest, CutShort, ModelFailure
from earmark.pipeline.reply.head_start import Piece

log = logging.getLogger(__name__)

_LONGEST_REPLY_S = 120
# A server that ignores `max_tokens` is cut off at this many characters for each.
_CHARACTERS_A_TOKEN = 8
_REST_S, _LONGEST_REST_S = 5.0, 600.0
_TRIAL = ChatRequest([{"role": "user", "content": "Say OK."}])


class Patience:
    """Shared by all conversations. After a silence, a trial request finds out when it is over."""

    def __init__(self, model: ChatModel, timeout_s: float) -> None:
        self._model = model
        self.timeout_s = timeout_s
        self._cause: str | None = None
        self._silent = False
        self._resting_until = 0.0
        self._trial: asyncio.Task[None] | None = None

    @property
    def resting(self) -> bool:
        return self._silent or monotonic() < self._resting_until

    async def watch(
        self, pieces: AsyncGenerator[Piece], since: float, max_tokens: int | None
    ) -> AsyncGenerator[Piece]:
        """`since` is when the caller last heard anything, by the event loop's clock."""
        loop, name = asyncio.get_running_loop(), self._model.name
        end = loop.time() + _LONGEST_REPLY_S
        room = min(MAX_TEXT, (max_tokens or MAX_TEXT) * _CHARACTERS_A_TOKEN)
        async with aclosing(pieces):
            if self.resting:
                raise Unavailable(f"{self._cause}, and has not recovered yet")
            while room > 0 and loop.time() < end:
                try:
                    async with asyncio.timeout_at(since + self.timeout_s):
                        piece = await anext(pieces)
                except StopAsyncIteration:
                    return
                except TimeoutError:
                    raise self._fell_silent() from None
                except ModelFailure as failure:
                    if wait_s := failure.retry_after_s:
                        self._cause = str(failure)
                        self._resting_until = monotonic() + min(wait_s, _LONGEST_REST_S)
                    raise
                yield piece
                # Blank words are no sign of life, and speaking takes time of its own.
                since = since if isinstance(piece, str) and not piece.strip() else loop.time()
                room -= len(piece) if isinstance(piece, str) else 0
        raise CutShort(name, "max_output_tokens")

    async def aclose(self) -> None:
        if self._trial:
            self._trial.cancel()
            await asyncio.wait([self._trial])

    def _fell_silent(self) -> Unavailable:
        self._cause = f"The language model {self._model.name} was silent for {self.timeout_s:g} s"
        if not self._silent:
            self._silent, self._trial = True, asyncio.create_task(self._await_recovery())
        return Unavailable(self._cause)

    async def _await_recovery(self) -> None:
        rest_s = _REST_S
        while self._silent:
            await asyncio.sleep(rest_s)
            try:
                async with (
                    asyncio.timeout(self.timeout_s),
                    aclosing(self._model.stream(_TRIAL)) as pieces,
                ):
                    await anext(pieces, None)
            except TimeoutError:
                rest_s = min(2 * rest_s, _LONGEST_REST_S / 10)
                continue
            except Unavailable as error:
                log.info("A trial request failed at once, so callers no longer wait: %s", error)
            self._silent = False
