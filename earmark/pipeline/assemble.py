"""Builds the pipeline, and the memory behind it, from their parts."""

import asyncio
import functools
import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from earmark.clock import Clock, system_clock
from earmark.memory.assemble import MemoryCore, TextModels, load_text_models, open_core
from earmark.memory.conversations import new_id
from earmark.memory.forgetting.dialogue import ForgetDialogue
from earmark.memory.store.users import Profile
from earmark.models.audio import RATE, Audio
from earmark.models.hub import ModelCache
from earmark.models.interjection import ENCODER, InterjectionHead, Interjections
from earmark.models.own import Models, OwnCarefulSpeech, OwnLiveSpeech
from earmark.models.vad import SileroVad, Vad
from earmark.models.voice import Voice, load_voice
from earmark.models.whisper.careful import CarefulWhisper
from earmark.models.whisper.files import whisper_folder
from earmark.models.whisper.live import LiveWhisper, SpeechModel
from earmark.pipeline.conversation import Conversation
from earmark.pipeline.events import Emit
from earmark.pipeline.formats import STORED
from earmark.pipeline.hearing.ears import Ears
from earmark.pipeline.hearing.models import HearingModels, load_hearing_models
from earmark.pipeline.hearing.teaching import Teacher
from earmark.pipeline.hints import known_names
from earmark.pipeline.metrics import Metrics
from earmark.pipeline.options import Options
from earmark.pipeline.recordings import Recordings
from earmark.pipeline.reply.delivery import ReplyMaker
from earmark.pipeline.reply.writers import BuiltInWriter, ModelWriter
from earmark.pipeline.scheduler import Scheduler
from earmark.pipeline.senses import Senses
from earmark.pipeline.transcriber import Transcriber
from earmark.pipeline.turn_memory import TurnMemory
from earmark.settings import Settings


class Careful(Protocol):
    async def transcribe(self, audio: Audio, language: str, names: Sequence[str]) -> str: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class LoadedModels:
    """Every model, loaded. They hold no user's data."""

    text: TextModels
    vad: Vad
    interjections: Interjections
    live: SpeechModel
    careful: Careful
    voice: Voice | None
    hearing: HearingModels

    def close(self) -> None:
        self.careful.close()


def load_models(
    settings: Settings, text: TextModels | None = None, own: Models | None = None
) -> LoadedModels:
    """Fetches what is missing, with progress. What `own` replaces is neither fetched nor loaded."""
    own = own or Models()
    cache = ModelCache(settings.models)
    cores = os.cpu_count() or 1

    @functools.cache
    def whisper(name: str) -> LiveWhisper:
        return LiveWhisper(whisper_folder(name, cache), settings.device, cores)

    careful: Careful
    if own.speech or own.careful_speech:
        careful = OwnCarefulSpeech(own.careful_speech)
    else:
        careful = CarefulWhisper(settings.careful_model, cache, settings.device)
    return LoadedModels(
        text=text or load_text_models(settings, own),
        vad=SileroVad(),
        interjections=InterjectionHead(whisper(ENCODER)),
        live=OwnLiveSpeech(own.speech) if own.speech else whisper(settings.live_model),
        careful=careful,
        voice=own.voice or load_voice(settings.voice, cache),
        hearing=load_hearing_models(settings),
    )


async def warm(models: LoadedModels, settings: Settings) -> None:
    """A model's first run is its slowest, and the first caller should not get it."""
    await asyncio.to_thread(models.live.transcribe, np.zeros(RATE, np.float32), settings.language)
    if models.voice:
        await asyncio.to_thread(models.voice.speak, "Ready.")


@dataclass(frozen=True)
class Pipeline:
    memory: MemoryCore
    senses: Senses
    reply_maker: ReplyMaker
    recordings: Recordings
    teacher: Teacher

    def converse(self, user: str, options: Options, emit: Emit) -> Conversation:
        memory = self.memory
        turns = TurnMemory(
            user,
            new_id("sess"),
            memory.conversations,
            memory.recaller,
            memory.profiles,
            memory.graph,
        )
        forgetting = ForgetDialogue(memory.topics, memory.eraser)
        return Conversation(
            turns,
            memory.working,
            memory.briefings,
            forgetting,
            self.senses,
            self.reply_maker,
            options,
            emit,
        )


@asynccontextmanager
async def open_pipeline(
    settings: Settings, models: LoadedModels, *, clock: Clock = system_clock
) -> AsyncIterator[Pipeline]:
    async with AsyncExitStack() as stack:
        scheduler, metrics = stack.enter_context(closing(Scheduler(models.live.lanes))), Metrics()
        # Memory is open by the time it has a turn to correct.
        careful = _StoredAudio(models.careful, lambda profile: known_names(memory.graph, profile))
        memory: MemoryCore = await stack.enter_async_context(
            open_core(settings, models.text, clock=clock, transcriber=careful, calm=scheduler.calm)
        )
        transcriber = Transcriber(models.live, scheduler, metrics)
        ears = Ears(memory.voices, memory.sounds, models.hearing, models.text)
        senses = Senses(models.vad, models.interjections, transcriber, ears, scheduler, metrics)
        built_in = BuiltInWriter(memory.responder)
        reply_maker = ReplyMaker(built_in, None, models.voice)
        if memory.chat:
            listens, speaks = settings.llm_audio, settings.llm_voice is not None
            writer = ModelWriter(memory.working, memory.chat, listens=listens, speaks=speaks)
            reply_maker = ReplyMaker(writer, built_in, models.voice)
        teacher = Teacher(memory.roster, memory.sounds, models.hearing, models.vad)
        recordings = Recordings(memory.conversations, memory.profiles, senses)
        yield Pipeline(memory, senses, reply_maker, recordings, teacher)


@dataclass
class _StoredAudio:
    """Gives the careful model the audio that waited with a turn."""

    careful: Careful
    names: Callable[[Profile], list[str]]

    async def transcribe(self, audio: bytes, profile: Profile) -> str:
        names = await asyncio.to_thread(self.names, profile)
        return await self.careful.transcribe(STORED.decode(audio), profile.language, names)
