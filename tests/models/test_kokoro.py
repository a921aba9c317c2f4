"""Kokoro's real model, with a voice from its makers' package."""

import shutil
import subprocess
import tarfile

import pytest
import soxr

from earmark.errors import Unavailable
from earmark.models.audio import RATE
from earmark.models.hub import ModelCache
from earmark.models.voice import load_voice
from earmark.pipeline.speech.transcript import Expectation
from earmark.settings import Settings

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def voice(tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("Fetching the voice needs npm")
    folder = tmp_path_factory.mktemp("kokoro")
    subprocess.run(["npm", "pack", "--silent", "kokoro-js@1.2.1"], cwd=folder, check=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as package:
        file = folder / "bf_emma.bin"
        file.write_bytes(package.extractfile(f"package/voices/{file.name}").read())
    return load_voice(str(file), ModelCache(Settings().models))


def test_its_speech_is_understood(voice, real_models):
    audio = soxr.resample(voice.speak("The train leaves in the morning."), voice.rate, RATE)
    heard = real_models.live.transcribe(audio, Expectation("en"))
    assert "train leaves in the morning" in heard.text


def test_it_follows_the_speed_and_says_nothing_for_no_words(voice):
    assert len(voice.speak("Good morning.", 0.6)) > 1.2 * len(voice.speak("Good morning."))
    assert not len(voice.speak(""))


def test_a_file_that_is_no_voice_is_named(tmp_path):
    file, cache = tmp_path / "notes.bin", ModelCache(tmp_path)
    with pytest.raises(Unavailable, match="no Kokoro voice at"):
        load_voice(str(file), cache)
    file.write_bytes(b"1234")
    with pytest.raises(Unavailable, match=r"notes\.bin is not the size"):
        load_voice(str(file), cache)
