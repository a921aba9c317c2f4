"""Stores each conversation, puts its questions to `ask`, and scores the answers by their words."""

import asyncio
import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from itertools import groupby
from pathlib import Path
from statistics import fmean, median
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Literal

from rich.console import Console
from rich.table import Table

from earmark.bench.answers.dataset import Conversation, Question
from earmark.bench.locomo.dataset import CATEGORIES
from earmark.memory import MemoryBank
from earmark.memory.assemble import load_text_models, open_core
from earmark.memory.left.search.words import content_words
from earmark.memory.types import MAX_TURNS, Answer
from earmark.settings import Settings

Verdict = Literal["right", "declined", "something else"]
_MAX_WORDS = 50


@dataclass(frozen=True)
class Outcome:
    conversation: str
    question: Question
    said: str
    verdict: Verdict
    ms: float


def verdict(gold: str | None, answer: Answer) -> Verdict:
    """Right is at most 50 words that hold half of the gold answer's stemmed content words."""
    if answer.abstained:
        return "declined"
    wanted, said = (
        {word.stem for word in content_words(text, "en")} for text in (gold or "", answer.answer)
    )
    holds_half = bool(wanted) and 2 * len(wanted & said) >= len(wanted)
    return "right" if holds_half and len(answer.answer.split()) <= _MAX_WORDS else "something else"


async def run(
    sets: Mapping[str, Sequence[Conversation]],
    settings: Settings,
    console: Console,
    store: Path | None = None,
    details: Path | None = None,
) -> dict[str, list[Outcome]]:
    results: dict[str, list[Outcome]] = {name: [] for name in sets}
    with TemporaryDirectory(prefix="earmark-answers-") as folder:
        local = {"data": store or Path(folder), "language": "en", "llm_model": None}
        settings = settings.model_copy(update=local)
        async with open_core(settings, load_text_models(settings)) as core:
            bank = MemoryBank(core)
            for name, conversations in sets.items():
                for conversation in conversations:
                    await _learn(bank, conversation)
                    results[name] += await _put(bank, conversation)
    console.print(_table(results))
    if details:
        lines = (json.dumps(asdict(each)) + "\n" for rows in results.values() for each in rows)
        await asyncio.to_thread(details.write_text, "".join(lines), encoding="utf-8")
    return results


async def _learn(bank: MemoryBank, conversation: Conversation) -> None:
    """Turns are stored once by id, so a kept store gains nothing."""
    for session, group in groupby(conversation.turns, lambda turn: turn.session or ""):
        turns = list(group)
        for start in range(0, len(turns), MAX_TURNS):
            await bank.remember_many(conversation.id, turns[start : start + MAX_TURNS])
        await bank.close_session(conversation.id, session)


async def _put(bank: MemoryBank, conversation: Conversation) -> list[Outcome]:
    now = max(turn.at for turn in conversation.turns if turn.at) + timedelta(days=1)
    outcomes = []
    for question in conversation.questions:
        started = perf_counter()
        answer = await bank.ask(conversation.id, question.text, at=now)
        ms = (perf_counter() - started) * 1000
        judged = verdict(question.answer, answer)
        outcomes.append(Outcome(conversation.id, question, answer.answer, judged, ms))
    return outcomes


def _table(results: Mapping[str, Sequence[Outcome]]) -> Table:
    verdicts = ("right", "declined", "something else")
    table = Table(
        *("Questions", "n", *verdicts, "ms p50"),
        title="Answers from `ask`",
        caption="Data: LoCoMo (Maharana et al. 2024, CC BY-NC 4.0), REALTALK (Lee et al. 2025)",
        box=None,
        pad_edge=False,
    )
    for name, rows in results.items():
        groups = {name: [row for row in rows if row.question.answer is not None]}
        for number, category in CATEGORIES.items():
            groups[f"  {category}"] = [row for row in rows if row.question.category == number]
        groups["  traps"] = [row for row in rows if row.question.answer is None]
        for label, group in groups.items():
            if group:
                shares = (fmean(row.verdict == each for row in group) for each in verdicts)
                ms = median(row.ms for row in group)
                table.add_row(label, str(len(group)), *(f"{s:.3f}" for s in shares), f"{ms:.0f}")
    return table
