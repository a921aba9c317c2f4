"""The ASGI application."""

from contextlib import AsyncExitStack
from dataclasses import fields
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from earmark.demo.loading import DemoLoader
from earmark.memory.assemble import MemoryCore
from earmark.memory.bank import MemoryBank
from earmark.models.voices import Voices
from earmark.pipeline.assemble import Pipeline
from earmark.pipeline.held import HeldConversations
from earmark.server import console, errors
from earmark.server.access import Access, AccessMiddleware
from earmark.server.chat import audio as chat_audio
from earmark.server.chat import routes as chat
from earmark.server.dependencies import named_user
from earmark.server.limits import LimitsMiddleware, Sockets
from earmark.server.mcp import routes as mcp
from earmark.server.mem0 import routes as mem0
from earmark.server.realtime import routes as realtime
from earmark.server.routes import (
    application,
    context,
    graph,
    memories,
    operations,
    persona,
    recall,
    transcripts,
    turns,
    users,
    voices,
)
from earmark.server.routes import console as console_routes
from earmark.server.webrtc import routes as webrtc
from earmark.settings import Settings

_USER_ROUTES = (
    application,
    context,
    console_routes,
    memories,
    graph,
    persona,
    turns,
    transcripts,
    recall,
    users,
    voices,
)
_CALLERS_ROUTES = (chat, chat_audio, mcp, webrtc)


def create_app(
    settings: Settings, access: Access, memory: MemoryCore, pipeline: Pipeline | None
) -> FastAPI:
    """Without a `pipeline`, only the routes that need no audio work."""
    # The offline variant serves the API's documentation page without a CDN.
    app: FastAPI = FastAPIOffline(
        title="Earmark",
        summary="A voice server with long-term memory",
        version=version("earmark"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        responses={"4XX": {"model": errors.ErrorBody}, "5XX": {"model": errors.ErrorBody}},
    )
    app.state.settings = settings
    app.state.tokens = access.tokens
    app.state.resources = AsyncExitStack()
    parts = app.state.parts = _parts(memory)
    sockets, calls = Sockets(settings.max_sockets), webrtc.Calls()
    parts |= {Settings: settings, Sockets: sockets, webrtc.Calls: calls}
    parts[Voices] = pipeline.writers.voices if pipeline else Voices(None, settings)
    app.state.resources.push_async_callback(calls.aclose)
    if pipeline:
        held = parts[HeldConversations] = HeldConversations(pipeline)
        app.state.resources.push_async_callback(held.aclose)
    app.state.pipeline = pipeline
    for routes in _USER_ROUTES:
        app.include_router(routes.router, prefix="/v1/users/{user}")
    for routes in _CALLERS_ROUTES:
        app.include_router(routes.router, prefix="/v1")
        named = [Depends(named_user)]
        app.include_router(routes.router, prefix="/v1/users/{user}", dependencies=named)
    app.include_router(realtime.router)
    app.router.default = realtime.explaining(app.router.default)
    app.include_router(mem0.router)
    app.include_router(operations.router)
    app.include_router(console_routes.server_router)
    errors.install(app)
    console.install(app)
    app.add_middleware(LimitsMiddleware, settings=settings, sockets=sockets)
    app.add_middleware(AccessMiddleware, access=access)
    if access.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=access.origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Location"],
        )
    return app


def _parts(memory: MemoryCore) -> dict[object, object]:
    """What a route can ask for with `Uses`, by type."""
    parts: dict[object, object] = {f.type: getattr(memory, f.name) for f in fields(memory)}
    parts[MemoryBank] = MemoryBank(memory)
    parts[DemoLoader] = DemoLoader(
        memory.db,
        memory.profiles,
        memory.conversations,
        memory.recaller,
        memory.responder,
        memory.working,
    )
    return parts
