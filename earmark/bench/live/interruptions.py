"""Sounds over a reply: which of them stop it, and how soon."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import cast

import numpy as np
import soxr
from rich.console import Console
from rich.table import Table

from earmark.bench.live import clips
from earmark.bench.live.caller import spread
from earmark.errors import Unavailable
from earmark.models.audio import RATE, Audio
from earmark.models.hub import ModelCache
from earmark.models.voice import Voice, load_voice
from earmark.models.voices import Voices
from earmark.pipeline import events
from earmark.pipeline.assemble import Pipeline, load_models, open_pipeline, warm
from earmark.pipeline.formats import STORED
from earmark.pipeline.options import Options, ReplyOptions
from earmark.pipeline.reply.built_in import BuiltInWriter
from earmark.pipeline.reply.request import ReplyPart, ReplyRequest
from earmark.settings import Settings

_REPLY = (
    "On Monday you see the dentist, on Tuesday the plumber comes to look at the boiler, and on "
    "Wednesday evening your neighbours have asked you over for dinner."
)
# Neither was heard in training.
_VOICES = ("bryce", "kristin")
_TAKES = 3
_BACKCHANNELS = ("[[ʌmhˈʌm]]", "Uh-huh.", "Hmm.", "Yeah.", "Right.", "Okay.")
_SHORT = ("Wait.", "No.", "Thursday.", "Louder.")
_CHUNK = RATE // 50
# Direct sound over reverberation, in dB: a laptop's own speaker, then ever further away.
_ROOMS_DB = (10, 6, 3, 0, -3)


@dataclass(frozen=True)
class Trial:
    audio: Audio
    timed_from: int | None = None
    """The sample from which the time to stop counts. Such a trial runs in real time."""


@dataclass
class _SameAudio:
    """The reply is synthesised once, so that its echo can be made beforehand."""

    voice: Voice
    speaks = listens = False

    def __post_init__(self) -> None:
        self.rate, self._speak = self.voice.rate, cache(self.voice.speak)

    def speak(self, text: str, speed: float = 1.0) -> Audio:
        return self._speak(text, speed)

    async def write(self, request: ReplyRequest) -> AsyncGenerator[ReplyPart]:
        yield _REPLY


async def run(
    settings: Settings,
    speech: list[clips.Recording],
    noises: list[clips.Recording],
    console: Console,
) -> None:
    with TemporaryDirectory() as folder, closing(load_models(settings)) as models:
        if models.voice is None:
            raise Unavailable("This benchmark needs the `voice` extra")
        await warm(models, settings)
        settings = settings.model_copy(update={"data": Path(folder)})
        async with open_pipeline(settings, models) as pipeline:
            same = _SameAudio(models.voice)
            built_in, voices = cast(BuiltInWriter, same), Voices(same, settings)
            writers = replace(pipeline.writers, built_in=built_in, model=None, voices=voices)
            pipeline = replace(pipeline, writers=writers)
            _, reply = await _try(pipeline, Trial(clips.silence(0.1)))
            table = Table("over a reply", "should stop it", "stopped it", "median ms", "p95 ms")
            for name, (should, trials) in _trials(settings, reply, speech, noises).items():
                stops = [(await _try(pipeline, trial))[0] for trial in trials]
                count, *times = spread(stops)
                row = (name, "yes" if should else "no", f"{count} of {len(trials)}")
                table.add_row(*row, *(times if should else ("", "")))
    console.print(table)


def _trials(
    settings: Settings, reply: Audio, speech: list[clips.Recording], noises: list[clips.Recording]
) -> dict[str, tuple[bool, list[Trial]]]:
    voices = [load_voice(f"en_US-{name}-medium", ModelCache(settings.models)) for name in _VOICES]
    lead, tail = clips.silence(0.4), clips.silence(0.8)

    def said(*texts: str) -> list[Audio]:
        audio = [(v.speak(text), v.rate) for v in voices if v for text in texts * _TAKES]
        return [np.concatenate([lead, soxr.resample(a, rate, RATE), tail]) for a, rate in audio]

    talk = [_from_onset(clip.audio, 2) for clip in speech]
    echoes = [_in_room(reply, db, seed) for seed, db in enumerate(_ROOMS_DB * 2)]
    over = [_mixed(echo, words, 2 * RATE) for echo, words in zip(echoes, talk, strict=False)]
    bursts = [np.concatenate([lead, _from_onset(clip.audio, 1), tail]) for clip in noises]
    return {
        "sustained speech": (True, [Trial(np.concatenate([lead, a]), len(lead)) for a in talk]),
        'a lone "stop"': (True, [Trial(a, _sounding(a)[-1]) for a in said("Stop.", "Stop!")]),
        "another short word": (True, [Trial(a, _sounding(a)[-1]) for a in said(*_SHORT)]),
        "speech over the echo": (True, [Trial(audio, 2 * RATE) for audio in over]),
        "backchannels": (False, [Trial(audio) for audio in said(*_BACKCHANNELS)]),
        "noises": (False, [Trial(audio) for audio in bursts]),
        "the reply's echo": (False, [Trial(np.concatenate([echo, tail])) for echo in echoes]),
    }


async def _try(pipeline: Pipeline, trial: Trial) -> tuple[float | None, Audio]:
    """Milliseconds until the client was told to stop, if it was, and the reply's audio."""
    reply, spoken, stopped_at = bytearray(), asyncio.Event(), list[float]()

    async def emit(event: events.Event) -> None:
        match event:
            case events.ReplyAudio(audio):
                reply.extend(audio)
            case events.ReplyEnded():
                spoken.set()
            case events.SpeechStarted():
                stopped_at.append(perf_counter())

    options = Options(ReplyOptions("", format=STORED, remembered=False), STORED, auto_reply=False)
    conversation = pipeline.converse("bench", options, emit)
    await conversation.respond(options.reply)
    await spoken.wait()
    began = perf_counter()
    for offset in range(0, len(trial.audio), _CHUNK):
        if stopped_at:
            break
        if trial.timed_from is not None:
            await asyncio.sleep(began + (offset + _CHUNK) / RATE - perf_counter())
        await conversation.append(STORED.encode(trial.audio[offset : offset + _CHUNK], RATE))
    await conversation.clear()
    await conversation.close()
    since = began + (trial.timed_from or 0) / RATE
    return (stopped_at[0] - since) * 1000 if stopped_at else None, STORED.decode(bytes(reply))


