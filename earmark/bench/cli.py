"""`earmark bench`. Each command imports its benchmark when it runs, so that `--help` is quick."""

import os

import typer

from earmark.bench.abstention.command import abstention
from earmark.bench.answers.command import answers
from earmark.bench.audio_memory.command import audio_memory
from earmark.bench.context.command import context
from earmark.bench.conversation.command import conversation
from earmark.bench.crash.command import crash
from earmark.bench.danger.command import danger
from earmark.bench.facts.command import facts
from earmark.bench.hearing.command import hearing
from earmark.bench.live import command as live
from earmark.bench.locomo.command import locomo
from earmark.bench.persona.command import persona
from earmark.bench.recall.command import recall
from earmark.bench.spoken.command import spoken
from earmark.bench.storage.command import storage
from earmark.bench.updates.command import updates

app = typer.Typer(help="Measure speed and accuracy.", no_args_is_help=True)


@app.callback()
def _apart_from_real_data() -> None:
    # Benchmarks fill temporary folders with made-up memories, and must reach nothing shared.
    for name in (
        "EARMARK_DATABASE_URL",
        "EARMARK_QDRANT_URL",
        "EARMARK_WEBHOOK_URL",
        "EARMARK_WYOMING_PORT",
    ):
        os.environ.pop(name, None)


app.command()(abstention)
app.command()(answers)
app.command()(audio_memory)
app.command()(context)
app.command()(conversation)
app.command()(crash)
app.command()(danger)
app.command()(facts)
app.command()(hearing)
app.command()(locomo)
app.command()(persona)
app.command()(recall)
app.command()(spoken)
app.command()(storage)
app.command()(updates)
for command in (live.latency, live.load, live.transcripts, live.interruptions, live.footprint):
    app.command()(command)
