"""An English tagger and dependency parser for transcripts, with or without punctuation.

Tags and labels are those of spaCy's English models, plus `reparandum` for words that the speaker
took back and `edit` for the "no, I mean" between. training/facts trains it.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import Protocol

from earmark.models.hub import ModelCache
from earmark.models.recent import Recent
from earmark.models.runtime import open_session
from earmark.models.syntax_mends import Token, mend, plainer_words, tree
from earmark.models.word_states import WordStates
from earmark.models.words import Piece, split_words, stem

_HEAD = Path(__file__).parent / "heads" / "syntax.onnx"
_FIELDS = ["tag", "pos", "kind", "dep"]
# The longest input that the head was trained on.
_WINDOW = 56
_CACHED_TEXTS = 512
_HESITATIONS = {"um", "umm", "uh", "uhh", "uhm", "er", "erm", "ehm", "hmm", "hm", "mm", "mmm", "ah"}


@dataclass(eq=False)
class Word:
    text: str
    start: int
    end: int
    index: int
    stem: str
    tag: str
    """Penn Treebank: NNP, VBD, WRB..."""
    pos: str
    """Universal: PROPN, VERB, ADP..."""
    kind: str
    """person, place, org, time, name (any other name), or empty."""
    dep: str
    head: "Word | None" = field(default=None, repr=False)
    """None for the root of a sentence."""
    children: list["Word"] = field(default_factory=list, repr=False)
    lower: str = field(init=False, repr=False)

    def __post_init__(self) -> None:
        self.lower = self.text.lower()

    def having(self, *deps: str) -> list["Word"]:
        return [child for child in self.children if child.dep in deps]

    def child(self, *deps: str) -> "Word | None":
        for child in self.children:
            if child.dep in deps:
                return child
        return None

    def subtree(self) -> list["Word"]:
        """This word and all that depend on it, in order."""
        words = [self]
        for word in words:
            words += word.children
        return sorted(words, key=attrgetter("index"))


class Syntax(Protocol):
    """Safe to share between threads. Each call gives new words, which the caller may change."""

    def parse(self, text: str) -> list[Word]:
        """The words of `text` without "um" and "uh". Each sentence has a word with no head."""

    def parse_pieces(self, pieces: Sequence[Piece]) -> list[Word]: ...


class Parser:
    def __init__(self, cache: ModelCache) -> None:
        self.states = WordStates(cache)
        self._session = open_session(_HEAD)
        self._labels = json.loads(self._session.get_modelmeta().custom_metadata_map["labels"])
        self._recent: Recent[list[Token]] = Recent(_CACHED_TEXTS)

    def parse(self, text: str) -> list[Word]:
        return self.parse_pieces(_without_hesitations(split_words(text)))

    def parse_pieces(self, pieces: Sequence[Piece]) -> list[Word]:
        words: list[Word] = []
        while len(words) < len(pieces):
            words += self._next_sentences(pieces[len(words) : len(words) + _WINDOW + 1], len(words))
        return words

    def _next_sentences(self, pieces: Sequence[Piece], offset: int) -> list[Word]:
        """As many whole sentences as fit in the window."""
        if len(pieces) <= _WINDOW:
            return self._run(pieces, offset)
        stops = [i for i, piece in enumerate(pieces[:_WINDOW]) if piece.text[0] in ".!?"]
        if stops:
            return self._run(pieces[: stops[-1] + 1], offset)
        words = self._run(pieces[:_WINDOW], offset)
        starts = [word.subtree()[0].index - offset for word in words if word.head is None]
        starts += [word.index - offset for word in words if word.dep == "cc" and not starts[1:]]
        cut = max(starts)
        return self._run(pieces[:cut], offset) if cut >= _WINDOW // 4 else words

    def _run(self, pieces: Sequence[Piece], offset: int) -> list[Word]:
        texts = [piece.text for piece in pieces]
        tokens = self._recent.get(" ".join(texts), lambda: self._analyse(texts))
        words = [
            Word(p.text, p.start, p.end, offset + at, stem(p.text), t.tag, t.pos, t.kind, t.dep)
            for at, (p, t) in enumerate(zip(pieces, tokens, strict=True))
        ]
        for word, token in zip(words, tokens, strict=True):
            if words[token.head] is word:
                word.dep = "ROOT"
            else:
                word.head = words[token.head]
                word.head.children.append(word)
                word.dep = "dep" if word.dep == "ROOT" else word.dep
            if word.lower == "'s" and word.pos in ("AUX", "VERB"):
                word.stem = "be"
        for word in words:
            _mend_coordination(word)
        return words

    def _analyse(self, texts: list[str]) -> list[Token]:
        lower, tokens = [text.lower() for text in texts], self._tokens(texts)
        if plainer := plainer_words(lower, tokens):
            tokens = self._tokens([plainer.get(at, text) for at, text in enumerate(texts)])
        mend(lower, tokens)
        return tokens

    def _tokens(self, texts: list[str]) -> list[Token]:
        arcs, *scores = self._session.run(["arcs", *_FIELDS], {"states": self.states(texts)[None]})
        labels = [
            [self._labels[name][best] for best in score[0].argmax(-1)]
            for name, score in zip(_FIELDS, scores, strict=True)
        ]
        return [Token(*fields) for fields in zip(*labels, tree(arcs[0]), strict=True)]


def _mend_coordination(word: Word) -> None:
    """In "I live here and work at Fiat", a bare noun joined to a verb is a verb too."""
    verb = word.head
    if word.dep != "conj" or word.pos != "NOUN" or verb is None or verb.pos not in ("VERB", "AUX"):
        return
    if word.children and all(child.index > word.index for child in word.children):
        word.pos, word.tag = "VERB", "VBZ" if word.tag == "NNS" else "VBP"


def _without_hesitations(pieces: Sequence[Piece]) -> list[Piece]:
    kept: list[Piece] = []
    hesitating = False
    for piece in pieces:
        if piece.text.lower() in _HESITATIONS and piece.text not in ("ER", "mm"):
            hesitating = True
            if kept and kept[-1].text in (",", "...", "…"):
                kept.pop()
        elif not (hesitating and piece.text in (",", "...", "…")):
            hesitating = False
            kept.append(piece)
    return kept
