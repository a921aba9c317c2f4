"""Opens the pipeline and serves it: for `earmark serve`, and inside another program."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass

from earmark import runtime
from earmark.clock import system_clock
from earmark.extras import needing
from earmark.memory import webhook
from earmark.memory.store.constants import SERVER_KEY, constant
from earmark.models import Models
from earmark.pipeline.assemble import LoadedModels, Pipeline, load_models, open_pipeline, warm
from earmark.server.app import create_app
from earmark.server.hosting import access_for, bind, generated_key, hosted, local_url
from earmark.settings import Settings, revealed, settings_for


@dataclass(frozen=True)
class RunningServer:
    url: str
    key: str | None
    """The one that was set, or made for an address beyond loopback."""
    wyoming_port: int | None = None


@asynccontextmanager
async def open_server(
    data: str | os.PathLike[str] | None = None,
    *,
    settings: Settings | None = None,
    models: Models | None = None,
) -> AsyncIterator[RunningServer]:
    """Serves on the caller's event loop while the block runs. Arguments are `open_memory`'s."""
    settings = settings_for(data, settings)
    with (
        bind(settings.host, settings.port) as listener,
        closing(await asyncio.to_thread(load_models, settings, own=models)) as loaded,
    ):
        async with serving(settings, loaded, listener) as (_, server):
            yield server


@asynccontextmanager
async def serving(
    settings: Settings, models: LoadedModels, listener: socket.socket, *more_keys: str
) -> AsyncIterator[tuple[Pipeline, RunningServer]]:
    async with AsyncExitStack() as stack:
        await warm(models, settings)
        pipeline = await stack.enter_async_context(open_pipeline(settings, models))
        db = pipeline.memory.db
        shared = await runtime.WRITES.run("", constant, db, SERVER_KEY) if db.shared else None
        key = revealed(settings.api_key) or generated_key(settings, shared)
        access = access_for(settings, key, *more_keys, shared=shared)
        await stack.enter_async_context(webhook.sending(settings, db, system_clock))
        wyoming_port = None
        if settings.wyoming_port is not None:
            with needing("wyoming"):
                from earmark.server.wyoming import service

            place = settings.wyoming_host, settings.wyoming_port
            door = stack.enter_context(bind(*place, "EARMARK_WYOMING_HOST or --wyoming"))
            wyoming_port = door.getsockname()[1]
            await stack.enter_async_context(service.serving(settings, pipeline, door))
        async with hosted(create_app(settings, access, pipeline.memory, pipeline), listener):
            yield pipeline, RunningServer(local_url(listener), key, wyoming_port)