def _sounding(audio: Audio, below_db: float = 20) -> list[int]:
    """The samples near the loudest: speech's edges, found without the product's VAD."""
    power = np.convolve(np.square(audio), np.ones(RATE // 100), "same")
    return list(np.flatnonzero(power > power.max() / 10 ** (below_db / 10)).tolist())


def _from_onset(audio: Audio, seconds: int) -> Audio:
    """From where the first loud sound begins, so that a breath well before it is left out."""
    onset = _sounding(audio, 13)[0]
    for earlier in reversed([at for at in _sounding(audio, 25) if at < onset]):
        if onset - earlier > RATE // 30:
            break
        onset = earlier
    return audio[onset : onset + seconds * RATE]


def _in_room(audio: Audio, direct_db: float, seed: int) -> Audio:
    """Through a slightly distorting loudspeaker, a room that rings for 0.35 s, and a network."""
    chance = np.random.default_rng(seed)
    response = chance.normal(size=RATE // 3) * np.exp(-np.arange(RATE // 3) / (RATE / 20))
    response *= 10 ** (-direct_db / 20) / np.linalg.norm(response)
    response[0] = 1
    echo = np.concatenate([clips.silence(0.2), np.convolve(np.tanh(audio), response)])
    echo *= 0.03 / echo.std()
    return np.asarray(echo + chance.normal(0, 0.0005, len(echo)), np.float32)


def _mixed(echo: Audio, words: Audio, at: int) -> Audio:
    """The speaker is 6 dB louder than the echo."""
    mixed = echo[: at + len(words)].copy()
    mixed[at:] += words * (2 * echo.std() / words.std())
    return mixed
