"""Which words a recogniser takes for others, and which spellings are one name."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from earmark.text import bare_words

# One letter a sound. "C" is the sound that starts "chip", "S" "ship" and "T" "thin".
_SPELLINGS = [
    (re.compile(pattern), sound)
    for pattern, sound in [
        (r"[^a-z]|^k(?=n)|^w(?=r)|(?<=[aeiou])gh|(?<=m)b$", ""),
        (r"(?<=[st])(?:si|ti)(?=on)|ti(?=on)|sh", "S"),
        (r"c(?=[eiy])|z", "s"),
        (r"d?g(?=e$|e[rsd]$|y|in$)|j", "J"),
        (r"(?<=s)ch|ck|c?qu(?=et?$)|q", "k"),
        (r"t?ch", "C"),
        (r"c", "k"),
        (r"x", "ks"),
        (r"ph", "f"),
        (r"th", "T"),
        (r"^wh(?=o)", "h"),
        (r"(?<=..[^aeiou])e$|(?<=.)h", ""),
        (r"([aeiou])[aeiouy]*(?:w(?![aeiou]))?", r"\1"),
        (r"(?<=.)y", "i"),
    ]
]
_VOWELS = "aeiou"
# What it costs to take one sound of a group for another. Any other swap costs 1.
_ALIKE = {
    **dict.fromkeys([_VOWELS, "pb", "td", "kg", "fv", "CJ", "mn"], 0.3),
    **dict.fromkeys(["lr", "bv", "sS", "SC", "fT", "ptk"], 0.6),
}
_SWAPS = {(a, b): cost for group, cost in _ALIKE.items() for a in group for b in group}
_SKIPS = dict.fromkeys(_VOWELS, 0.4) | dict.fromkeys("tdsrlnhwp", 0.6)
_LONGER_BY = 2
_OUTLINE = str.maketrans("eioubdgvJmS", "aaaaptkfCns")

_NAME_SPELLINGS = [
    (r"ph", "f"),
    (r"ck|q|c(?![eiyh])|ch(?=[rl])", "k"),
    (r"c(?=[eiy])|z", "s"),
    (r"x", "ks"),
    (r"(?<=[aeioudgkrj])h", ""),
    (r"ee|ie$|ey$|y", "i"),
    (r"(.)(?=\1)", ""),
]
_SAME_SOUND = [(re.compile(letters), heard) for letters, heard in _NAME_SPELLINGS]
# An unstressed vowel inside a long name is heard as any vowel, or as none.
_UNSTRESSED = re.compile(r"(?<=\w{3})[aeiou](?=[^aeiou ]+[aeiou]|[^aeiou ]$)")
# Below this length one letter makes another name: Karen and Karin may be two people.
_LONG_NAME = 6


def fold(text: str) -> str:
    """Without letter case and accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def sound(name: str) -> str:
    """A key that spellings of one pronunciation share: Maya and Maia, Sara and Sarah.

    Final vowels are kept, because they part Mario from Maria and Daniel from Daniela. These keys
    are stored with entities, so a change to them needs a migration.
    """
    key = fold(name)
    for letters, heard in _SAME_SOUND:
        key = letters.sub(heard, key)
    return _UNSTRESSED.sub("", key) if len(key) >= _LONG_NAME else key


def one_letter_apart(first: str, second: str) -> bool:
    """Enough to join two names only where something else already says they are one."""
    first, second = sorted((sound(first), sound(second)), key=len)
    if len(first) < 3 or first[0] != second[0] or len(second) - len(first) > 1:
        return False
    if len(first) == len(second):
        return sum(a != b for a, b in zip(first, second, strict=True)) <= 1
    return any(second[:cut] + second[cut + 1 :] == first for cut in range(len(second)))


def distance(wanted: Sequence[str], heard: Sequence[str]) -> float:
    """0 for the same sounds, and about 1 for each plainly different one."""
    a, b = sounds(*wanted), sounds(*heard)
    if not (a and b) or abs(len(a) - len(b)) > _LONGER_BY or _swap(a[0], b[0]) > 0.3:
        return float("inf")
    return _edits(a, b)


def unlikeness(first: str, second: str) -> float:
    """The share of their sounds in which two texts differ, however they are split into words."""
    a, b = (sounds(*bare_words(text)) for text in (first, second))
    return 2 * _edits(a, b) / max(len(a) + len(b), 1)


def outline(text: str) -> str:
    """The sounds, with those that are easily confused as one. For a first, rough comparison."""
    return sounds(*bare_words(text)).translate(_OUTLINE)


@lru_cache(4096)
def sounds(*words: str) -> str:
    spelt = list(words)
    for pattern, sound in _SPELLINGS:
        spelt = [pattern.sub(sound, word) for word in spelt]
    return re.sub(r"(.)\1+", r"\1", "".join(spelt))


def _swap(a: str, b: str) -> float:
    return 0 if a == b else _SWAPS.get((a, b), 1)


def _edits(a: str, b: str) -> float:
    row = [0.0]
    for heard in b:
        row.append(row[-1] + _SKIPS.get(heard, 1))
    for sound in a:
        lost = _SKIPS.get(sound, 1)
        above, row = row, [row[0] + lost]
        for at, heard in enumerate(b):
            added = row[-1] + _SKIPS.get(heard, 1)
            row.append(min(above[at] + _swap(sound, heard), above[at + 1] + lost, added))
    return row[-1]
