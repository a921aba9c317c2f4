"""What a recogniser is given beside the audio, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from earmark.language.written import written
from earmark.memory.store.turns import Heard
from earmark.memory.store.users import Profile

_UNSPACED = {"zh", "ja", "th", "lo", "km", "my", "yue"}


class Vocabulary(Protocol):
    """The words that this user is known to use."""

    @property
    def names(self) -> Sequence[str]:
        """The few that are likeliest before anything has been heard."""

    def near(self, texts: Sequence[str]) -> "Hints":
        """Those that sound like a part of one of these texts. Blocks for a few milliseconds."""


@dataclass(frozen=True)
class Hints:
    """A part of a vocabulary, small enough for a prompt or for another process."""

    names: Sequence[str] = ()
    words: Sequence[str] = ()
    facts: Sequence[str] = ()
    """What memory holds about the words."""

    def near(self, texts: Sequence[str]) -> "Hints":
        return self


@dataclass(frozen=True)
class Transcript:
    text: str
    """Empty if there were no words."""
    language: str
    confidence: float | None = None
    """From 0 to 1. None from a model that does not say, or that is not to be relied on."""
    doubtful: bool = False
    """More likely misheard than not."""

    def noted_in(self, heard: Heard, profile: Profile) -> Heard:
        language = None if self.language == profile.language else self.language
        noted = {"language": language, "confidence": self.confidence, "doubtful": self.doubtful}
        return heard.model_copy(update=noted)


@dataclass(frozen=True)
class Expectation:
    language: str
    """The user's own."""
    vocabulary: Vocabulary = Hints()
    before: Transcript | None = None
    """What the speaker said just before."""
    draft: Transcript | None = None
    """An earlier transcript of the same audio, which stands unless a better one is found."""
    abandoned: Callable[[], bool] = bool
    """Whether nobody wants the result any more."""


def joined(phrases: Sequence[Transcript]) -> Transcript:
    """The phrases of a turn as one transcript, with codes and addresses in their written form."""
    spoken = [phrase for phrase in phrases if phrase.text]
    if not spoken:
        return phrases[-1]
    total = sum(len(phrase.text) for phrase in spoken)

    def mean(value: Callable[[Transcript], float]) -> float:
        return sum(value(phrase) * len(phrase.text) for phrase in spoken) / total

    language = max(spoken, key=lambda most: mean(lambda p: p.language == most.language)).language
    text = ("" if language in _UNSPACED else " ").join(phrase.text for phrase in spoken)
    whole = Transcript(written(text) if language == "en" else text, language)
    if all(p.confidence is not None and p.language == language for p in spoken):
        whole = replace(whole, confidence=round(mean(lambda phrase: phrase.confidence or 0), 3))
    return replace(whole, doubtful=mean(lambda phrase: phrase.doubtful) > 0.5)
