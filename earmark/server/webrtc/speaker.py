"""The track that plays replies. Over WebRTC the server holds their audio, and not the client."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from fractions import Fraction

import av
import numpy as np
from aiortc import MediaStreamTrack

from earmark.pipeline.formats import AudioFormat

FORMAT = AudioFormat("pcm", 48_000)
_SAMPLES = FORMAT.rate // 50
_BYTES = _SAMPLES * FORMAT.width


@dataclass
class Playing:
    response: str
    item: str
    audio: bytearray = field(default_factory=bytearray)
    played_ms: int = 0
    whole: bool = False


class Speaker(MediaStreamTrack):
    kind = "audio"

    def __init__(self, announce: Callable[[str, str], Awaitable[None]]) -> None:
        """`announce` is told "started" or "stopped", and of which response."""
        super().__init__()
        self._announce = announce
        self._replies: deque[Playing] = deque()
        self._sent = 0
        self._began: float | None = None

    def queue(self, reply: Playing) -> None:
        self._replies.append(reply)

    def clear(self) -> list[Playing]:
        """Gives the replies that were cut short."""
        cut, self._replies = list(self._replies), deque()
        return cut

    async def recv(self) -> av.AudioFrame:
        now = asyncio.get_running_loop().time()
        self._began = self._began or now
        await asyncio.sleep(self._began + self._sent / FORMAT.rate - now)
        samples = np.frombuffer((await self._next()).ljust(_BYTES, b"\0"), "<i2")
        frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
        frame.sample_rate, frame.time_base = FORMAT.rate, Fraction(1, FORMAT.rate)
        frame.pts, self._sent = self._sent, self._sent + _SAMPLES
        return frame

    async def _next(self) -> bytes:
        if not self._replies:
            return b""
        reply = self._replies[0]
        piece, first = bytes(reply.audio[:_BYTES]), not reply.played_ms
        if piece:
            del reply.audio[:_BYTES]
            reply.played_ms += 1000 * _SAMPLES // FORMAT.rate
            if first:
                await self._announce("started", reply.response)
        elif reply.whole:
            self._replies.popleft()
            if not first:
                await self._announce("stopped", reply.response)
        return piece
