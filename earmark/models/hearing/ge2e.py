"""The default speaker model: GE2E (Wan et al. 2018) with Resemblyzer's weights, without torch."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from earmark.errors import Unavailable
from earmark.models.arrays import TINY, Floats, unit
from earmark.models.audio import Audio
from earmark.models.hearing import ge2e_weights
from earmark.models.hearing.speakers import Likeness
from earmark.models.hearing.spectra import mel_power
from earmark.models.hub import ModelCache
from earmark.models.runtime import open_session

_LENGTH, _HOP = 400, 160
_BATCH = 32
_LEVEL_DB = -26
"""The network takes linear power, so speech is first brought to the level it was trained at."""


class Ge2e:
    name = "ge2e"
    # Set on the tuning speakers that docs/benchmarks/hearing.md names.
    likeness = Likeness(blur_s=0.45, known=0.88, altered=0.6, doubt=0.4, telephone=0.04)

    def __init__(self, cache: ModelCache, folder: Path | None = None) -> None:
        """`folder` holds the checkpoint on a machine that cannot download it."""

        def build(into: Path) -> None:
            if folder is None:
                return ge2e_weights.convert(ge2e_weights.WEIGHTS.download(), into)
            checkpoint = folder / ge2e_weights.CHECKPOINT
            if not checkpoint.is_file():
                raise Unavailable(f"The speaker model {checkpoint} does not exist.")
            return ge2e_weights.convert(checkpoint.read_bytes(), into)

        self._session = open_session(cache.ensure("ge2e", build) / ge2e_weights.MODEL_FILE)

    def embed(self, speech: Audio) -> Floats:
        return self.embed_all([speech])[0]

    def embed_all(self, windows: Sequence[Audio]) -> list[Floats]:
        # The network steps through a batch in little more time than through one window.
        by_frames: dict[int, list[int]] = {}
        for number, window in enumerate(windows):
            by_frames.setdefault(len(window) // _HOP, []).append(number)
        vectors: dict[int, Floats] = {}
        for alike in by_frames.values():
            for batch in (alike[at : at + _BATCH] for at in range(0, len(alike), _BATCH)):
                mels = np.stack([_mel(windows[number]) for number in batch], axis=1)
                (embeddings,) = self._session.run(None, {"x0": mels})
                vectors.update(zip(batch, unit(embeddings[0]), strict=True))
        return [vectors[number] for number in range(len(windows))]


def _mel(speech: Audio) -> Floats:
    gain = 10 ** (_LEVEL_DB / 10) / (float(np.mean(speech**2)) + TINY)
    return gain * mel_power(np.pad(speech, _LENGTH // 2), _LENGTH, _HOP, ge2e_weights.BANDS)
