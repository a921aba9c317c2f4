"""Prosody, delivery and emotion in the voice, on a buzz with a known pitch and brightness."""

import numpy as np
import pytest

from earmark.models.audio import RATE
from earmark.models.hearing.baseline import Baseline
from earmark.models.hearing.delivery import delivery, speaking_rate
from earmark.models.hearing.feeling import Feeling, combine
from earmark.models.hearing.prosody import Prosody, ProsodyTracker
from earmark.models.hearing.voice_emotion import ProsodyEmotion
from earmark.models.vad import FRAME

TEN_SYLLABLES = "I made a cake for my little sister"


def buzz(seconds=2.0, hertz=120, fall=1.2):
    time = np.arange(round(seconds * RATE)) / RATE
    harmonics = np.arange(1, 3800 // hertz)[:, None]
    return 0.05 * (np.sin(2 * np.pi * hertz * harmonics * time) / harmonics**fall).sum(axis=0)


def measure(audio, chunk=10**6):
    audio = audio[: len(audio) // FRAME * FRAME].astype(np.float32)
    tracker = ProsodyTracker()
    for start in range(0, len(audio), chunk):
        tracker.feed(audio[start : start + chunk])
    return tracker.measure(np.abs(audio).reshape(-1, FRAME).max(axis=1) > 0)


USUAL = Baseline((measure(buzz()).tone,) * 10, (4.6,) * 10)
SHOUT = buzz(hertz=260, fall=0.4)
HALTING = np.concatenate([np.pad(buzz(0.5), (0, round(0.4 * RATE)))] * 4)
WHISPER = np.random.default_rng(0).normal(0, 0.02, 2 * RATE)


@pytest.mark.parametrize("hertz", [80, 120, 220, 400])
def test_pitch_is_found_in_any_chunks(hertz):
    prosody = measure(buzz(hertz=hertz))
    assert 100 * 2 ** (prosody.tone.pitch / 12) == pytest.approx(hertz, rel=0.02)
    assert measure(buzz(hertz=hertz), chunk=721) == prosody


@pytest.mark.parametrize("gain", [0.02, 1, 5])
@pytest.mark.parametrize(
    ("audio", "styles"),
    [
        (buzz(), []),
        (SHOUT, ["shouting"]),
        (WHISPER, ["whispering"]),
        (HALTING, ["pause_heavy"]),
        (buzz(1.3), ["fast_speech"]),
        (buzz(3.6), ["slow_speech"]),
    ],
)
def test_delivery_at_any_gain(audio, styles, gain):
    prosody = measure(gain * audio)
    assert delivery(prosody, speaking_rate(prosody, TEN_SYLLABLES, "en"), USUAL) == styles


def test_a_quick_talker_is_not_fast_by_their_own_measure():
    prosody = measure(buzz(1.5))
    assert delivery(prosody, 6.6, Baseline()) == ["fast_speech"]
    assert delivery(prosody, 6.6, Baseline(rates=(6.4, 6.5))) == []


def test_the_higher_of_two_voices_that_share_a_baseline_is_not_shouting():
    low, high = measure(buzz(hertz=100, fall=1.5)), measure(buzz(hertz=200, fall=1.0))
    assert delivery(high, None, Baseline((low.tone,) * 6)) == ["shouting"]
    assert delivery(high, None, Baseline((low.tone, high.tone) * 3)) == []


def test_first_turns_are_judged_without_a_baseline_and_set_none():
    shout, plain = measure(SHOUT), measure(buzz())
    assert delivery(shout, None, Baseline()) == ["shouting"]
    assert delivery(shout, None, Baseline((shout.tone,))) == ["shouting"]
    assert delivery(shout, None, Baseline((shout.tone,) * 10)) == []
    for odd_rate in (2.5, 9.0):
        assert delivery(plain, 4.6, Baseline(rates=(odd_rate,))) == []


@pytest.mark.parametrize(
    ("text", "language", "syllables"),
    [("Ho comprato tre mele", "it", 7), ("我今天去了市场", "zh", 7)],
)
def test_syllables(text, language, syllables):
    assert speaking_rate(Prosody(None, 1, 1, ()), text, language) == syllables


def test_english_pace_weighs_syllables_and_consonants():
    assert speaking_rate(Prosody(None, 1, 1, ()), TEN_SYLLABLES, "en") == 0.4 * 10 + 0.37 * 14


def test_heavy_syllables_said_in_the_same_time_are_faster_speech():
    second = Prosody(None, 1, 1, ())
    heavy = speaking_rate(second, "Strong drinks cost twelve French francs", "en")
    assert heavy > 1.5 * speaking_rate(second, "Is a data area", "en")


def feeling(audio, baseline=USUAL):
    return ProsodyEmotion().read(audio, measure(audio), baseline)


def test_the_voice_is_read_against_its_own_baseline():
    assert feeling(buzz()).label == "neutral"
    assert feeling(3 * SHOUT).label == "animated"
    assert feeling(0.5 * buzz(hertz=100, fall=1.5)).label == "subdued"
    assert feeling(3 * SHOUT).arousal > 0.8 > 0.4 > feeling(buzz()).arousal
    assert feeling(SHOUT, Baseline((measure(SHOUT).tone,) * 10)).label == "neutral"
    assert feeling(WHISPER) is None


def test_gain_alone_is_no_emotion():
    assert feeling(10 * buzz()).arousal == pytest.approx(feeling(buzz()).arousal, abs=0.01)


def test_a_housemate_with_a_higher_voice_is_not_excited():
    assert feeling(buzz(hertz=220, fall=1.4)).label == "neutral"


def test_words_give_the_sign_and_the_voice_the_strength():
    flat, lively = Feeling("subdued", 0, 0.1), Feeling("animated", 0, 0.9)
    assert combine(Feeling("neutral", 0, 0.3), flat).label == "subdued"
    assert combine(Feeling("happy", 0.8, 0.6), lively) == Feeling("excited", 0.8, 0.825)
    assert combine(Feeling("angry", -0.8, 0.8), flat).valence == -0.8
    assert combine(None, None) is None
