"""The careful pass: a larger Whisper, in a process of the lowest priority."""

import asyncio
import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from pathlib import Path

from faster_whisper import WhisperModel

from earmark import heap
from earmark.errors import Unavailable
from earmark.models.audio import Audio
from earmark.models.hub import ModelCache, NotFetched
from earmark.models.whisper import model as whisper
from earmark.models.whisper.files import whisper_folder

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
        self._process = self._start()

    async def transcribe(self, audio: Audio, language: str, names: Sequence[str] = ()) -> str:
        process = self._process
        folder = self._english if language == "en" else self._general
        try:
            work = process.submit(_transcribe, folder, self._device, audio, language, names)
            return await asyncio.wrap_future(work)
        except BrokenProcessPool as error:
            if self._process is process:
                self._process = self._start()
            raise Unavailable(
                "The careful transcriber's process died, and was restarted"
            ) from error

    def close(self) -> None:
        """Waits for the pass in progress."""
        self._process.shutdown(cancel_futures=True)

    def _start(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _settle_in)


def careful_folder(name: str, language: str, models: ModelCache) -> Path:
    if language == "en" and name in _FOR_ENGLISH:
        try:
            return whisper_folder(_FOR_ENGLISH[name], models)
        except NotFetched:
            raise
        except Unavailable as error:
            log.warning("%s transcribes English too, with more errors. %s", name, error)
    return whisper_folder(name, models)


def _settle_in() -> None:
    # Ctrl-C reaches every process of the terminal. The server decides when this one stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.nice(19)
    heap.share()
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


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
