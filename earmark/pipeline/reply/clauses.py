"""Cuts streamed text into pieces that can be spoken one at a time."""

import re

from earmark.language.spoken import spoken

# A stop counts only once the space after it has arrived, which keeps 3.5 and 1,000 whole.
_BOUNDARY = re.compile(r"""(?P<stop>[.!?…]+["'”’)]*\s+|[。！？]+|\n+)|[,;:—]\s+|[，；：]""")
_ABBREVIATION = re.compile(r"\b(?:[A-Z]|Mr|Mrs|Ms|Dr|St|Prof|vs|e\.g|i\.e)$")
# Spoken alone, a shorter clause sounds clipped.
_MIN_CLAUSE = 12
_MAX_CLAUSE = 160
_MARKUP = re.compile(r"[*_#`~|]+")
CHARACTERS_PER_S = 15
"""Of ordinary speech."""


class Phrase(str):
    """Words to be spoken at once, even if their clause is not whole."""


class Clauses:
    """The pieces, joined, are exactly the text that was pushed."""

    def __init__(self) -> None:
        self._text = ""

    @property
    def rest(self) -> str:
        return self._text

    def push(self, text: str) -> list[str]:
        self._text += text
        clauses = []
        while end := self._first_end():
            clauses.append(self._text[:end])
            self._text = self._text[end:]
        return clauses

    def flush(self) -> list[str]:
        rest, self._text = self._text, ""
        return [rest] if rest else []

    def _first_end(self) -> int:
        for match in _BOUNDARY.finditer(self._text, 0, _MAX_CLAUSE):
            if not match["stop"]:
                if match.start() >= _MIN_CLAUSE:
                    return match.end()
            elif not (match[0][0] == "." and _ABBREVIATION.search(self._text, 0, match.start())):
                return match.end()
        if len(self._text) > _MAX_CLAUSE:
            return self._text.rfind(" ", 0, _MAX_CLAUSE) + 1 or _MAX_CLAUSE
        return 0


def speakable(clause: str, language: str) -> str:
    """With numbers as they are said, and without the Markdown that a voice would spell out."""
    return _MARKUP.sub(" ", spoken(clause) if language == "en" else clause).strip()
