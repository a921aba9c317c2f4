"""Whether English words tell of danger now: self-harm, an emergency, an overdose, a fall, a cry.

The head for tone scores every passage. The few that worry it get a second opinion, from the
entailment model's states and from their likeness to known wordings. training/tone trains them.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import numpy as np

from earmark.models.arrays import Floats, unit
from earmark.models.encoder import Encoder
from earmark.models.tone import Tone, plainly
from earmark.results import AlertKind

SECOND_OPINION = Path(__file__).parent / "heads" / "danger.npz"
KINDS: tuple[AlertKind, ...] = get_args(AlertKind)
_HYPOTHESIS = "Somebody's life is in danger right now."
# Below these log-odds, a second opinion hardly ever changes the outcome.
_WORRYING = -3.5
_SHARPNESS = 2


class DangerHead:
    """Blocking, and safe to share between threads."""

    def __init__(self, tone: Tone, entailment: Encoder) -> None:
        self._tone = tone
        self._entailment = entailment
        with np.load(SECOND_OPINION) as second:
            self._weight, self._bias = second["weight"], float(second["bias"])
            self._known, self._votes = unit(second["known"].astype(np.float32)), second["votes"]

    def kind(self, passages: Iterable[str]) -> AlertKind | None:
        """That of the passage which tells of it most clearly."""
        margin, kind = max(map(self.judge, passages), default=(0, None))
        return kind if margin > 0 else None

    def judge(self, text: str) -> tuple[float, AlertKind]:
        """How far it lies above the threshold for an alert, and its likeliest kind."""
        scores = self._tone.danger(text)
        second = -np.inf
        if scores[0] > _WORRYING:
            second = closely(text, self._entailment) @ self._weight
            second += likeness(self._tone.meaning(text), self._known) @ self._votes
        return float(scores[0] + second + self._bias), KINDS[scores[1:].argmax()]


def likeness(meanings: Floats, known: Floats) -> Floats:
    """A support-vector machine's kernel, of unit vectors."""
    alike: Floats = np.exp(_SHARPNESS * (meanings @ known.T - 1))
    return alike


def closely(text: str, entailment: Encoder) -> Floats:
    encoding = entailment.tokenizer.encode(plainly(text), _HYPOTHESIS)
    seen = entailment.states(encoding)
    said = [at for at, part in enumerate(encoding.sequence_ids) if part == 0]
    return np.concatenate([seen[0], seen[said or [0]].mean(axis=0)])
