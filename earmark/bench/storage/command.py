"""The command line of `earmark bench storage`."""

import asyncio
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from earmark.commands import lazy


def storage(
    postgres: Annotated[
        str | None,
        typer.Option(metavar="URL", help="An otherwise idle server. A schema is made and dropped."),
    ] = None,
    exchanges: Annotated[
        int, typer.Option(min=0, help="Spoken turns, each with its reply. 0 skips this part.")
    ] = 100,
    megabytes: Annotated[
        int, typer.Option(min=0, help="The size of the database for erasures. 0 skips this part.")
    ] = 400,
    store: Annotated[
        Path | None, typer.Option(help="Keep that database here, or use the one that is.")
    ] = None,
) -> None:
    """Measure what an exchange costs, and what erasures cost while other users talk."""
    from earmark.bench.storage import erasure
    from earmark.bench.storage.run import run

    settings = lazy.settings()
    if exchanges:
        columns = asyncio.run(run(settings, exchanges, postgres))
        print(f"{'per exchange':36}" + "".join(f"{engine:>12}" for engine in columns))
        for name in dict.fromkeys(name for column in columns.values() for name in column):
            cells = (f"{each[name]:.1f}" if name in each else "" for each in columns.values())
            print(f"{name:36}" + "".join(f"{cell:>12}" for cell in cells))
    if megabytes:
        with tempfile.TemporaryDirectory() as folder:
            asyncio.run(erasure.prepare(settings, store or Path(folder), megabytes))
            for name, figure in asyncio.run(erasure.run(settings, store or Path(folder))).items():
                print(f"{name:52}{figure:10.1f}")
