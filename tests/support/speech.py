"""Speech for tests, synthesised by Piper."""

import io
import wave
from functools import cache

import numpy as np
import soxr

from earmark.models.audio import RATE
from earmark.models.hub import ModelCache
from earmark.models.voice import load_voice
from earmark.settings import Settings


@cache
def _voice(name):
    voice = load_voice(f"en_US-{name}-medium", ModelCache(Settings().models))
    # Without its random variation, Piper says a sentence the same way in every run.
    voice._voice.config.noise_scale = voice._voice.config.noise_w_scale = 0.0
    return voice


@cache
def speak(text, voice="ljspeech", rate=RATE, speed=1.0, steady=False):
    """Voices: ljspeech, john, bryce, kristin, norman."""
    piper = _voice(voice)
    return soxr.resample(piper.speak(text, speed, steady=steady), piper.rate, rate)


def silence(seconds, rate=RATE):
    return np.zeros(round(seconds * rate), np.float32)


def pcm16(*parts):
    return (np.clip(np.concatenate(parts), -1, 1) * 32767).astype("<i2").tobytes()


def wav(*parts, rate=RATE):
    buffer = io.BytesIO()
    with wave.open(buffer, "wb") as file:
        file.setparams((1, 2, rate, 0, "NONE", ""))
        file.writeframes(pcm16(*parts))
    return buffer.getvalue()
