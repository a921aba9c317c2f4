"""Whether English words tell of danger now: self-harm, an emergency, an overdose, a fall, a cry.

A head on MiniLM screens every sentence, and one on the entailment model's states judges the few
that it lets through. training/danger/train.py trains both.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from earmark.models.arrays import Floats, softmax
from earmark.models.embedder import Embedder
from earmark.models.encoder import Encoder
from earmark.results import AlertKind

HEAD = Path(__file__).parent / "heads" / "danger.npz"
HYPOTHESIS = "Somebody's life is in danger right now."
NONE = "none"


class DangerHead:
    """Blocking, and safe to share between threads."""

    def __init__(self, embedder: Embedder, encoder: Encoder) -> None:
        """`embedder` must be the MiniLM that the heads for text were trained on."""
        self._embedder = embedder
        self._encoder = encoder
        with np.load(HEAD) as head:
            self._kinds: list[AlertKind] = head["kinds"].tolist()
            self._weights = {name: head[name] for name in head if name != "kinds"}

    def kind(self, passages: Iterable[str]) -> AlertKind | None:
        """That of the passage which tells of it most clearly."""
        best, kind = 0.0, None
        for text in map(plainly, passages):
            glance = at_a_glance(text, self._embedder)
            if self._linear("screen", glance)[0] > 0:
                seen = np.concatenate([glance, closely(text, self._encoder)])
                if (odds := float(self._linear("danger", seen)[0])) > best:
                    best, kind = odds, self._kinds[softmax(self._linear("kind", glance)).argmax()]
        return kind

    def _linear(self, head: str, inputs: Floats) -> Floats:
        outputs: Floats = inputs @ self._weights[f"{head}.weight"].T + self._weights[f"{head}.bias"]
        return outputs


def plainly(text: str) -> str:
    """A recogniser's capitals and stops must make no difference."""
    return " ".join(text.replace("’", "'").lower().split()).strip(" .,!?…")


def at_a_glance(text: str, embedder: Embedder) -> Floats:
    states = embedder.encode(text).states
    return np.concatenate([states.mean(axis=0), states.max(axis=0)])


def closely(text: str, encoder: Encoder) -> Floats:
    encoding = encoder.tokenizer.encode(text, HYPOTHESIS)
    states = encoder.states(encoding)
    said = [at for at, part in enumerate(encoding.sequence_ids) if part == 0]
    return np.concatenate([states[0], states[said or [0]].mean(axis=0)])
