"""Collects what may be heard over a reply: words, backchannels and noises, each from its onset.

No recorded backchannels are used. They are spoken by synthesisers, or made from formants.
"""

import pickle
from collections import namedtuple
from functools import partial

import numpy as np
import voices
from wordings import Wordings

from earmark.models.audio import RATE
from earmark.pipeline.decoding import decode

Sound = namedtuple("Sound", "words voice text audio")
STEP = RATE // 100
# How many backchannels each says. `earmark bench interruptions` speaks with other voices.
PIPER = {
    "en_US-ljspeech-medium": 250,
    "en_US-john-medium": 300,
    "en_US-norman-medium": 300,
    "en_GB-cori-high": 90,
}


def _energy(audio):
    return np.square(audio[: len(audio) // STEP * STEP].reshape(-1, STEP)).mean(axis=1)


def trimmed(audio):
    """Between the first and the last moment within 30 dB of the loudest."""
    energy = _energy(audio)
    loud = np.flatnonzero(energy > energy.max() / 1000)
    return audio[max(loud[0] - 1, 0) * STEP : (loud[-1] + 4) * STEP].astype(np.float32)


def spoken(say, wordings, backchannels, words, *, phonemes=True, letters=20):
    texts = [(False, wordings.backchannel(phonemes)) for _ in range(backchannels)]
    texts += [(True, wordings.words(letters)) for _ in range(words)]
    for is_words, text in texts:
        voice, audio = say(text)
        sound = Sound(is_words, voice, text, trimmed(audio))
        # On one short word, a voice sometimes babbles on.
        if is_words or len(sound.audio) < 1.2 * RATE:
            yield sound


def _resonances(hertz, formants):
    gain = np.ones_like(hertz)
    for centre, width in formants:
        gain /= np.abs(1 - (hertz / centre) ** 2 + 1j * hertz * width / centre**2)
    return gain


def _shaped(audio, formants):
    hertz = np.fft.rfftfreq(len(audio), 1 / RATE)
    shaped = np.fft.irfft(np.fft.rfft(audio) * _resonances(hertz, formants), len(audio))
    return shaped / shaped.std()


def hum(rng):
    """One or two syllables with the mouth held still, shut as in "mm-hm" or open as in "uh-huh"."""
    size = rng.uniform(0.9, 1.25)
    shut = [(rng.uniform(220, 320), 90), (rng.uniform(900, 1400), 500), (2300, 400), (3300, 500)]
    opened = [
        (rng.uniform(520, 760), 150),
        (rng.uniform(1100, 1450), 150),
        (2500, 250),
        (3500, 300),
    ]
    formants = [(c * size, w) for c, w in (shut if rng.random() < 0.6 else opened)]
    pitch, syllables = rng.uniform(85, 240), []
    for index in range(rng.choice([1, 2, 2, 2])):
        length = round(RATE * rng.uniform(0.12, 0.3 + 0.25 * (index > 0 or rng.random() < 0.3)))
        glide = np.linspace(rng.uniform(0.9, 1.2), rng.uniform(0.8, 1.45), length)
        cycles = np.cumsum(pitch * glide * rng.normal(1, 0.1, length)) / RATE
        voice = _shaped(cycles % 1 - 0.5 + rng.normal(0, 0.01, length), formants)
        if index:
            breath = _shaped(rng.normal(size=round(RATE * rng.uniform(0.04, 0.12))), formants)
            syllables.append(breath * rng.uniform(0.03, 0.3))
        syllables.append(voice * np.hanning(length) ** rng.uniform(0.2, 0.8) * rng.uniform(0.5, 1))
    return trimmed(np.concatenate(syllables))


def cough(rng):
    """Bursts of breath that start at once and die away, some with a voiced end."""
    formants = [(rng.uniform(*span), rng.uniform(200, 900)) for span in ((300, 900), (1200, 2400))]
    formants += [(rng.uniform(2600, 4000), 900), (rng.uniform(4500, 7000), 1500)]
    bursts = []
    for _ in range(rng.integers(1, 4)):
        time = np.arange(round(RATE * rng.uniform(0.2, 0.45))) / RATE
        burst = _shaped(rng.normal(size=len(time)), formants)
        burst *= np.exp(-time / rng.uniform(0.04, 0.14))
        voiced = _shaped(time * rng.uniform(150, 400) % 1 - 0.5, formants)
        burst += voiced * rng.uniform(0, 0.5) * np.exp(-(((time - 0.7 * time[-1]) / 0.03) ** 2))
        bursts.append(burst * rng.uniform(0.4, 1))
    return trimmed(np.concatenate(bursts))


def breath(rng):
    formants = [(rng.uniform(*span), rng.uniform(200, 900)) for span in ((400, 1000), (1200, 3000))]
    length = round(RATE * rng.uniform(0.2, 0.7))
    return trimmed(_shaped(rng.normal(size=length), [*formants, (5000, 2500)]) * np.hanning(length))


def rises(paths, least, words, most=None):
    """What follows each quiet moment of a recording after which it gets `least` times louder."""
    for path in paths:
        with path.open("rb") as file:
            audio = np.concatenate(list(decode(file)))
        energy, found, at = _energy(audio), [], 0
        while at < len(energy) - 60:
            if energy[at + 1 : at + 6].max() > max(least * energy[at], energy.max() / 150):
                found.append(Sound(words, path.stem, "", audio[at * STEP : (at + 130) * STEP]))
                at += 12
            at += 1
        yield from found[:most]


def collect(data, kokoro_voices, cache):
    """Sounds by source, each kept in `cache`. ESC-10's later folds stay unseen."""
    noises = sorted((data / "esc10").glob("*/[123]-*"))
    sneezes = [path for path in noises if "sneeze" in path.parent.name]
    lines = (data / "goemotions" / "train.tsv").read_text().splitlines()
    rng = np.random.default_rng(0)
    wordings = Wordings([line.split("\t")[0] for line in lines], rng)

    def piper(name):
        return spoken(voices.piper(name, rng), wordings, PIPER[name], PIPER[name] * 3 // 2)

    makers = {
        "people": lambda: rises(sorted((data / "voices").iterdir()), 20, words=True),
        "sneezes": lambda: rises(sneezes, 5, words=False),
        "noises": lambda: rises(sorted({*noises} - {*sneezes}), 20, words=False, most=4),
        "hums": lambda: (Sound(False, "", "", hum(rng)) for _ in range(500)),
        "coughs": lambda: (Sound(False, "", "", cough(rng)) for _ in range(300)),
        "breaths": lambda: (Sound(False, "", "", breath(rng)) for _ in range(200)),
        "espeak": lambda: spoken(voices.espeak(rng), wordings, 200, 300, phonemes=False),
        "flite": lambda: spoken(voices.flite(rng), wordings, 250, 450, phonemes=False),
        **{name: partial(piper, name) for name in PIPER},
        "kokoro": lambda: spoken(voices.kokoro(kokoro_voices, rng), wordings, 400, 320, letters=11),
    }
    for name, make in makers.items():
        if not (kept := cache / f"{name}.pickle").exists():
            kept.write_bytes(pickle.dumps(list(make())))
    return {name: pickle.loads((cache / f"{name}.pickle").read_bytes()) for name in makers}
