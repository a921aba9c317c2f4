"""Which words of a statement count, and the form in which they are compared."""

from collections.abc import Iterable

from earmark.language import lexicon
from earmark.memory.left.facts.claims.claim import Terms
from earmark.models.syntax import Word
from earmark.models.words import LITERAL, stem

_SIGNALS = lexicon.CHANGED | lexicon.ADDING
_TITLES = ("dr", "mr", "mrs", "ms", "prof")


def key_of(word: str) -> str:
    return lexicon.SAME_AS.get(stem(word), stem(word))


def terms(words: Iterable[Word]) -> Terms:
    return frozenset(key_of(word.text) for word in words)


def is_name(word: Word) -> bool:
    if word.pos != "PROPN" or word.kind == "time":
        return False
    return word.stem not in lexicon.BEINGS and word.lower.rstrip(".") not in _TITLES


def is_content(word: Word) -> bool:
    if word.lower.rstrip(".") in _TITLES:
        return False
    if word.lower in _SIGNALS or word.stem in lexicon.LIGHT:
        return word.pos == "NUM"
    return bool(LITERAL.fullmatch(word.text)) or word.pos in ("NOUN", "PROPN", "NUM", "ADJ", "VERB")


def is_thing(word: Word) -> bool:
    """Anything but a verb, though "smoking" in "I quit smoking" is a thing that one does."""
    return word.pos != "VERB" or (word.tag == "VBG" and not word.child("aux", "dobj", "prep"))
