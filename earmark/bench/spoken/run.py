"""Runs the chosen parts against one server."""

from collections.abc import Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from rich.console import Console

from earmark.bench.live import clips
from earmark.bench.live.server import served
from earmark.bench.spoken import questions, recordings
from earmark.clients.endpoint import Endpoint
from earmark.errors import InvalidInput
from earmark.settings import Settings, revealed

_RECORDED = {
    "accents": recordings.accents,
    "commands": recordings.commands,
    "fleurs": recordings.languages,
}


async def run(
    settings: Settings,
    parts: Sequence[str],
    data: Path | None,
    rounds: int,
    most: int | None,
    tuning: bool,
    url: str | None,
    console: Console,
) -> None:
    folders = [part for part in parts if part in _RECORDED]
    if folders and data is None:
        raise InvalidInput(f"--part {folders[0]} needs --data")
    loaded = {folder: clips.load(data / folder, most) for folder in folders} if data else {}
    async with AsyncExitStack() as stack:
        if url:
            endpoint = Endpoint(url, revealed(settings.api_key))
        else:
            endpoint = (await stack.enter_async_context(served(settings, memories=0))).endpoint
        if "questions" in parts:
            await questions.run(settings, endpoint, rounds, tuning, console)
        for folder, found in loaded.items():
            console.print(await _RECORDED[folder](endpoint, found))
