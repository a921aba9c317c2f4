"""Where the socket is opened, and where a browser's token for it comes from."""

from typing import Any

from fastapi import APIRouter, Request, WebSocket
from pydantic import BaseModel, Field
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from earmark.errors import Unavailable
from earmark.memory.conversations import new_id
from earmark.pipeline.assemble import Pipeline
from earmark.server.dependencies import DEFAULT_USER, Audio, User
from earmark.server.errors import error_response, explained
from earmark.server.realtime.connection import Connection
from earmark.server.realtime.session import Session
from earmark.server.tokens import Grant, Tokens

router = APIRouter(tags=["realtime"])

_NO_SOCKET = "There is no socket at this path. Use /v1/users/USER/realtime or /v1/realtime."
_OVERLOADED = "The server is at capacity: its callers are already waiting. Try again in a moment."


class Expiry(BaseModel):
    seconds: int = Field(default=600, ge=1, le=7200)


class SecretRequest(BaseModel):
    expires_after: Expiry = Expiry()
    session: dict[str, Any] = Field(default={}, description="What the token's sockets start from.")


class Secret(BaseModel):
    value: str
    expires_at: int
    session: dict[str, Any]


@router.websocket("/v1/realtime")
async def default_socket(socket: WebSocket, pipeline: Audio) -> None:
    grant: Grant | None = socket.state.grant
    await user_socket(socket, grant.user if grant else DEFAULT_USER, pipeline)


@router.websocket("/v1/users/{user}/realtime")
async def user_socket(socket: WebSocket, user: User, pipeline: Audio) -> None:
    try:
        session = opening_session(socket, pipeline, {})
    except Unavailable as error:
        await socket.send_denial_response(explained(error))
        return
    await socket.accept("realtime" if "realtime" in socket.scope["subprotocols"] else None)
    with pipeline.perception.metrics.sockets.track_inprogress():
        await Connection(socket, user, pipeline, session).run()


@router.post("/v1/realtime/client_secrets")
async def mint_default_token(
    request: Request, pipeline: Audio, body: SecretRequest | None = None
) -> Secret:
    """A token for the user `default`."""
    return await mint_token(DEFAULT_USER, request, pipeline, body)


@router.post("/v1/users/{user}/realtime/client_secrets")
async def mint_token(
    user: User, request: Request, pipeline: Audio, body: SecretRequest | None = None
) -> Secret:
    """A short-lived token that opens this user's socket and routes, and cannot mint another."""
    body = body or SecretRequest()
    session = _session(request, pipeline, body.session)
    tokens: Tokens = request.app.state.tokens
    token, grant = tokens.mint(user, body.expires_after.seconds, body.session)
    return Secret(value=token, expires_at=grant.expires_at, session=session.wire(new_id("sess")))


def explaining(not_found: ASGIApp) -> ASGIApp:
    """Clients differ in what they add to a base URL, and a wrong path would get a bare 403."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        answer = error_response(404, _NO_SOCKET) if scope["type"] == "websocket" else not_found
        await answer(scope, receive, send)

    return app


def opening_session(
    request: HTTPConnection, pipeline: Pipeline, changes: dict[str, Any]
) -> Session:
    """That of a new socket or call. Raises Unavailable if the server can take no more."""
    if pipeline.perception.scheduler.overloaded:
        pipeline.perception.metrics.shed.labels("sockets").inc()
        raise Unavailable(_OVERLOADED)
    grant: Grant | None = request.state.grant
    asked: dict[str, Any] = {"model": request.query_params.get("model")}
    # Pipecat appends ?model= to a URL that may already have a query.
    if request.query_params.get("events", "").partition("?")[0] == "earmark":
        asked["earmark"] = {"events": True}
    session = _session(request, pipeline, {**asked, **(grant.session if grant else {})})
    return session.updated(changes, pipeline.writers.can_speak)


def _session(request: HTTPConnection, pipeline: Pipeline, changes: dict[str, Any]) -> Session:
    default = Session(instructions=request.app.state.settings.instructions)
    return default.updated(changes, can_speak=pipeline.writers.can_speak)
