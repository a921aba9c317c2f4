"""Runs the application on a port."""

import asyncio
import secrets
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from fastapi import FastAPI

from earmark.clock import Clock, system_clock
from earmark.errors import Unavailable
from earmark.server.access import Access, is_loopback
from earmark.server.limits import MAX_FRAME_MB
from earmark.server.tokens import Tokens
from earmark.settings import Settings

_DRAIN_S = 10


def bind(host: str, port: int, flags: str = "--host or --port") -> socket.socket:
    """Claim the address before the models load, so that a taken port is reported at once."""
    try:
        family, kind, protocol, _, address = socket.getaddrinfo(
            host, port, type=socket.SOCK_STREAM, flags=socket.AI_PASSIVE
        )[0]
        listener = socket.socket(family, kind, protocol)
        try:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind(address)
        except OSError:
            listener.close()
            raise
    except OSError as error:
        raise Unavailable(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another {flags}."
        ) from error
    return listener


def local_url(listener: socket.socket) -> str:
    """Where a program on this machine reaches the server."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def generated_key(settings: Settings, shared: str | None = None) -> str | None:
    """Beyond loopback a server needs a key. If none is set, one is made and kept with the data.

    Servers on one database pass the one that they share.
    """
    if settings.api_key or is_loopback(settings.host):
        return None
    if shared:
        return shared
    path = settings.data / "key"
    path.touch(mode=0o600)
    if not path.read_text().strip():
        path.write_text(secrets.token_urlsafe(32))
    return path.read_text().strip()


def access_for(
    settings: Settings,
    key: str | None,
    *more_keys: str,
    shared: str | None = None,
    clock: Clock = system_clock,
) -> Access:
    """With no key, tokens are signed with `shared`, so that every server can read them."""
    origins = tuple(
        origin.rstrip("/") for origin in settings.allowed_origins.replace(",", " ").split()
    )
    tokens = Tokens(key or shared or secrets.token_urlsafe(32), clock)
    return Access((key, *more_keys) if key else (), tokens, origins)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are left to the caller, which has more to shut down than the server."""
        yield


@asynccontextmanager
async def hosted(app: FastAPI, listener: socket.socket) -> AsyncIterator[None]:
    """Serves while the block runs. Afterwards, requests in progress get some time to finish."""
    config = uvicorn.Config(
        app,
        lifespan="off",
        log_config=None,
        # Paths hold user ids, which may be phone numbers.
        access_log=False,
        # Audio does not compress, and trying costs time on every frame.
        ws_per_message_deflate=False,
        # A client that sends audio faster than it is heard has its pongs queued behind that audio.
        # The pings still go out, so TCP finds a peer that is gone.
        ws_ping_timeout=None,
        ws_max_size=MAX_FRAME_MB << 20,
        timeout_graceful_shutdown=_DRAIN_S,
    )
    server = _Server(config)
    listener.listen()
    serving = asyncio.create_task(server.serve([listener]))
    try:
        yield
    finally:
        server.should_exit = True
        async with app.state.resources:
            await serving
