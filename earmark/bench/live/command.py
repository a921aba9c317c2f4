"""`earmark bench latency`, `load`, `transcripts`, `interruptions` and `footprint`."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from rich.console import Console
from typer import Option

from earmark.commands import lazy
from earmark.errors import InvalidInput
from earmark.extras import needing

if TYPE_CHECKING:
    from earmark.bench.live.clips import Recording

Data = Annotated[
    Path, Option(metavar="DIR", exists=True, file_okay=False, help="A folder of speech recordings.")
]
Clips = Annotated[int | None, Option(min=1, help="Use only this many of the recordings.")]
Memories = Annotated[int, Option(min=0, help="How many memories are stored beforehand.")]


def _read(folder: Path, most: int | None = None) -> "list[Recording]":
    from earmark.bench.live import clips

    return clips.load(folder, most)


def latency(
    data: Annotated[
        Path | None, Option(metavar="DIR", exists=True, file_okay=False, help="Speech recordings.")
    ] = None,
    clips: Clips = None,
    memories: Memories = 10_000,
    plot: Annotated[Path | None, Option(metavar="SVG", help="Draw the stages.")] = None,
    chat: Annotated[bool, Option("--chat", help="Time the embedded chat model instead.")] = False,
    doors: Annotated[bool, Option("--doors", help="Compare WebRTC and Wyoming instead.")] = False,
) -> None:
    """The wait from the end of a turn to memory ready, beside the usual design."""
    if chat:
        from earmark.bench.live import chat as chatting

        chatting.run(lazy.settings(), Console(), clips)
    elif doors:
        with needing("webrtc,wyoming"):
            from earmark.bench.live import doors as compared

        asyncio.run(compared.run(lazy.settings(), Console(), clips))
    elif data:
        from earmark.bench.live.latency import run

        run(lazy.settings(), _read(data, clips), memories, plot, Console())
    else:
        raise InvalidInput("Give --data, --chat or --doors")


def load(
    data: Data,
    callers: Annotated[
        list[int] | None, Option(min=1, help="Repeat for a curve. Default: 1, 2, 4, 8, 12 and 16.")
    ] = None,
    seconds: Annotated[int, Option(min=5, help="For each number of callers.")] = 60,
    memories: Memories = 10_000,
) -> None:
    """The same wait with many callers at once."""
    from earmark.bench.live.load import run

    counts = callers or [1, 2, 4, 8, 12, 16]
    asyncio.run(run(lazy.settings(), _read(data), counts, seconds, memories, Console()))


def transcripts(data: Data, clips: Clips = None) -> None:
    """Word error rate of stored turns, wideband and over a telephone line."""
    from earmark.bench.live.transcripts import run

    asyncio.run(run(lazy.settings(), _read(data, clips), Console()))


def interruptions(
    data: Data,
    noises: Annotated[
        Path | None, Option(metavar="DIR", exists=True, help="Coughs, sneezes and the like.")
    ] = None,
    clips: Clips = 24,
) -> None:
    """Which sounds stop a reply, and how soon."""
    from earmark.bench.live.interruptions import run

    others = _read(noises, clips) if noises else []
    asyncio.run(run(lazy.settings(), _read(data, clips), others, Console()))


def footprint(
    data: Data,
    minutes: Annotated[int, Option(min=1, help="Of audio.")] = 60,
    memories: Memories = 10_000,
) -> None:
    """Start-up time, and resident memory over a long call."""
    from earmark.bench.live.footprint import run

    asyncio.run(run(lazy.settings(), _read(data), minutes, memories, Console()))
