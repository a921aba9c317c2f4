"""Times erasures on a large store, and what they do to other users meanwhile."""

import asyncio
import os
import shutil
import statistics
import tempfile
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable
from contextlib import asynccontextmanager
from itertools import cycle
from pathlib import Path
from time import perf_counter
from typing import Any

import httpx

from earmark.bench import traces
from earmark.bench.live.server import served_from
from earmark.bench.recall import corpus
from earmark.bench.storage import large_store
from earmark.bench.storage.large_store import LARGE_TOPIC, OWNER, SMALL_TOPIC
from earmark.clients.endpoint import Endpoint, user_path
from earmark.memory.assemble import load_text_models
from earmark.settings import Settings

_TALKERS = ("talker0", "talker1")
# A person says a turn every few seconds. These are quicker, to meet every stall.
_TALK_EVERY_S, _CHECK_EVERY_S = 0.5, 0.1
_IDLE_S = 8
_SECRETS = "Ulvane Orrisk Tavrel Pellow Yarrod Marnox Drevin Halvix Sorrec Wendril"


async def prepare(settings: Settings, store: Path, megabytes: int) -> None:
    if not (store / "earmark.db").exists():
        local = dict.fromkeys(("llm_model", "retention_days", "database_url", "qdrant_url"))
        built = settings.model_copy(update={"data": store, **local})
        await large_store.build(built, load_text_models(settings), megabytes)


async def run(settings: Settings, store: Path) -> dict[str, float]:
    """On a copy of the store."""
    # Whatever is configured, the server writes to that copy and nowhere else.
    for name in ("DATABASE_URL", "QDRANT_URL", "LLM_MODEL", "RETENTION_DAYS"):
        os.environ.pop(f"EARMARK_{name}", None)
    with tempfile.TemporaryDirectory() as folder:
        data = await asyncio.to_thread(shutil.copytree, store, Path(folder) / "data")
        figures = {"database, MB": (data / "earmark.db").stat().st_size / 1e6}
        async with served_from(settings, data) as server, server.endpoint.http() as http:
            client = _Client(server.endpoint, http)
            ids = await client.tell_secrets()
            async with client.others_talking(figures, "no erasure"):
                await asyncio.sleep(_IDLE_S)
            async with client.others_talking(figures, "one memory"):
                paths = [f"/memories/{id}?report=true" for id in ids]
                times = [(await _timed(client.call("DELETE", OWNER, path)))[0] for path in paths]
                figures["one memory, median ms"] = statistics.median(times)
                figures["one memory, longest ms"] = max(times)
            left = traces.count(data, _SECRETS.split())
            for name, about in (("small topic", SMALL_TOPIC), ("large topic", LARGE_TOPIC)):
                async with client.others_talking(figures, name):
                    figures |= await client.forget(name, about)
                left += traces.count(data, [about])
            async with client.others_talking(figures, "user"):
                ms, done = await _timed(client.call("DELETE", OWNER, "?report=true"))
                figures |= {"user, turns": done["counts"]["turn"], "user, ms": ms}
            left += traces.count(data, [OWNER])
    figures["large topic / small topic"] = figures["large topic, ms"] / figures["small topic, ms"]
    return figures | {"erased words left on disk": left}


class _Client:
    def __init__(self, endpoint: Endpoint, http: httpx.AsyncClient) -> None:
        self._endpoint, self._http = endpoint, http
        self._said = cycle(corpus.sentences())

    async def call(self, method: str, user: str, route: str, **body: Any) -> Any:
        path = user_path(user, route)
        return await self._endpoint.request(method, path, http=self._http, json=body or None)

    async def tell_secrets(self) -> list[str]:
        """Gives the id of each one's fact, or of its turn if it gave none."""
        ids = []
        for name in _SECRETS.split():
            turns = [
                {"text": f"I lent my camera to {name} in Lisbon."},
                {
                    "text": f"I hope {name} takes care of it. Was the trip good?",
                    "role": "assistant",
                },
            ]
            await self.call("POST", OWNER, "/turns?wait=true", turns=turns)
            shown = await self.call("POST", OWNER, "/forget", about=name)
            # The preview also holds the earlier loans that this one has replaced.
            ids.append(next(item["id"] for item in shown["items"] if name in item["text"]))
        return ids

    async def forget(self, name: str, about: str) -> dict[str, float]:
        preview_ms, shown = await _timed(self.call("POST", OWNER, "/forget", about=about))
        erasing = self.call("POST", OWNER, "/forget", about=about, confirm=shown["confirm"])
        ms, done = await _timed(erasing)
        counts = {
            f"{name}, {kind} count": done["counts"].get(kind, 0) for kind in ("turn", "reply")
        }
        return {**counts, f"{name}, preview ms": preview_ms, f"{name}, ms": ms}

    @asynccontextmanager
    async def others_talking(self, figures: dict[str, float], name: str) -> AsyncIterator[None]:
        """Adds the longest time that each kind of request took meanwhile."""
        times: dict[str, list[float]] = defaultdict(list)
        over = asyncio.Event()

        async def talk(user: str) -> None:
            while not over.is_set():
                text = next(self._said)
                times["recall"] += [
                    (await _timed(self.call("POST", user, "/recall", query=text)))[0]
                ]
                writing = self.call("POST", user, "/turns", turns=[{"text": text}])
                times["write"] += [(await _timed(writing))[0]]
                await asyncio.sleep(_TALK_EVERY_S)

        async def check() -> None:
            while not over.is_set():
                checking = self._endpoint.request("GET", "/healthz", http=self._http)
                times["health check"] += [(await _timed(checking))[0]]
                await asyncio.sleep(_CHECK_EVERY_S)

        others = asyncio.gather(check(), *map(talk, _TALKERS))
        try:
            yield
        finally:
            over.set()
            await others
        figures |= {
            f"{name}: others' longest {kind}, ms": max(times[kind]) for kind in sorted(times)
        }


async def _timed(call: Awaitable[Any]) -> tuple[float, Any]:
    started = perf_counter()
    result = await call
    return (perf_counter() - started) * 1000, result
