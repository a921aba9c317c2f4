"""Where the parser's clauses begin and end at no pause, the speaker's own words are kept."""

from dataclasses import replace
from itertools import takewhile

from earmark.language import lexicon
from earmark.language.clauses import SUBJECTS, Clause
from earmark.models.syntax import Word

_LONGEST_SEQUEL = 12
_PICKING_OUT = ("the", "every")


def mended(clauses: list[Clause], words: list[Word]) -> list[Clause]:
    """`clauses` are in order. One that an earlier clause runs on into is no clause of its own."""
    found: list[Clause] = []
    taken: set[Word] = set()
    for clause in clauses:
        if clause.verb not in taken:
            sequel = _sequel(clause, words)
            taken.update(sequel)
            clause = replace(clause, words=[*clause.words, *sequel])
            found.append(_with_strays(clause, words))
    return found


def _sequel(clause: Clause, words: list[Word]) -> list[Word]:
    """ "I retired" of "we went to Rome the year I retired", if the sentence shows its pauses."""
    after = words[max(word.index for word in clause.words) + 1 :]
    sequel = list(takewhile(lambda word: word.pos != "PUNCT", after))
    if not sequel or len(sequel) == len(after) or sequel[_LONGEST_SEQUEL:]:
        return []
    first = sequel[0].lower
    joins = sequel[0].pos in ("CCONJ", "SCONJ") or first in lexicon.CONJUNCTIONS
    idle = all(word.pos == "INTJ" or word.lower in lexicon.ASIDES for word in sequel)
    asks = "?" in after[len(sequel)].text
    # A recogniser runs sentences together: "I live in Oslo I work at a bank."
    last = words[sequel[0].index - 1]
    described = last.pos == "NOUN" and any(w.lower in _PICKING_OUT for w in last.having("det"))
    opens = sequel[0].lower in lexicon.SUBJECTS | lexicon.OWN and not described
    return [] if joins or asks or opens or (idle and first != "well") else sequel


def _with_strays(clause: Clause, words: list[Word]) -> Clause:
    """Words in its midst that the parser tied to nothing are still part of what was said."""
    places = [word.index for word in clause.words]
    inside = words[min(places) : max(places)]
    left_out = set(inside) - set(clause.words)
    roots = (w for w in inside if w.head is None and not w.child(*SUBJECTS) and w.pos != "INTJ")
    strays = {w for root in roots if root is not clause.verb for w in root.subtree()}
    strays = strays if strays <= left_out else set()
    strays |= {word for word in left_out if _compares(word, clause, words)}
    if not strays:
        return clause
    return replace(clause, words=sorted([*clause.words, *strays], key=lambda word: word.index))


def _compares(word: Word, clause: Clause, words: list[Word]) -> bool:
    """The "like" of "he eats like a horse" is no filler, and no comma sets it off."""
    before, after = words[word.index - 1], words[word.index + 1]
    between = (
        before in clause.words and after in clause.words and "PUNCT" not in (before.pos, after.pos)
    )
    compared = after.pos in ("DET", "NOUN", "PROPN", "PRON") and before.pos != "AUX"
    return word.lower == "like" and between and compared
