"""Loads each model, and runs it once."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import closing, nullcontext
from importlib.util import find_spec

import numpy as np

from earmark.doctor.findings import Finding, why_unwritable
from earmark.errors import EarmarkError
from earmark.memory.assemble import load_text_models
from earmark.models.audio import RATE
from earmark.models.hub import ModelCache, NotFetched, no_fetching
from earmark.models.interjection import ENCODER
from earmark.models.local_chat.model import LocalChat
from earmark.models.local_chat.weights import fetch_chat_model
from earmark.models.smart_turn import SmartTurn
from earmark.models.vad import SileroVad
from earmark.models.voice import load_voice
from earmark.models.whisper.files import fetch_whisper
from earmark.pipeline.hearing.models import load_hearing_models
from earmark.pipeline.speech.careful import CarefulWhisper
from earmark.pipeline.speech.loading import fetch_pair
from earmark.pipeline.speech.transcript import Expectation
from earmark.settings import Settings

_SILENCE = np.zeros(RATE, np.float32)
_HEARING = ("speaker_model", "diarization_model", "sound_model", "emotion_model")


def check_models(settings: Settings, fetch: bool) -> Iterator[Finding]:
    def check(subject: str, run: Callable[[Settings], object], *names: str) -> Finding:
        with nullcontext() if fetch else no_fetching():
            return _tried(settings, subject, run, names)

    yield check("Text models", load_text_models, "embedder")
    yield check("Live transcript", _live, "live_model")
    yield check("Careful transcript", lambda s: asyncio.run(_careful(s)), "careful_model")
    yield check("End of turn", _end_of_turn)
    yield check("Hearing", load_hearing_models, *_HEARING)
    if settings.chat and not settings.llm_model:
        yield check("Chat model", _chat, "chat_model")
    if settings.voice == "none":
        yield Finding("ok", "Voice", "off: replies are text")
    elif find_spec("piper") is None:
        fix = "Install the voice extra: pip install '.[voice]'"
        yield Finding("note", "Voice", "Piper is not installed, so replies are text", fix)
    else:
        yield check("Voice", _voice, "voice")


def _tried(
    settings: Settings, subject: str, run: Callable[[Settings], object], names: tuple[str, ...]
) -> Finding:
    chosen = [n for n in names if getattr(settings, n) != Settings.model_fields[n].default]
    variables = " and ".join(f"EARMARK_{name.upper()}" for name in chosen)
    first = f"Check {variables}. " if chosen else ""
    try:
        run(settings)
    except NotFetched as missing:
        if cause := why_unwritable(settings.models):
            detail = f"{missing}, and {settings.models} cannot be written to: {cause}"
            return Finding("FAULT", subject, detail, "Set EARMARK_MODELS to a writable folder.")
        fix = f"{first}Run: earmark doctor --fetch"
        if chosen or missing.folder.exists():
            return Finding("FAULT", subject, str(missing), fix)
        return Finding("note", subject, f"{missing}. The first `earmark serve` fetches it", fix)
    except Exception as error:  # noqa: BLE001 (each runtime has errors of its own)
        cause = str(error) if isinstance(error, EarmarkError) else f"{error!r:.300}"
        again = f"Delete a damaged model's folder in {settings.models}, and run with --fetch."
        return Finding("FAULT", subject, cause, first + again)
    return Finding("ok", subject, ", ".join(filter(None, (getattr(settings, n) for n in names))))


def _live(settings: Settings) -> None:
    SileroVad()
    cache = ModelCache(settings.models)
    tiny = fetch_whisper(ENCODER, cache, settings.device).load()
    live = fetch_pair(settings.live_model, cache, settings.device).load(screen=tiny)
    live.transcribe(_SILENCE, Expectation(settings.language))


async def _careful(settings: Settings) -> None:
    files = fetch_pair(settings.careful_model, ModelCache(settings.models), settings.device)
    with closing(CarefulWhisper(files)) as model:
        await model.transcribe(_SILENCE, Expectation(settings.language))


def _chat(settings: Settings) -> None:
    folder = fetch_chat_model(settings.chat_model, ModelCache(settings.models))
    LocalChat(settings.chat_model, folder, settings.device).close()


def _end_of_turn(settings: Settings) -> None:
    SmartTurn(ModelCache(settings.models)).chance_finished(_SILENCE)


def _voice(settings: Settings) -> None:
    if voice := load_voice(settings.voice, ModelCache(settings.models)):
        voice.speak("Ready.")
