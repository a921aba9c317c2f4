"""Runs every system over the same conversations and prints one table."""

from collections.abc import Sequence
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from rich.console import Console
from rich.table import Table

from earmark.bench.locomo.dataset import CATEGORIES, Conversation
from earmark.bench.locomo.judge import judge
from earmark.bench.locomo.peer import Mem0
from earmark.bench.locomo.systems import Bm25, DenseOnly, Earmark, K, System
from earmark.errors import Unavailable
from earmark.memory import MemoryBank
from earmark.memory.assemble import MemoryCore, load_text_models, open_core
from earmark.memory.left.search.hybrid import HybridSearch
from earmark.memory.left.search.routing import NoGraph
from earmark.models.embedder import Embedder, load_embedder
from earmark.models.hub import ModelCache
from earmark.models.structured import OpenAIStructuredModel, StructuredModel
from earmark.settings import Settings


@dataclass(frozen=True)
class Result:
    category: int
    recall: float
    """The share of the question's evidence turns among the five memories."""
    tokens: int
    ms: float
    correct: bool | None


async def run(
    conversations: Sequence[Conversation],
    settings: Settings,
    console: Console,
    *,
    judging: bool = True,
) -> dict[str, list[Result]]:
    def own_embedder() -> Embedder:
        """So that no system finds a question already embedded by another."""
        return load_embedder(settings.embedder, ModelCache(settings.models))

    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="earmark-locomo-")))
        settings = settings.model_copy(update={"data": folder / "earmark", "language": "en"})
        core = await stack.enter_async_context(open_core(settings, load_text_models(settings)))
        model = None
        if judging and settings.llm_model:
            key = settings.llm_api_key.get_secret_value() if settings.llm_api_key else None
            model = OpenAIStructuredModel(
                settings.llm_model, settings.llm_base_url, key, settings.llm_timeout_s
            )
            stack.push_async_callback(model.aclose)
        systems: dict[str, System] = {
            "Earmark": Earmark(MemoryBank(core)),
            "Earmark without its entity index": Earmark(_unrouted(core, own_embedder())),
            "BM25": Bm25(),
            "Dense only": DenseOnly(own_embedder()),
        }
        try:
            peer = stack.enter_context(closing(Mem0(own_embedder(), folder / "mem0")))
            systems[peer.name] = peer
        except Unavailable as reason:
            console.print(f"Skipping Mem0: {reason}", markup=False)
        results: dict[str, list[Result]] = {name: [] for name in systems}
        for number, conversation in enumerate(conversations, 1):
            console.print(f"Conversation {number} of {len(conversations)}")
            for name, system in systems.items():
                results[name] += await score(system, conversation, model)
    turns = sum(len(conversation.turns) for conversation in conversations)
    console.print(_table(results, turns, judged=model is not None))
    return results


async def score(
    system: System, conversation: Conversation, model: StructuredModel | None
) -> list[Result]:
    if not conversation.questions:
        return []
    await system.learn(conversation)
    results = []
    for question in conversation.questions:
        started = perf_counter()
        found = await system.find(question.text)
        ms = (perf_counter() - started) * 1000
        recall = len(question.evidence.intersection(found.turn_ids[:K])) / len(question.evidence)
        correct = await judge(model, question, found.context) if model else None
        results.append(Result(question.category, recall, found.tokens, ms, correct))
    return results


def _unrouted(core: MemoryCore, embedder: Embedder) -> MemoryBank:
    """The same facts and episodes, searched with no entities or schemas."""
    assert isinstance(core.search, HybridSearch)
    search = replace(core.search, graph=NoGraph(), embedder=embedder)
    return MemoryBank(replace(core, recaller=replace(core.recaller, search=search)))


def _table(results: dict[str, list[Result]], turns: int, *, judged: bool) -> Table:
    questions = len(results["Earmark"])
    table = Table(
        "System",
        "All",
        *(name.replace("-", "-\n") for name in CATEGORIES.values()),
        "Tokens",
        "ms\np50/95",
        *(["Judged\ncorrect"] if judged else []),
        title=f"Evidence recall@{K}: {questions} questions over {turns} turns",
        caption="Data: LoCoMo (Maharana et al. 2024, CC BY-NC 4.0) or REALTALK (Lee et al. 2025)",
        box=None,
        pad_edge=False,
    )
    for name, rows in results.items():
        groups = [rows, *([r for r in rows if r.category == number] for number in CATEGORIES)]
        median, slow = np.percentile([row.ms for row in rows], [50, 95])
        table.add_row(
            name,
            *(f"{fmean(row.recall for row in group):.3f}" if group else "-" for group in groups),
            f"{fmean(row.tokens for row in rows):.0f}",
            f"{median:.0f}/{slow:.0f}",
            *([_judged(rows)] if judged else []),
        )
    return table


def _judged(rows: list[Result]) -> str:
    failed = sum(row.correct is None for row in rows)
    share = f"{fmean(bool(row.correct) for row in rows):.3f}"
    return f"{share} ({failed} failed)" if failed else share
