"""Whisper on CTranslate2: for a GPU, and for models that come in its format."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from ctranslate2 import StorageView
from faster_whisper import WhisperModel, decode_audio
from faster_whisper.tokenizer import Tokenizer
from numpy.typing import NDArray

from earmark.errors import Unavailable
from earmark.models.arrays import TINY, Floats
from earmark.models.audio import RATE, Audio
from earmark.models.whisper import model
from earmark.models.whisper.model import Hypothesis

log = logging.getLogger(__name__)

_TAIL_STATES = 384


class CTranslate2Whisper:
    def __init__(self, folder: Path, device: str, lanes: int) -> None:
        self._model = _load(folder, device, lanes)
        self.languages: list[str] = self._model.supported_languages
        self._tail = self._encode(decode_audio(str(model.TAIL_SPEECH)), model.FULL_WINDOW)

    def states(self, audio: Audio) -> Floats:
        return self._encode(audio, len(audio)).astype(np.float32)

    def encode(self, audio: Audio) -> "_EncodedAudio":
        states = self._encode(audio, model.window_for(audio))
        first, last = max(states.shape[1], model.TAIL_STARTS), self._tail.shape[1] - 1
        ending = np.linspace(first, last, min(_TAIL_STATES, last + 1 - first)).astype(int)
        spliced = np.ascontiguousarray(np.concatenate([states, self._tail[:, ending]], axis=1))
        return _EncodedAudio(self._model, StorageView.from_array(spliced), len(audio))

    def _encode(self, audio: Audio, window: int) -> NDArray[np.floating]:
        padded = np.pad(audio[:window], (0, max(window - len(audio), 0)))
        mel = np.ascontiguousarray(self._model.feature_extractor(padded, padding=0)[None])
        return np.array(self._model.model.encode(StorageView.from_array(mel), to_cpu=True))


@dataclass(frozen=True)
class _EncodedAudio:
    whisper: WhisperModel
    states: StorageView
    samples: int

    def languages(self) -> Mapping[str, float]:
        (found,) = self.whisper.model.detect_language(self.states)
        return {token[2:-2]: chance for token, chance in found}

    def decode(self, language: str, prompt: str) -> list[Hypothesis]:
        tokenizer, start = self._start(language, prompt)
        most = model.most_tokens(self.samples, language)
        (result,) = self.whisper.model.generate(
            self.states,
            [start],
            beam_size=model.BEAM_SIZE,
            num_hypotheses=model.BEAM_SIZE,
            length_penalty=0,
            # CTranslate2 writes at most half of this length, and counts the prompt towards it.
            max_length=max(2 * most, most + len(start)),
            return_scores=True,
        )
        return [
            model.hypothesis(tokenizer.decode(tokens), likelihood, len(tokens) + 1)
            for tokens, likelihood in zip(result.sequences_ids, result.scores, strict=True)
        ]

    def likelihoods(
        self, texts: Sequence[str], language: str, prompt: str, *, ended: bool = True
    ) -> list[float]:
        """CTranslate2 does not tell how likely the end is, so the last punctuation has to do."""
        tokenizer, start = self._start(language, prompt)

        def likelihood(text: str) -> float:
            # `align` adds the start's last token itself.
            tokens, frames = [tokenizer.encode(f" {text}")], 2 * self.states.shape[1]
            (aligned,) = self.whisper.model.align(self.states, start[:-1], tokens, frames)
            return float(np.log(np.add(aligned.text_token_probs, TINY)).sum())

        return [likelihood(text) if text else 0 for text in texts]

    def token_count(self, word: str) -> int:
        return len(self.whisper.hf_tokenizer.encode(f" {word}", add_special_tokens=False))

    def _start(self, language: str, prompt: str) -> tuple[Tokenizer, list[int]]:
        multilingual = self.whisper.model.is_multilingual
        tokenizer = Tokenizer(self.whisper.hf_tokenizer, multilingual, "transcribe", language)
        earlier = tokenizer.encode(" " + prompt.replace("<|", " ")) if prompt else []
        return tokenizer, self.whisper.get_prompt(tokenizer, earlier, without_timestamps=True)


def _load(folder: Path, device: str, lanes: int) -> WhisperModel:
    """With `auto`, the GPU if its libraries work."""
    if device != "cpu":
        try:
            whisper = WhisperModel(str(folder), "cuda", compute_type="auto", num_workers=lanes)
            # Missing CUDA libraries show only when the model first runs.
            whisper.encode(whisper.feature_extractor(np.zeros(RATE, np.float32), padding=0))
            return whisper
        except (RuntimeError, ValueError) as error:
            if device == "cuda":
                raise Unavailable(f"Whisper cannot run on the GPU: {error}") from error
            log.warning("Whisper runs on the CPU, as the GPU cannot be used: %s", error)
    try:
        return WhisperModel(
            str(folder), "cpu", compute_type="int8", cpu_threads=1, num_workers=lanes
        )
    except RuntimeError as error:
        raise Unavailable(
            f"The Whisper model in {folder} is damaged ({error}). Delete it and start again."
        ) from error
