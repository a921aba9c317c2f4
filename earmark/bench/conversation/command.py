"""The command line of `earmark bench conversation`."""

import asyncio
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from earmark.bench.answers.command import Part
from earmark.commands import lazy


def conversation(
    part: Annotated[Part, typer.Option(help="A third of the cases is held out.")] = Part.ALL,
    cases: Annotated[
        Path | None, typer.Option(exists=True, help="Your own, in the format of tuning.toml.")
    ] = None,
    misses: Annotated[bool, typer.Option(help="Print each case that fails.")] = False,
) -> None:
    """How often a turn that needs its conversation, or a whole set, is answered with no model."""
    from earmark.bench.conversation import run

    files = {
        each.value: run.HERE / f"{each.name.lower()}.toml" for each in Part if each != Part.ALL
    }
    chosen = {name: file for name, file in files.items() if part in (name, Part.ALL)}
    asyncio.run(
        run.run({cases.stem: cases} if cases else chosen, lazy.settings(), Console(), misses)
    )
