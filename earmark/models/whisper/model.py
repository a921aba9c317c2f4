"""Loads Whisper on the best device, and runs it the stock way."""

import logging
import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from pathlib import Path

import ctranslate2
import numpy as np
from faster_whisper import WhisperModel

from earmark.errors import InvalidInput, Unavailable
from earmark.models.audio import RATE, Audio
from earmark.text import bare_words

log = logging.getLogger(__name__)

_WINDOW_S = 30
_ALIKE = 0.5
_UNSPACED = {"zh", "ja", "th", "lo", "km", "my", "yue"}
# Whisper writes sounds as subtitles do: [music], (coughs), *sighs*.
_CAPTION = re.compile(r"\[[^\]]*\]?|\([^)]*\)|\*[^*]*\*|[♪\ufffd]")
_LOOP = re.compile(r"(\D{2,60}?)\1{3,}")


def load(folder: Path, device: str, threads: int, lanes: int = 1) -> WhisperModel:
    """With `auto`, a GPU if there is one and its libraries work."""
    if device == "cuda" or (device == "auto" and ctranslate2.get_cuda_device_count()):
        try:
            model = WhisperModel(str(folder), device="cuda", compute_type="auto", num_workers=lanes)
            # Missing CUDA libraries show only when the model first runs.
            model.encode(model.feature_extractor(np.zeros(RATE, np.float32), padding=0))
            return model
        except (RuntimeError, ValueError) as error:
            if device == "cuda":
                raise Unavailable(f"Whisper cannot run on the GPU: {error}") from error
            log.warning("Whisper runs on the CPU, as the GPU cannot be used: %s", error)
    try:
        return WhisperModel(
            str(folder), device="cpu", compute_type="int8", cpu_threads=threads, num_workers=lanes
        )
    except RuntimeError as error:
        raise Unavailable(
            f"The Whisper model in {folder} is damaged ({error}). Delete it and start again."
        ) from error


def check_language(model: WhisperModel, language: str) -> None:
    if language not in model.supported_languages:
        raise InvalidInput(f"The speech model does not know the language {language!r}")


def transcribe(
    model: WhisperModel, audio: Audio, language: str, names: Sequence[str], beam_size: int
) -> str:
    """The stock pass, over full 30 s windows."""
    check_language(model, language)

    def run(hint: str | None) -> str:
        segments, _ = model.transcribe(
            audio,
            language=language,
            hotwords=hint,
            beam_size=beam_size,
            temperature=(0.0, 0.4),
            condition_on_previous_text=False,
            # Past one window, timestamps are what keeps a word from being cut in two.
            without_timestamps=len(audio) <= _WINDOW_S * RATE,
        )
        return join_phrases([tidy(segment.text) for segment in segments], language)

    return with_hints(names, language, run)


def with_hints(names: Sequence[str], language: str, run: Callable[[str | None], str]) -> str:
    """Tell the model which names to expect, without letting it recite them over noise."""
    if not names:
        return run(None)
    listed = ", ".join(names)
    # English words would draw the transcript of another language towards English.
    hint = f"We talked about {listed}." if language == "en" else f"{listed}."
    text = run(hint)
    hinted = set(bare_words(hint))
    words = bare_words(text)
    if sum(word in hinted for word in words) * 2 < len(words):
        return text
    # Mostly hints: believed only if something that sounds like it is heard without them.
    plain = run(None)
    alike = SequenceMatcher(None, plain.casefold(), text.casefold()).ratio() >= _ALIKE
    return text if alike else plain


def tidy(text: str) -> str:
    """Without captions and decoder loops. Empty if no word is left."""
    text = " ".join(_LOOP.sub(r"\1", _CAPTION.sub(" ", text)).split())
    return text if any(character.isalnum() for character in text) else ""


def join_phrases(phrases: list[str], language: str) -> str:
    return ("" if language in _UNSPACED else " ").join(filter(None, phrases))
