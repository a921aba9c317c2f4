"""Serves a throwaway data folder, runs the parts against it, and prints their figures."""

import asyncio
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from rich.console import Console
from rich.table import Table

from earmark.bench.hearing.command import Part
from earmark.bench.hearing.cost import cost
from earmark.bench.hearing.data import Data
from earmark.bench.hearing.emotion import acted, read_speech
from earmark.bench.hearing.rig import Rig, Row
from earmark.bench.hearing.sounds import sounds
from earmark.bench.hearing.speakers import diarization, speakers, telephone
from earmark.clients.endpoint import Endpoint
from earmark.errors import InvalidInput
from earmark.pipeline.assemble import LoadedModels, load_models, open_pipeline
from earmark.pipeline.speech.own import OwnCarefulSpeech
from earmark.server.app import create_app
from earmark.server.hosting import access_for, bind, hosted, local_url
from earmark.settings import Settings

_PARTS = {
    Part.SPEAKERS: speakers,
    Part.TELEPHONE: telephone,
    Part.DIARIZATION: diarization,
    Part.ACTED: acted,
    Part.READ: read_speech,
    Part.SOUNDS: sounds,
}


async def run(settings: Settings, data: Path, parts: Sequence[Part], console: Console) -> None:
    if not await asyncio.to_thread(data.is_dir):
        raise InvalidInput(f"There is no folder {data}")
    with tempfile.TemporaryDirectory() as folder, closing(load_models(settings)) as models:
        local = {"data": Path(folder), "host": "127.0.0.1", "emotion": True, "llm_model": None}
        # The careful pass takes longer than all the rest, and changes only the words.
        quick = replace(models, careful=OwnCarefulSpeech(None))
        rows = await measure(settings.model_copy(update=local), quick, Data(data), parts, console)
    table = Table("Measure", "Result", "Target", "", title="Hearing")
    for row in rows:
        table.add_row(*row[:3], {True: "met", False: "MISSED", None: ""}[row.met])
    console.print(table)


async def measure(
    settings: Settings, models: LoadedModels, data: Data, parts: Sequence[Part], console: Console
) -> list[Row]:
    rows: list[Row] = []
    with bind(settings.host, 0) as listener:
        rig = Rig(Endpoint(local_url(listener)))
        async with open_pipeline(settings, models) as pipeline:
            app = create_app(settings, access_for(settings, None), pipeline.memory, pipeline)
            async with hosted(app, listener):
                for part in (part for part in parts if part in _PARTS):
                    with console.status(f"Measuring: {part}"):
                        rows += [row async for row in _PARTS[part](rig, data)]
            if Part.COST in parts:
                profile = await pipeline.memory.profiles.get("timed")
                rows += await asyncio.to_thread(cost, pipeline, models.text.embedder, profile, data)
    return rows
