"""Plans a round: threads of conversations about one subject each, and the questions on them."""

import random
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from importlib.resources import files
from itertools import cycle, islice, product
from typing import Any

from earmark.bench.audio_memory.studio import Take

MATERIAL, WORDINGS = (
    tomllib.loads(files(__package__).joinpath(f"{name}.toml").read_text())
    for name in ("material", "wordings")
)
NAMES: dict[str, str] = MATERIAL["household"]
STYLES = ["whispering", "shouting", "fast_speech", "slow_speech", "pause_heavy"]
KINDS = ["words", "speaker", "style", "sound"]
ASKED_AT = datetime.fromisoformat("2025-12-15 18:00")

_BEGAN = datetime.fromisoformat("2025-01-06 09:00")
_ATTRIBUTES = ["day", "place", "colour", "price"]
_PATTERNS = ["ABAC", "ABCA", "BACA", "ABACA"]
_OPERATIONS = {
    "look up": ["value", "which"],
    "combine": ["count", "most", "same", "people", "sooner", "oftener"],
    "follow": ["first", "last", "previous", "order", "value_first", "value_last"],
}
_BY_CUE = [["value", "which"], ["count", "most", "same"], ["first", "last", "order"]]
# A thread with a distractor on its very subject takes the first list. Questions that the
# distractor would answer in the twin history go to a thread without one.
_SHAPES = {
    "words": ([["first", "last", "previous", "order"]], [["count", "sooner", "oftener"]]),
    "speaker": (
        [["value", "which"], ["count", "same"], ["value_first", "value_last"]],
        [["value", "which"], ["most", "people"], ["first", "last", "order"]],
    ),
    "style": (_BY_CUE, _BY_CUE),
    "sound": (_BY_CUE, _BY_CUE),
}
_FILLER_WITH_CUE = 0.1
# A wording that is made for a name needs another case when the person is the asker.
_FIRST_PERSON = {
    "I's": "my",
    "was I speaking,": "was me speaking,",
    "heard I ": "heard me ",
    "from I ": "from me ",
}


@dataclass(frozen=True)
class Conversation:
    at: datetime
    takes: tuple[Take, ...]
    evidence: bool = False
    """The twin history leaves it out."""


@dataclass(frozen=True)
class Item:
    kind: str
    shape: str
    question: Take
    gold: list[str]
    choices: list[str]
    """Every answer of its sort. Naming another of them is wrong."""

    @property
    def operation(self) -> str:
        return next(name for name, shapes in _OPERATIONS.items() if self.shape in shapes)


def plan_round(
    seed: int, sounds: Sequence[str], wordings: str
) -> tuple[list[Conversation], list[Item]]:
    chance = random.Random(f"{wordings} round {seed}")
    asker = list(NAMES)[seed % len(NAMES)]
    conversations = [
        Conversation(_BEGAN + timedelta(hours=number), _introduction(voice))
        for number, voice in enumerate(NAMES)
    ]
    subjects = [
        (a, pair) for a in _ATTRIBUTES for pair in chance.sample(MATERIAL[a]["subjects"], 2)
    ]
    chance.shuffle(subjects)
    items: list[Item] = []
    for (kind, crowded), (attribute, pair) in zip(
        product(KINDS, (True, False)), subjects, strict=True
    ):
        cues = {"style": STYLES, "sound": sounds}.get(kind, list(NAMES))
        thread = _Thread(chance, kind, attribute, chance.sample(pair, 2), asker, list(cues))
        conversations += thread.conversations(crowded)
        for shapes in _SHAPES[kind][not crowded]:
            for shape in chance.sample(shapes, 3 if kind == "words" else 2):
                items.append(thread.item(shape, wordings))
    return conversations, items


def filler(sounds: Sequence[str], distinct: int) -> Iterator[Conversation]:
    """Endless talk of other things. After so many conversations, they recur on other days."""
    chance = random.Random("repeats")
    for takes in cycle(islice(_small_talk(sounds), distinct)):
        yield Conversation(_moment(chance), takes)


def _small_talk(sounds: Sequence[str]) -> Iterator[tuple[Take, ...]]:
    """The same in every round. Some of it has a sound or a delivery."""
    chance, parts = random.Random("filler"), MATERIAL["filler"]
    while True:
        voice, takes = chance.choice(list(NAMES)), []
        for thing in chance.sample(parts["things"], 2):
            text = " ".join(chance.choice(parts[p]) for p in ("openings", "middles", "endings"))
            style = chance.choice(STYLES) if chance.random() < _FILLER_WITH_CUE else None
            sound = chance.choice(sounds) if chance.random() < _FILLER_WITH_CUE else None
            takes.append(Take(text.format(thing=thing), voice, style, sound))
        yield tuple(takes)


def _introduction(voice: str) -> tuple[Take, ...]:
    return (Take(f"Hello, my name is {NAMES[voice]}. I live here and will check in often.", voice),)


