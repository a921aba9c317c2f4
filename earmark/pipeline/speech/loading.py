"""Chooses and loads the Whisper models behind a recogniser."""

import logging
import threading
from dataclasses import dataclass

from earmark.errors import Unavailable
from earmark.models.hub import ModelCache, NotFetched
from earmark.models.whisper.files import WhisperFiles, fetch_whisper
from earmark.models.whisper.model import Whisper
from earmark.pipeline.speech.recogniser import WhisperRecogniser

log = logging.getLogger(__name__)

_MAKER, _ENGLISH_ONLY = "openai/whisper-", ".en"


@dataclass(frozen=True)
class WhisperPair:
    """A model for English and one for other languages, which may be the same."""

    english: WhisperFiles
    general: WhisperFiles

    def load(self, lanes: int = 1, screen: Whisper | None = None) -> WhisperRecogniser:
        """A general model of its own is loaded when it is first needed."""
        english, lock = self.english.load(lanes), threading.Lock()
        loaded = {self.english: english}

        def general() -> Whisper:
            with lock:
                if self.general not in loaded:
                    loaded[self.general] = self.general.load(lanes)
                return loaded[self.general]

        return WhisperRecogniser(english, general, screen)


def fetch_pair(name: str, cache: ModelCache, device: str) -> WhisperPair:
    """One of OpenAI's English-only models comes with its multilingual twin."""
    twin = name.removesuffix(_ENGLISH_ONLY) if name.startswith(_MAKER) else name
    general = fetch_whisper(twin, cache, device)
    try:
        return WhisperPair(fetch_whisper(name, cache, device), general)
    except NotFetched:
        raise
    except Unavailable as error:
        log.warning("%s transcribes English too, with more errors. %s", twin, error)
        return WhisperPair(general, general)
