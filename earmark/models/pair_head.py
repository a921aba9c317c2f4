"""Judges one short text beside another, with MiniLM's upper half as training/facts tunes it.

The lower half reads each text apart, so what the embedder or the parser has read costs nothing.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from earmark.models.arrays import Floats
from earmark.models.minilm import MiniLM
from earmark.models.runtime import open_session

UPDATES = Path(__file__).parent / "heads" / "updates.onnx"
"""Whether the second of two facts replaces the first."""
SELECTOR = UPDATES.with_name("selector.onnx")
"""Whether a statement is worth remembering, and whether it is sound."""
_MAX_TOKENS = 64


class PairHead:
    """Blocking, and safe to share between threads."""

    def __init__(self, model: MiniLM, head: Path) -> None:
        self._model = model
        self._session = open_session(head)

    def odds(self, first: str, second: str, flags: Sequence[float]) -> Floats:
        """The log-odds of each of the head's outputs."""
        feed = {"states": states(self._model, first, second, flags)[None]}
        odds: Floats = self._session.run(None, feed)[0][0]
        return odds


def states(model: MiniLM, first: str, second: str, flags: Sequence[float]) -> Floats:
    """Each token's state, which text it is of, whether the other has it too, and the flags."""
    ids = [model.tokenizer.encode(text).ids for text in (first, second)]
    rows = []
    for side, (own, other) in enumerate((ids, ids[::-1])):
        marks = [(side, token in other[1:-1], *flags) for token in own]
        rows.append(np.hstack([model.lower(own), marks])[:_MAX_TOKENS])
    return np.vstack(rows).astype(np.float32)
