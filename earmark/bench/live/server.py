"""A server in a process of its own, on a store filled for the purpose."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from earmark.bench.recall import corpus
from earmark.bench.recall.run import USER, fill
from earmark.clients.endpoint import Endpoint
from earmark.errors import Unavailable
from earmark.memory.assemble import load_text_models, open_core
from earmark.memory.store import users
from earmark.settings import Settings, revealed

_READY = b"Earmark is ready"


@dataclass(frozen=True)
class Server:
    endpoint: Endpoint
    pid: int
    start_s: float

    async def backlog(self) -> int:
        return int((await self.endpoint.request("GET", "/healthz"))["pending"])

    async def resident_mb(self) -> float:
        """Of the server and its child processes."""
        ps = await asyncio.create_subprocess_exec(
            "ps", "-A", "-o", "pid=,ppid=,rss=", stdout=asyncio.subprocess.PIPE
        )
        rows = [[*map(int, line.split())] for line in (await ps.communicate())[0].splitlines()]
        return sum(kib for *family, kib in rows if self.pid in family) * 1024 / 1e6


@asynccontextmanager
async def served(settings: Settings, memories: int) -> AsyncIterator[Server]:
    with TemporaryDirectory(prefix="earmark-bench-") as folder:
        if memories:
            await _fill(settings.model_copy(update={"data": Path(folder)}), memories)
        async with served_from(settings, Path(folder)) as server:
            yield server


@asynccontextmanager
async def served_from(settings: Settings, data: Path) -> AsyncIterator[Server]:
    started = perf_counter()
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "earmark", "serve", "--port", "0", "--data", data),
        stdout=asyncio.subprocess.PIPE,
        env={**os.environ, "EARMARK_HOST": "127.0.0.1"},
    )
    try:
        url = await _address(process)
        endpoint = Endpoint(url, revealed(settings.api_key))
        yield Server(endpoint, process.pid, perf_counter() - started)
    finally:
        if process.returncode is None:
            process.terminate()
        await process.wait()


async def _address(process: asyncio.subprocess.Process) -> str:
    while process.stdout and (line := await process.stdout.readline()):
        if line.startswith(_READY):
            return line.split()[-1].decode().rstrip("/")
    raise Unavailable("The server did not start: its own message is above")


async def _fill(settings: Settings, memories: int) -> None:
    models = load_text_models(settings)
    shortcut = corpus.Shortcut(models.embedder)
    shortcut.on = True
    async with open_core(settings, replace(models, embedder=shortcut)) as core:
        with core.db.write() as tx:
            users.ensure(tx, USER)
        await asyncio.to_thread(fill, core, corpus.turns(), memories)
