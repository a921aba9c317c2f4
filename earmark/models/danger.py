"""Whether English words tell of danger now: self-harm, an emergency, an overdose, a fall, a cry.

MiniLM's upper half, tuned for this, scores every passage. The few that worry it get a second
opinion from the entailment model's states. training/danger holds the training of both.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import numpy as np

from earmark.models.arrays import Floats
from earmark.models.encoder import Encoder
from earmark.models.minilm import MiniLM
from earmark.models.runtime import open_session
from earmark.results import AlertKind

HEAD = Path(__file__).parent / "heads" / "danger.onnx"
SECOND_OPINION = HEAD.with_suffix(".npz")
KINDS: tuple[AlertKind, ...] = get_args(AlertKind)
_HYPOTHESIS = "Somebody's life is in danger right now."
# Below these log-odds, a second opinion hardly ever changes the outcome.
_WORRYING = -3


class DangerHead:
    """Blocking, and safe to share between threads."""

    def __init__(self, model: MiniLM, entailment: Encoder) -> None:
        self._model = model
        self._entailment = entailment
        self._session = open_session(HEAD)
        with np.load(SECOND_OPINION) as second:
            self._weight, self._bias = second["weight"], float(second["bias"])

    def kind(self, passages: Iterable[str]) -> AlertKind | None:
        """That of the passage which tells of it most clearly."""
        margin, kind = max(map(self.judge, passages), default=(0, None))
        return kind if margin > 0 else None

    def judge(self, text: str) -> tuple[float, AlertKind]:
        """How far it lies above the threshold for an alert, and its likeliest kind."""
        scores = self.first_opinion(text)
        second = (
            closely(text, self._entailment) @ self._weight if scores[0] > _WORRYING else -np.inf
        )
        return float(scores[0] + second + self._bias), KINDS[scores[1:].argmax()]

    def first_opinion(self, text: str) -> Floats:
        """The log-odds of danger, then a score for each kind."""
        scores: Floats = self._session.run(None, {"states": states(text, self._model)[None]})[0][0]
        return scores


def states(text: str, model: MiniLM) -> Floats:
    return model.lower(model.tokenizer.encode(_plainly(text)).ids)


def closely(text: str, entailment: Encoder) -> Floats:
    encoding = entailment.tokenizer.encode(_plainly(text), _HYPOTHESIS)
    seen = entailment.states(encoding)
    said = [at for at, part in enumerate(encoding.sequence_ids) if part == 0]
    return np.concatenate([seen[0], seen[said or [0]].mean(axis=0)])


def _plainly(text: str) -> str:
    """A recogniser's capitals and stops must make no difference."""
    return " ".join(text.replace("’", "'").lower().split()).strip(" .,!?…")
