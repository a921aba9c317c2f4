"""Audio models for testing logic. A word is a 192 ms tone, and its pitch says which word."""

import asyncio
from itertools import groupby

import numpy as np

from earmark.models.audio import RATE
from earmark.models.vad import FRAME
from earmark.pipeline.speech.transcript import Transcript
from tests.support.speech import pcm16, silence

WORD_S = 0.192
_VOCABULARY = (
    "my sister lives in Lisbon where does live don't call Sam Tuesday no Friday yes stop mm-hm "
    "I am allergic to peanuts what one two three four five <cough>"
)
WORDS = _VOCABULARY.split()
_HZ_PER_BIN = RATE / FRAME
_FIRST_BIN, _BINS_APART = 8, 3


def say(text, rate=RATE):
    time = np.arange(round(WORD_S * rate)) / rate
    bins = (_FIRST_BIN + _BINS_APART * WORDS.index(word) for word in text.split())
    tones = [0.3 * np.sin(2 * np.pi * _HZ_PER_BIN * bin * time) for bin in bins]
    return np.concatenate(tones).astype(np.float32)


def spoken(*parts, rate=24_000):
    """PCM for the socket. Text is said, and a number is that many seconds of silence."""
    return pcm16(*(say(p, rate) if isinstance(p, str) else silence(p, rate) for p in parts))


def _loud(frames):
    return np.square(frames).mean(axis=1) > 0.005


def words_in(audio):
    frames = audio[: len(audio) // FRAME * FRAME].reshape(-1, FRAME)
    bins = np.abs(np.fft.rfft(frames[_loud(frames)])).argmax(axis=1)
    runs = groupby(round((bin - _FIRST_BIN) / _BINS_APART) for bin in bins.tolist())
    heard = [WORDS[word] for word, run in runs if len(list(run)) > 3 and 0 <= word < len(WORDS)]
    return " ".join(word for word in heard if word != "<cough>")


class FakeVad:
    def stream(self):
        return lambda frames: _loud(frames).astype(float).tolist()


class FakeLive:
    def __init__(self):
        self.passes = []
        self.names = []

    def transcribe(self, audio, expected):
        self.passes.append(words_in(audio))
        self.names = list(expected.vocabulary.names)
        return Transcript(words_in(audio), expected.language)


class FakeEndOfTurn:
    """A turn is unfinished if it stops at "in" or "my", and clearly finished if it asks where."""

    def sounds_finished(self, audio):
        return 0.6

    def chance_finished(self, by_sound, transcript):
        if transcript.text.endswith((" in", " my")):
            return 0.0
        return 1.0 if transcript.text.startswith("where") else by_sound


class FakeInterjections:
    def chance_of_words(self, audio):
        return float(bool(set(words_in(audio).split()) - {"mm-hm", "yes"}))


class FakeCareful:
    """Adds the full stop that the live pass leaves out. Clear `go` to hold it up."""

    def __init__(self):
        self.go = asyncio.Event()
        self.go.set()

    async def transcribe(self, audio, expected):
        await self.go.wait()
        return Transcript(f"{words_in(audio)}.", expected.language)

    def close(self):
        pass


class FakeVoice:
    """Takes 10 ms over each character."""

    rate = RATE

    def __init__(self):
        self.spoken = []

    def speak(self, text, speed=1.0):
        self.spoken.append(text)
        return np.full(round(len(text) * RATE / 100 / speed), 0.1, np.float32)
