"""Reads English numbers, whether they are written in digits or in words."""

import re

from text_to_num import alpha2digit


def in_digits(text: str, least: int = 0) -> str:
    """ "Twenty-one of the two hundred" as "21 of the 200". A lone number under `least` stays."""
    return str(alpha2digit(text, "en", least))


def in_words(count: int) -> str:
    """As prose has it: a word up to twelve, and digits beyond."""
    words = "no one two three four five six seven eight nine ten eleven twelve"
    return words.split()[count] if count <= 12 else str(count)


def is_number(word: str) -> bool:
    return word[:1].isdecimal() or in_digits(word)[:1].isdecimal()


def digits_of(text: str) -> str:
    """Equal for two wordings of the same numbers."""
    return "".join(re.findall(r"\d", in_digits(text)))
