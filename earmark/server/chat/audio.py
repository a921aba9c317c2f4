"""Speech to text and text to speech, in OpenAI's shapes. Neither stores anything."""

import asyncio
import io
from typing import Any, Literal

import av
import numpy as np
from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse, PlainTextResponse
from pydantic import BaseModel, Field

from earmark.locales import Language
from earmark.memory.requests import checked
from earmark.memory.types import Text
from earmark.pipeline import events
from earmark.pipeline.formats import AudioFormat
from earmark.pipeline.options import ReplyOptions
from earmark.server.dependencies import Audio, Caller
from earmark.server.realtime.session import VoiceName
from earmark.server.uploads import FILE_BODY, uploaded_form

router = APIRouter(tags=["chat"])

_FORMAT = AudioFormat("pcm", 24_000)
# Container, codec and media type.
_FILES = {
    "mp3": ("mp3", "libmp3lame", "audio/mpeg"),
    "opus": ("ogg", "libopus", "audio/ogg"),
    "aac": ("adts", "aac", "audio/aac"),
    "flac": ("flac", "flac", "audio/flac"),
    "wav": ("wav", "pcm_s16le", "audio/wav"),
}


class Transcription(BaseModel):
    language: Language | None = None
    response_format: Literal["json", "text", "verbose_json"] = "json"
    stream: Literal["false", "False"] = "false"
    granularity: Literal["segment"] = Field("segment", alias="timestamp_granularities[]")


class Speech(BaseModel):
    input: Text = Field(max_length=4096)
    voice: VoiceName = None
    speed: float = Field(default=1, ge=0.25, le=4)
    response_format: Literal["mp3", "opus", "aac", "flac", "wav", "pcm"] = "mp3"
    stream_format: Literal["audio"] = "audio"


@router.post("/audio/transcriptions", openapi_extra=FILE_BODY)
async def transcribe(user: Caller, request: Request, pipeline: Audio) -> Response:
    """With the words that the user's memory knows."""
    async with uploaded_form(request) as (file, fields):
        asked = checked(Transcription, fields)
        passages, language = await pipeline.speech.transcribe(user, file, asked.language)
    result: dict[str, Any] = {"text": " ".join(passage.text for passage in passages)}
    if asked.response_format == "text":
        return PlainTextResponse(result["text"])
    if asked.response_format == "verbose_json":
        result |= {"language": language, "duration": passages[-1].end_s if passages else 0}
        result["segments"] = [
            {"id": at, "start": each.start_s, "end": each.end_s, "text": each.text}
            for at, each in enumerate(passages)
        ]
    return JSONResponse(result)


@router.post("/audio/speech", response_class=Response)
async def speak(user: Caller, body: Speech, pipeline: Audio) -> Response:
    pcm = bytearray()

    async def collect(event: events.Event) -> None:
        if isinstance(event, events.ReplyAudio):
            pcm.extend(event.audio)

    options = ReplyOptions("", format=_FORMAT, speed=body.speed, voice=body.voice)
    await pipeline.speech.speak(user, body.input, options, collect)
    if body.response_format == "pcm":
        return Response(bytes(pcm), media_type="audio/pcm")
    container, codec, media_type = _FILES[body.response_format]
    encoded = await asyncio.to_thread(_encoded, bytes(pcm), container, codec)
    return Response(encoded, media_type=media_type)


def _encoded(pcm: bytes, container: str, codec: str) -> bytes:
    # Words that are only marks give no samples, and a file needs one.
    frame = av.AudioFrame.from_ndarray(np.frombuffer(pcm or bytes(2), "<i2")[None], "s16", "mono")
    frame.sample_rate, file = _FORMAT.rate, io.BytesIO()
    with av.open(file, "w", container) as output:
        stream = output.add_stream(codec, _FORMAT.rate, layout="mono")
        assert isinstance(stream, av.AudioStream)
        output.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()
