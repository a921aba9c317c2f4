"""The live pass: Whisper on a short window, quick enough to finish inside a pause.

Stock Whisper encodes 30 s however short the turn. On a shorter window alone its decoder loops,
because it has never seen audio without a long silent ending. So the turn is encoded at its own
length, and a sample of the ending of one cached full window is spliced on. That window must begin
with speech: the ending of pure silence nearly doubles the word error rate.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import ctranslate2
import numpy as np
from faster_whisper import decode_audio
from faster_whisper.tokenizer import Tokenizer
from numpy.typing import NDArray

from earmark.models.audio import RATE, Audio
from earmark.models.whisper import model as whisper

_SAMPLES_PER_STATE = 320
_FULL_WINDOW = 30 * RATE
_MIN_WINDOW = 3 * RATE
_MARGIN = RATE // 5
# Beyond this the stock pass is clearly more accurate, and no longer much slower.
_MAX_WINDOW = 12 * RATE
_TAIL_SPEECH = Path(__file__).with_name("tail.ogg")
_TAIL_STARTS = 170
_TAIL_STATES = 384
_MAX_LANES, _MAX_THREADS = 8, 4
_TOKENS_PER_S = {"en": 6}
_TOKENS_PER_S_ELSEWHERE = 12
# On a cough or a sneeze Whisper writes a word or two that it does not believe.
_DOUBTED_BELOW = -1.3
_DOUBTED_TOKENS = 4


class SpeechModel(Protocol):
    """Blocking, and safe to call from `lanes` threads at once. No words give an empty string."""

    @property
    def lanes(self) -> int: ...

    def transcribe(self, audio: Audio, language: str, names: Sequence[str] = ()) -> str: ...


class LiveWhisper:
    def __init__(self, folder: Path, device: str, cores: int) -> None:
        # Passes side by side beat threads inside one pass: those wait for each other whenever
        # anything else runs, and a discarded pass would hold up the next.
        self.lanes = min(max(cores // 2, 2), _MAX_LANES)
        threads = min(max(cores // self.lanes, 1), _MAX_THREADS)
        self._model = whisper.load(folder, device, threads, self.lanes)
        self._tail = self._encode(decode_audio(str(_TAIL_SPEECH)), _FULL_WINDOW)

    def transcribe(self, audio: Audio, language: str, names: Sequence[str] = ()) -> str:
        window = max(_MIN_WINDOW, len(audio) + _MARGIN)
        if window > _MAX_WINDOW:
            return whisper.transcribe(self._model, audio, language, names, beam_size=1)
        states = self._spliced(audio, window)
        most = 8 + len(audio) * _TOKENS_PER_S.get(language, _TOKENS_PER_S_ELSEWHERE) // RATE
        return whisper.with_hints(
            names, language, lambda hint: self._decode(states, language, hint, most)
        )

    def states(self, audio: Audio) -> NDArray[np.float32]:
        """What the encoder makes of a short sound alone: a batch of one, a state every 20 ms."""
        return self._encode(audio, len(audio)).astype(np.float32)

    def _spliced(self, audio: Audio, window: int) -> ctranslate2.StorageView:
        states = self._encode(audio, window - window % _SAMPLES_PER_STATE)
        first = max(states.shape[1], _TAIL_STARTS)
        ending = np.linspace(first, self._tail.shape[1] - 1, _TAIL_STATES).astype(int)
        spliced = np.concatenate([states, self._tail[:, ending]], axis=1)
        return ctranslate2.StorageView.from_array(np.ascontiguousarray(spliced))

    def _decode(
        self, states: ctranslate2.StorageView, language: str, hint: str | None, most: int
    ) -> str:
        whisper.check_language(self._model, language)
        multilingual = self._model.model.is_multilingual
        tokenizer = Tokenizer(self._model.hf_tokenizer, multilingual, "transcribe", language)
        prompt = self._model.get_prompt(tokenizer, [], without_timestamps=True, hotwords=hint)
        result = self._model.model.generate(
            states,
            [prompt],
            beam_size=1,
            # CTranslate2 writes at most half of this length, and counts the prompt towards it.
            max_length=max(2 * most, most + len(prompt)),
            return_scores=True,
        )[0]
        tokens = result.sequences_ids[0]
        if len(tokens) <= _DOUBTED_TOKENS and result.scores[0] < _DOUBTED_BELOW:
            return ""
        return whisper.tidy(tokenizer.decode(tokens))

    def _encode(self, audio: Audio, window: int) -> NDArray[np.floating]:
        mel = self._model.feature_extractor(np.pad(audio, (0, window - len(audio))), padding=0)
        features = ctranslate2.StorageView.from_array(np.ascontiguousarray(mel[None]))
        return np.array(self._model.model.encode(features, to_cpu=True))
