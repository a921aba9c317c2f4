"""How soon the embedded chat model is heard, beside the same model run cold after the turn."""

import asyncio
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from rich.console import Console
from rich.table import Table

from earmark.bench.live import clips, script
from earmark.bench.live.caller import Caller, Timed, spread
from earmark.clients import AsyncClient
from earmark.clients.endpoint import Endpoint
from earmark.memory.answering.languages import phrases
from earmark.models.audio import Audio
from earmark.pipeline.assemble import LoadedModels, load_models
from earmark.pipeline.reply.fixed import say_again
from earmark.server.hosting import bind
from earmark.server.opening import serving
from earmark.settings import Settings

# Before the first turn and after each reply, as a caller would take.
_GREETING_S, _THINKING_S, _GIVING_UP_S = 4, 1.5, 40


def run(settings: Settings, console: Console, most: int | None) -> None:
    settings = settings.model_copy(update={"chat": True, "llm_model": None, "language": "en"})
    count = len(script.CHAT[:most])
    said = script.spoken(settings, script.CHAT[:count] + script.QUESTIONS[: max(count // 2, 1)])
    turns: dict[str, list[Timed]] = {}
    with closing(load_models(settings)) as models:
        assert models.chat is not None
        for way in ("built in", "Earmark", "cold"):
            console.print(f"Talking to the server: {way}")
            models.chat.caches = way == "Earmark"
            loaded = replace(models, chat=None) if way == "built in" else models
            turns[way] = asyncio.run(_talk(settings, loaded, said))
            for turn in turns[way]:
                heard = f"{turn.first_audio_ms or 0:5.0f} ms  {turn.text}  ->  {turn.reply}"
                console.print(heard, markup=False)
    table = Table("end of speech to first audio, ms", "turns", "median", "p95", "gaps", "longest")
    for way, timed in turns.items():
        # A turn that was misheard may get fixed words in one run alone.
        fixed = {say_again("en"), phrases("en").unknown, *(t.reply for t in turns["built in"])}
        plain = fixed if way != "built in" else set()
        chat = [turn for turn in timed[:count] if turn.reply not in plain]
        for kind, group in (("chat", chat), ("memory", timed[count:])):
            gaps = [gap for turn in group for gap in turn.gaps_ms]
            first = spread(turn.first_audio_ms for turn in group)
            table.add_row(f"{kind}, {way}", *first, str(len(gaps)), f"{max(gaps, default=0):.0f}")
    console.print(table, "A gap is a silence inside a sentence, while its next clause is awaited.")


async def _talk(settings: Settings, models: LoadedModels, said: list[Audio]) -> list[Timed]:
    with TemporaryDirectory(prefix="earmark-bench-") as folder, bind("127.0.0.1", 0) as listener:
        settings = settings.model_copy(update={"data": Path(folder)})
        async with (
            serving(settings, models, listener) as (_, server),
            AsyncClient(server.url, server.key) as client,
        ):
            await client.remember_many(script.USER, [{"text": t} for t in script.LIFE], wait=True)
            caller = Caller(Endpoint(server.url, server.key), script.USER)
            return await caller.call(_in_turn(caller, said))


def _in_turn(caller: Caller, said: list[Audio]) -> Iterator[Audio]:
    """Each line, once the reply to the last has been played."""
    yield clips.silence(_GREETING_S)
    for audio in said:
        answered = caller.replies_ended
        yield audio
        deadline = perf_counter() + _GIVING_UP_S
        while perf_counter() < (
            deadline if caller.replies_ended == answered else caller.playing_until + _THINKING_S
        ):
            yield clips.silence(0.1)
