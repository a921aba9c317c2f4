"""The command line of `earmark bench locomo`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from earmark.commands import lazy


def locomo(
    data: Annotated[Path, typer.Option(help="A locomo10.json, or a folder of REALTALK chats.")],
    conversations: Annotated[
        int | None, typer.Option(min=1, help="Use only this many, from the start.")
    ] = None,
    captions: Annotated[
        bool, typer.Option(help="Add a shared photo's caption to its turn.")
    ] = True,
    judge: Annotated[
        bool, typer.Option(help="With EARMARK_LLM_MODEL, also answer and grade each question.")
    ] = True,
) -> None:
    """Evidence recall@5 on LoCoMo or REALTALK, beside dense search, BM25 and Mem0."""
    from earmark.bench.locomo import dataset, run

    loaded = dataset.load(data, captions=captions)[:conversations]
    asyncio.run(run.run(loaded, lazy.settings(), Console(), judging=judge))
