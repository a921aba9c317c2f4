"""How the recogniser chooses a language. `earmark bench spoken` measures it on real speech."""

import math
from dataclasses import dataclass

import numpy as np
import pytest

from earmark.models.whisper.model import Hypothesis
from earmark.pipeline.speech.recogniser import WhisperRecogniser
from earmark.pipeline.speech.transcript import Expectation, Transcript, joined


@dataclass
class Encoded:
    chances: dict
    confidences: dict

    def languages(self):
        return {"en": 0, "es": 0, "zh": 0} | self.chances

    def decode(self, language, prompt):
        return [Hypothesis(f"words of {language}", 10 * math.log(self.confidences[language]), 10)]


@dataclass
class Model:
    languages: list
    encoded: Encoded

    def encode(self, audio):
        return self.encoded


def hear(chances, confidences, **expected):
    encoded = Encoded(chances, confidences)
    english, general = Model(["en"], encoded), Model(["en", "es", "zh"], encoded)
    recogniser = WhisperRecogniser(english, lambda: general, screen=general)
    audio = np.ones(48_000, np.float32)
    return recogniser.transcribe(audio, Expectation(**{"language": "en", **expected}))


@pytest.mark.parametrize(
    ("chances", "confidences", "language", "doubtful"),
    [
        pytest.param({"es": 0.97}, {"en": 0.35, "es": 0.75}, "es", False, id="plainly Spanish"),
        pytest.param({"es": 0.95}, {"en": 0.65, "es": 0.6}, "es", False, id="fluent invention"),
        pytest.param({"zh": 0.95}, {"en": 0.85}, "en", False, id="an accent, well understood"),
        pytest.param({"zh": 0.75, "en": 0.2}, {"en": 0.6, "zh": 0.5}, "en", False, id="an accent"),
        pytest.param({"es": 0.5, "zh": 0.45}, {"en": 0.5}, "en", True, id="foreign, but which"),
        pytest.param({"zh": 0.95}, {"en": 0.5, "zh": 0.2}, "en", True, id="beyond the model"),
    ],
)
def test_speech_is_written_in_its_language_or_flagged(chances, confidences, language, doubtful):
    heard = hear(chances, confidences)
    assert (heard.text, heard.doubtful) == (f"words of {language}", doubtful)
    assert heard.language == language


def test_a_conversation_stays_in_a_language_until_the_users_own_returns():
    spanish = Transcript("", "es")
    assert hear({"es": 0.4, "en": 0.3}, {"es": 0.6}, before=spanish).language == "es"
    assert hear({"en": 0.6, "es": 0.3}, {"es": 0.6, "en": 0.8}, before=spanish).language == "en"


def test_english_is_recognised_from_a_user_of_another_language():
    assert hear({"en": 0.98}, {"es": 0.8, "en": 0.9}, language="es").language == "en"


def test_a_turn_is_in_the_language_of_most_of_it_and_then_is_heard_again():
    whole = joined([Transcript("Thanks.", "en", 0.9), Transcript("Vivo en Madrid.", "es", 0.9)])
    assert (whole.language, whole.confidence) == ("es", None)
