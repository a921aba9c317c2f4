"""When two spellings are one name that a recogniser heard twice."""

import re
import unicodedata

_SPELLINGS = [
    (r"ph", "f"),
    (r"ck|q|c(?![eiyh])|ch(?=[rl])", "k"),
    (r"c(?=[eiy])|z", "s"),
    (r"x", "ks"),
    (r"(?<=[aeioudgkrj])h", ""),
    (r"ee|ie$|ey$|y", "i"),
    (r"(.)(?=\1)", ""),
]
_SAME_SOUND = [(re.compile(letters), heard) for letters, heard in _SPELLINGS]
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

    Final vowels are kept, because they part Mario from Maria and Daniel from Daniela.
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
