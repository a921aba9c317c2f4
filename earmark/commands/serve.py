"""`earmark serve`."""

import asyncio
import gc
import secrets
import signal
import socket
import sys
from contextlib import closing
from functools import partial

from uvicorn.loops.auto import auto_loop_factory

from earmark import heap
from earmark.clients.endpoint import Endpoint
from earmark.commands.reach import advertised
from earmark.datafolder import is_in_use, keep_new_files_private
from earmark.errors import Conflict
from earmark.memory.background.upkeep import every
from earmark.pipeline.assemble import LoadedModels, load_models
from earmark.pipeline.scheduler import Scheduler
from earmark.server.hosting import bind
from earmark.server.opening import serving
from earmark.settings import Settings

# A turn's commit takes the interpreter's lock after each statement, and would wait 5 ms each time.
_SWITCH_S = 0.0005
_TRIM_EVERY_S = 3


def serve(settings: Settings) -> None:
    if is_in_use(settings.data):
        raise Conflict(f"Another Earmark process has {settings.data} open. Use another --data.")
    heap.share()
    with bind(settings.host, settings.port) as listener, closing(load_models(settings)) as models:
        sys.setswitchinterval(_SWITCH_S)
        # uvloop, where there is one: it sends events and hands work to threads sooner.
        with asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
            runner.run(_run(settings, models, listener))


async def _run(settings: Settings, models: LoadedModels, listener: socket.socket) -> None:
    keep_new_files_private()
    # The CLI gets a key of its own, so that the operator's is never written to disk.
    cli_key = secrets.token_urlsafe(32)
    async with (
        serving(settings, models, listener, cli_key) as (pipeline, server),
        every(_TRIM_EVERY_S, partial(_trim, pipeline.perception.scheduler)),
    ):
        stop, db = _stop_signal(), pipeline.memory.db
        # A full collection would walk every module's objects, and hold up a turn meanwhile.
        gc.freeze()
        with advertised(settings.data, Endpoint(server.url, cli_key)):
            if server.wyoming_port is not None:
                where = f"{settings.wyoming_host}:{server.wyoming_port}"
                print(f"Wyoming listens at {where} with no key, as {settings.wyoming_user}")
            _greet(
                settings,
                db.name if db.shared else settings.data,
                server.url,
                made_key=None if settings.api_key else server.key,
                spoken=models.voice is not None,
            )
            await stop.wait()


async def _trim(scheduler: Scheduler) -> None:
    await scheduler.calm()
    await asyncio.to_thread(heap.trim)


def _stop_signal() -> asyncio.Event:
    """Set by the first Ctrl-C or SIGTERM. A second one ends the process at once."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def handle(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop.set)

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
    return stop


def _greet(
    settings: Settings, record: object, url: str, made_key: str | None, spoken: bool
) -> None:
    chat = f" and {settings.chat_model}" if settings.chat else ""
    writer = settings.llm_model or f"the built-in responder{chat}"
    form = "spoken" if spoken else "as text (install the `voice` extra to hear them)"
    print(f"Memories are kept in {record}")
    print(f"Replies come from {writer}, {form}")
    print(f"Earmark is ready: {url}/{f'#key={made_key}' if made_key else ''}", flush=True)
