"""Reads a question for whose feelings it asks about, and which. No model: recall has no time."""

from dataclasses import dataclass

from earmark.language import grammar, lexicon
from earmark.language.questions import Question
from earmark.memory.query import Query
from earmark.memory.right.emotions import ASKED_BY
from earmark.memory.right.nodes import content
from earmark.models.words import stem, stems

_FEELING = stems("feel feeling mood emotion opinion attitude")
_CHARACTER = stems("personality character trait tend person")
_PAST = stems("before earlier previously use originally first change changed")
_FILLERS = stems(
    "make think lately most tell know remember remind time week today general generally describe "
    "look like want"
)
_EMOTION_WORDS = frozenset().union(*ASKED_BY.values())
_NOT_A_TARGET = _FEELING | _CHARACTER | _PAST | _FILLERS | _EMOTION_WORDS
_OF_EVENTS = {"which", "sound", "sounded"}


@dataclass(frozen=True)
class FeelingQuestion:
    speaker: str
    """The id of whoever has the feelings."""
    words: frozenset[str]
    """Of the target. With none, it asks what the targets are, or about the person."""
    emotions: frozenset[str]
    general: bool
    """It says "feel" or "think of", so that a fact alone would not answer it."""
    character: bool
    past: bool
    why: bool

    @property
    def names_both(self) -> bool:
        """ "Which show am I excited about?" has the feeling and its target, and wants a name."""
        return bool(self.words and self.emotions) and not (self.general or self.why or self.past)


def asked(query: Query, question: Question | None) -> FeelingQuestion | None:
    """None unless the query ends in a question about a speaker's feelings."""
    # A day, a place or a number is the left brain's to give.
    if question is None or question.wants in ("time", "place", "amount"):
        return None
    lower = grammar.lowered([*question.words, *question.earlier])
    text, used = " ".join(lower), {stem(word) for word in lower}
    whose = _experiencer(lower, query)
    emotions = frozenset(label for label, words in ASKED_BY.items() if words & used)
    general = bool(used & _FEELING) or "think of" in text or "think about" in text
    character = bool(used & _CHARACTER) or text.endswith("am i like") or text == "me"
    if whose is None or _OF_EVENTS & set(lower) or not (emotions or general or character):
        return None
    words = content(text) - _NOT_A_TARGET - content(query.profile.names[whose])
    return FeelingQuestion(
        whose, words, emotions, general, character, bool(used & _PAST), question.wants == "reason"
    )


def _experiencer(lower: list[str], query: Query) -> str | None:
    for at, word in enumerate(lower):
        owns_feeling = word == "my" and stems(" ".join(lower[at + 1 : at + 3])) & _NOT_A_TARGET
        if word in ("i", "me") or owns_feeling:
            return query.speaker
        if word in lexicon.SECOND_PERSON and lower[at + 1 : at + 2] in (["feel"], ["think"]):
            return None
        if (speaker := query.profile.names.find(word)) and query.profile.names[speaker] != speaker:
            return speaker
    return None
