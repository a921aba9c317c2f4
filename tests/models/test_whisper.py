import numpy as np
import pytest

from earmark.errors import InvalidInput, Unavailable
from earmark.models.hub import ModelCache
from earmark.models.whisper import careful
from earmark.models.whisper.files import whisper_folder
from earmark.models.whisper.model import tidy
from earmark.settings import Settings
from tests.support.speech import silence, speak


@pytest.mark.parametrize(
    ("raw", "tidied"),
    [
        (" [BLANK_AUDIO]", ""),
        (" (coughs) . . .", ""),
        (" Hello *sighs* there. ", "Hello there."),
        (
            " I said so. Thank you. Thank you. Thank you. Thank you. Thank",
            "I said so. Thank you. Thank",
        ),
        (" The code is 0000 0000, no, no.", "The code is 0000 0000, no, no."),
    ],
)
def test_captions_and_loops_are_removed(raw, tidied):
    assert tidy(raw) == tidied


@pytest.mark.models
async def test_both_passes_transcribe_speech(real_models):
    audio = np.concatenate([silence(0.3), speak("Where does my sister live?"), silence(0.1)])
    live = real_models.live
    for text in (live.transcribe(audio, "en"), await real_models.careful.transcribe(audio, "en")):
        assert text.lower().startswith("where does my sister live")
    with pytest.raises(InvalidInput, match="'xx'"):
        live.transcribe(audio, "xx")


def test_the_general_model_stands_in_for_a_twin_that_cannot_be_had(tmp_path, monkeypatch, caplog):
    def only_the_general(name, cache):
        if name.endswith(".en"):
            raise Unavailable("The hub is down")
        return tmp_path

    monkeypatch.setattr(careful, "whisper_folder", only_the_general)
    careful.CarefulWhisper("openai/whisper-base", ModelCache(tmp_path), "cpu").close()
    assert "transcribes English too" in caplog.text
    assert "The hub is down" in caplog.text


@pytest.mark.models
async def test_the_careful_pass_knows_other_languages(real_models):
    audio = speak("Where does my sister live?")
    assert await real_models.careful.transcribe(audio, "it")


@pytest.mark.models
def test_a_known_name_is_heard_but_not_invented(real_models):
    live, names = real_models.live, ["Siobhan", "Kaitlyn", "Tbilisi"]
    audio = np.concatenate([silence(0.3), speak("I had lunch with Kaitlyn today."), silence(0.1)])
    assert "Kaitlyn" not in live.transcribe(audio, "en")
    assert "Kaitlyn" in live.transcribe(audio, "en", names)
    hiss = np.random.default_rng(0).normal(0, 0.01, 32_000).astype(np.float32)
    for nothing in (silence(2), hiss):
        assert not any(name in live.transcribe(nothing, "en", names) for name in names)


@pytest.mark.models
def test_a_ready_folder_is_used_as_it_is_and_a_broken_one_is_named(tmp_path):
    ready = whisper_folder(Settings().live_model, ModelCache(Settings().models))
    assert whisper_folder(str(ready), ModelCache(tmp_path / "unused")) == ready
    with pytest.raises(Unavailable, match=r"lacks model\.safetensors"):
        whisper_folder(str(tmp_path), ModelCache(tmp_path / "unused"))
