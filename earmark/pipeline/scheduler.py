"""Decides who gets the cores: turns that are ending, then partials, then background work."""

import asyncio
import statistics
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic
from typing import TypeVar

from earmark import runtime

Result = TypeVar("Result")

# Background work waits for live turns, but never longer than this a step, so that it finishes.
_PATIENCE_S = 2.0
# The server is past capacity when turns have lately queued this long for a lane.
_OVERLOAD_S = 1.0
_OVERLOAD_SAMPLES = 8
_LATELY_S = 10.0


class Scheduler:
    """The speech model runs in a few lanes. A pass cannot be interrupted, so work that nobody
    waits for never takes the last free lane.
    """

    def __init__(self, lanes: int, now: Callable[[], float] = monotonic) -> None:
        self.lanes = lanes
        self._now = now
        self._threads = runtime.speech_lanes(lanes)
        self._free = lanes
        self._turns: deque[asyncio.Future[None]] = deque()
        self._background: deque[asyncio.Future[None]] = deque()
        self._delays: deque[tuple[float, float]] = deque(maxlen=64)
        self._urgent = 0
        self._calm = asyncio.Event()
        self._calm.set()

    @property
    def depths(self) -> dict[str, int]:
        queues = {"turns": self._turns, "recordings": self._background}
        return {name: sum(not place.done() for place in queue) for name, queue in queues.items()}

    @property
    def overloaded(self) -> bool:
        delays = [delay for at, delay in self._delays if self._now() - at < _LATELY_S]
        return len(delays) >= _OVERLOAD_SAMPLES and statistics.median(delays) > _OVERLOAD_S

    async def turn(self, work: Callable[[], Result]) -> Result:
        asked = self._now()
        await self._queue(self._turns)
        self._delays.append((self._now(), self._now() - asked))
        return await self._run(work)

    async def partial(self, work: Callable[[], Result]) -> Result | None:
        """None if it was shed: a partial that has to queue is stale by the time it runs."""
        if self._free < 2 or self._urgent:
            return None
        self._free -= 1
        return await self._run(work)

    async def background(self, work: Callable[[], Result]) -> Result:
        await self.calm()
        await self._queue(self._background)
        return await self._run(work)

    @contextmanager
    def urgent(self) -> Iterator[None]:
        """While someone may be waiting on this block, no lesser work starts."""
        self._urgent += 1
        self._calm.clear()
        try:
            yield
        finally:
            self._urgent -= 1
            if not self._urgent:
                self._calm.set()

    def expect(self, seconds: float) -> None:
        """Start no lesser work for this long: a turn is about to end."""
        held = ExitStack()
        held.enter_context(self.urgent())
        asyncio.get_running_loop().call_later(seconds, held.close)

    async def calm(self) -> None:
        """Background work calls this before each step."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_S):
                await self._calm.wait()

    def close(self) -> None:
        self._threads.shutdown()

    async def _queue(self, queue: deque[asyncio.Future[None]]) -> None:
        place = asyncio.get_running_loop().create_future()
        queue.append(place)
        self._admit()
        try:
            await place
        except asyncio.CancelledError:
            if not place.cancelled():
                self._release()
            raise

    async def _run(self, work: Callable[[], Result]) -> Result:
        loop = asyncio.get_running_loop()
        running = self._threads.submit(work)
        # The lane is free when the thread is, even if the caller was cancelled before that.
        running.add_done_callback(lambda _: loop.call_soon_threadsafe(self._release))
        return await asyncio.wrap_future(running)

    def _release(self) -> None:
        self._free += 1
        self._admit()

    def _admit(self) -> None:
        for queue, reserved in ((self._turns, 0), (self._background, 1)):
            while queue and self._free > reserved:
                if not (place := queue.popleft()).done():
                    self._free -= 1
                    place.set_result(None)
