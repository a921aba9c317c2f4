"""A client that streams audio as a microphone would, and times what comes back."""

import asyncio
import base64
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from time import perf_counter
from typing import Any

import numpy as np
from websockets.asyncio.client import ClientConnection

from earmark.clients.endpoint import Endpoint
from earmark.errors import EarmarkError
from earmark.models.audio import RATE, Audio
from earmark.pipeline.formats import AudioFormat

_CHUNK_MS = 20
_REPLY = AudioFormat()


@dataclass
class Timed:
    """One turn. Times are from when the client sent the audio in question."""

    start_s: float
    end_s: float
    wait_ms: float
    """From the end of the turn's silence to its `earmark.recall`."""
    stages: dict[str, float]
    text: str = ""
    reply: str = ""
    first_audio_ms: float | None = None
    """From the end of speech. None if the speaker went on before any reply was heard."""
    gaps_ms: list[float] = field(default_factory=list)
    """Each time that the reply's audio ran out inside a sentence."""

    @property
    def seconds(self) -> float:
        return self.end_s - self.start_s


@dataclass
class Caller:
    endpoint: Endpoint
    user: str
    format: AudioFormat = field(default_factory=AudioFormat)
    real_time: bool = True
    replies: bool = True
    detection: str = "server_vad"
    modality: str = "audio"
    turns: list[Timed] = field(default_factory=list)
    session: str = ""
    replies_ended: int = 0
    playing_until: float = 0
    _sent_at: list[float] = field(default_factory=list)

    async def call(self, pieces: Iterable[Audio]) -> list[Timed]:
        kind = {"type": f"audio/{self.format.encoding}", "rate": self.format.rate}
        detection = {"type": self.detection, "create_response": self.replies}
        audio = {"input": {"format": kind, "turn_detection": detection}}
        async with await self.endpoint.connect(self.user) as socket:
            session = {"audio": audio, "output_modalities": [self.modality]}
            update = {"type": "session.update", "session": session}
            await socket.send(json.dumps(update))
            await asyncio.gather(self._speak(socket, pieces), self._listen(socket))
        return self.turns

    async def _speak(self, socket: ClientConnection, pieces: Iterable[Audio]) -> None:
        size = self.format.rate * _CHUNK_MS // 1000 * self.format.width
        due, waiting = perf_counter(), bytearray()
        for piece in pieces:
            waiting += self.format.encode(piece, RATE)
            while len(waiting) >= size:
                due += _CHUNK_MS / 1000
                await asyncio.sleep(due - perf_counter() if self.real_time else 0)
                self._sent_at.append(perf_counter())
                await socket.send(bytes(waiting[:size]))
                del waiting[:size]
        # Answered only after all the audio before it.
        await socket.send(json.dumps({"type": "input_audio_buffer.clear"}))

    async def _listen(self, socket: ClientConnection) -> None:
        ended_ms, answered, replying, all_heard, in_a_sentence = 0, None, False, False, False
        async for frame in socket:
            now, event = perf_counter(), json.loads(frame)
            match event["type"]:
                case "session.created":
                    self.session = event["session"]["id"]
                case "input_audio_buffer.speech_stopped":
                    ended_ms = event["audio_end_ms"]
                case "earmark.recall":
                    self.turns.append(self._timed(event, self._since(ended_ms, now)))
                case "response.created":
                    answered, replying = self.turns[-1], True
                case "response.output_text.delta" | "response.output_audio_transcript.delta" if (
                    answered
                ):
                    in_a_sentence = answered.reply.rstrip(' "”')[-1:] not in ".!?…"
                    answered.reply += event["delta"]
                case "response.done":
                    replying = False
                    self.replies_ended += 1
                case "response.output_audio.delta" if answered:
                    if answered.first_audio_ms is None:
                        answered.first_audio_ms = self._since(answered.end_s * 1000, now)
                    elif in_a_sentence and now > self.playing_until:
                        answered.gaps_ms.append((now - self.playing_until) * 1000)
                    lasts = len(base64.b64decode(event["delta"])) / _REPLY.width / _REPLY.rate
                    self.playing_until = max(now, self.playing_until) + lasts
                case "error":
                    raise EarmarkError(event["error"]["message"])
                case "input_audio_buffer.cleared":
                    all_heard = True
            if all_heard and not replying:
                return

    def _since(self, audio_ms: float, now: float) -> float:
        return (now - self._sent_at[max(int(np.ceil(audio_ms / _CHUNK_MS)) - 1, 0)]) * 1000

    @staticmethod
    def _timed(event: dict[str, Any], wait_ms: float) -> Timed:
        turn = event["turn"]
        return Timed(turn["start_s"], turn["end_s"], wait_ms, event["timings"], turn["text"])


def spread(ms: Iterable[float | None]) -> tuple[str, str, str]:
    """How many, the median and the 95th percentile, as table cells."""
    known = [value for value in ms if value is not None]
    if not known:
        return "0", "-", "-"
    median, p95 = np.percentile(known, [50, 95])
    return str(len(known)), f"{median:.1f}", f"{p95:.1f}"
