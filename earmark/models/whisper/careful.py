"""The careful pass: a larger Whisper, in a process of the lowest priority."""

import logging
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from faster_whisper import WhisperModel

from earmark import heap
from earmark.errors import Unavailable
from earmark.models.audio import Audio
from earmark.models.hub import ModelCache, NotFetched
from earmark.models.whisper import model as whisper
from earmark.models.whisper.files import whisper_folder
from earmark.runtime import BackgroundProcess

log = logging.getLogger(__name__)

_BEAM_SIZE = 5
# One thread: at low priority, two would spend their time waiting for each other.
_THREADS = 1
# As large and as fast, with a tenth fewer errors (`earmark bench transcripts`).
_FOR_ENGLISH = {"openai/whisper-base": "openai/whisper-base.en"}


class CarefulWhisper:
    def __init__(self, name: str, models: ModelCache, device: str) -> None:
        self._general = whisper_folder(name, models)
        self._english = careful_folder(name, "en", models)
        self._device = device
        self._process = BackgroundProcess("careful transcriber")

    async def transcribe(self, audio: Audio, language: str, names: Sequence[str] = ()) -> str:
        folder = self._english if language == "en" else self._general
        return await self._process.run(_transcribe, folder, self._device, audio, language, names)

    def close(self) -> None:
        """Waits for the pass in progress."""
        self._process.close()


def careful_folder(name: str, language: str, models: ModelCache) -> Path:
    if language == "en" and name in _FOR_ENGLISH:
        try:
            return whisper_folder(_FOR_ENGLISH[name], models)
        except NotFetched:
            raise
        except Unavailable as error:
            log.warning("%s transcribes English too, with more errors. %s", name, error)
    return whisper_folder(name, models)


@cache
def _load(folder: Path, device: str) -> WhisperModel:
    model = whisper.load(folder, device, _THREADS)
    heap.trim()
    return model


def _transcribe(
    folder: Path, device: str, audio: Audio, language: str, names: Sequence[str]
) -> str:
    text = whisper.transcribe(_load(folder, device), audio, language, names, _BEAM_SIZE)
    heap.trim()
    return text
