"""`earmark mcp`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from earmark.clients import AsyncClient
from earmark.commands.reach import reach
from earmark.extras import needing
from earmark.memory.requests import checked_user
from earmark.settings import Settings


async def serve_stdio(settings: Settings, url: str | None, user: str) -> None:
    with needing("mcp"):
        from earmark.server.mcp.tools import memory_server

    # For each call, so that the data folder stays free for a server and for other clients.
    @asynccontextmanager
    async def connected() -> AsyncIterator[AsyncClient]:
        async with (
            reach(settings, url, audio=False) as server,
            AsyncClient(server.url, server.key) as client,
        ):
            yield client

    await memory_server(checked_user(user), connected).run_stdio_async()
