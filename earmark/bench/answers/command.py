"""The command line of `earmark bench answers`."""

import asyncio
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from earmark.commands import lazy


class Part(StrEnum):
    TUNING = "tuning"
    HELD_OUT = "held-out"
    ALL = "all"


def answers(
    data: Annotated[
        list[Path],
        typer.Option(exists=True, help="A LoCoMo file or a folder of REALTALK chats. Repeatable."),
    ],
    part: Annotated[
        Part, typer.Option(help="Every second conversation is held out from tuning.")
    ] = Part.ALL,
    store: Annotated[
        Path | None, typer.Option(help="Keep the memories in this folder, for the next run.")
    ] = None,
    details: Annotated[
        Path | None,
        typer.Option(help="Write each question, answer and verdict here, as JSON lines."),
    ] = None,
) -> None:
    """How often `ask` is right, declines or says something else, with no language model."""
    from earmark.bench.answers import dataset, run

    chosen = {Part.TUNING: slice(0, None, 2), Part.HELD_OUT: slice(1, None, 2)}
    sets = {path.stem: dataset.load(path)[chosen.get(part, slice(None))] for path in data}
    asyncio.run(run.run(sets, lazy.settings(), Console(), store, details))
