"""The ASGI application."""

from dataclasses import fields
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi_offline import FastAPIOffline

from earmark.demo.loading import DemoLoader
from earmark.memory.assemble import MemoryCore
from earmark.models.voices import Voices
from earmark.pipeline.assemble import Pipeline
from earmark.server import console, errors
from earmark.server.access import Access, AccessMiddleware
from earmark.server.limits import LimitsMiddleware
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
    app.state.parts = _parts(memory)
    app.state.parts[Voices] = pipeline.writers.voices if pipeline else Voices(None, settings)
    app.state.pipeline = pipeline
    for routes in _USER_ROUTES:
        app.include_router(routes.router, prefix="/v1/users/{user}")
    app.include_router(realtime.router)
    app.router.default = realtime.explaining(app.router.default)
    app.include_router(mem0.router)
    app.include_router(operations.router)
    app.include_router(console_routes.server_router)
    errors.install(app)
    console.install(app)
    app.add_middleware(LimitsMiddleware, settings=settings)
    app.add_middleware(AccessMiddleware, access=access)
    if access.origins:
        app.add_middleware(
            CORSMiddleware, allow_origins=access.origins, allow_methods=["*"], allow_headers=["*"]
        )
    return app


def _parts(memory: MemoryCore) -> dict[object, object]:
    """What a route can ask for with `Uses`, by type."""
    parts: dict[object, object] = {f.type: getattr(memory, f.name) for f in fields(memory)}
    parts[DemoLoader] = DemoLoader(
        memory.db,
        memory.profiles,
        memory.conversations,
        memory.recaller,
        memory.responder,
        memory.working,
    )
    return parts
