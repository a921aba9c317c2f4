"""Smart Turn v3.2, by Daily: whether speech sounds finished, from its rhythm and intonation."""

from pathlib import Path

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor

from earmark.models.audio import RATE, Audio
from earmark.models.hub import ModelCache
from earmark.models.runtime import open_session
from earmark.models.wheels import WheelFile

_WEIGHTS = WheelFile(
    "end-of-turn model",
    "pipecat-ai==1.19.0",
    "pipecat/audio/turn/smart_turn/data/smart-turn-v3.2-cpu.onnx",
    "2bb026316b14a660486a75b1733cd3fbab8c2fd0314dc9af7be49f8cca967e4f",
    advice=", or copy the EARMARK_MODELS folder from another machine",
)
_FILE = "model.onnx"
_WINDOW = 8 * RATE


class SmartTurn:
    def __init__(self, cache: ModelCache) -> None:
        self._session = open_session(cache.ensure("smart-turn-v3.2", _fetch) / _FILE)
        self._features = FeatureExtractor()

    def chance_finished(self, audio: Audio) -> float:
        """For a turn so far, with some 200 ms of the silence after it. Blocking."""
        window = np.pad(audio[-_WINDOW:], (max(_WINDOW - len(audio), 0), 0))
        window = (window - window.mean()) / np.sqrt(window.var() + 1e-7)
        mel = self._features(window, padding=0)[None]
        return float(self._session.run(None, {"input_features": mel})[0].item())


def _fetch(into: Path) -> None:
    (into / _FILE).write_bytes(_WEIGHTS.checked(_WEIGHTS.download()))
