"""Raw audio as it travels over a socket."""

import io
import math
import wave
from dataclasses import dataclass
from typing import Literal

import av
import numpy as np
import soxr
from numpy.typing import NDArray

from earmark.models.audio import RATE, Audio

Encoding = Literal["pcm", "pcmu", "pcma"]

_FULL_SCALE = 32768
# Samples, at the lower of the two rates.
_HELD_BACK = 17


def _mu_law() -> NDArray[np.int64]:
    code = ~np.arange(256) & 0xFF
    magnitude = ((((code & 0x0F) << 3) + 0x84) << ((code >> 4) & 7)) - 0x84
    return np.asarray(np.where(code & 0x80, -magnitude, magnitude))


def _a_law() -> NDArray[np.int64]:
    code = np.arange(256) ^ 0x55
    step, segment = ((code & 0x0F) << 4) + 8, (code >> 4) & 7
    magnitude = np.where(segment == 0, step, (step + 0x100) << np.maximum(segment - 1, 0))
    return np.where(code & 0x80, magnitude, -magnitude)


_G711 = {"pcmu": _mu_law() / _FULL_SCALE, "pcma": _a_law() / _FULL_SCALE}


@dataclass(frozen=True)
class AudioFormat:
    """Mono: 16-bit little-endian PCM, or G.711."""

    encoding: Encoding = "pcm"
    rate: int = 24_000

    @property
    def width(self) -> int:
        return 2 if self.encoding == "pcm" else 1

    def decode(self, data: bytes) -> Audio:
        if self.encoding == "pcm":
            return np.asarray(np.frombuffer(data, "<i2") / _FULL_SCALE, np.float32)
        return np.asarray(_G711[self.encoding][np.frombuffer(data, np.uint8)], np.float32)

    def encode(self, audio: Audio, rate: int) -> bytes:
        if rate != self.rate:
            audio = soxr.resample(audio, rate, self.rate)
        if self.encoding == "pcm":
            scaled = np.clip(np.rint(audio * _FULL_SCALE), -_FULL_SCALE, _FULL_SCALE - 1)
            return scaled.astype("<i2").tobytes()
        codes = np.argsort(_G711[self.encoding])
        levels = _G711[self.encoding][codes]
        nearest = np.searchsorted((levels[1:] + levels[:-1]) / 2, audio)
        return codes[nearest].astype(np.uint8).tobytes()


STORED = AudioFormat("pcm", RATE)
"""How a turn's audio waits for its careful transcript."""


def as_wav(audio: Audio) -> bytes:
    file = io.BytesIO()
    with wave.open(file, "wb") as wav:
        wav.setparams((1, STORED.width, STORED.rate, 0, "NONE", ""))
        wav.writeframes(STORED.encode(audio, RATE))
    return file.getvalue()


class Resampler:
    """A stream at `rate` in, the models' audio out, with none of it owed.

    FFmpeg's resampler holds back a millisecond. soxr's holds back 10 to 60, which the end of every
    turn would wait for.
    """

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._resampler = av.AudioResampler("flt", "mono", RATE)
        # Silence in place of what is held back. Without it, a frame that ends where a chunk does
        # would wait for the whole of the next chunk, and so would the end of a turn.
        held = _HELD_BACK * max(RATE / rate, 1) * (rate != RATE)
        self._lead = np.zeros(math.ceil(held), np.float32)

    def resample(self, audio: Audio) -> Audio:
        frame = av.AudioFrame.from_ndarray(audio[None], "flt", "mono")
        frame.sample_rate = self._rate
        chunks = [out.to_ndarray()[0] for out in self._resampler.resample(frame)]
        lead, self._lead = self._lead, self._lead[:0]
        return np.concatenate([lead, *chunks], dtype=np.float32)


class StreamDecoder:
    """Turns chunks, which may be split inside a sample, into the models' audio."""

    def __init__(self, audio_format: AudioFormat) -> None:
        self.format = audio_format
        self._rest = b""
        self._resampler = Resampler(audio_format.rate)

    def decode(self, chunk: bytes) -> Audio:
        data = self._rest + chunk
        whole = len(data) - len(data) % self.format.width
        audio, self._rest = self.format.decode(data[:whole]), data[whole:]
        return self._resampler.resample(audio) if whole else audio
