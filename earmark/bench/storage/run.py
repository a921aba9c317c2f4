"""Does to memory what a live conversation does, without the models that listen and speak."""

import random
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
from pydantic import SecretStr

from earmark.bench.recall import corpus
from earmark.bench.storage import meters
from earmark.memory.assemble import MemoryCore, TextModels, load_text_models, open_core
from earmark.memory.conversations import Said, new_id
from earmark.memory.requests import RecallRequest
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile
from earmark.memory.types import NewTurn
from earmark.memory.working.edited_context import Given
from earmark.memory.working.messages import BUILT_IN, Prompt
from earmark.memory.working.replies import recollection
from earmark.settings import Settings

USER = "caller"
# Gives every table its first pages.
_WARM_UP = 20
# Five seconds of 16-bit samples at 16 kHz wait with each turn. Noise, so that they do not compress.
_AUDIO = random.Random(0).randbytes(5 * 32_000)
_REPLY = "That sounds like quite a day, and I will keep it in mind. How did it go in the end?"

Times = dict[str, list[float]]


class NoCorrection:
    async def correct(self, audio: bytes, turn: StoredTurn, profile: Profile) -> None:
        return None


async def run(settings: Settings, amount: int, postgres: str | None) -> dict[str, dict[str, float]]:
    models = load_text_models(settings)
    columns = {"SQLite": await _measure(settings, models, amount, None)}
    if postgres:
        with meters.scratch_schema(postgres) as url:
            columns["PostgreSQL"] = await _measure(settings, models, amount, url)
    return columns


async def _measure(
    settings: Settings, models: TextModels, amount: int, url: str | None
) -> dict[str, float]:
    turns = corpus.turns()
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder)
        changed = {"data": data, "database_url": url and SecretStr(url), "llm_model": None}
        settings = settings.model_copy(update=changed | {"retention_days": None})
        async with open_core(settings, models, transcriber=NoCorrection()) as core:
            await converse(core, islice(turns, _WARM_UP))
        before = meters.totals(data, url)
        async with open_core(settings, models, transcriber=NoCorrection()) as core:
            with meters.counting() as counts:
                started = time.process_time()
                times = await converse(core, islice(turns, amount))
                used = {"Earmark's CPU, ms": (time.process_time() - started) * 1000, **counts}
        used |= {name: now - before[name] for name, now in meters.totals(data, url).items()}
    spread = {
        f"{name} p{share}, ms": float(np.percentile(each, share))
        for name, each in times.items()
        for share in (50, 95)
    }
    return spread | {name: total / amount for name, total in used.items()}


async def converse(core: MemoryCore, turns: Iterable[NewTurn]) -> Times:
    times: Times = defaultdict(list)
    for turn in turns:
        session = turn.session or ""
        with _timed(times["recall"]):
            request = RecallRequest(query=turn.text, session=session, at=turn.at)
            recalled = await core.recaller.recall(USER, request)
        with _timed(times["commit"]):
            await core.conversations.commit(USER, Said(turn, audio=_AUDIO, live=True))
        await core.recaller.used(recalled)
        id = new_id("item")
        reply = NewTurn(text=_REPLY, id=id, role="assistant", session=session, at=turn.at)
        prompt = Prompt(BUILT_IN, recollection(recalled))
        await core.working.record(USER, session, id, Given(prompt, recalled.seq))
        await core.conversations.add(USER, [Said(reply, live=True)], wait=True)
    return times


@contextmanager
def _timed(times: list[float]) -> Iterator[None]:
    started = time.perf_counter()
    yield
    times.append((time.perf_counter() - started) * 1000)
