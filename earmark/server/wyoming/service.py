"""Speech to text, conversation and speech, as Wyoming's events."""

import asyncio
import logging
import socket
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from importlib.metadata import version
from typing import Any

from wyoming import info
from wyoming.asr import Transcript
from wyoming.audio import AudioChunk, AudioChunkConverter, AudioStart, AudioStop
from wyoming.error import Error
from wyoming.event import Event, Eventable, async_read_event, async_write_event
from wyoming.handle import Handled, NotHandled
from wyoming.ping import Ping, Pong
from wyoming.tts import Synthesize

from earmark.errors import EarmarkError, InvalidInput, cause_of
from earmark.memory.requests import checked_user
from earmark.memory.types import MAX_TEXT
from earmark.pipeline import events
from earmark.pipeline.assemble import Pipeline
from earmark.pipeline.formats import STORED, AudioFormat
from earmark.pipeline.options import ReplyOptions
from earmark.server.limits import MAX_FRAME_MB
from earmark.server.wyoming.household import Household
from earmark.settings import Settings

log = logging.getLogger(__name__)

_SPOKEN = AudioFormat("pcm", 22_050)
# Other rooms wait while one is heard.
_SILENT_STREAM_S = 10
_IDLE_S = 300


class _BoundedReader(asyncio.StreamReader):
    """An event names its own length."""

    async def readexactly(self, n: int) -> bytes:
        if n > MAX_FRAME_MB << 20:
            raise ConnectionError(f"An event is larger than {MAX_FRAME_MB} MB")
        return await super().readexactly(n)


@asynccontextmanager
async def serving(
    settings: Settings, pipeline: Pipeline, listener: socket.socket
) -> AsyncIterator[None]:
    household = Household(checked_user(settings.wyoming_user), settings.instructions, pipeline)
    clients: set[asyncio.Task[None]] = set()

    def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(clients) >= settings.max_sockets:
            log.warning("A Wyoming client is turned away: see EARMARK_MAX_SOCKETS")
            return writer.close()
        task = asyncio.create_task(_Client(reader, writer, household, pipeline).run())
        clients.add(task)
        return task.add_done_callback(clients.discard)

    server = await asyncio.get_running_loop().create_server(
        lambda: asyncio.StreamReaderProtocol(_BoundedReader(), connected), sock=listener
    )
    async with aclosing(household):
        try:
            yield
        finally:
            server.close()
            for task in clients:
                task.cancel()
            await asyncio.gather(*clients, return_exceptions=True)


class _Client:
    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        household: Household,
        pipeline: Pipeline,
    ) -> None:
        self._reader = reader
        self._writer = writer
        self._household = household
        self._pipeline = pipeline

    async def run(self) -> None:
        try:
            while True:
                await self._handle(await self._next(_IDLE_S))
        except (ConnectionError, EOFError, TimeoutError) as error:
            log.debug("A Wyoming client has gone: %r", error)
        except Exception as error:
            if not isinstance(error, InvalidInput):
                log.exception("A Wyoming event failed")
            # Home Assistant waits for a result until the connection closes.
            await self._send(Error(cause_of(error)))
        finally:
            self._writer.close()

    async def _next(self, patience_s: float) -> Event:
        event = await asyncio.wait_for(async_read_event(self._reader), patience_s)
        if event is None:
            raise EOFError
        return event

    async def _send(self, event: Eventable) -> None:
        await async_write_event(event.event(), self._writer)

    async def _handle(self, event: Event) -> None:
        if info.Describe.is_type(event.type):
            await self._send(await self._info())
        elif Ping.is_type(event.type):
            await self._send(Pong(Ping.from_event(event).text))
        elif AudioStart.is_type(event.type) or AudioChunk.is_type(event.type):
            await self._send(Transcript(await self._household.transcribe(self._audio(event))))
        elif Transcript.is_type(event.type):
            await self._answer(Transcript.from_event(event))
        elif Synthesize.is_type(event.type):
            await self._speak(Synthesize.from_event(event))

    async def _audio(self, event: Event) -> AsyncIterator[bytes]:
        converter = AudioChunkConverter(STORED.rate, STORED.width, channels=1)
        while not AudioStop.is_type(event.type):
            if AudioChunk.is_type(event.type):
                yield converter.convert(AudioChunk.from_event(event)).audio
            event = await self._next(_SILENT_STREAM_S)

    async def _answer(self, said: Transcript) -> None:
        try:
            text = await self._household.answer(said.text)
        except EarmarkError as error:
            await self._send(NotHandled(str(error), said.context))
        else:
            await self._send(Handled(text, said.context, text.endswith("?")))

    async def _speak(self, asked: Synthesize) -> None:
        if len(asked.text) > MAX_TEXT or asked.text_format not in (None, "text"):
            raise InvalidInput(f"Earmark speaks plain text of up to {MAX_TEXT} characters")
        shape = _SPOKEN.rate, _SPOKEN.width, 1

        async def send(event: events.Event) -> None:
            if isinstance(event, events.ReplyAudio):
                await self._send(AudioChunk(*shape, event.audio))

        options = ReplyOptions("", format=_SPOKEN, voice=asked.voice.name if asked.voice else None)
        await self._send(AudioStart(*shape))
        await self._pipeline.speech.speak(self._household.user, asked.text, options, send)
        await self._send(AudioStop())

    async def _info(self) -> info.Info:
        languages = [(await self._pipeline.memory.profiles.get(self._household.user)).language]
        voices = self._pipeline.writers.voices
        spoken = [info.TtsVoice(**_about(name), languages=languages) for name in voices.local]
        hears = info.AsrModel(**_about("earmark"), languages=languages)
        answers = info.HandleModel(**_about("earmark"), languages=languages)
        return info.Info(
            asr=[info.AsrProgram(**_about("Earmark"), models=[hears])],
            handle=[info.HandleProgram(**_about("Earmark"), models=[answers])],
            tts=[info.TtsProgram(**_about("Earmark"), voices=spoken)] if voices.default else [],
        )


def _about(name: str) -> dict[str, Any]:
    return {
        "name": name,
        "description": name,
        "attribution": info.Attribution("Earmark", ""),
        "installed": True,
        "version": version("earmark"),
    }
