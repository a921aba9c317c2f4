"""Draws the sound tagger's training examples: a background, or none, under speech.

Everything is mixed as mel power, where uncorrelated signals add, so no example is seen twice.
"""

from pathlib import Path

import av
import numpy as np
import soxr

from earmark.models.audio import RATE
from earmark.models.hearing.sound_features import BANDS, HOP, sound_mel

SOUND_SPEEDS = (0.8, 0.9, 1.0, 1.12, 1.25)
# The fast copies stand in for raised voices, which must not pass for a baby or a rooster.
SPEECH_SPEEDS = (0.85, 1.0, 1.15, 1.35, 1.6)
MADE_UP_SOUNDS = 600


def read(path: Path) -> np.ndarray:
    resampler = av.AudioResampler("flt", "mono", RATE)
    with av.open(str(path)) as file:
        parts = [part for frame in file.decode(audio=0) for part in resampler.resample(frame)]
    return np.concatenate([part.to_ndarray()[0] for part in parts])


def at_speeds(audio: np.ndarray, speeds: tuple[float, ...]) -> list[np.ndarray]:
    return [sound_mel(soxr.resample(audio, RATE * speed, RATE, "LQ")) for speed in speeds]


def made_up_sound(rng: np.random.Generator) -> np.ndarray:
    """A beep, chime, hum, siren or knock: a sound that is none of the known classes."""
    time = np.arange(5 * RATE) / RATE
    period = np.exp(rng.uniform(np.log(0.15), np.log(2.5)))
    phase_in_period = time % period / period
    pitch = np.exp(rng.uniform(np.log(120), np.log(4000)))
    bend = [
        np.ones_like(time),
        1 + rng.uniform(0.02, 0.3) * np.sin(2 * np.pi * phase_in_period),
        rng.choice([0.75, 0.8, 1, 1.25, 1.5], 4)[(phase_in_period * 4).astype(int) % 4],
    ][rng.choice(3, p=[0.5, 0.2, 0.3])]
    phase = 2 * np.pi * np.cumsum(pitch * bend) / RATE
    count = rng.integers(1, 7)
    partials = np.arange(1, count + 1) * (rng.uniform(1, 1.4, count) if rng.random() < 0.4 else 1)
    heard = [partial for partial in partials if partial * pitch * bend.max() < RATE / 2] or [1]
    wave = sum(rng.uniform(0.2, 1) / n * np.sin((n * phase).astype(np.float32)) for n in heard)
    if rng.random() < 0.3:
        band = np.exp(-((np.log(np.arange(1, len(time) // 2 + 2) / 5 / pitch) / 0.25) ** 2))
        wave = np.fft.irfft(np.fft.rfft(rng.normal(size=len(time))) * band)
    envelope = [
        np.ones_like(time),
        phase_in_period < rng.uniform(0.2, 0.8),
        np.exp(-phase_in_period * rng.uniform(2, 10)),
    ][rng.integers(3)]
    return (wave * envelope).astype(np.float32)


def raised_buzz(rng: np.random.Generator) -> np.ndarray:
    """The flat harmonics of a raised voice whose pitch swoops."""
    time = np.arange(4 * RATE)
    knots = rng.integers(8, 24)
    swoops = np.interp(time, np.linspace(0, len(time), knots), rng.normal(0, 0.2, knots))
    cycles = np.cumsum(rng.uniform(170, 430) * np.exp(swoops)) / RATE
    pulses = np.diff(np.floor(cycles), prepend=0)
    mel = sound_mel((pulses - pulses.mean() + rng.normal(0, 0.01, len(time))).astype(np.float32))
    return mel / mel.mean()


class Mixtures:
    def __init__(self, data: Path, speech: Path, folds: str, seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.classes = sorted(folder.name for folder in (data / "esc10").iterdir())
        self.none, self.other = len(self.classes), len(self.classes) + 1
        self.sounds = [
            (label, at_speeds(read(path), SOUND_SPEEDS))
            for label, name in enumerate(self.classes)
            for path in sorted((data / "esc10" / name).glob(f"[{folds}]-*"))
        ]
        self.made_up = [sound_mel(made_up_sound(self.rng)) for _ in range(MADE_UP_SOUNDS)]
        self.speech = [
            mel
            for path in sorted([*(data / "voices").iterdir(), *speech.iterdir()])
            for mel in at_speeds(read(path), SPEECH_SPEEDS)
        ]
        self.buzzes = [raised_buzz(self.rng) for _ in range(100)]
        self.hiss = sound_mel(self.rng.normal(size=30 * RATE).astype(np.float32))

    def batch(self, pairs: int, alone: int) -> tuple[np.ndarray, np.ndarray]:
        """Two views of each of `pairs` sounds, side by side, then `alone` with no sound."""
        length = int(self.rng.choice([1.6, 2.4, 3.2, 4.0]) * RATE / HOP)
        mels, labels = [], []
        for _ in range(pairs):
            label, sound = self._sound()
            mels += [self._mix(sound, length), self._mix(sound, length)]
            labels += [label, label]
        mels += [self._mix(None, length) for _ in range(alone)]
        return np.stack(mels), np.array(labels + [self.none] * alone)

    def _sound(self) -> tuple[int, np.ndarray]:
        if self.rng.random() < 0.2:
            return self.other, self._pick(self.made_up)
        label, speeds = self._pick(self.sounds)
        sound = self._pick(speeds)
        if self.rng.random() < 0.3:
            # Two recordings of a class make a third.
            second = self._pick(self._pick([s for c, s in self.sounds if c == label]))
            sound = _level(sound, 0) + _level(self._crop(second, len(sound)), -3)
        return label, sound * self._colour(3)

    def _mix(self, sound: np.ndarray | None, length: int) -> np.ndarray:
        rng = self.rng
        room = self._crop(self.hiss, length) * self._colour(5)
        room = room * np.arange(1, BANDS + 1) ** -rng.uniform(0, 2.5)
        mix = _level(room, -rng.uniform(20 if sound is None else 25, 70))
        if rng.random() < 0.88:
            mix = mix + _level(self._speech(length), 0)
        if sound is not None:
            crops = [self._crop(sound, length) for _ in range(2)]
            audible = [crop for crop in crops if crop.mean() > 0.3 * sound.mean()]
            start = max(0, int(sound.sum(axis=1).argmax()) - int(rng.integers(length)))
            crop = audible[0] if audible else self._crop(sound, length, start)
            mix = mix + _level(crop, -rng.uniform(2, 15))
        if rng.random() < 0.12:
            mix[:, rng.integers(47, BANDS) :] *= 1e-5  # A telephone line or a codec.
        if rng.random() < 0.15:
            gap = rng.integers(1, length // 4)  # A noise gate or padding.
            mix[slice(0, gap) if rng.random() < 0.5 else slice(-gap, None)] *= 1e-9
        return mix.astype(np.float32)

    def _speech(self, length: int) -> np.ndarray:
        rng = self.rng
        speech = self._crop(self._pick(self.speech), length) * self._colour(4)
        band = np.arange(1, BANDS + 1)
        manner = rng.random()
        if manner < 0.1:
            # A whisper keeps the formants and loses the harmonics.
            hiss = self._crop(self.hiss, length)
            speech = _formants(speech) * hiss / hiss.mean() * np.minimum(band / 18, 1) ** 4
        elif manner < 0.35:
            # A shout is drawn out, high and bright.
            drawn_out = (np.arange(length) / rng.uniform(1, 1.7)).astype(int)
            speech = _formants(speech)[drawn_out] * self._crop(self._pick(self.buzzes), length)
            speech = speech * np.minimum(band / 24, 1) ** rng.uniform(0, 3)
        if rng.random() < 0.4:
            stresses = np.interp(np.linspace(0, 9, length), np.arange(10), rng.normal(0, 0.6, 10))
            speech = speech * 10 ** stresses[:, None]
        if rng.random() < 0.3:
            decay = rng.uniform(0.3, 0.8)  # A room's echo.
            speech = speech + 0.3 * sum(decay**n * np.roll(speech, n, axis=0) for n in range(1, 12))
        if rng.random() < 0.5:
            spoken = np.arange(length) < rng.uniform(0.35, 0.95) * length
            speech = speech * np.roll(spoken, rng.integers(length))[:, None]
        return speech

    def _crop(self, mel: np.ndarray, length: int, start: int | None = None) -> np.ndarray:
        start = self.rng.integers(len(mel)) if start is None else start
        return mel[(start + np.arange(length)) % len(mel)]

    def _colour(self, decibels: float) -> np.ndarray:
        """A random smooth filter, as a microphone or a room would apply."""
        knots = self.rng.normal(0, decibels, 6)
        curve = np.interp(np.linspace(0, 5, BANDS), np.arange(6), knots)
        return (10 ** (curve / 10)).astype(np.float32)

    def _pick(self, items: list):
        return items[self.rng.integers(len(items))]


def _formants(mel: np.ndarray) -> np.ndarray:
    padded = np.pad(mel, ((0, 0), (2, 2)), "edge")
    return sum(padded[:, shift : shift + BANDS] for shift in range(5))


def _level(mel: np.ndarray, decibels: float) -> np.ndarray:
    # Bands have unit area, so a wide band's share of the power is larger than its value.
    widths = np.maximum(1, np.exp((np.arange(BANDS) - 21) * 0.0478)).astype(np.float32)
    return mel * np.float32(10 ** (decibels / 10) / ((mel @ widths).mean() + 1e-20))
