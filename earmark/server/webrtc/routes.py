"""Where a WebRTC offer is answered."""

import asyncio
import json
from collections.abc import Coroutine
from contextlib import ExitStack
from typing import Any

from fastapi import APIRouter, Request, Response

from earmark.errors import InvalidInput, NotFound
from earmark.extras import needing
from earmark.memory.conversations import new_id
from earmark.server.dependencies import Audio, Caller, Uses
from earmark.server.limits import Sockets
from earmark.server.realtime.routes import opening_session
from earmark.settings import Settings

router = APIRouter(tags=["realtime"])

_OFFER = {"required": True, "content": {"application/sdp": {"schema": {"type": "string"}}}}


class Calls:
    """Those in progress, by user and id."""

    def __init__(self) -> None:
        self._running: dict[tuple[str, str], asyncio.Task[None]] = {}

    def start(self, user: str, id: str, call: Coroutine[None, None, None], seat: ExitStack) -> None:
        seat.callback(self._running.pop, (user, id))
        task = self._running[user, id] = asyncio.create_task(call)
        task.add_done_callback(lambda _: seat.close())

    async def hang_up(self, user: str, id: str) -> None:
        if (task := self._running.get((user, id))) is None:
            raise NotFound("No call with that id is in progress")
        if not task.cancelling():
            task.cancel()
        await asyncio.wait([task])

    async def aclose(self) -> None:
        while self._running:
            await self.hang_up(*next(iter(self._running)))


@router.post("/realtime/calls", status_code=201, openapi_extra={"requestBody": _OFFER})
async def call(
    user: Caller,
    request: Request,
    pipeline: Audio,
    calls: Uses[Calls],
    sockets: Uses[Sockets],
    settings: Uses[Settings],
) -> Response:
    """Answers an offer: SDP, or a form with `sdp` and `session`. Events go by its data channel."""
    with needing("webrtc"):
        from earmark.server.webrtc.call import Call

    offer, changes = await _offer(request)
    session = opening_session(request, pipeline, changes)
    with ExitStack() as seat:
        seat.enter_context(sockets.seat(request.scope))
        accepted, id = Call(settings.ice_servers), new_id("rtc")
        answer = await accepted.answer(offer)
        seat.enter_context(pipeline.perception.metrics.sockets.track_inprogress())
        calls.start(user, id, accepted.run(user, pipeline, session), seat.pop_all())
    place = {"Location": f"{request.scope['raw_path'].decode('latin-1')}/{id}"}
    return Response(answer, 201, place, "application/sdp")


@router.post("/realtime/calls/{id}/hangup", response_class=Response)
async def hang_up(user: Caller, id: str, calls: Uses[Calls]) -> None:
    await calls.hang_up(user, id)


async def _offer(request: Request) -> tuple[str, dict[str, Any]]:
    fields = {}
    try:
        if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            async with request.form() as form:
                for name, part in form.items():
                    fields[name] = part if isinstance(part, str) else (await part.read()).decode()
        else:
            fields["sdp"] = (await request.body()).decode()
        session = json.loads(fields.get("session", "{}"))
    except (ValueError, RecursionError) as error:
        raise InvalidInput("The offer must be UTF-8 text, and its session JSON") from error
    if not isinstance(session, dict):
        raise InvalidInput("session must be a JSON object")
    return fields.get("sdp", ""), session
