"""Cuts a slow model's text so that speech starts soon, and never runs dry inside a sentence.

A whole sentence sounds best, and can be checked best. So after the first clause, part of one is
let out only when the voice is about to fall silent.
"""

import math
import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from earmark.language import lexicon
from earmark.pipeline.reply.clauses import Clauses
from earmark.text import bare_words

_ENDS_A_SENTENCE = re.compile(r"""[.!?…]["'”’)]*\s*$|\n$""")
_WORD = re.compile(r"\S+")
_FIRST_WAIT_S = 0.5
# The time to check a phrase and synthesise it, and how much sooner a good place is looked for.
_NOTICE_S, _CHOOSING_S = 0.6, 0.3
# Piper at its briskest, and the time that it takes to make a character beside the model.
_CHARACTERS_PER_S, _MAKING_S = 18, 0.005
_FEWEST_WORDS = 3
# The first phrase must last until the model has written a second.
_SHORTEST_OPENING = 14


def ends_a_sentence(text: str) -> bool:
    return bool(_ENDS_A_SENTENCE.search(text))


class Pacer:
    """The pieces, joined, are exactly the text that was pushed."""

    def __init__(self, clock: Callable[[], float], speed: float | None) -> None:
        """`speed` is the voice's. With no voice there is no hurry."""
        self._clock, self._speed = clock, speed
        self._clauses, self._held = Clauses(), ""
        self._silent_at = clock() + _FIRST_WAIT_S + _NOTICE_S + _CHOOSING_S
        self._begun = self._in_a_sentence = False

    def push(self, text: str) -> Iterator[str]:
        clauses = self._clauses.push(text)
        # These marks come a token before the space that would show the sentence to be whole.
        for clause in clauses + (self._clauses.flush() if text.endswith(("!", "?")) else []):
            self._held += clause
            if ends_a_sentence(clause) or not self._begun:
                yield self._take(len(self._held))
        needed = _NOTICE_S + _MAKING_S * len(self._text) * self._begun
        left = self._silent_at - self._clock() - needed if self._speed else math.inf
        if left <= _CHOOSING_S and (cut := self._cut(anywhere=left <= 0)):
            yield self._take(cut)

    def flush(self) -> str:
        return self._take(len(self._text))

    def speaking(self, piece: str) -> None:
        """Tells it that a piece was not dropped."""
        lasts = len(piece) / _CHARACTERS_PER_S / (self._speed or 1)
        now = self._clock()
        self._silent_at = lasts + (max(self._silent_at, now) if self._begun else now)
        self._begun = True

    @property
    def _text(self) -> str:
        return self._held + self._clauses.rest

    def _take(self, end: int) -> str:
        text, self._held, self._clauses = self._text, "", Clauses()
        self._held = "".join(self._clauses.push(text[end:]))
        self._in_a_sentence = not ends_a_sentence(text[:end])
        return text[:end]

    def _cut(self, *, anywhere: bool) -> int:
        """After the last whole clause, or else before the last word that opens a phrase."""
        if self._held:
            return len(self._held)
        words = list(_WORD.finditer(self._text))
        if not self._in_a_sentence and _may_claim(bare_words(self._text)):
            return 0  # It may yet be dropped, and half of it would be left hanging.
        # Two words are better than a silence in the middle of a sentence.
        fewest = _FEWEST_WORDS - (anywhere and self._in_a_sentence)
        places = [
            after.start()
            for before, after in pairwise(words[fewest - 1 :])
            if not _is_minor(before[0]) and (anywhere or _is_minor(after[0]))
        ]
        last = max(places, default=0)
        return last if self._begun or last >= _SHORTEST_OPENING else 0


def _may_claim(words: list[str]) -> bool:
    """Of the start of a sentence. A question or a piece of advice says nothing of the user."""
    if "your" not in words and not (lexicon.WH | lexicon.AUXILIARIES).isdisjoint(words[:1]):
        return False
    return any(
        word in lexicon.SECOND_PERSON and after not in lexicon.MODALS
        for word, after in pairwise([*words, ""])
    )


def _is_minor(word: str) -> bool:
    return word.lower() in lexicon.FUNCTION_WORDS
