"""Word error rate of what is stored, beside stock faster-whisper."""

import asyncio
from dataclasses import dataclass

import soxr
from faster_whisper import WhisperModel
from rich.console import Console
from rich.table import Table

from earmark.bench.live import clips
from earmark.bench.live.caller import Caller, Timed
from earmark.bench.live.server import served
from earmark.clients.endpoint import Endpoint, user_path
from earmark.errors import InvalidInput
from earmark.models.audio import RATE
from earmark.models.hub import ModelCache
from earmark.models.whisper.files import ctranslate2_folder
from earmark.pipeline.formats import AudioFormat
from earmark.settings import Settings

_WIDEBAND = AudioFormat()
_LINES = {"24 kHz PCM": _WIDEBAND, "8 kHz G.711 mu-law": AudioFormat("pcmu", 8000)}
_STOCK = "openai/whisper-base"


@dataclass(frozen=True)
class Hearing:
    """What a server made of one recording."""

    turns: list[Timed]
    stored: str
    languages: set[str]
    """Other than the user's."""

    @property
    def live(self) -> str:
        return " ".join(turn.text for turn in self.turns)


async def run(settings: Settings, recordings: list[clips.Recording], console: Console) -> None:
    recordings = [clip for clip in recordings if clip.transcript]
    if not recordings:
        raise InvalidInput("No recording has a line in a transcripts.tsv or a .trans.txt file")
    truths = [clip.transcript or "" for clip in recordings]
    folder = ctranslate2_folder(_STOCK, ModelCache(settings.models))
    stock = WhisperModel(str(folder), compute_type="int8", cpu_threads=1)

    def stock_text(clip: clips.Recording, line: AudioFormat) -> str:
        audio = soxr.resample(line.decode(line.encode(clip.audio, RATE)), line.rate, RATE)
        return "".join(segment.text for segment in stock.transcribe(audio, settings.language)[0])

    columns = ("audio", "live pass", "stored", f"stock {_STOCK}")
    table = Table(*columns, title=f"Word error rate in percent, {len(recordings)} recordings")
    async with served(settings, memories=0) as server:
        for name, line in _LINES.items():
            console.print(name)
            (live, stored), usual = await asyncio.gather(
                _through_earmark(server.endpoint, recordings, line),
                asyncio.to_thread(list, (stock_text(clip, line) for clip in recordings)),
            )
            pairs = (zip(truths, texts, strict=True) for texts in (live, stored, usual))
            table.add_row(name, *(f"{clips.word_error_rate(pair):.1f}" for pair in pairs))
    console.print(table)


async def hear(
    endpoint: Endpoint,
    user: str,
    clip: clips.Recording,
    line: AudioFormat = _WIDEBAND,
    detection: str = "server_vad",
) -> Hearing:
    """A recording is a conversation, so all its words count, wherever its turns were cut."""
    caller = Caller(endpoint, user, line, real_time=False, replies=False, detection=detection)
    turns = await caller.call([clip.audio, clips.silence(1)])
    await endpoint.request("POST", user_path(user, f"/sessions/{caller.session}/close"))
    page = await endpoint.request("GET", user_path(user, f"/turns?session={caller.session}"))
    stored = " ".join(turn["text"] for turn in page["items"])
    return Hearing(turns, stored, {turn.get("language") for turn in page["items"]} - {None})


async def _through_earmark(
    endpoint: Endpoint, recordings: list[clips.Recording], line: AudioFormat
) -> tuple[list[str], list[str]]:
    heard = [await hear(endpoint, f"bench-{line.encoding}", clip, line) for clip in recordings]
    return [each.live for each in heard], [each.stored for each in heard]
