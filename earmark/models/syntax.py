"""An English tagger and dependency parser for transcripts, with or without punctuation.

Tags and labels are those of spaCy's English models, plus `reparandum` for words that the speaker
took back and `edit` for the "no, I mean" between. training/facts trains it.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from earmark.models.arrays import Floats
from earmark.models.borrowed import Borrowed
from earmark.models.hub import ModelCache
from earmark.models.question_head import QuestionHead
from earmark.models.recent import Recent
from earmark.models.relations import Relations
from earmark.models.runtime import open_session
from earmark.models.word_states import WordStates
from earmark.models.words import Piece, split_words, stem

_HEAD = Path(__file__).parent / "heads" / "syntax.onnx"
_FIELDS = ["tag", "pos", "kind", "dep"]
# The longest input that the head was trained on.
_WINDOW = 56
_CACHED_TEXTS = 512
# In speech with no punctuation, a head less likely than this is worse than none.
_PLAUSIBLE = 0.02
_COMPLEMENTS = {"ADP": "pobj", "VERB": "dobj", "AUX": "attr"}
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
    sureness: float = 1.0
    """The probability that the parser gave to `head`."""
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


class _Token(NamedTuple):
    """What the parser made of a word, without the word. A root is its own `head`."""

    tag: str
    pos: str
    kind: str
    dep: str
    sureness: float
    head: int


class Syntax(Protocol):
    """Safe to share between threads. Each call gives new words, which the caller may change."""

    relations: Relations
    borrowed: Borrowed
    states: WordStates
    questions: QuestionHead

    def parse(self, text: str) -> list[Word]:
        """The words of `text` without "um" and "uh". Each sentence has a word with no head."""

    def parse_pieces(self, pieces: Sequence[Piece]) -> list[Word]: ...


class Parser:
    def __init__(self, cache: ModelCache) -> None:
        self.states = WordStates(cache)
        self.relations = Relations(self.states)
        self.borrowed = Borrowed(self.states)
        self.questions = QuestionHead()
        self._session = open_session(_HEAD)
        self._labels = json.loads(self._session.get_modelmeta().custom_metadata_map["labels"])
        self._recent: Recent[list[_Token]] = Recent(_CACHED_TEXTS)

    def parse(self, text: str) -> list[Word]:
        return self.parse_pieces(without_hesitations(split_words(text)))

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
            Word(p.text, p.start, p.end, offset + at, stem(p.text), *t[:-1])
            for at, (p, t) in enumerate(zip(pieces, tokens, strict=True))
        ]
        for word, token in zip(words, tokens, strict=True):
            if words[token.head] is word:
                word.dep = "ROOT"
            else:
                word.head = words[token.head]
                word.head.children.append(word)
            if word.lower == "'s" and word.pos in ("AUX", "VERB"):
                word.stem = "be"
        return words

    def _analyse(self, texts: list[str]) -> list[_Token]:
        arcs, *scores = self._session.run(["arcs", *_FIELDS], {"states": self.states(texts)[None]})
        labels = [
            [self._labels[name][best] for best in score[0].argmax(-1)]
            for name, score in zip(_FIELDS, scores, strict=True)
        ]
        chances = np.exp(arcs[0] - arcs[0].max(-1, keepdims=True))
        chances /= chances.sum(-1, keepdims=True)
        heads = _tree(arcs[0])
        _attach_fragments(heads, chances, labels[1])
        sureness = chances[range(len(heads)), heads].tolist()
        _reconcile(heads, *labels)
        return [_Token(*fields) for fields in zip(*labels, sureness, heads, strict=True)]


def _tree(arcs: Floats) -> list[int]:
    """Each word's best head, with every cycle broken where that costs least."""
    heads: list[int] = arcs.argmax(-1).tolist()
    for start in range(len(heads)):
        path = _ancestors(heads, start)
        cycle = path[path.index(heads[path[-1]]) :]
        root = min(cycle, key=lambda word: arcs[word, heads[word]] - arcs[word, word])
        heads[root] = root
    return heads


def _ancestors(heads: list[int], word: int) -> list[int]:
    path = [word]
    while heads[path[-1]] not in path:
        path.append(heads[path[-1]])
    return path


def _attach_fragments(heads: list[int], chances: Floats, parts: list[str]) -> None:
    """A phrase with no verb, and no mark before it, is no sentence: it takes its next best head."""
    for root in range(1, len(heads)):
        if heads[root] != root or parts[root] in ("VERB", "AUX", "INTJ", "PUNCT"):
            continue
        first = next(at for at in range(len(heads)) if _ancestors(heads, at)[-1] == root)
        if first and parts[first - 1] not in ("PUNCT", "INTJ"):
            best = int(chances[root, :first].argmax())
            if "PUNCT" in parts or chances[root, best] >= _PLAUSIBLE:
                heads[root] = best


def _reconcile(
    heads: list[int], tags: list[str], parts: list[str], _: list[str], deps: list[str]
) -> None:
    """Each choice is made by itself, so two readings of one sentence can end up mixed."""
    for word, head in enumerate(heads):
        above = heads[head]
        if deps[word] == "ROOT" and head != word:
            deps[word] = _COMPLEMENTS.get(parts[head], "dep")
        # An auxiliary has no dependents, and a subject belongs to a verb, not to its complement.
        helps = deps[head] in ("aux", "auxpass")
        completes = deps[word].startswith("nsubj") and deps[head] in ("acomp", "attr")
        if (helps or (completes and word < above)) and above not in (head, word):
            heads[word] = above
        # A clause with a tense and a subject of its own is nobody's object.
        is_clause = tags[word] in ("VBP", "VBZ", "VBD") and (word, "nsubj") in zip(
            heads, deps, strict=True
        )
        if is_clause and deps[word] in _COMPLEMENTS.values():
            deps[word] = "conj"
        # A bare noun that is joined to a verb with no object is a verb: "and work at Fiat".
        after = [at > word for at, each in enumerate(heads) if each == word]
        has_object = (head, "dobj") in zip(heads, deps, strict=True)
        joined = (deps[word], parts[word]) == ("conj", "NOUN") and tags[head] in ("VBP", "VBZ")
        if joined and after and all(after) and not has_object:
            parts[word], tags[word] = "VERB", tags[head]


def without_hesitations(pieces: Sequence[Piece]) -> list[Piece]:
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
