"""Ingests turns the whole way, then fills the store to each size and times recall there."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from rich.console import Console
from rich.table import Table

from earmark.bench.recall import corpus
from earmark.memory import MemoryBank, NewTurn
from earmark.memory.assemble import MemoryCore, load_text_models, open_core
from earmark.memory.left.search.hybrid import HybridSearch
from earmark.memory.store import speakers, turns
from earmark.memory.store.index.entry import digest
from earmark.memory.types import MAX_TURNS
from earmark.settings import Settings

USER = "bench"
_WARM_UP = 10


@dataclass(frozen=True)
class Timed:
    memories: int
    ms: list[float]
    stages: dict[str, list[float]]


async def run(
    settings: Settings, sizes: Sequence[int], ingest: int, queries: int, console: Console
) -> list[Timed]:
    with TemporaryDirectory(prefix="earmark-recall-") as folder:
        settings = settings.model_copy(update={"data": Path(folder), "language": "en"})
        said = corpus.turns()
        first = list(islice(said, ingest))
        now = first[-1].at
        results: list[Timed] = []
        for size in sorted(sizes):
            # Loaded afresh, or the embedder would remember questions from the size before.
            models = load_text_models(settings)
            shortcut = corpus.Shortcut(models.embedder)
            async with open_core(settings, replace(models, embedder=shortcut)) as core:
                if not results:
                    rate = await _ingest(MemoryBank(core), first)
                    console.print(
                        f"Background ingest: {rate:.1f} turns a second over {ingest} turns"
                    )
                console.print(f"Filling the store to {size:,} memories")
                shortcut.on = True
                now = await asyncio.to_thread(fill, core, said, size) or now
                shortcut.on = False
                asked = corpus.questions(queries + _WARM_UP, seed=size)
                results.append(await time_recall(core, asked, now))
    console.print(_table(results))
    return results


async def _ingest(bank: MemoryBank, said: list[NewTurn]) -> float:
    """From the first write until facts, links and the index are all done."""
    started = perf_counter()
    for start in range(0, len(said), MAX_TURNS):
        await bank.remember_many(USER, said[start : start + MAX_TURNS], wait=True)
    return len(said) / (perf_counter() - started)


def fill(core: MemoryCore, said: Iterator[NewTurn], size: int) -> datetime | None:
    """Add episodes with no background steps, and let any compaction finish. Returns their end."""
    at = None
    while (missing := size - _memories(core)) > 0:
        with core.db.write() as tx:
            for turn in islice(said, min(missing, MAX_TURNS)):
                at = turn.at or corpus.START
                known = {"role": "user", "speaker": speakers.DEFAULT, "final": True}
                columns = {"id": at.isoformat(), "session": turn.session, "text": turn.text}
                turns.add(tx, USER, at, turns.Heard(), **known, **columns)
        core.search.catch_up(USER)
    _search(core).index.compact(only_if_due=True)
    return at


async def time_recall(core: MemoryCore, asked: list[str], now: datetime | None) -> Timed:
    bank, ms, stages = MemoryBank(core), [], defaultdict(list)
    for number, question in enumerate(asked):
        started = perf_counter()
        recall = await bank.recall(USER, question, at=now)
        if number >= _WARM_UP:
            ms.append((perf_counter() - started) * 1000)
            for stage, spent in recall.timings.items():
                stages[stage].append(spent)
    return Timed(_memories(core), ms, stages)


def _search(core: MemoryCore) -> HybridSearch:
    assert isinstance(core.search, HybridSearch)
    return core.search


def _memories(core: MemoryCore) -> int:
    with _search(core).index.reading() as (catalog, _):
        return catalog.frequencies(digest(USER), []).entries


def _table(results: list[Timed]) -> Table:
    sizes = (f"{result.memories:,} memories" for result in results)
    table = Table("ms, p50 / p95", *sizes, title="Recall, including the query's embedding")
    for stage in results[0].stages:
        if stage != "total":
            table.add_row(stage, *(_spread(result.stages.get(stage)) for result in results))
    table.add_section()
    table.add_row("whole call", *(_spread(result.ms) for result in results))
    return table


def _spread(ms: list[float] | None) -> str:
    return "{:.1f} / {:.1f}".format(*np.percentile(ms, [50, 95])) if ms else "-"
