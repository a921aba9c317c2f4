"""Plain operations on text that need no model."""

import re
from collections.abc import Sequence


def word_set(words: str) -> frozenset[str]:
    """A vocabulary, written with spaces between its words."""
    return frozenset(words.split())


def bare_words(text: str) -> list[str]:
    """The words without their case and punctuation."""
    return re.findall(r"\w+", text.casefold())


def in_a_row(items: Sequence[str]) -> str:
    """ "Milk, eggs and bread"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]
