"""Text to speech with Kokoro, which takes several times as long as Piper."""

import json
import re
from pathlib import Path

import numpy as np
import onnxruntime

from earmark.errors import Unavailable
from earmark.models.audio import Audio
from earmark.models.hub import ModelCache, download

REPO = "onnx-community/Kokoro-82M-v1.0-ONNX"
NAME = re.compile(r"[ab][fm]_[a-z]+")
"""Of an English voice: American or British, female or male."""
_MODEL, _SYMBOLS = "onnx/model_quantized.onnx", "tokenizer.json"
# A voice holds one style for each length of text, in phonemes.
_LONGEST, _STYLE_WIDTH = 510, 256
_SLOWEST, _FASTEST = 0.5, 2.0
_AS_TRAINED = str.maketrans({"r": "ɹ", "x": "k", "ʲ": "j", "ɬ": "l"})


class KokoroVoice:
    rate = 24_000

    def __init__(self, name: str, cache: ModelCache, options: onnxruntime.SessionOptions) -> None:
        """`name` is a voice on the hub, or the path of a voice's .bin file."""
        import piper

        file = _voice_file(name, cache)
        styles = np.fromfile(file, np.float32)
        if styles.size != _LONGEST * _STYLE_WIDTH:
            raise Unavailable(f"{file} is not the size of a Kokoro voice.")
        self._styles = styles.reshape(_LONGEST, 1, _STYLE_WIDTH)
        folder = cache.ensure(REPO, lambda into: download(REPO, [_MODEL, _SYMBOLS], into))
        self._ids = json.loads((folder / _SYMBOLS).read_bytes())["model"]["vocab"]
        providers = ["CPUExecutionProvider"]
        self._session = onnxruntime.InferenceSession(folder / _MODEL, options, providers)
        # eSpeak serves one thread at a time, and Piper holds the lock for it.
        accent = "en-gb-x-rp" if file.name.startswith("b") else "en-us"
        config = piper.PiperConfig(0, 1, self.rate, accent, {}, piper.PhonemeType.ESPEAK)
        self._phonemise = piper.PiperVoice(self._session, config).phonemize

    def speak(self, text: str, speed: float = 1.0) -> Audio:
        pace = np.array([speed], np.float32).clip(_SLOWEST, _FASTEST)
        parts = [np.zeros(0, np.float32)]
        for sentence in self._phonemise(text):
            known = [
                self._ids[p] for p in "".join(sentence).translate(_AS_TRAINED) if p in self._ids
            ]
            for start in range(0, len(known), _LONGEST - 1):
                ids = known[start : start + _LONGEST - 1]
                feed = {"input_ids": [[0, *ids, 0]], "style": self._styles[len(ids)], "speed": pace}
                parts.append(self._session.run(None, feed)[0][0])
        return np.concatenate(parts)


def _voice_file(name: str, cache: ModelCache) -> Path:
    if NAME.fullmatch(name):
        file = f"voices/{name}.bin"
        return cache.ensure(f"kokoro-{name}", lambda into: download(REPO, [file], into)) / file
    if not (local := Path(name).expanduser()).is_file():
        raise Unavailable(f"There is no Kokoro voice at {local}.")
    return local
