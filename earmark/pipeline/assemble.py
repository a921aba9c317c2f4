"""Builds the pipeline, and the memory behind it, from their parts."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import dataclass

import numpy as np

from earmark.clock import Clock, system_clock
from earmark.memory.answering.support import Support
from earmark.memory.assemble import MemoryCore, TextModels, load_text_models, open_core
from earmark.memory.conversations import new_id
from earmark.memory.forgetting.dialogue import ForgetDialogue
from earmark.memory.tools import MemoryTools
from earmark.models.audio import RATE
from earmark.models.hub import ModelCache
from earmark.models.interjection import ENCODER, InterjectionHead, Interjections
from earmark.models.local_chat.model import LocalChat
from earmark.models.local_chat.weights import fetch_chat_model
from earmark.models.own import Models
from earmark.models.smart_turn import SmartTurn
from earmark.models.vad import SileroVad, Vad
from earmark.models.voice import Voice, load_voice
from earmark.models.voices import Voices
from earmark.models.whisper.files import fetch_whisper
from earmark.pipeline.conversation import Conversation
from earmark.pipeline.end_of_turn import EndOfTurn, SoundAndWords
from earmark.pipeline.events import Emit
from earmark.pipeline.hearing.local import LocalHearing
from earmark.pipeline.hearing.models import HearingModels, load_hearing_models
from earmark.pipeline.hearing.teaching import Teacher
from earmark.pipeline.metrics import Metrics
from earmark.pipeline.options import Options
from earmark.pipeline.perception import Perception
from earmark.pipeline.recordings import Recordings
from earmark.pipeline.reply.built_in import BuiltInWriter
from earmark.pipeline.reply.embedded import EmbeddedWriter
from earmark.pipeline.reply.model import ModelWriter
from earmark.pipeline.reply.patience import Patience
from earmark.pipeline.reply.replier import Writers
from earmark.pipeline.scheduler import Scheduler
from earmark.pipeline.speech.careful import Careful, CarefulPass, CarefulWhisper
from earmark.pipeline.speech.loading import fetch_pair
from earmark.pipeline.speech.own import OwnCarefulSpeech, OwnSpeech
from earmark.pipeline.speech.recogniser import SpeechModel, WhisperRecogniser
from earmark.pipeline.speech.transcriber import Transcriber
from earmark.pipeline.speech.transcript import Expectation
from earmark.pipeline.speech.vocabulary import UserVocabulary
from earmark.pipeline.speech_service import SpeechService
from earmark.pipeline.turn_memory import TurnMemory
from earmark.settings import Settings

_MAX_LANES = 8


@dataclass(frozen=True)
class LoadedModels:
    """Every model, loaded. They hold no user's data."""

    text: TextModels
    vad: Vad
    interjections: Interjections
    live: SpeechModel
    small: SpeechModel
    """Takes the live model's place under load, and writes partial transcripts."""
    careful: Careful
    end_of_turn: EndOfTurn
    voice: Voice | None
    hearing: HearingModels
    chat: LocalChat | None = None

    def close(self) -> None:
        if self.chat:
            self.chat.close()
        self.careful.close()


def load_models(
    settings: Settings, text: TextModels | None = None, own: Models | None = None
) -> LoadedModels:
    """Fetches what is missing, with progress. What `own` replaces is neither fetched nor loaded."""
    own = own or Models()
    cache = ModelCache(settings.models)
    lanes = _lanes()
    text = text or load_text_models(settings, own)
    tiny = fetch_whisper(ENCODER, cache, settings.device).load(lanes)
    live: SpeechModel
    small: SpeechModel
    if own.speech:
        live = small = OwnSpeech(own.speech)
    else:
        live = fetch_pair(settings.live_model, cache, settings.device).load(lanes, screen=tiny)
        small = WhisperRecogniser(tiny, lambda: tiny, rough=True)
    careful: Careful
    if own.speech or own.careful_speech:
        careful = OwnCarefulSpeech(own.careful_speech)
    else:
        careful = CarefulWhisper(fetch_pair(settings.careful_model, cache, settings.device))
    return LoadedModels(
        text=text,
        vad=SileroVad(),
        interjections=InterjectionHead(tiny),
        live=live,
        small=small,
        careful=careful,
        end_of_turn=SoundAndWords(SmartTurn(cache), text.completeness),
        voice=own.voice or load_voice(settings.voice, cache),
        hearing=load_hearing_models(settings),
        chat=None if settings.llm_model or own.chat else load_chat_model(settings),
    )


