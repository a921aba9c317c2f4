"""One caller: how long memory and the reply's first audio take after a turn."""

import asyncio
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.table import Table

from earmark.bench.live import clips
from earmark.bench.live.caller import Caller, Timed, spread
from earmark.bench.live.plot import bar_chart
from earmark.bench.live.server import served
from earmark.bench.live.usual import usual_waits
from earmark.bench.recall.run import USER
from earmark.errors import InvalidInput
from earmark.models.audio import RATE
from earmark.settings import Settings

_GAP_S = 2
_LENGTHS = {"up to 5 s": (0, 5), "1-20 s": (1, 20), "over 10 s": (10, 61)}
_STAGES = {
    "transcribe": "last phrase transcribed",
    "hear": "speaker, emotion, sounds",
    "total": "recall",
    "ahead": "ready before the turn ends by",
    "wait": "work left over, and storing the turn",
}


def run(
    settings: Settings,
    recordings: list[clips.Recording],
    memories: int,
    plot: Path | None,
    console: Console,
) -> None:
    gap = clips.silence(_GAP_S)
    audio = np.concatenate([piece for clip in recordings for piece in (clip.audio, gap)])

    async def stream() -> tuple[list[Timed], int]:
        async with served(settings, memories) as server:
            console.print(f"Streaming {len(audio) / RATE:.0f} s of audio in real time")
            turns = await Caller(server.endpoint, USER).call([audio])
            return turns, await server.backlog()

    console.print(f"Storing {memories:,} memories")
    ours, backlog = asyncio.run(stream())
    if not ours:
        raise InvalidInput("No speech was found in the recordings")
    console.print("Timing the usual design on the same turns")
    name, usual = usual_waits(settings, audio, ours, memories, console)

    console.print(_waits(ours, usual))
    stages = {label: [turn.stages[stage] for turn in ours] for stage, label in _STAGES.items()}
    stages["end of speech to first reply audio"] = [
        turn.first_audio_ms for turn in ours if turn.first_audio_ms is not None
    ]
    for stage, label in (("transcribe", "transcript"), ("total", "search")):
        stages[f"usual design: {label}"] = [turn.stages[stage] for turn in usual]
    table = Table("stage, ms", "turns", "median", "p95")
    for label, ms in stages.items():
        table.add_row(label, *spread(ms))
    console.print(table)
    console.print(f"The usual design: {name}")
    console.print(f"Background jobs left when the audio ended, careful passes included: {backlog}")
    if plot:
        plot.write_text(bar_chart("Milliseconds, median / p95", stages))


def _waits(ours: list[Timed], usual: list[Timed]) -> Table:
    columns = ("length", "turns", "median", "p95", "usual median", "usual p95", "p95 ratio")
    table = Table(*columns, title="From the end of the turn to memory ready, ms")
    for label, (shortest, longest) in _LENGTHS.items():
        earmark, baseline = (
            [turn.wait_ms for turn in turns if shortest <= turn.seconds <= longest]
            for turns in (ours, usual)
        )
        if earmark:
            ratio = np.percentile(baseline, 95) / np.percentile(earmark, 95)
            table.add_row(label, *spread(earmark), *spread(baseline)[1:], f"{ratio:.0f}x")
    return table
