"""Whose voice a turn is, on vectors with chosen similarities."""

import numpy as np
import pytest

from earmark.memory.voices.known import KnownVoice
from earmark.models.hearing.baseline import Baseline
from earmark.models.hearing.prosody import Tone
from earmark.models.hearing.speakers import Likeness, Voice
from earmark.pipeline.hearing.identity import Sample, identify

LIKENESS = Likeness(blur_s=0, known=0.88, altered=0.6, doubt=0.4, telephone=0.04)
CALM, SHOUT = Tone(2, -14, -30), Tone(14, -5, -12)
USUAL = Baseline((CALM,) * 5)
FIRST, SECOND = (Voice(vector, 20) for vector in np.eye(3, dtype=np.float32)[:2])


def like(first, second=0.0, seconds=5.0, narrow=False, **sample):
    vector = np.array([first, second, np.sqrt(max(1 - first**2 - second**2, 0))], np.float32)
    return Sample(Voice(vector, seconds, narrow), **{"tone": CALM, **sample})


def who(sample, **known):
    return identify(sample, {"user": KnownVoice(), **known}, LIKENESS).speaker


def test_the_first_voice_is_the_default_speaker():
    assert who(like(0.3)) == "user"
    assert who(like(0.3), dana=KnownVoice("Dana", prints=(FIRST,))) == "user"


def test_a_voiceprint_says_otherwise():
    assert who(like(0.95), dana=KnownVoice("Dana", prints=(FIRST,))) == "dana"
    assert who(like(0.5), user=KnownVoice(prints=(FIRST,))) is None


@pytest.mark.parametrize(
    "turn",
    [
        like(0.3, seconds=0.4),
        like(0.65, seconds=1.2),
        like(0.65, tone=SHOUT),
        like(0.65, tone=None, whispered=True),
        like(0.86),
        Sample(None),
    ],
)
def test_a_short_raised_or_doubtful_turn_stays_with_the_main_voice(turn):
    assert who(turn, user=KnownVoice(here=FIRST, baseline=USUAL)) == "user"


def test_a_long_calm_turn_in_another_voice_is_someone_new():
    owner = KnownVoice(here=FIRST, baseline=USUAL)
    assert who(like(0.65), user=owner) is None
    assert who(like(0.65, tone=Tone(14, -14, -30)), user=owner) is None


def test_a_shout_by_one_of_the_household_makes_no_new_speaker():
    known = {
        "user": KnownVoice(prints=(SECOND,)),
        "dana": KnownVoice(prints=(FIRST,), baseline=USUAL),
    }
    verdict = identify(like(0.65, tone=SHOUT, seconds=3), known, LIKENESS)
    assert (verdict.speaker, verdict.like, verdict.typical) == ("unknown", "dana", False)
    assert who(like(0.65, seconds=3), **known) is None
    assert who(like(0.4, tone=SHOUT, seconds=3), **known) is None
    assert who(like(0.65, tone=SHOUT, seconds=20), **known) is None


def test_a_shout_that_sounds_more_like_someone_else_is_still_a_shout():
    known = {
        "user": KnownVoice(prints=(SECOND,), baseline=Baseline((SHOUT,) * 5)),
        "dana": KnownVoice(prints=(FIRST,), baseline=USUAL),
    }
    verdict = identify(like(0.55, 0.62, tone=SHOUT, seconds=3), known, LIKENESS)
    assert (verdict.speaker, verdict.like) == ("unknown", "dana")
    assert who(like(0.55, 0.5, tone=Tone(10, 0, -35), seconds=3), **known) is None


@pytest.mark.parametrize(("score", "speaker"), [(0.8, "dana"), (0.72, "unknown"), (0.6, None)])
def test_a_sound_behind_a_known_voice_makes_no_new_speaker(score, speaker):
    known = {"user": KnownVoice(prints=(SECOND,)), "dana": KnownVoice(prints=(FIRST,))}
    assert who(like(score, noisy=True), **known) == speaker
    assert who(like(score), **known) is None


def test_a_housemates_whisper_is_not_the_owners():
    known = {"user": KnownVoice(prints=(SECOND,)), "dana": KnownVoice(prints=(FIRST,))}
    assert who(like(0.75, 0.5, tone=None, whispered=True), **known) == "unknown"
    assert who(like(0.5, 0.75, tone=None, whispered=True), **known) == "user"


def test_unknown_rather_than_a_guess():
    both = {"user": KnownVoice(here=FIRST), "guest": KnownVoice(here=SECOND)}
    assert who(like(0.68, 0.67, seconds=1), **both) == "unknown"
    assert who(like(0.2, seconds=1), user=KnownVoice(here=FIRST)) == "unknown"
    household = {"user": KnownVoice(prints=(SECOND,)), "dana": KnownVoice(prints=(FIRST,))}
    assert who(like(0.86), **household) == "unknown"


def test_a_short_question_finds_its_asker_in_a_household():
    household = {"user": KnownVoice(prints=(SECOND,)), "dana": KnownVoice(prints=(FIRST,))}
    verdict = identify(like(0.81, 0.5, seconds=1.3), household, LIKENESS)
    assert (verdict.speaker, verdict.sure) == ("dana", False)


def test_a_short_doubtful_turn_does_not_stand_in_for_the_owners_print():
    verdict = identify(like(0.76, seconds=2), {"user": KnownVoice(prints=(FIRST,))}, LIKENESS)
    assert (verdict.speaker, verdict.typical) == ("user", False)


def test_a_print_from_a_microphone_does_not_shut_the_owner_out_by_telephone():
    assert who(like(0.6, narrow=True), user=KnownVoice(prints=(FIRST,))) == "user"


def test_an_introduction_settles_a_doubtful_voice():
    dana = KnownVoice("Dana", here=FIRST)
    assert who(like(0.86, name="Sam"), user=dana) is None
    assert who(like(0.86, name="Dayna"), user=dana) == "user"
    assert who(like(0.5, name="Sam"), user=dana, typed=KnownVoice("Sam")) == "typed"


def test_a_name_does_not_open_someone_elses_voiceprint():
    known = {"user": KnownVoice(prints=(SECOND,)), "dana": KnownVoice("Dana", prints=(FIRST,))}
    assert who(like(0.4, name="Dana"), **known) is None
