"""Turns a clean sound into what the head sees of it at one moment: in a room, and cut short."""

import numpy as np
import soxr

from earmark.models.audio import RATE

# Each source's share of the examples.
SHARES = {
    "kokoro": 0.26,
    "en_US-ljspeech-medium": 0.09,
    "en_US-john-medium": 0.12,
    "en_US-norman-medium": 0.12,
    "en_GB-cori-high": 0.05,
    "flite": 0.08,
    "espeak": 0.04,
    "people": 0.09,
    "hums": 0.03,
    "sneezes": 0.06,
    "coughs": 0.02,
    "breaths": 0.015,
    "noises": 0.025,
}
# Lengths are multiples of this, so that they batch.
_GRAIN, _LONGEST = 1024, 21


def _samples(rng, least, most):
    return round(RATE * rng.uniform(least, most))


def _coloured(audio, db, rng, band=(0, RATE)):
    size = 1 << len(audio).bit_length()
    hertz = np.fft.rfftfreq(size, 1 / RATE)
    place = np.linspace(0, np.log1p(RATE / 2 / 200), 7)
    gain = 10 ** (np.interp(np.log1p(hertz / 200), place, rng.normal(0, db, 7)) / 20)
    gain *= (hertz >= band[0]) & (hertz <= band[1])
    return np.fft.irfft(np.fft.rfft(audio, size) * gain)[: len(audio)]


def _noise(length, rng):
    noise = _coloured(rng.normal(size=length), 9, rng)
    return noise / noise.std()


def _ringing(audio, rng):
    time = np.arange(RATE // 3) / RATE
    response = rng.normal(size=len(time)) * np.exp(-time / rng.uniform(0.015, 0.08))
    response *= 10 ** (-rng.uniform(0, 18) / 20) / np.linalg.norm(response)
    response[0] = 1
    size = 1 << (len(audio) + len(time)).bit_length()
    return np.fft.irfft(np.fft.rfft(audio, size) * np.fft.rfft(response, size))[: len(audio)]


def in_a_room(audio, other, rng):
    """With a microphone's colour, and now and then a faint `other` voice or a telephone line."""
    if rng.random() < 0.45:
        audio = _ringing(audio, rng)
    level = np.abs(audio).max() / 3
    if rng.random() < 0.7:
        audio = audio + _noise(len(audio), rng) * level * 10 ** (-rng.uniform(15, 55) / 20)
    if rng.random() < 0.12:
        other = np.resize(other, len(audio))
        audio = audio + other / other.std() * level * 10 ** (-rng.uniform(18, 32) / 20)
    if rng.random() < 0.06:
        audio = np.tanh(audio / level)
    band = (rng.uniform(100, 300), rng.uniform(3400, 4000)) if rng.random() < 0.15 else (0, RATE)
    return _coloured(audio, rng.uniform(0, 5), rng, band).astype(np.float32)


def example(source, sounds, people, rng):
    """A sound, whether words have begun in it, and its audio."""

    def pick(choices):
        return choices[rng.integers(len(choices))]

    sound = pick(sounds)
    audio, words, begins = sound.audio / np.abs(sound.audio).max(), sound.words, 0
    if sound.text and not words and len(audio) < 0.6 * RATE and rng.random() < 0.15:
        # "Yeah, but what about..."
        more = pick([s for s in sounds if s.words and s.voice == sound.voice] or people).audio
        audio = np.pad(audio, (0, _samples(rng, 0, 0.1)))
        words, begins = True, len(audio) + RATE // 20
        audio = np.concatenate([audio, more / np.abs(more).max()])
    # Higher and quicker, or lower and slower: another throat.
    pace = np.exp(rng.uniform(-1, 1) * (0.3 if source == "sneezes" else 0.17))
    audio, begins = soxr.resample(audio, RATE * pace, RATE, "QQ"), round(begins / pace)
    lead = np.zeros(_samples(rng, 0, 0.17))
    if rng.random() < 0.12:
        # The VAD started on a breath.
        length = _samples(rng, 0.08, 0.35)
        breath = _noise(length, rng) * np.hanning(length) * 10 ** -rng.uniform(1.2, 2.2)
        lead = np.concatenate([lead, breath, np.zeros(_samples(rng, 0, 0.08))])
    elif rng.random() < 0.1:
        lead, audio = lead[:0], audio[_samples(rng, 0, 0.04) :]
    # Most verdicts fall early. The last comes when the VAD reports a pause.
    ended = len(audio) + _samples(rng, 0.05, 0.25)
    heard = min(begins + _samples(rng, 0.2, rng.choice([0.4, 0.6, 1.1])), ended)
    if rng.random() < 0.15:
        heard = ended
    length = np.clip((len(lead) + heard) // _GRAIN + 1, 4, _LONGEST) * _GRAIN
    audio = np.concatenate([lead, audio, np.zeros(length)])[:length]
    return sound, words, in_a_room(audio, pick(people).audio, rng)


def examples(sources, count, rng):
    for source in rng.choice(list(SHARES), count, p=list(SHARES.values())):
        yield source, *example(source, sources[source], sources["people"], rng)
