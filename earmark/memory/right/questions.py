"""Reads a question for whose feelings it asks about, and which. No model: recall has no time."""

from dataclasses import dataclass

from earmark.language import grammar, lexicon
from earmark.language.sentences import sentences
from earmark.memory.query import Query
from earmark.memory.right.emotions import ASKED_BY
from earmark.memory.right.nodes import content
from earmark.models.words import stem, stems

_MAX_CHARACTERS = 400
_FEELING = stems("feel feeling mood emotion opinion attitude")
_CHARACTER = stems("personality character trait tend person")
_PAST = stems("before earlier previously use originally first change changed")
_FILLERS = stems(
    "make think lately most tell know remember remind time week today general generally describe "
    "look like want"
)
_EMOTION_WORDS = frozenset().union(*ASKED_BY.values())
_NOT_A_TARGET = _FEELING | _CHARACTER | _PAST | _FILLERS | _EMOTION_WORDS
# These want a day, a place or a number, which is the left brain's to give.
_OF_EVENTS = {"when", "where", "which", "many", "often", "long", "sound", "sounded"}


@dataclass(frozen=True)
class Asked:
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


def asked(query: Query) -> Asked | None:
    """None unless the query ends in a question about a speaker's feelings."""
    said = sentences(query.text, last=_MAX_CHARACTERS) if query.profile.language == "en" else []
    if not said or not said[-1].asks:
        return None
    lower = grammar.lowered(said[-1].words)
    text, used = " ".join(lower), {stem(word) for word in lower}
    # In "remind me how Ana feels" the first "me" is not the one who feels.
    whose = _experiencer(lower[2:] if lower[1:2] == ["me"] else lower, query)
    emotions = frozenset(label for label, words in ASKED_BY.items() if words & used)
    general = bool(used & _FEELING) or "think of" in text or "think about" in text
    character = bool(used & _CHARACTER) or text.endswith(("am i like", "describe me"))
    if whose is None or _OF_EVENTS & set(lower) or not (emotions or general or character):
        return None
    words = content(text) - _NOT_A_TARGET - content(query.profile.names[whose])
    return Asked(whose, words, emotions, general, character, bool(used & _PAST), "why" in lower)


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
