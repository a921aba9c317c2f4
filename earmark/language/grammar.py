"""Operations on words that have not been parsed, since recall has no time to parse."""

import re
from collections.abc import Sequence
from heapq import merge

from earmark.language.lexicon import FUNCTION_WORDS, HESITATIONS, UNFINISHED
from earmark.models.words import Piece, split_words, stem

Words = Sequence[Piece]


STAND_INS = ("Alex", "Robin", "Jordan")
"""The names that speakers go by when a passage is retold for the reader."""

# A line too short to have been wrapped, and after it one too long for an item of a list.
_ENDED_LINE = re.compile(r"^.{0,50}?(\w+)[ \r]*(\n)(?=\s*[A-Z]\S* +\S+ +\S)", re.MULTILINE)


def spoken_words(text: str) -> list[Piece]:
    return [word for word in with_stops(text) if word.text.lower() not in HESITATIONS]


def with_stops(text: str) -> list[Piece]:
    """Its words, and a full stop wherever a typed message has a new line in place of one."""
    words = split_words(text)
    lines = _ENDED_LINE.finditer(text) if "\n" in text else ()
    stops = [Piece(".", *line.span(2)) for line in lines if line[1].lower() not in UNFINISHED]
    return list(merge(words, stops, key=lambda word: word.start)) if stops else words


def lowered(words: Words) -> list[str]:
    return [word.text.lower() for word in words]


def is_content(word: Piece) -> bool:
    return word.text[0].isalnum() and word.text.lower() not in FUNCTION_WORDS


def content_stems(words: Words) -> list[str]:
    return list(dict.fromkeys(stem(word.text) for word in words if is_content(word)))


def third_person(verb: str) -> str:
    """The present tense that goes with "she"."""
    irregular = {"am": "is", "'m": "is", "are": "is", "'re": "is", "have": "has", "'ve": "has"}
    if verb.lower() in irregular:
        return irregular[verb.lower()]
    if verb.endswith(("s", "sh", "ch", "x", "z", "o")):
        return f"{verb}es"
    return f"{verb[:-1]}ies" if verb.endswith("y") and verb[-2:-1] not in "aeiou" else f"{verb}s"


def join(words: Sequence[str]) -> str:
    """Words as running text, with clitics and punctuation closed up."""
    text = ""
    for word in words:
        closed = word[0] in ".,!?;:)%" or word.lower() == "n't" or word[0] == "'"
        text += word if closed or not text or text[-1] in "($£€" else f" {word}"
    return text
