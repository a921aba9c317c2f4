import numpy as np
import pytest

from earmark.errors import InvalidInput, Unavailable
from earmark.models.audio import RATE
from earmark.models.hub import ModelCache
from earmark.models.whisper.files import ctranslate2_folder, fetch_whisper
from earmark.models.whisper.model import hypothesis, tidy
from earmark.pipeline.speech import loading
from earmark.pipeline.speech.recogniser import WhisperRecogniser
from earmark.pipeline.speech.transcript import Expectation, Hints, joined
from earmark.settings import Settings
from earmark.text import bare_words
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


def test_a_loop_does_not_raise_confidence():
    assert hypothesis(" la" + " la la" * 9, -1, 20).likelihood < -20
    assert hypothesis(" Good morning.", -1, 4).likelihood == -1


def padded(text):
    return np.concatenate([silence(0.3), speak(text), silence(0.1)])


@pytest.mark.models
async def test_every_pass_transcribes_speech(real_models):
    audio, english = padded("Where does my sister live?"), Expectation("en")
    heard = [model.transcribe(audio, english) for model in (real_models.live, real_models.small)]
    for transcript in (*heard, await real_models.careful.transcribe(audio, english)):
        assert transcript.text.lower().startswith("where does my sister live")
        assert (transcript.language, transcript.doubtful) == ("en", False)
    with pytest.raises(InvalidInput, match="'xx'"):
        real_models.live.transcribe(audio, Expectation("xx"))


def test_the_general_model_stands_in_for_a_twin_that_cannot_be_had(tmp_path, monkeypatch, caplog):
    def only_the_general(name, cache, device):
        if name.endswith(".en"):
            raise Unavailable("The hub is down")
        return name

    monkeypatch.setattr(loading, "fetch_whisper", only_the_general)
    pair = loading.fetch_pair("openai/whisper-base.en", ModelCache(tmp_path), "cpu")
    assert pair.english == pair.general == "openai/whisper-base"
    assert "transcribes English too" in caplog.text
    assert "The hub is down" in caplog.text


@pytest.mark.models
async def test_the_careful_pass_knows_other_languages(real_models):
    audio = speak("Where does my sister live?")
    assert (await real_models.careful.transcribe(audio, Expectation("it"))).text


@pytest.mark.models
def test_an_english_only_model_with_no_twin_takes_unclear_speech_for_english(real_models):
    english = real_models.live.english
    backwards = padded("The ferry leaves from the old harbour at nine.")[::-1]
    heard = WhisperRecogniser(english, lambda: english).transcribe(backwards, Expectation("en"))
    assert heard.language == "en"


@pytest.mark.models
def test_a_known_name_is_heard_but_not_invented(real_models):
    live, names = real_models.live, ["Siobhan", "Kaytlin", "Tbilisi"]
    knowing = Expectation("en", Hints(names, names))
    audio = padded("I had lunch with Kaytlin today.")
    assert "Kaytlin" not in live.transcribe(audio, Expectation("en")).text
    assert "Kaytlin" in live.transcribe(audio, knowing).text
    hiss = np.random.default_rng(0).normal(0, 0.01, 32_000).astype(np.float32)
    for nothing in (silence(2), hiss):
        assert not any(name in live.transcribe(nothing, knowing).text for name in names)


@pytest.mark.models
@pytest.mark.parametrize(
    ("said", "known", "fact", "kept"),
    [
        ("I saw Doctor Okafor today.", "Agnieszka", "My carer is Agnieszka.", "Dr"),
        ("Where does Mario work?", "Maria", "Maria works at a bakery.", "Mario"),
        ("Where is my password?", "passport", "My passport is in the drawer.", "password"),
        ("Is my locker code 4479?", "locker", "My locker code is 4471.", "4479"),
    ],
)
def test_memory_does_not_replace_what_was_said(real_models, said, known, fact, kept):
    expected = Expectation("en", Hints([known], [known], [fact]))
    text = joined([real_models.live.transcribe(padded(said), expected)]).text
    assert kept in text
    assert known not in text or known in said


@pytest.mark.models
def test_speech_longer_than_a_window_loses_no_sentence(real_models):
    things = ["garden", "kitchen", "window", "river", "market", "station"]
    parts = [padded(f"This morning I walked slowly to the {thing}.") for thing in things]
    audio = np.concatenate([piece for part in parts for piece in (part, silence(2.5))])
    assert len(audio) > 30 * RATE
    text = real_models.live.transcribe(audio, Expectation("en")).text
    assert [word for word in bare_words(text) if word in things] == things


@pytest.mark.models
def test_a_ready_folder_is_used_as_it_is_and_a_broken_one_is_named(tmp_path):
    ready = ctranslate2_folder("openai/whisper-tiny", ModelCache(Settings().models))
    files = fetch_whisper(str(ready), ModelCache(tmp_path / "unused"), "cpu")
    assert files.folder == ready
    with pytest.raises(Unavailable, match=r"lacks model\.safetensors"):
        fetch_whisper(str(tmp_path), ModelCache(tmp_path / "unused"), "cpu")


@pytest.mark.models
@pytest.mark.parametrize("engine", ["onnx", "ctranslate2"])
def test_each_engine_decodes_weighs_and_names_the_language(engine):
    name, cache = "openai/whisper-tiny", ModelCache(Settings().models)
    name = name if engine == "onnx" else str(ctranslate2_folder(name, cache))
    encoded = fetch_whisper(name, cache, "cpu").load().encode(padded("The garden is very green."))
    assert encoded.languages()["en"] > 0.9
    best = encoded.decode("en", "Hello <|de|> there.")[0]
    assert bare_words(best.text) == ["the", "garden", "is", "very", "green"]
    right, wrong = encoded.likelihoods([best.text, "The harbour is very clean."], "en", "")
    assert right > -3 > wrong + 3
