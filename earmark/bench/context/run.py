"""Plays one conversation under each way of keeping a context, and looks at the prompts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from rich.console import Console
from rich.table import Table

from earmark.bench.context.script import Detail
from earmark.clock import system_clock
from earmark.memory.assemble import MemoryCore, load_text_models, open_core
from earmark.memory.context import count_tokens
from earmark.memory.conversations import Said, new_id
from earmark.memory.prompts import prompt
from earmark.memory.requests import RecallRequest
from earmark.memory.types import NewTurn, Role
from earmark.memory.working.document import Document
from earmark.memory.working.edited_context import EditedContext
from earmark.memory.working.editor import ModelEditor
from earmark.memory.working.messages import Preamble, Prompt, Recollection, compose
from earmark.memory.working.policy import LocalPolicy
from earmark.memory.working.revisions import Revisions
from earmark.models.endpoint.chat import OpenAIChatModel
from earmark.settings import Settings

_SESSION = "bench"
_TARGETS = "Targets for the local policy with recall: 90% of details, 0 over budget, 80% reuse."


class KeepLast:
    """The baseline: as many of the last turns as fit."""

    def make_room(self, document: Document, hurried: bool) -> Document:
        while document.fuller_than(1):
            document = replace(document, blocks=document.blocks[1:])
        return document


@dataclass(frozen=True)
class Result:
    system: str
    recall: bool
    details: float
    requests: float
    mean_tokens: float
    most_tokens: int
    over_budget: int
    reuse: float


@dataclass(frozen=True)
class _Seen:
    document: Document
    memory: str


async def run(
    settings: Settings,
    planted: Sequence[Detail],
    exchanges: Sequence[tuple[str, str]],
    console: Console,
) -> list[Result]:
    results = []
    with TemporaryDirectory(prefix="earmark-context-") as folder:
        # Facts are drawn locally for every system, so that only the context differs.
        local = settings.model_copy(
            update={"data": Path(folder), "language": "en", "llm_model": None}
        )
        models = load_text_models(local)
        chat = OpenAIChatModel(settings.llm_model, settings) if settings.llm_model else None
        async with open_core(local, models) as core:
            policy, budget = LocalPolicy(core.db, models.embedder), settings.context_budget
            systems = {
                "keep the last N": EditedContext(core.db, system_clock, budget, KeepLast(), None),
                "local policy": EditedContext(core.db, system_clock, budget, policy, None),
            }
            if chat:
                editor = ModelEditor(chat, settings.context_instructions)
                systems["model edits"] = EditedContext(
                    core.db, system_clock, budget, policy, editor
                )
            for name, context in systems.items():
                player = _Player(core, context, name, settings.instructions)
                results += await player.measure(planted, exchanges)
                console.print(f"{name}: {player.edits()}")
        if chat:
            await chat.aclose()
    console.print(_table(results, len(exchanges) * 2, budget))
    console.print(_TARGETS)
    if chat is None:
        console.print("Model edits were not run: EARMARK_LLM_MODEL is not set.")
    return results


class _Player:
    """Each system is a user of its own."""

    def __init__(
        self, core: MemoryCore, context: EditedContext, user: str, instructions: str
    ) -> None:
        self._core = core
        self._context = context
        self._user = user
        self._preamble = Preamble(instructions, prompt("reply_rules"))

    async def measure(
        self, planted: Sequence[Detail], exchanges: Sequence[tuple[str, str]]
    ) -> list[Result]:
        played = [await self._exchange(said, reply) for said, reply in exchanges]
        asked = [(d.answer, await self._look(d.question)) for d in planted if d.question]
        final = (await self._context.read(self._user, _SESSION)).document
        requests = fmean(d.answer in final.text for d in planted if not d.question)
        results = []
        for recall in (False, True):
            prompts = [self._prompt(seen, recall) for seen in played]
            sizes = [count_tokens(text) for text in prompts]
            shared = (_common_prefix(*pair) for pair in pairwise(["", *prompts]))
            found = (a.lower() in self._prompt(seen, recall).lower() for a, seen in asked)
            results.append(
                Result(
                    system=self._user,
                    recall=recall,
                    details=fmean(found),
                    requests=requests,
                    mean_tokens=fmean(sizes),
                    most_tokens=max(sizes),
                    over_budget=sum(count_tokens(s.document.text) > final.budget for s in played),
                    reuse=fmean(count_tokens(s) / n for s, n in zip(shared, sizes, strict=True)),
                )
            )
        return results

    def edits(self) -> str:
        with self._core.db.read() as conn:
            authors = Counter(d.author for d in Revisions(conn, self._user, _SESSION).after(0))
        return f"{authors['policy']} edits by the policy, {authors['model']} by the model"

    async def _exchange(self, said: str, reply: str) -> _Seen:
        memory = await self._recall(said)
        await self._store(said, "user")
        draft = await self._context.read(self._user, _SESSION)
        await self._store(reply, "assistant")
        self._context.tend(self._user, _SESSION)
        await self._context.settled()
        return _Seen(draft.document, memory)

    async def _look(self, question: str) -> _Seen:
        """What the model would have in front of it. The question is not stored."""
        draft = await self._context.read(self._user, _SESSION)
        return _Seen(draft.document, await self._recall(question))

    async def _recall(self, query: str) -> str:
        return (
            await self._core.recaller.recall(self._user, RecallRequest(query=query))
        ).recall.context

    async def _store(self, text: str, role: Role) -> None:
        turn = NewTurn(text=text, role=role, id=new_id("item"), session=_SESSION)
        await self._core.conversations.add(
            self._user, [Said(turn, live=True)], wait=role == "assistant"
        )

    def _prompt(self, seen: _Seen, recall: bool) -> str:
        memory = Recollection(seen.memory if recall else "")
        messages = compose(Prompt("", memory, self._preamble, seen.document))
        return "".join(f"{message['role']}:\n{message['content']}\n" for message in messages)


def _common_prefix(before: str, text: str) -> str:
    same = takewhile(lambda pair: pair[0] == pair[1], zip(before, text, strict=False))
    return text[: sum(1 for _ in same)]


def _table(results: Sequence[Result], turns: int, budget: int) -> Table:
    columns = ("details", "requests", "mean\nprompt", "largest", "over\nbudget", "prefix\nreuse")
    title = f"{turns} turns, {budget:,} tokens"
    table = Table("", "recall", *columns, title=title, box=None, pad_edge=False)
    for result in results:
        table.add_row(
            result.system,
            "yes" if result.recall else "no",
            f"{result.details:.0%}",
            f"{result.requests:.0%}",
            f"{result.mean_tokens:,.0f}",
            f"{result.most_tokens:,}",
            str(result.over_budget),
            f"{result.reuse:.1%}",
        )
    return table
