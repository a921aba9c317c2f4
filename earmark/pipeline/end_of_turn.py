"""Judges whether a speaker who has paused has finished, from the sound and from the words."""

import math
from dataclasses import dataclass
from typing import Protocol

from earmark.models.audio import Audio
from earmark.models.completeness import Completeness
from earmark.models.smart_turn import SmartTurn
from earmark.pipeline.speech.transcript import Transcript

# Weights in log odds, set on the recordings that `earmark bench spoken` names as tuned on.
_SOUND = 0.7
# Words that stop short are strong evidence. Many a whole sentence goes on.
_WHOLE, _STOPS_SHORT = 0.4, 1.7
_QUESTION = 2.5
# A recogniser is least sure of a fragment.
_CONFIDENCE, _USUAL_CONFIDENCE = 4.0, 0.8


class EndOfTurn(Protocol):
    """Blocking. The sound is judged apart, so that it need not wait for the transcript."""

    def sounds_finished(self, audio: Audio) -> float: ...

    def chance_finished(self, by_sound: float, transcript: Transcript) -> float: ...


@dataclass(frozen=True)
class SoundAndWords:
    smart_turn: SmartTurn
    completeness: Completeness

    def sounds_finished(self, audio: Audio) -> float:
        return self.smart_turn.chance_finished(audio)

    def chance_finished(self, by_sound: float, transcript: Transcript) -> float:
        if transcript.language != "en" or not transcript.text:
            return by_sound
        whole = self.completeness.log_odds(transcript.text)
        odds = (
            _SOUND * math.log((by_sound + 1e-3) / (1 - by_sound + 1e-3))
            + whole * (_WHOLE if whole > 0 else _STOPS_SHORT)
            + _QUESTION * transcript.text.endswith("?")
            + _CONFIDENCE * ((transcript.confidence or _USUAL_CONFIDENCE) - _USUAL_CONFIDENCE)
        )
        return 0.5 + 0.5 * math.tanh(odds / 2)