def load_chat_model(settings: Settings) -> LocalChat | None:
    if not settings.chat:
        return None
    folder = fetch_chat_model(settings.chat_model, ModelCache(settings.models))
    return LocalChat(settings.chat_model, folder, settings.device)


def _lanes() -> int:
    """Passes side by side beat threads inside one pass: those wait for each other whenever
    anything else runs, and a discarded pass would hold up the next.
    """
    return min(max((os.cpu_count() or 1) // 2, 2), _MAX_LANES)


async def warm(models: LoadedModels, settings: Settings) -> None:
    """A model's first run is its slowest, and the first caller should not get it."""
    silence = np.zeros(RATE, np.float32)
    await asyncio.to_thread(models.live.transcribe, silence, Expectation(settings.language))
    await asyncio.to_thread(models.end_of_turn.sounds_finished, silence)
    if models.voice:
        await asyncio.to_thread(models.voice.speak, "Ready.")


@dataclass(frozen=True)
class Pipeline:
    memory: MemoryCore
    perception: Perception
    writers: Writers
    recordings: Recordings
    teacher: Teacher
    speech: SpeechService

    def converse(
        self, user: str, options: Options, emit: Emit, session: str | None = None
    ) -> Conversation:
        memory = self.memory
        turns = TurnMemory(
            user,
            session or new_id("sess"),
            memory.conversations,
            memory.recaller,
            memory.profiles,
            memory.graph,
            memory.alerts,
        )
        forgetting = ForgetDialogue(memory.topics, memory.eraser)
        return Conversation(
            turns,
            memory.working,
            forgetting,
            self.perception,
            self.writers,
            options,
            emit,
        )


@asynccontextmanager
async def open_pipeline(
    settings: Settings, models: LoadedModels, *, clock: Clock = system_clock
) -> AsyncIterator[Pipeline]:
    async with AsyncExitStack() as stack:
        scheduler, metrics = stack.enter_context(closing(Scheduler(_lanes()))), Metrics()
        # Memory is open by the time it has a turn to correct.
        careful = CarefulPass(models.careful, lambda who: UserVocabulary(memory.graph, who), clock)
        memory: MemoryCore = await stack.enter_async_context(
            open_core(settings, models.text, clock=clock, transcriber=careful, calm=scheduler.calm)
        )
        transcriber = Transcriber(models.live, models.small, scheduler, metrics)
        hearing = LocalHearing(memory.voices, memory.sounds, models.hearing, models.text)
        perception = Perception(
            models.vad,
            models.interjections,
            transcriber,
            models.end_of_turn,
            hearing,
            scheduler,
            metrics,
        )
        writers = _writers(settings, models, memory, scheduler, stack)
        teacher = Teacher(memory.roster, memory.sounds, models.hearing, models.vad)
        recordings = Recordings(memory.conversations, memory.profiles, perception)
        speech = SpeechService(memory.profiles, memory.graph, perception, writers.voices)
        yield Pipeline(memory, perception, writers, recordings, teacher, speech)


def _writers(
    settings: Settings,
    models: LoadedModels,
    memory: MemoryCore,
    scheduler: Scheduler,
    stack: AsyncExitStack,
) -> Writers:
    built_in, ahead = BuiltInWriter(memory.responder), settings.llm_ahead
    model: ModelWriter | EmbeddedWriter | None = None
    if memory.chat:
        patience = Patience(memory.chat, settings.reply_timeout_s)
        readers_patience = Patience(memory.chat, settings.llm_timeout_s)
        stack.push_async_callback(patience.aclose)
        stack.push_async_callback(readers_patience.aclose)
        tools = MemoryTools(memory.recaller, memory.facts, memory.fact_writer)
        model = ModelWriter(
            memory.working,
            memory.profile,
            tools if settings.llm_memory_tools else None,
            memory.chat,
            patience,
            readers_patience,
            listens=settings.llm_audio,
            speaks=settings.llm_voice is not None,
        )
    elif models.chat:
        support = Support(models.text.syntax)
        model = EmbeddedWriter(built_in, models.chat, memory.profile, support, scheduler)
        ahead = models.chat.caches
    voices = Voices(models.voice, settings)
    return Writers(
        built_in, model, ahead, voices, memory.alerts, memory.briefings, memory.lists, scheduler
    )
