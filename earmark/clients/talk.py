"""A conversation in the terminal."""

import asyncio
import base64
import json
import sys
from collections.abc import AsyncIterator, Iterable
from itertools import chain
from typing import Any

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from earmark.clients.devices import SPEAKER_RATE, Speaker
from earmark.clients.endpoint import Endpoint
from earmark.clients.live import send
from earmark.clients.terminal import plain
from earmark.errors import EarmarkError, Unavailable

_CHUNKS_PER_S = 50
_CLOSING_SILENCE_S = 1.2


async def paced(pieces: Iterable[bytes], rate: int) -> AsyncIterator[bytes]:
    """16-bit audio as a microphone would deliver it, then enough silence to end the last turn."""
    loop, size = asyncio.get_running_loop(), rate // _CHUNKS_PER_S * 2
    due, waiting = loop.time(), bytearray()
    for piece in chain(pieces, [bytes(round(_CLOSING_SILENCE_S * rate) * 2)]):
        waiting += piece
        while len(waiting) >= size:
            due += 1 / _CHUNKS_PER_S
            await asyncio.sleep(due - loop.time())
            yield bytes(waiting[:size])
            del waiting[:size]


class Talk:
    def __init__(self, server: Endpoint, user: str, speaker: Speaker | None) -> None:
        self._server = server
        self._user = user
        self._speaker = speaker
        self._replying = self._all_heard = self._interruptible = False
        self._reply_item, self._reply_bytes = "", 0
        self._turns = 0
        self._problem: str | None = None

    async def run(self, audio: AsyncIterator[bytes], rate: int, interruptible: bool) -> None:
        """Until the audio ends and the last reply has been played."""
        self._interruptible = interruptible
        detection = {"type": "semantic_vad", "interrupt_response": interruptible}
        heard = {"format": {"rate": rate}, "turn_detection": detection}
        async with await self._server.connect(self._user) as socket:
            await send(socket, "session.update", session={"audio": {"input": heard}})
            tasks = [
                asyncio.create_task(work)
                for work in (self._speak(socket, audio), self._show(socket))
            ]
            try:
                await asyncio.gather(*tasks)
            except ConnectionClosed as error:
                raise Unavailable(f"The server ended the conversation: {error}") from error
            finally:
                for task in tasks:
                    task.cancel()
        while self._speaker and self._speaker.busy:  # noqa: ASYNC110 (the device has no event)
            await asyncio.sleep(0.05)
        if self._problem:
            raise EarmarkError(self._problem)
        if not self._turns:
            print("No speech was heard.")

    async def _speak(self, socket: ClientConnection, audio: AsyncIterator[bytes]) -> None:
        async for chunk in audio:
            await socket.send(chunk)
        # The server takes events in order, so its answer to this means that it has heard all.
        await send(socket, "input_audio_buffer.clear")

    async def _show(self, socket: ClientConnection) -> None:
        while self._replying or not self._all_heard:
            event = json.loads(await socket.recv())
            self._print(event)
            match event["type"]:
                case "input_audio_buffer.cleared":
                    self._all_heard = True
                case "input_audio_buffer.speech_started" if self._interruptible:
                    await self._interrupt(socket)
                case "response.output_item.added":
                    self._reply_item, self._reply_bytes = event["item"]["id"], 0
                case "response.created" | "response.done":
                    self._replying = event["type"] == "response.created"
                case "response.output_audio.delta" if self._speaker:
                    audio = base64.b64decode(event["delta"])
                    self._reply_bytes += len(audio)
                    self._speaker.play(audio)

    async def _interrupt(self, socket: ClientConnection) -> None:
        if self._speaker and (dropped := self._speaker.stop()):
            played_ms = max(self._reply_bytes - dropped, 0) * 500 // SPEAKER_RATE
            cut = {"item_id": self._reply_item, "content_index": 0, "audio_end_ms": played_ms}
            await send(socket, "conversation.item.truncate", **cut)

    def _print(self, event: dict[str, Any]) -> None:
        match event:
            case {"type": "earmark.partial", "text": text} if sys.stdout.isatty():
                print(f"\r\x1b[K… {plain(text)[-70:]}", end="", flush=True)
            case {"type": "earmark.recall", "turn": turn}:
                self._turns += 1
                _line(f"{'you' if turn['speaker'] == 'user' else turn['speaker']}: {turn['text']}")
            case {"type": "response.content_part.done", "part": part}:
                _line(f"earmark: {part.get('transcript') or part.get('text') or '…'}")
            case {"type": "earmark.warning", "message": message}:
                _line(f"warning: {message}")
            case {"error": {"message": message}} | {
                "response": {"status_details": {"error": {"message": message}}}
            }:
                self._problem = message
                _line(f"error: {message}")


def _line(text: str) -> None:
    print(("\r\x1b[K" if sys.stdout.isatty() else "") + plain(text), flush=True)
