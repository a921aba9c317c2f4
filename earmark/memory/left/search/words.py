"""The content words of a text, in any script."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

import Stemmer

from earmark.memory.left.search.languages import language
from earmark.models.words import stem as english_stem

# Thai, Lao, Myanmar, Khmer, kana and Han are written without spaces.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
# `\w` leaves out the vowel signs of Hebrew, Arabic and the Indic scripts.
_SIGNS = "\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_RUN = re.compile(rf"([{_UNSPACED}]+)|(?:[^\W{_UNSPACED}]|[{_SIGNS}])+")
_SENTENCE_END = re.compile(r"(?:[.!?…]+(?=\s|$)|[。！？؟\n])[\"”’)\s]*")
_GOES_ON = re.compile(r"['’]s\b| \w")
_MID_SENTENCE = re.compile(r"\w [\"“']?$")


class ContentWord(NamedTuple):
    stem: str
    start: int
    end: int
    asked: bool
    """It stands in a question."""
    leads: bool
    """More words follow it directly, so if it is a name, that person is spoken of and not to."""
    proper: bool


def normalized(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


def content_words(text: str, code: str) -> list[ContentWord]:
    """Without spaces to go by, each character and each pair of characters counts as a word."""
    function_words = language(code).function_words
    stem = _stemmer(code)
    words = []
    for first, last, asked in sentences(text, code):
        for run in _RUN.finditer(text, first, last):
            start, end = run.span()
            if run[1]:
                spans = ((at, at + n) for n in (1, 2) for at in range(start, end - n + 1))
                words += [
                    ContentWord(text[a:b], a, b, asked, True, False)
                    for a, b in spans
                    if not function_words.issuperset(text[a:b])
                ]
            elif (lower := run[0].lower()) not in function_words:
                proper = run[0].istitle() and bool(_MID_SENTENCE.search(text, start - 3, start))
                leads = bool(_GOES_ON.match(text, end))
                words.append(ContentWord(stem(lower), start, end, asked, leads, proper))
    return words


def sentences(text: str, code: str) -> Iterator[tuple[int, int, bool]]:
    """The start and end of each sentence, and whether it is a question."""
    question = language(code).question
    start = 0
    for end in [*(match.end() for match in _SENTENCE_END.finditer(text)), len(text)]:
        if sentence := text[start:end].strip():
            marked = sentence.rstrip('"”’)!').endswith(("?", "؟"))
            yield start, end, marked or bool(question.search(sentence))
        start = end


def _stemmer(code: str) -> Callable[[str], str]:
    if code == "en":
        return english_stem
    try:
        stem: Callable[[str], str] = Stemmer.Stemmer(code, 0).stemWord
    except KeyError:
        return str
    return stem
