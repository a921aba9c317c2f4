"""Tells the start of words from a hum, an "uh-huh", a "yeah" or a cough.

A reply has to stop after about 300 ms of speech. Whisper writes next to nothing of so little, but
its encoder has already told the sounds apart, in any voice. training/overlap trains the head.
"""

from pathlib import Path
from typing import Protocol

import numpy as np

from earmark.models.arrays import TINY, Floats
from earmark.models.audio import Audio
from earmark.models.runtime import open_session
from earmark.models.whisper.model import Whisper

HEAD = Path(__file__).parent / "heads" / "interjection.onnx"
ENCODER = "openai/whisper-tiny"
"""The only model whose states the head can read."""


class Interjections(Protocol):
    def chance_of_words(self, audio: Audio) -> float:
        """For up to 1.3 s of sound, from just before it began. Blocks for about 10 ms."""


class InterjectionHead:
    def __init__(self, encoder: Whisper) -> None:
        self._encoder = encoder
        self._session = open_session(HEAD)

    def chance_of_words(self, audio: Audio) -> float:
        (logits,) = self._session.run(None, {"states": features(self._encoder, audio)})
        return float(0.5 + 0.5 * np.tanh(logits[0] / 2))


def features(encoder: Whisper, audio: Audio) -> Floats:
    """Whisper's states depend on loudness, so every sound is given the same peak."""
    return encoder.states(audio * np.float32(0.5 / (np.abs(audio).max() + TINY)))
