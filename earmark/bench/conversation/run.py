"""Stores each life, holds each case as a conversation on a copy, and scores the last reply."""

import asyncio
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from pydantic import BaseModel
from rich.console import Console
from rich.table import Table

from earmark.errors import InvalidInput
from earmark.memory import MemoryBank
from earmark.memory.assemble import MemoryCore, load_text_models, open_core
from earmark.memory.conversations import Said
from earmark.memory.requests import RecallRequest, checked
from earmark.memory.types import NewTurn
from earmark.settings import Settings

HERE = Path(__file__).parent
_TARGETED = ("follow-up", "set", "agenda", "recap")


class Case(BaseModel):
    kind: str
    turns: list[str]
    has: list[list[str]]
    """The reply must hold one of each."""
    lacks: list[str] = []

    def is_met_by(self, reply: str) -> bool:
        said = reply.casefold()
        held = all(any(word.casefold() in said for word in either) for either in self.has)
        return held and not any(word.casefold() in said for word in self.lacks)


class Talk(BaseModel):
    days_ago: int
    turns: list[str]


class Life(BaseModel):
    now: datetime
    conversation: list[Talk]
    case: list[Case]


@dataclass(frozen=True)
class Outcome:
    case: Case
    right: bool
    declined: bool
    tokens: int


async def run(
    files: Mapping[str, Path], settings: Settings, console: Console, misses: bool = False
) -> dict[str, list[Outcome]]:
    lives = {name: _read(file) for name, file in files.items()}
    results: dict[str, list[Outcome]] = {name: [] for name in files}
    with TemporaryDirectory(prefix="earmark-conversation-") as folder:
        local = {"data": Path(folder), "language": "en", "timezone": "UTC", "llm_model": None}
        settings = settings.model_copy(update=local)
        async with open_core(settings, load_text_models(settings)) as core:
            for name, listed in lives.items():
                for number, life in enumerate(listed):
                    export = await _lived(core, f"{name}-{number}", life)
                    for at, case in enumerate(life.case):
                        user = f"{name}-{number}-{at}"
                        await core.transfer.restore(user, export)
                        outcome, shown = await _held(core, user, case, life.now.replace(tzinfo=UTC))
                        results[name].append(outcome)
                        if misses and not outcome.right:
                            console.print(shown, markup=False, highlight=False, soft_wrap=True)
    console.print(_table(results))
    return results


def _read(file: Path) -> list[Life]:
    try:
        return [checked(Life, life) for life in tomllib.loads(file.read_text("utf-8"))["life"]]
    except (tomllib.TOMLDecodeError, KeyError, UnicodeDecodeError) as error:
        raise InvalidInput(f"{file} is not in the format of tuning.toml: {error}") from error


async def _lived(core: MemoryCore, user: str, life: Life) -> bytes:
    bank = MemoryBank(core)
    for number, talk in enumerate(life.conversation):
        began = life.now.replace(tzinfo=UTC) - timedelta(talk.days_ago)
        said = [
            NewTurn(text=text, session=str(number), at=began + timedelta(minutes=at))
            for at, text in enumerate(talk.turns)
        ]
        await bank.remember_many(user, said)
        await bank.close_session(user, str(number))
    return await core.transfer.export(user)


async def _held(core: MemoryCore, user: str, case: Case, now: datetime) -> tuple[Outcome, str]:
    """As over the socket: each turn is recalled for, stored and answered, with no wait."""
    for number, text in enumerate(case.turns):
        at = now + timedelta(seconds=10 * number)
        recalled = await core.recaller.recall(user, RecallRequest(query=text, at=at, session="now"))
        reply = await asyncio.to_thread(core.responder.reply, recalled)
        for role, words in (("user", text), ("assistant", reply.text)):
            turn = checked(NewTurn, {"text": words, "role": role, "session": "now", "at": at})
            await core.conversations.add(user, [Said(turn, live=True)])
    outcome = Outcome(case, case.is_met_by(reply.text), reply.abstained, recalled.recall.tokens)
    read_as = f" [{recalled.recall.standalone}]" if recalled.recall.standalone else ""
    return outcome, re.sub(r"\s+", " ", f"{' / '.join(case.turns)}{read_as} -> {reply.text}")


def _table(results: Mapping[str, list[Outcome]]) -> Table:
    columns = ("Cases", "n", "right", "declined", "something else", "tokens")
    table = Table(
        *columns, caption="Cases written and labelled by a model", box=None, pad_edge=False
    )
    for name, rows in results.items():
        groups = {
            name: rows,
            "  the first four kinds": [r for r in rows if r.case.kind in _TARGETED],
        }
        for kind in dict.fromkeys([*_TARGETED, *(row.case.kind for row in rows)]):
            groups[f"  {kind}"] = [row for row in rows if row.case.kind == kind]
        for label, group in groups.items():
            if group:
                right = fmean(row.right for row in group)
                declined = fmean(row.declined and not row.right for row in group)
                shares = (f"{share:.1%}" for share in (right, declined, abs(1 - right - declined)))
                tokens = f"{fmean(row.tokens for row in group):.0f}"
                table.add_row(label, str(len(group)), *shares, tokens)
    return table