def _moment(chance: random.Random) -> datetime:
    return _BEGAN + timedelta(days=chance.randrange(1, 330), minutes=chance.randrange(720))


class _Thread:
    """One subject whose value changes from conversation to conversation, each with its cue."""

    def __init__(
        self,
        chance: random.Random,
        kind: str,
        attribute: str,
        subjects: list[str],
        asker: str,
        all_cues: list[str],
    ) -> None:
        self.chance, self.kind, self.attribute, self.asker = chance, kind, attribute, asker
        self.subject, self.sibling = subjects
        self.material: dict[str, Any] = MATERIAL[attribute]
        self.all_cues = all_cues
        *chosen, self.spare_cue = chance.sample(all_cues, 4)
        self.cues = [chosen["ABC".index(letter)] for letter in chance.choice(_PATTERNS)]
        *self.values, self.spare_value = chance.sample(self.material["values"], len(self.cues) + 1)
        self.times = sorted(_moment(chance) for _ in self.cues)
        self.sibling_at = _moment(chance)

    def conversations(self, crowded: bool) -> Iterator[Conversation]:
        for at, value, cue in zip(self.times, self.values, self.cues, strict=True):
            yield Conversation(at, (self._take(self.subject, value, cue),), evidence=True)
        # The same cue and one of the same values, about something that is nearly the same.
        near = self._take(self.sibling, self.values[-1], self.chance.choice(self.cues))
        yield Conversation(self.sibling_at, (near,))
        if crowded or self.kind in ("style", "sound"):
            voice = self.spare_cue if self.kind == "speaker" else None
            take = self._take(self.subject, self.spare_value, voice)
            if self.kind == "words":
                remark = self.chance.choice(MATERIAL["remarks"])
                take = Take(remark.format(subject=self.subject), self.asker)
            yield Conversation(self.times[1] + (self.times[2] - self.times[1]) / 2, (take,))

    def _take(self, subject: str, value: str, cue: str | None) -> Take:
        text = self.chance.choice(self.material["statements"]).format(subject=subject, value=value)
        voice = cue if cue and self.kind == "speaker" else self.asker
        return Take(text, voice, *(cue if self.kind == k else None for k in ("style", "sound")))

    def item(self, shape: str, wordings: str) -> Item:
        chance, tally = self.chance, Counter(self.cues)
        often = tally.most_common(1)[0][0]
        places = range(len(self.cues))
        fitting = {
            "value": [at for at in places if self.cues[at] != often],
            "value_first": [self.cues.index(often)],
            "value_last": [max(at for at in places if self.cues[at] == often)],
        }
        at = chance.choice(fitting.get(shape, places))
        same = shape == "same" and chance.random() < 0.5
        at = self.cues.index(often) if same else at
        other = chance.choice(
            [o for o in places if o != at and (self.cues[o] == self.cues[at]) == same]
        )
        cue = self.cues[at]
        by_cue = self.kind in ("style", "sound") and shape in ("value", "count")
        one, another = chance.sample([self.subject, self.sibling], 2)
        claim = partial(self.material["claim"].format, subject=self.subject)
        text = chance.choice(
            WORDINGS[wordings][f"{'cue' if by_cue else self.kind}.{shape}"]
        ).format(
            subject=self.subject,
            attribute=self.attribute,
            claim=claim(value=self.values[at]),
            other_claim=claim(value=self.values[other]),
            cue=chance.choice(WORDINGS["cues"][wordings].get(cue, [""])),
            person="I" if cue == self.asker else NAMES.get(cue),
            one=one,
            another=another,
        )
        for wrong, right in _FIRST_PERSON.items():
            text = text.replace(wrong, right)
        question = Take(text, self.asker)
        return Item(self.kind, shape, question, *self._gold(shape, at, same))

    def _gold(self, shape: str, at: int, same: bool) -> tuple[list[str], list[str]]:
        of_words, tally = self.kind == "words", Counter(self.cues)
        states = self.values if of_words else self.cues
        choices = self.material["values"] if of_words else self.all_cues
        numbers, both = list("0123456789"), [self.subject, self.sibling]
        if shape.startswith("value"):
            return [self.values[at]], self.material["values"]
        return {
            "which": ([states[at]], choices),
            "count": ([str(len(states) if of_words else tally[states[at]])], numbers),
            "people": ([str(len(tally))], numbers),
            "most": ([tally.most_common(1)[0][0]], choices),
            "same": (["yes" if same else "no"], ["yes", "no"]),
            "sooner": ([both[self.sibling_at < self.times[0]]], both),
            "oftener": ([self.subject], both),
            "first": (states[:1], choices),
            "last": (states[-1:], choices),
            "previous": (states[-2:-1], choices),
            "order": (states, choices),
        }[shape]
