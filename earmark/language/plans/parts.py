"""The part that each word of a question plays, and the phrases that the parts make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from earmark.language import grammar
from earmark.language.plans import vocabulary as known
from earmark.models.question_head import Chances
from earmark.models.words import Piece, stems

Run = tuple[int, int]

_CUES = ("sound", "manner")
_JOINERS = {"and", "or", "than", "as", "versus"}
_SAME_PHRASE = 3
_PLAINLY_TOPIC, _PLAINLY_FRAME = 0.9, 0.9
# Also the names of things and deeds, so they make no cue unless the head says so.
_TWO_WAYS = stems("stop break draw drew drawn trail stretch quick chain saw child wave rattle pour")


def _best(chances: Chances) -> str:
    return max(chances, key=chances.__getitem__)


def read_parts(words: Sequence[Piece], keys: list[str], chances: list[Chances]) -> "Parts":
    parts: list[str] = []
    # "A baby was screaming" is one cue, whatever its last word is alone.
    for is_cue, run in groupby(chances, lambda word: _best(word) in _CUES):
        each = list(run)
        cue = _best({cue: sum(word[cue] for word in each) for cue in _CUES})
        parts += [cue] * len(each) if is_cue else map(_best, each)
    if not set(_CUES) & set(parts):
        for at, key in enumerate(keys):
            if (
                parts[at] == "frame"
                and key not in _TWO_WAYS
                and chances[at]["frame"] < _PLAINLY_FRAME
            ):
                named = {"sound": known.ANY_SOUND, "manner": known.ANY_STYLE}
                parts[at] = next((cue for cue, own in named.items() if key in own), "frame")
    return Parts(words, parts, [word["topic"] for word in chances])


@dataclass(frozen=True)
class Parts:
    words: Sequence[Piece]
    parts: list[str]
    topical: list[float]
    """The chance that each word is part of a topic."""

    def runs(self, wanted: str) -> list[Run]:
        runs = (list(run) for _, run in groupby(range(len(self.parts)), self.parts.__getitem__))
        return [(run[0], run[-1] + 1) for run in runs if self.parts[run[0]] == wanted]

    def text(self, runs: Sequence[Run]) -> str:
        said = (grammar.join([word.text for word in self.words[a:b]]) for a, b in runs)
        return ", ".join(dict.fromkeys(said))

    def of(self, wanted: str) -> str:
        return self.text(self.runs(wanted))

    def having(self, wanted: str) -> list[Piece]:
        return [word for word, part in zip(self.words, self.parts, strict=True) if part == wanted]

    def surest(self) -> "Parts":
        """Without the words at the edges of a topic that may belong to the frame."""
        parts = list(self.parts)
        for start, end in self.runs("topic"):
            for at in (start, end - 1):
                if end - start > 2 and self.topical[at] < _PLAINLY_TOPIC:
                    parts[at] = "frame"
        return replace(self, parts=parts)

    def _without_strays(self, runs: list[Run], least: int) -> list[Run]:
        """A word of an unfamiliar frame may pass for a topic, but alone and with less certainty."""
        kept = [(a, b) for a, b in runs if b - a > 1 or self.topical[a] >= _PLAINLY_TOPIC]
        return kept if len(kept) >= least else runs

    def topics(self, paired: bool, may_pair: bool) -> tuple[str, str]:
        runs = [(a, b) for a, b in self.runs("topic") if grammar.content_stems(self.words[a:b])]
        if len(runs) > 1 + paired:
            runs = self._without_strays(runs, least=1 + paired)
        if len(runs) < 2:
            return self.text(runs), self.of("anchor")
        lower = grammar.lowered(self.words)

        def parting(at: int) -> tuple[bool, int]:
            between = lower[runs[at - 1][1] : runs[at][0]]
            return bool(_JOINERS & set(between)), len(between)

        cut = max(range(1, len(runs)), key=parting)
        if paired or (may_pair and parting(cut)[0]):
            return self.text(runs[:cut]), self.text(runs[cut:])
        # What comes much later mostly says the same again: "I mean the talk about the rent".
        far = (at for at in range(1, len(runs)) if parting(at)[1] > _SAME_PHRASE)
        return self.text(runs[: next(far, len(runs))]), self.of("anchor")
