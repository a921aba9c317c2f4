"""The wait for memory over the socket, WebRTC and Wyoming, with the same speech in real time."""

import asyncio
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import av
import httpx
import numpy as np
from aiortc import RTCConfiguration, RTCPeerConnection, RTCSessionDescription
from rich.console import Console
from rich.table import Table
from wyoming.audio import AudioChunk, AudioStop
from wyoming.client import AsyncTcpClient

from earmark.bench.live import clips, script
from earmark.bench.live.caller import Caller, spread
from earmark.clients import AsyncClient
from earmark.clients.endpoint import Endpoint
from earmark.models.audio import RATE, Audio
from earmark.pipeline.formats import STORED
from earmark.server import open_server
from earmark.server.webrtc.speaker import FORMAT, Playing, Speaker
from earmark.settings import Settings

_GAP_S, _SILENCE_S, _CHUNK_S = 2.5, 0.5, 0.02
_NO_REPLIES = {"audio": {"input": {"turn_detection": {"create_response": False}}}}


async def run(settings: Settings, console: Console, most: int | None) -> None:
    said = script.spoken(settings, (script.QUESTIONS + script.CHAT)[:most])
    stream = np.concatenate([part for audio in said for part in (clips.silence(_GAP_S), audio)])
    stream = np.concatenate([stream, clips.silence(_GAP_S)])
    own = {"host": "127.0.0.1", "port": 0, "api_key": None, "wyoming_port": 0}
    own |= {"wyoming_host": "127.0.0.1", "wyoming_user": "wyoming"}
    with TemporaryDirectory(prefix="earmark-bench-") as folder:
        async with (
            open_server(Path(folder), settings=settings.model_copy(update=own)) as server,
            AsyncClient(server.url) as client,
        ):
            for user in ("socket", "webrtc", "wyoming"):
                await client.remember_many(user, [{"text": t} for t in script.LIFE], wait=True)
            turns = await Caller(Endpoint(server.url, None), "socket", replies=False).call([stream])
            waits = {"socket": [(turn.wait_ms, turn.stages["wait"]) for turn in turns]}
            waits["WebRTC"] = await _over_webrtc(server.url, stream)
            heard = [await _over_wyoming(server.wyoming_port or 0, audio) for audio in said]
    table = Table("end of turn to memory ready, ms", "turns", "median", "p95")
    for door, timed in waits.items():
        table.add_row(f"{door}, at the server", *spread(inside for _, inside in timed))
        table.add_row(f"{door}, at the client", *spread(outside for outside, _ in timed))
    table.add_row("Wyoming, at the client", *spread(heard))
    console.print(table)


class _Microphone(Speaker):
    def __init__(self, audio: Audio) -> None:
        super().__init__(lambda *_: asyncio.sleep(0))
        self.sent_at: list[float] = []
        self.queue(Playing("", "", bytearray(FORMAT.encode(audio, RATE))))

    async def recv(self) -> av.AudioFrame:
        frame = await super().recv()
        self.sent_at.append(perf_counter())
        return frame


async def _over_webrtc(url: str, audio: Audio) -> list[tuple[float, float]]:
    peer, microphone = RTCPeerConnection(RTCConfiguration([])), _Microphone(audio)
    seen: list[tuple[float, dict[str, Any]]] = []
    peer.addTrack(microphone)
    channel = peer.createDataChannel("oai-events")
    channel.on("message", lambda data: seen.append((perf_counter(), json.loads(data))))
    try:
        await peer.setLocalDescription()
        form = {
            "sdp": (None, peer.localDescription.sdp),
            "session": (None, json.dumps(_NO_REPLIES)),
        }
        async with httpx.AsyncClient(base_url=url, trust_env=False) as http:
            answer = await http.post("/v1/users/webrtc/realtime/calls?events=earmark", files=form)
        await peer.setRemoteDescription(
            RTCSessionDescription(answer.raise_for_status().text, "answer")
        )
        await asyncio.sleep(len(audio) / RATE)
    finally:
        await peer.close()
    waits, ended = [], 0.0
    for at, event in seen:
        if event["type"] == "input_audio_buffer.speech_stopped":
            ended = microphone.sent_at[int(np.ceil(event["audio_end_ms"] / 1000 / _CHUNK_S)) - 1]
        elif event["type"] == "earmark.recall":
            waits.append(((at - ended) * 1000, event["timings"]["wait"]))
    return waits


async def _over_wyoming(port: int, audio: Audio) -> float:
    """Home Assistant ends a turn itself. Here it waits for as long a silence as the socket does."""
    await asyncio.sleep(_GAP_S - _SILENCE_S)
    audio, size = np.concatenate([audio, clips.silence(_SILENCE_S)]), round(RATE * _CHUNK_S)
    async with AsyncTcpClient("127.0.0.1", port) as client:
        began = perf_counter()
        for start in range(0, len(audio), size):
            await asyncio.sleep(began + start / RATE - perf_counter())
            chunk = STORED.encode(audio[start : start + size], RATE)
            await client.write_event(AudioChunk(RATE, STORED.width, 1, chunk).event())
        ended = perf_counter()
        await client.write_event(AudioStop().event())
        await client.read_event()
        return (perf_counter() - ended) * 1000
