"""One call: a peer connection that stands in for a socket."""

import asyncio
import json
import logging
from dataclasses import replace
from urllib.parse import unquote

import av
from aioice import ice
from aiortc import (
    MediaStreamTrack,
    RTCConfiguration,
    RTCDataChannel,
    RTCIceServer,
    RTCPeerConnection,
    RTCSessionDescription,
)
from aiortc.mediastreams import MediaStreamError
from starlette.types import Message

from earmark.errors import InvalidInput
from earmark.models.audio import RATE
from earmark.pipeline import events
from earmark.pipeline.assemble import Pipeline
from earmark.pipeline.formats import STORED
from earmark.pipeline.options import Options
from earmark.server.realtime.connection import Connection
from earmark.server.realtime.session import Session
from earmark.server.webrtc.speaker import FORMAT, Playing, Speaker

log = logging.getLogger(__name__)

_CONNECT_S = 30
# A minute of audio. There is no way to make a peer wait.
_MOST_WAITING = 3000
_MOST_UNSENT_BYTES = 1 << 20
_GONE: Message = {"type": "websocket.disconnect"}

# aioice passes over loopback, which is all that a laptop with no network has.
_host_addresses = ice.get_host_addresses
ice.get_host_addresses = lambda use_ipv4, use_ipv6: (
    _host_addresses(use_ipv4, use_ipv6) or ["127.0.0.1"]
)


class Call:
    def __init__(self, ice_servers: str) -> None:
        # With no list at all, aiortc would ask Google's STUN server.
        servers = [_ice_server(url) for url in ice_servers.replace(",", " ").split()]
        self._peer = RTCPeerConnection(RTCConfiguration(servers))
        self._frames: asyncio.Queue[Message] = asyncio.Queue()
        self._channel: RTCDataChannel | None = None
        self._microphone: MediaStreamTrack | None = None
        self._ready = asyncio.Event()
        self._speaker = Speaker(self._announce)
        self._connection: _CallConnection | None = None
        self._peer.on("datachannel", self._on_channel)
        self._peer.on("track", self._on_track)
        self._peer.on("connectionstatechange", self._on_state)

    async def answer(self, offer: str) -> str:
        try:
            await self._peer.setRemoteDescription(RTCSessionDescription(offer, "offer"))
            if self._microphone is None and self._peer.sctp is None:
                raise ValueError("it has neither audio nor a data channel")
            kinds = [each.kind for each in self._peer.getTransceivers()]
            if kinds not in ([], ["audio"]):
                raise ValueError("Earmark takes one audio track, and no video")
            if kinds:
                self._peer.addTrack(self._speaker)
            await self._peer.setLocalDescription()
        except Exception as error:
            await self._peer.close()
            cause = str(error) or "it is malformed"
            raise InvalidInput(f"The SDP offer cannot be answered: {cause}") from error
        return self._peer.localDescription.sdp

    async def run(self, user: str, pipeline: Pipeline, session: Session) -> None:
        listening = asyncio.create_task(self._listen())
        try:
            async with asyncio.timeout(_CONNECT_S):
                await self._ready.wait()
            self._connection = _CallConnection(self, self._speaker, user, pipeline, session)
            await self._connection.run()
        except TimeoutError:
            log.warning("A call did not connect in %d s. See EARMARK_ICE_SERVERS.", _CONNECT_S)
        finally:
            listening.cancel()
            await self._peer.close()

    async def receive(self) -> Message:
        return await self._frames.get()

    async def send_text(self, data: str) -> None:
        channel = self._channel
        while channel and channel.readyState == "open":
            if channel.bufferedAmount < _MOST_UNSENT_BYTES:
                return channel.send(data)
            await asyncio.sleep(0.05)
        return None

    def put(self, data: str | bytes) -> None:
        """As if a socket's client had sent it."""
        if (waiting := self._frames.qsize()) < _MOST_WAITING:
            form = "text" if isinstance(data, str) else "bytes"
            self._frames.put_nowait({"type": "websocket.receive", form: data})
        elif waiting == _MOST_WAITING:
            log.warning("A call is cut off, since it sends faster than it can be heard")
            self._frames.put_nowait(_GONE)

    async def _listen(self) -> None:
        resampler = av.AudioResampler("s16", "mono", RATE)
        try:
            while self._microphone:
                frame = await self._microphone.recv()
                assert isinstance(frame, av.AudioFrame)
                for each in resampler.resample(frame):
                    self.put(each.to_ndarray().tobytes())
        except MediaStreamError:
            log.debug("A call's microphone has ended")

    async def _announce(self, change: str, response: str) -> None:
        if self._connection:
            await self._connection.announce(change, response)

    def _on_track(self, track: MediaStreamTrack) -> None:
        self._microphone = track

    def _on_channel(self, channel: RTCDataChannel) -> None:
        if self._channel is None:
            self._channel = channel
            channel.on("message", self.put)
            channel.on("close", lambda: self._frames.put_nowait(_GONE))
            self._ready.set()

    def _on_state(self) -> None:
        state = self._peer.connectionState
        if state in ("failed", "closed"):
            self._frames.put_nowait(_GONE)
        if state in ("failed", "closed") or (state == "connected" and self._peer.sctp is None):
            self._ready.set()


class _CallConnection(Connection):
    """Audio goes by the tracks, whatever formats the session names."""

    def __init__(
        self, call: Call, speaker: Speaker, user: str, pipeline: Pipeline, session: Session
    ) -> None:
        super().__init__(call, user, pipeline, session)
        self._call = call
        self._speaker = speaker
        self._playing: Playing | None = None

    async def announce(self, change: str, response: str) -> None:
        event = {"type": f"output_audio_buffer.{change}", "response_id": response}
        await self._outbox.send([event])

    def _options(self, session: Session) -> Options:
        options = session.options()
        return replace(options, input=STORED, reply=replace(options.reply, format=FORMAT))

    async def _emit(self, event: events.Event) -> None:
        match event:
            case events.ReplyStarted(id, item, options) if options.spoken:
                self._playing = Playing(id, item)
                self._speaker.queue(self._playing)
            case events.ReplyAudio(audio) if self._playing:
                self._playing.audio += audio
                return
            case events.ReplyEnded() if self._playing:
                self._playing.whole = True
            case events.SpeechStarted() if self._session.options().interruptible:
                for response in self._cut():
                    await self.announce("cleared", response)
        await super()._emit(event)

    async def _clear_output(self) -> None:
        self._cut()
        await super()._clear_output()

    def _cut(self) -> list[str]:
        """Memory keeps only what was played. Gives the responses that were cut short."""
        cut = self._speaker.clear()
        for reply in cut:
            heard = {"item_id": reply.item, "content_index": 0, "audio_end_ms": reply.played_ms}
            self._call.put(json.dumps({"type": "conversation.item.truncate", **heard}))
        return [reply.response for reply in cut]


def _ice_server(url: str) -> RTCIceServer:
    """Such as stun:host:3478, or turn:name:password@host:3478."""
    scheme, _, rest = url.partition(":")
    login, _, address = rest.rpartition("@")
    name, _, password = map(unquote, login.partition(":"))
    return RTCIceServer(f"{scheme}:{address}", name or None, password or None)
