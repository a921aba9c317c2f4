"""`earmark bench spoken`."""

import asyncio
from enum import StrEnum
from pathlib import Path
from typing import Annotated

from rich.console import Console
from typer import Option

from earmark.commands import lazy


class Part(StrEnum):
    QUESTIONS = "questions"
    ACCENTS = "accents"
    COMMANDS = "commands"
    FLEURS = "fleurs"


def spoken(
    data: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            exists=True,
            file_okay=False,
            help="Holds the folders accents, commands and fleurs. Without it, only questions.",
        ),
    ] = None,
    part: Annotated[list[Part] | None, Option(help="Repeat for several. Default: all.")] = None,
    rounds: Annotated[int, Option(min=1, help="Times each question is asked, in a new voice.")] = 2,
    clips: Annotated[int | None, Option(min=1, help="Recordings from each folder.")] = None,
    tuning: Annotated[bool, Option(help="Ask the questions that hearing was tuned on.")] = False,
    url: Annotated[
        str | None, Option(help="Measure this server, such as another release. It gains users.")
    ] = None,
) -> None:
    """Short spoken questions, accents, hesitations, commands and other languages."""
    from earmark.bench.spoken.run import run

    parts = [str(each) for each in part or (Part if data else [Part.QUESTIONS])]
    asyncio.run(run(lazy.settings(), parts, data, rounds, clips, tuning, url, Console()))
