"""The command line of `earmark bench danger`."""

from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from earmark.commands import lazy


def danger(
    msc: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="A folder of MSC's dialogues, as JSONL."),
    ] = None,
    misses: Annotated[bool, typer.Option(help="Print what was missed, and false alarms.")] = False,
) -> None:
    """How much danger is noticed in unseen wordings, and the false alarms in ordinary talk."""
    from earmark.bench.danger import run

    run.run(msc, lazy.settings(), Console(markup=False), misses)
