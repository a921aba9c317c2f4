"""Sends a socket's events, in order."""

import asyncio
import json
import logging
from collections.abc import Iterable
from typing import Protocol

from starlette.types import Message
from starlette.websockets import WebSocketDisconnect

from earmark.memory.conversations import new_id
from earmark.server.realtime.server_events import Wire

log = logging.getLogger(__name__)

STALLED_S = 20.0


class Socket(Protocol):
    """A WebSocket, or what stands in for one."""

    async def receive(self) -> Message: ...

    async def send_text(self, data: str) -> None: ...


class Outbox:
    """Sending waits for the client to read, so a slow reader holds up only its own conversation."""

    def __init__(self, socket: Socket) -> None:
        self.extensions = False
        self.stalled = False
        self._socket = socket
        self._turn = asyncio.Lock()
        self._open = True

    async def send(self, events: Iterable[Wire]) -> None:
        async with self._turn:
            for event in events:
                if self._open and (self.extensions or not event["type"].startswith("earmark.")):
                    await self._send(json.dumps({"event_id": new_id("event"), **event}))

    def close(self) -> None:
        self._open = False

    async def _send(self, text: str) -> None:
        try:
            async with asyncio.timeout(STALLED_S):
                await self._socket.send_text(text)
        except TimeoutError:
            log.warning("A client has read nothing for %g s, and is cut off", STALLED_S)
            self.stalled = True
            self.close()
        except (WebSocketDisconnect, RuntimeError) as error:
            # Audio that the client sent before it left is still heard and remembered.
            log.debug("The client has left: %r", error)
            self.close()
