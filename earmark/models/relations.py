"""What each word is to somebody: their medicine, their grandson, or whom "she" stands for.

MiniLM's upper half, tuned for this by training/relations, on the states that the parser reads.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from earmark.models.arrays import Floats, softmax
from earmark.models.recent import Recent
from earmark.models.runtime import open_session
from earmark.models.word_states import WordStates

HEAD = Path(__file__).parent / "heads" / "relations.onnx"
OUTPUTS = ["kinds", "roles", "ended", "pointers", "sets"]
NONE = "none"
MAX_WORDS = 90
_CACHED_WORDS = 1000
# Set on the tuning cases of `earmark bench conversation`.
_NONE, _NO_SET, _LEAST = 0.3, 0.2, 0.45


@dataclass(frozen=True)
class Chances:
    """Of each label, for one word or one question."""

    labels: Sequence[str]
    values: Floats

    @property
    def best(self) -> str | None:
        """The likeliest label, if some label is near certain. "Son" and "child" add up."""
        best = 1 + int(self.values[1:].argmax())
        return self.labels[best] if self.none < _NONE and self.values[best] > _LEAST else None

    def of(self, label: str) -> float:
        return float(self.values[self.labels.index(label)])

    @property
    def none(self) -> float:
        return float(self.values[0])


@dataclass(frozen=True)
class Tag:
    kind: Chances
    """The set that it belongs to, such as "medicine"."""
    role: Chances
    """Of a name: what they are to somebody, such as "daughter"."""
    holds: bool
    """False if that has ended, is denied or is only wished for."""
    pointer: Floats
    """For each word, the chance that it is the owner, or what this pronoun stands for. A word
    points at itself if it is the speaker's, or stands for nothing that was said."""


class Relations:
    """Safe to share between threads."""

    def __init__(self, states: WordStates) -> None:
        self._states = states
        self._session = open_session(HEAD)
        self._labels = json.loads(self._session.get_modelmeta().custom_metadata_map["labels"])
        self._recent: Recent[list[Floats]] = Recent(_CACHED_WORDS, lambda found: len(found[0]))

    def tags(self, words: Sequence[str]) -> list[Tag]:
        """More than `MAX_WORDS` are read in parts, cut at the ends of sentences."""
        found: list[Tag] = []
        while part := words[len(found) :][: MAX_WORDS + 1]:
            stops = [at + 1 for at, word in enumerate(part[:MAX_WORDS]) if word[0] in ".!?"]
            part = part[: max(stops, default=MAX_WORDS)] if part[MAX_WORDS:] else part
            kinds, roles, ended, pointers, _ = self._run(part)
            around = ((0, 0), (len(found), len(words) - len(found) - len(part)))
            rows = zip(kinds, roles, ended.tolist(), np.pad(softmax(pointers), around), strict=True)
            found += [
                Tag(self._chances("kinds", kind), self._chances("roles", role), end < 0, pointer)
                for kind, role, end, pointer in rows
            ]
        return found

    def set_asked_for(self, question: Sequence[str]) -> str | None:
        """The kind or the role of which it wants every member, or their number."""
        chances = self._chances("sets", self._run(question[:MAX_WORDS])[-1])
        return chances.best if chances.none < _NO_SET else None

    def _chances(self, output: str, logits: Floats) -> Chances:
        return Chances(self._labels[output], softmax(logits))

    def _run(self, words: Sequence[str]) -> list[Floats]:
        def run() -> list[Floats]:
            found = self._session.run(OUTPUTS, {"states": self._states(words)[None]})
            return [each[0] for each in found]

        return self._recent.get(" ".join(words), run)
