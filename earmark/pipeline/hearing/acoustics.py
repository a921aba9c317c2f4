"""What one turn's audio holds, whoever spoke it. Each part of the audio is analysed once."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from earmark.models.audio import Audio
from earmark.models.hearing.prosody import Prosody, ProsodyTracker
from earmark.models.hearing.sounds import BLOCK, Sounds, SoundTagger
from earmark.models.hearing.speakers import SpeakerEmbedder, Voice, VoiceTracker
from earmark.models.vad import FRAME
from earmark.pipeline.audio_buffer import Clip

_SPEECH = 0.35
"""Lower than what starts a turn, as inside a turn a doubtful frame is most likely speech."""


def is_speech(clip: Clip) -> NDArray[np.bool_]:
    return np.array(clip.speech) >= _SPEECH


def may_have_ended(clip: Clip) -> bool:
    return bool(clip.speech) and clip.speech[-1] < _SPEECH


def speech_in(clip: Clip) -> Audio:
    return clip.audio.reshape(-1, FRAME)[is_speech(clip)].ravel()


@dataclass(frozen=True)
class Acoustics:
    speech: Audio
    prosody: Prosody
    sounds: list[Sounds]
    """From each tagger, for each block."""

    @property
    def noisy(self) -> bool:
        return any(block.background is not None for block in self.sounds)

    def before_gain(self, gain: float) -> "Acoustics":
        """A calm turn is a quiet one, which raising it for the other models would hide."""
        if (tone := self.prosody.tone) is None:
            return self
        recorded = replace(tone, level=tone.level - 20 * math.log10(gain))
        return replace(self, prosody=replace(self.prosody, tone=recorded))


class AcousticTracker:
    """Takes ever longer clips of one turn."""

    def __init__(self, embedder: SpeakerEmbedder, taggers: list[SoundTagger]) -> None:
        self._voice = VoiceTracker(embedder)
        self._prosody = ProsodyTracker()
        self._fed = 0
        self._taggers = taggers
        self._blocks: dict[tuple[int, int], list[Sounds]] = {}

    def advance(self, clip: Clip) -> None:
        self._feed(clip)
        self._voice.advance(speech_in(clip))
        audio = np.concatenate([clip.before, clip.audio])
        for end in range(BLOCK, len(audio) + 1, BLOCK):
            self._hear(audio, end)

    def voice(self, clip: Clip) -> Voice | None:
        return self._voice.voice(speech_in(clip))

    def analyse(self, clip: Clip, after: Audio | None = None) -> Acoustics:
        self._feed(clip)
        audio = np.concatenate([clip.before, clip.audio, *([] if after is None else [after])])
        # The last block overlaps the one before. A whole block just short of it adds nothing.
        ends = [*range(BLOCK, len(audio) - BLOCK // 4, BLOCK), len(audio)]
        sounds = [heard for end in ends for heard in self._hear(audio, end)]
        return Acoustics(speech_in(clip), self._prosody.measure(is_speech(clip)), sounds)

    def _feed(self, clip: Clip) -> None:
        self._prosody.feed(clip.audio[self._fed :])
        self._fed = max(self._fed, len(clip.audio))

    def _hear(self, audio: Audio, end: int) -> list[Sounds]:
        start = 0 if end <= BLOCK * 5 // 4 else end - BLOCK
        if (start, end) not in self._blocks:
            self._blocks[start, end] = [tagger.hear(audio[start:end]) for tagger in self._taggers]
        return self._blocks[start, end]
