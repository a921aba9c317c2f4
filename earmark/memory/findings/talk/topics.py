"""Whether a turn is about a topic. A count needs a yes or a no for each turn, not a ranking."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import pairwise
from typing import Literal

from earmark.language import grammar, lexicon
from earmark.language.phonetics import distance, sounds
from earmark.language.plans import vocabulary
from earmark.memory.findings.talk.values import in_digits, is_value
from earmark.memory.left.graph import roles
from earmark.models.syntax import Syntax, Word
from earmark.models.words import split_words, stem, stems

_MOST_WORDS = 12
_LIGHT = stems(
    "go come get make put set schedule plan cost need want keep pick choose decide book take give "
    "start happen due dollar euro pound buck o'clock"
)
# These name a sort of thing, and a turn may put it otherwise: "the dentist", "my dental visit".
_GENERIC = stems(
    "appointment task work job option plan visit thing issue problem question idea situation "
    "matter business stuff news day date time price cost amount place location colour color "
    "detail topic subject thread conversation chat discussion update"
)
# How far off a word may be heard, for each of its sounds (`earmark bench audio-memory`).
_BESIDE, _TOGETHER, _SUPPORTED, _ALONE = 0.27, 0.24, 0.15, 0.08
_MOST_OFF = 1.6
_LONG_WORD = 5


class Fit(IntEnum):
    NO = 0
    RIVAL = 1
    """It is about another thing of the kind: "the car key" for "the spare key"."""
    SHORT = 2
    """It leaves out a modifier: "the key"."""
    FULL = 3


@dataclass(frozen=True)
class Key:
    text: str
    stems: frozenset[str]
    role: Literal["exact", "needed", "optional"]
    modifies: str = ""
    """The stem of the noun that follows it."""
    follows: str = ""


@dataclass(frozen=True)
class Topic:
    text: str
    keys: tuple[Key, ...]

    @property
    def needed(self) -> list[Key]:
        return [key for key in self.keys if key.role != "optional"]

    def with_synonym(self, key: Key, word: str) -> "Topic":
        wider = replace(key, stems=key.stems | {stem(word)})
        return replace(self, keys=tuple(wider if each is key else each for each in self.keys))

    def fit(self, text: str) -> tuple[Fit, int]:
        """And how many of the optional words it has."""
        words = plain_words(text)
        keys = [stem(word) for word in words]
        extra = sum(not k.stems.isdisjoint(keys) for k in self.keys if k.role == "optional")
        supported = any(not key.stems.isdisjoint(keys) for key in self.needed)
        missing = [key for key in self.needed if not _is_there(key, words, keys, supported)]
        for first, second in pairwise(self.keys):
            if (first in missing or second in missing) and _run_together(first, second, words):
                missing = [key for key in missing if key not in (first, second)]
        if not missing:
            return Fit.FULL, extra
        if len(missing) > 1 or missing[0].role == "exact" or len(self.needed) == 1:
            return Fit.NO, extra
        key = missing[0]
        if key.modifies in keys:
            before = [words[at - 1] for at in range(1, len(keys)) if keys[at] == key.modifies]
            return Fit.RIVAL if any(map(_is_content, before)) else Fit.SHORT, extra
        if key.follows in keys:
            after = [words[at + 1] for at in range(len(keys) - 1) if keys[at] == key.follows]
            if any(map(_is_content, after)):
                return Fit.NO, extra
        # The last word of a statement is its point: "the key is in the garage".
        unsaid = len(self.needed) >= 3 and key is not self.needed[-1]
        return Fit.SHORT if unsaid else Fit.NO, extra


def read_topic(text: str, syntax: Syntax) -> Topic | None:
    """None if it names nothing: "it", "that"."""
    words = syntax.parse(in_digits(text).replace("-", " "))
    content = [word for word in words if _is_content(word.lower)][:_MOST_WORDS]
    exact = any(is_value(word.stem) for word in content)
    keys = []
    for word in content:
        after = next((w for w in content if w.index == word.index + 1), None)
        before = next((w for w in content if w.index == word.index - 1), None)
        role = _role(word, words, exact)
        mates = (mate.stem if mate else "" for mate in (after, before))
        keys.append(Key(word.lower, frozenset([word.stem]), role, *mates))
    if all(key.role == "optional" for key in keys):
        keys = [replace(key, role="needed") for key in keys]
    return Topic(text, tuple({key.stems: key for key in keys}.values())) if keys else None


def plain_words(text: str) -> list[str]:
    return grammar.lowered(split_words(in_digits(text).replace("-", " ")))


def _role(word: Word, words: Sequence[Word], exact: bool) -> Literal["exact", "needed", "optional"]:
    if is_value(word.stem) or roles.role_of(word.lower):
        return "exact"
    determined = word.index > 0 and words[word.index - 1].lower in lexicon.DETERMINERS
    modifies = any(after.pos == "NOUN" for after in words[word.index + 1 : word.index + 2])
    if modifies and word.pos == "NOUN":
        return "needed"
    if word.stem in _GENERIC or (word.stem in _LIGHT | vocabulary.SAYING and not determined):
        return "optional"
    if word.pos in ("VERB", "ADV") and not determined:
        # "The plumber cancelled" stands on its verb. "The plumber arrives on Friday" does not.
        return "optional" if exact or word.tag == "VBG" or word.pos == "ADV" else "needed"
    return "needed"


def _is_content(word: str) -> bool:
    return word[0].isalnum() and word not in lexicon.FUNCTION_WORDS


def _is_there(key: Key, words: list[str], keys: list[str], supported: bool) -> bool:
    """`supported`: the turn has other words of the topic."""
    if not key.stems.isdisjoint(keys):
        return True
    if key.role == "exact":
        return False
    size = len(sounds(key.text))
    for start, end in _spans(words, 2):
        # A misheard word is believed more readily beside the right neighbour: "the teen meeting".
        beside = key.modifies in keys[end : end + 1] or key.follows in keys[:start][-1:]
        share = _BESIDE if beside else _SUPPORTED if supported else _ALONE
        allowed = min(share * max(size, 3), _MOST_OFF) * (beside or size >= _LONG_WORD)
        if distance([key.text], words[start:end]) <= allowed and not is_value(keys[start]):
            return True
    return False


def _run_together(first: Key, second: Key, words: list[str]) -> bool:
    """Quick speech moves the gap between two words: "the concerted" for "the concert ticket"."""
    if first.modifies not in second.stems or "exact" in (first.role, second.role):
        return False
    wanted = [first.text, second.text]
    size = len(sounds(*wanted))
    # Where either word stands whole, the other was something else: "the winter hat".
    whole = {word + ending for word in wanted for ending in ("", "s")}
    spans = (words[start:end] for start, end in _spans(words, 3))
    return size > _LONG_WORD and any(
        distance(wanted, span) <= _TOGETHER * size and whole.isdisjoint(span) for span in spans
    )


def _spans(words: list[str], longest: int) -> Iterator[tuple[int, int]]:
    ends = range(1, len(words) + 1)
    return ((start, end) for end in ends for start in range(max(end - longest, 0), end))
