"""How easily a recogniser takes some words for others, judged from their English spelling."""

import re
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
