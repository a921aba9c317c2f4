"""Splits speech into what it states and what it asks, with or without punctuation."""

from dataclasses import dataclass

from earmark.language import acts, grammar
from earmark.language.acts import Act
from earmark.language.grammar import Words
from earmark.language.lexicon import OPENERS
from earmark.models.words import Piece


@dataclass(frozen=True)
class Sentence:
    words: Words
    act: Act
    point: Words
    """Of a question, the words inside any request: "where I parked"."""

    @property
    def asks(self) -> bool:
        return self.act in acts.ASKING


def sentences(text: str, last: int | None = None) -> list[Sentence]:
    """A sentence that runs on into a question is cut where the question begins.

    With `last`, only so many characters at the end are read.
    """
    skipped = max(len(text) - last, 0) if last else 0
    found = []
    for words in punctuated(grammar.spoken_words(" " * skipped + text[skipped:])):
        for stretch in acts.stretches(words):
            said = _trimmed(stretch.words)
            if said or stretch.act != "statement":
                said = said or stretch.words
                found.append(Sentence(said, stretch.act, _trimmed(stretch.point) or said))
    return found


def punctuated(words: Words) -> list[list[Piece]]:
    split: list[list[Piece]] = [[]]
    for word in words:
        split[-1].append(word)
        if word.text[0] in ".!?;" and not word.text.startswith(".."):
            split.append([])
    return [sentence for sentence in split if sentence]


def _trimmed(words: Words) -> Words:
    """Without the "oh, well" in front and the punctuation or "and" behind."""
    lower = grammar.lowered(words)
    first = next(
        (i for i, word in enumerate(lower) if not (word in OPENERS or _is_mark(word))), len(words)
    )
    last = len(words)
    while last > first and (_is_mark(lower[last - 1]) or lower[last - 1] in ("and", "so")):
        last -= 1
    return words[first:last]


def _is_mark(word: str) -> bool:
    return not word.strip(".,!?;:-…")
