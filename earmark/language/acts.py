"""What each stretch of speech does: states, asks for something, gives an order or makes small talk.

Small recurrent taggers with their own word vectors, which need no download and take a fraction of
a millisecond. training/questions/train_acts.py trains them.
"""

import json
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple, get_args

import numpy as np

from earmark.language.grammar import Words, lowered
from earmark.language.lexicon import OWN, WH
from earmark.models.arrays import Floats
from earmark.models.recent import Recent
from earmark.models.runtime import open_session

HEADS = [Path(__file__).parents[1] / "models" / "heads" / f"acts-{seed}.onnx" for seed in (0, 1)]
"""Trained alike, from different seeds. Each has slips of its own, which their mean evens out."""

Wants = Literal[
    "time", "place", "person", "amount", "reason", "name", "thing", "yesno", "topic",
    "job", "own_name", "agenda", "last_said", "first_said", "list", "clock", "recap", "profile",
]  # fmt: skip
"""What a question asks for. A topic is anything about something: "tell me about my boss"."""
SmallTalk = Literal["greeting", "thanks", "farewell", "how_are_you", "who_are_you"]
Errand = Literal["remind", "list_add", "list_remove", "list_clear"]
Pace = Literal["slower", "faster"]
Act = Literal["statement", "order", "advice", Wants, SmallTalk, Errand, Pace]
"""Advice is whatever no memory could answer: a suggestion, the weather, general knowledge."""
ACTS: tuple[Act, ...] = get_args(Act)
"""In the order of the heads' outputs."""
ASKING = frozenset({*get_args(Wants), "advice", "how_are_you", "who_are_you"})

SHAPES = ("<0", "<ing", "<ed", "<ly", "<s", "<")
"""What stands for a word outside the vocabulary: a number, its ending, or nothing."""
_LEEWAY = 1.5
_CACHED_WORDS = 20_000
_ASKING_BACK = re.compile(r"(?:^|(?<=, ))(?:(?:and|how about|what about) )+(?:you|yourself)\W*$")


class Stretch(NamedTuple):
    words: Words
    act: Act
    point: Words
    """Without the words that lead in or out: "where I parked" of "um, remind me where I parked"."""


def shape(word: str) -> str:
    return "<0" if word[0].isdigit() else next(s for s in SHAPES[1:] if word.endswith(s[1:]))


class _Head:
    def __init__(self, path: Path) -> None:
        self._session = open_session(path)
        notes = self._session.get_modelmeta().custom_metadata_map
        self._ids = {word: at for at, word in enumerate(json.loads(notes["vocabulary"]))}

    def scores(self, lower: list[str]) -> Floats:
        """A row of logits for each word: it starts a sentence, it only leads in, then each act."""
        ids = [self._ids.get(word) or self._ids[shape(word)] for word in lower]
        scores: Floats = self._session.run(None, {"words": np.array([ids], np.int64)})[0][0]
        return scores


@cache
def _heads() -> list[_Head]:
    return [_Head(path) for path in HEADS]


_recent: Recent[Floats] = Recent(_CACHED_WORDS, len)


def _scores(words: Words) -> Floats:
    """Every recall reads the latest turns again, and often the same memories."""
    lower = lowered(words)
    return _recent.get(repr(lower), lambda: np.mean([h.scores(lower) for h in _heads()], axis=0))


def stretches(words: Words) -> Iterator[Stretch]:
    """Cuts the words up to one full stop wherever the act changes. A question mark always asks."""
    scores = _scores(words)
    states = scores[:, 2:].argmax(axis=1) == ACTS.index("statement")
    # A cut is believed more readily between a statement and a question than inside either.
    needed = np.where(states[1:] != states[:-1], -_LEEWAY, _LEEWAY)
    cuts = [0, *(np.flatnonzero((scores[1:, 0] > needed)[:-1]) + 1).tolist(), len(words)]
    found: list[tuple[int, int, Act]] = []
    for start, end in pairwise(cuts):
        votes = scores[start:end, 2:].sum(axis=0)
        if "?" in words[end - 1].text:
            votes[ACTS.index("statement")] = -np.inf
        act = ACTS[int(votes.argmax())]
        # A writer who punctuates would have ended ", which was six hundred." with a question mark.
        relative = start and words[start - 1].text == "," and words[-1].text in ".!"
        relative = relative and words[start].text in ("which", "who")
        if act in ASKING and (
            relative or not _shows_asking(words[start:end], scores[start:end, 1])
        ):
            act = "statement"
        if act == "list_remove" and (scores[start:end, 1] < 0).all():
            act = "statement"  # It names a thing, and has no word for taking it off.
        said = " ".join(word.text.lower() for word in words[start:end])
        if act in ASKING and (back := _ASKING_BACK.search(said)):
            # "Fine thanks, and you?"
            at = start + said[: back.start()].count(" ")
            found += [(start, at, "statement")] * (at > start)
            start, act = at, "how_are_you"
        if found and found[-1][2] == act == "statement":
            start = found.pop()[0]
        found.append((start, end, act))
    for start, end, act in found:
        kept = [at for at in range(start, end) if scores[at, 1] < 0] or [start, end - 1]
        yield Stretch(words[start:end], act, words[kept[0] : kept[-1] + 1])


def _shows_asking(words: Words, framing: Floats) -> bool:
    """Words that open with their subject, as "my pension book is" does, need a sign of it."""
    lower = lowered(words)
    framed = any(score > 0 and word.isalpha() for word, score in zip(lower, framing, strict=True))
    marked = framed or "?" in lower[-1] or any(word in WH for word in lower)
    return marked or lower[0] not in (*OWN, "the", "a", "an")
