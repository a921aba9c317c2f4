"""Telling a voice from the reply's echo. Noise stands in for both."""

import numpy as np
import pytest

from earmark.models.vad import FRAME
from earmark.pipeline.echo import ends_in_echo, voice_over, without_echo

FRAMES, CHANGE = 60, 48
PLAYED, VOICE = np.random.default_rng(0).normal(0, 0.1, (2, 80 * FRAME)).astype(np.float32)


def echo(delay=1000):
    return 0.3 * PLAYED[delay : delay + FRAMES * FRAME]


def changed(ending):
    return np.concatenate([echo()[: CHANGE * FRAME], ending[CHANGE * FRAME :]])


def test_another_sound_is_no_echo():
    assert without_echo(VOICE, PLAYED) is None


def test_an_echo_alone_holds_no_voice():
    assert voice_over(echo(), without_echo(echo(), PLAYED)) == (0, 0)


def test_a_voice_over_the_echo_is_found_where_it_begins():
    heard = changed(echo() + 0.6 * VOICE[: FRAMES * FRAME])
    rest = without_echo(heard, PLAYED)
    assert voice_over(heard, rest) == (CHANGE, FRAMES)
    assert not ends_in_echo(heard, rest, PLAYED, CHANGE)


@pytest.mark.parametrize("ending", [echo(200), 5 * echo()], ids=["stalled", "louder"])
def test_an_echo_that_changes_is_still_an_echo(ending):
    heard = changed(ending)
    assert ends_in_echo(heard, without_echo(heard, PLAYED), PLAYED, CHANGE)
