"""The command line of `earmark bench facts`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from earmark.commands import lazy


def facts(
    msc: Annotated[Path, typer.Option(help="A folder with Multi-Session Chat's session_N.jsonl.")],
    primock: Annotated[
        Path | None, typer.Option(help="A folder with PriMock57's consultations.jsonl.")
    ] = None,
    dialogues: Annotated[
        int, typer.Option(min=1, help="Use this many held-out MSC dialogues, evenly spread.")
    ] = 125,
    verdicts: Annotated[
        Path | None,
        typer.Option(help="A file of verdicts.", show_default="the model-labelled ones"),
    ] = None,
    unjudged: Annotated[
        Path | None, typer.Option(help="Write the sampled facts that have no verdict here.")
    ] = None,
) -> None:
    """Whether the facts drawn from real talk are faithful, and the ones worth keeping."""
    from earmark.bench.facts.dialogues import read_msc, read_primock
    from earmark.bench.facts.run import run
    from earmark.bench.facts.scoring import VERDICTS

    chats = [dialogue for dialogue in read_msc(msc) if dialogue.held_out]
    sets = {"MSC": chats[:: max(1, len(chats) // dialogues)][:dialogues]}
    if primock:
        sets["PriMock57"] = [dialogue for dialogue in read_primock(primock) if dialogue.held_out]
    asyncio.run(run(lazy.settings(), sets, verdicts or VERDICTS, unjudged, Console()))
