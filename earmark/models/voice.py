"""Text to speech: Piper or Kokoro, when the `voice` extra is installed."""

import json
import re
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime

from earmark.errors import Unavailable
from earmark.models import kokoro
from earmark.models.audio import Audio
from earmark.models.hub import ModelCache, download

_VOICES = "rhasspy/piper-voices"
_NAME = re.compile(r"(?P<locale>(?P<language>[a-z]+)_[A-Z]+)-(?P<voice>[^-]+)-(?P<quality>\w+)")


class Voice(Protocol):
    @property
    def rate(self) -> int: ...

    def speak(self, text: str, speed: float = 1.0) -> Audio:
        """Blocking. The audio is at `rate`."""


def load_voice(name: str, cache: ModelCache) -> Voice | None:
    """`name` is a voice, the path of its file, or `none`. None without the extra."""
    if name == "none" or find_spec("piper") is None:
        return None
    if kokoro.NAME.fullmatch(name) or name.endswith(".bin"):
        return kokoro.KokoroVoice(name, cache, _options())
    return PiperVoice(_model_file(name, cache))


def _options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    # Threads that spin after a clause would take a core from the next turn.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # The arena keeps the memory of the longest clause for good.
    options.enable_cpu_mem_arena = False
    return options


class PiperVoice:
    def __init__(self, model: Path) -> None:
        import piper

        self._voice = piper.PiperVoice(
            session=onnxruntime.InferenceSession(model, _options(), ["CPUExecutionProvider"]),
            config=piper.PiperConfig.from_dict(json.loads(Path(f"{model}.json").read_bytes())),
        )
        self.rate = self._voice.config.sample_rate

    def speak(self, text: str, speed: float = 1.0, *, steady: bool = False) -> Audio:
        """With `steady`, the same text gives the same audio every time."""
        from piper import SynthesisConfig

        pace = SynthesisConfig(length_scale=self._voice.config.length_scale / speed, volume=0.8)
        if steady:
            pace.noise_scale = pace.noise_w_scale = 0.0
        chunks = [chunk.audio_float_array for chunk in self._voice.synthesize(text, pace)]
        return np.concatenate([np.zeros(0, np.float32), *chunks], dtype=np.float32)


def _model_file(name: str, cache: ModelCache) -> Path:
    local = Path(name).expanduser()
    if local.is_file() and Path(f"{local}.json").is_file():
        return local
    parts = _NAME.fullmatch(name)
    if parts is None:
        raise Unavailable(
            f"EARMARK_VOICE is {name!r}. It must be a Piper voice such as en_US-ljspeech-medium, "
            "an .onnx file with its .onnx.json beside it, a Kokoro voice such as af_heart, its "
            ".bin file, or `none`."
        )
    folder = "{language}/{locale}/{voice}/{quality}".format_map(parts.groupdict())

    def fetch(into: Path) -> None:
        files = [f"{name}.onnx", f"{name}.onnx.json"]
        download(_VOICES, [f"{folder}/{file}" for file in files], into)
        for file in files:
            (into / folder / file).replace(into / file)
        shutil.rmtree(into / parts["language"])

    return cache.ensure(f"piper-{name}", fetch) / f"{name}.onnx"
