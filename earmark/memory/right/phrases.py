"""The words of a feeling's target and of its cause, from the parse."""

from collections.abc import Sequence

from earmark.language import lexicon
from earmark.language.writing import join, spelled
from earmark.models.syntax import Word
from earmark.models.words import stems

_BEFORE = ("poss", "case", "compound", "amod", "nummod", "nmod", "det")
_TIES = ("of", "with", "to", "from", "for", "at", "in")
_NOUNS = ("NOUN", "PROPN")
_REASONS = ("because", "when", "whenever", "that", "after", "since", "how")
_LONGEST = 8
_LIGHT = stems("be have do get go make")
_VAGUE = lexicon.EMPTY | stems("time day today moment part relationship life")
_VAGUE |= stems("love happiness joy feeling mind")


def around(word: Word, clause: Sequence[Word], own: bool = True) -> list[str]:
    """The phrase that `word` belongs to, and any joined to it by "and". None for a pronoun.

    Words that are not the speaker's `own` were said to them, so "your" becomes "my".
    """
    if word.pos in ("PRON", "DET", "PUNCT", "AUX", "ADP", "PART"):
        return []
    while (outer := _described(word)) and outer in clause:
        word = outer
    heads = [word]
    for head in heads:
        heads += [w for w in head.having("conj") if w in clause and w.pos in (*_NOUNS, word.pos)]
    found = [_phrase(head, clause) for head in heads]
    worded = (_worded(words, own) for words in found if any(map(_names_something, words)))
    return [phrase for phrase in worded if phrase]


def placed(word: Word, clause: Sequence[Word], indefinite: bool) -> Word:
    """The traffic, of "the traffic in this city". Without `indefinite`, not "a blast in Rome"."""
    link = word.head
    noun = link.head if link and word.dep == "pobj" and link.lower in ("in", "at") else None
    if noun not in clause or noun is None or noun.pos != "NOUN" or noun.stem in _VAGUE:
        return word
    articles = ("the", "a", "an") if indefinite else ("the",)
    pointed = any(child.lower in articles for child in noun.children)
    return noun if pointed and noun.kind != "time" else word


def reason(clause: Sequence[Word], text: str) -> str | None:
    """The end of "I'm sad that she left", or of "I'm mad at Tom for lying"."""
    for word in clause[2:-1]:
        blames = word.lower == "for" and any(w.tag == "VBG" for w in word.children)
        if blames or (word.lower in _REASONS and word.pos not in ("DET", "PRON")):
            return text[word.start : clause[-1].end]
    return None


def _described(word: Word) -> Word | None:
    """The noun that `word` only helps to pick out: Tom's "music", the "meeting" with Bob."""
    noun = word.head
    if word.dep == "pobj" and noun and noun.lower == "with" and _specifies(word):
        noun = noun.head
        if noun is None or (not noun.child("poss") and "the" not in map(_lower, noun.children)):
            return None
    elif word.dep not in ("compound", "amod", "poss"):
        return None
    return noun if noun and noun.pos in _NOUNS and noun.stem not in _VAGUE else None


def _lower(word: Word) -> str:
    return word.lower


def _names_something(word: Word) -> bool:
    activity = word.tag == "VBG" and word.stem not in _LIGHT
    return activity or (word.pos in (*_NOUNS, "ADJ", "VERB") and word.stem not in _VAGUE)


def _phrase(head: Word, clause: Sequence[Word]) -> list[Word]:
    core = _core(head)
    for child in head.children:
        if child.index < head.index:
            continue
        names = child.dep == "appos" and child.pos == "PROPN"
        if names or (head.pos == "VERB" and child.dep in ("dobj", "prt")):
            core += _core(child)
        elif child.lower in _TIES and (tied := child.child("pobj")) and _specifies(tied):
            core += [child, *_core(tied)]
    words = sorted((word for word in core if word in clause), key=lambda word: word.index)
    return words if len(words) <= _LONGEST else [w for w in words if w.index <= head.index]


def _core(head: Word) -> list[Word]:
    parts = [word for child in head.having(*_BEFORE) for word in child.subtree()]
    return [word for word in parts if word.index < head.index] + [head]


def _specifies(noun: Word) -> bool:
    """ "With Bob" tells which meeting. "At the moment" does not."""
    named = noun.pos == "PROPN" or noun.stem in lexicon.PEOPLE
    follows_of = noun.head is not None and noun.head.lower == "of"
    return noun.kind != "time" and noun.pos in _NOUNS and (named or follows_of)


def _worded(words: list[Word], own: bool) -> str | None:
    texts = [spelled(word) for word in words]
    opener = texts[0].lower()
    if words[0].pos != "PROPN":
        texts[0] = opener
    if opener in ("a", "an", "this", "that", "these", "those"):
        texts[0] = "the"
    elif opener in ("my", "our") and not own:
        return None
    elif opener == "your":
        if own:
            return None
        texts[0] = "my"
    return join(texts)
