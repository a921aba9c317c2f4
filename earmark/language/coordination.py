"""Cuts a clause that lists several things into one clause for each, where that is safe."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

from earmark.language import lexicon
from earmark.models.syntax import Word

if TYPE_CHECKING:
    from earmark.language.clauses import Clause

_OBJECTS = ("dobj", "pobj", "attr", "acomp", "oprd")


def one_for_each_object(clause: "Clause") -> Iterator["Clause"]:
    """ "I'm allergic to nuts and eggs" is two facts, since either can end without the other."""
    words = clause.words
    first = next((word for word in words if _may_head_a_list(word, clause)), None)
    joiner = "or" if clause.verb.child("neg") else "and"
    joins = [at for at, w in enumerate(words) if w.dep == "cc" and words[at - 1].pos != "NUM"]
    if first is None or [words[at].lower for at in joins] != [joiner]:
        yield clause
        return
    start, last = min(words.index(w) for w in first.subtree() if w in words), joins[0]
    runs = groupby(words[start:last], key=lambda word: word.text == ",")
    items = [*(list(run) for is_comma, run in runs if not is_comma), words[last + 1 :]]
    if len(items) > 1 and all(map(_is_bare_noun, items)) and not _share_a_word(items):
        yield from (replace(clause, words=words[:start] + item) for item in items)
    elif _are_parallel(words[start:last], words[last + 1 :]) or all(
        _has_circumstance(part, words[last - 1].text == ",")
        for part in (words[start:last], words[last + 1 :])
    ):
        # "I take aspirin in the morning, and insulin at night": the second shares the verb.
        yield replace(clause, words=words[: last - (words[last - 1].text == ",")])
        second = [word for word in words[last + 1 :] if word.lower != "then"]
        yield replace(clause, words=words[:start] + second)
    else:
        yield clause


def _may_head_a_list(word: Word, clause: "Clause") -> bool:
    link = word.head
    if word.dep not in _OBJECTS or link is None or word.kind == "time" or word.pos == "NUM":
        return False
    if word.dep == "acomp" and not word.child("conj"):
        return False
    if word.dep == "pobj":
        if link.lower in ("between", "with", "for", "of", "like") or link.head is None:
            return False
        link = link.head.head if link.head.dep == "acomp" else link.head
    # "My favourite is fish and chips" equates one thing with both.
    equates = word.dep in ("attr", "acomp", "oprd") and not _is_a_person(clause.subject)
    if equates or any(each.lower == "both" for each in word.children):
        return False
    return link is clause.verb and clause.tense != "past" and not word.child("acl", "relcl")


def _is_a_person(subject: Word | None) -> bool:
    """One left unsaid is the speaker."""
    if subject is None or subject.pos == "PROPN" or subject.lower in ("i", "he", "she"):
        return True
    return subject.stem in lexicon.PEOPLE and subject.tag != "NNS"


def _share_a_word(items: list[list[Word]]) -> bool:
    """ "A gardener and hiker", "her Folklore and Lover albums"."""
    first, last = items[0], items[-1]
    article = first[0].lower in ("a", "an") and last[0].pos == "NOUN" and last[-1].tag == "NN"
    described = last[-1].tag == "NNS" and last[0].dep == "compound" and first[-1].tag != "NNS"
    return (article and first[-1].dep == "attr") or (described and len(items) == 2)


def _is_bare_noun(words: list[Word]) -> bool:
    """One phrase, with nothing after its noun that the others of a list might share."""
    heads = [word for word in words if word.head not in words]
    if len(heads) != 1 or heads[0].dep not in (*_OBJECTS, "conj") or heads[0].kind == "time":
        return False
    named = heads[0].child("acl")
    return heads[0] is words[-1] or (named is not None and named.stem in ("call", "name"))


def _are_parallel(first: list[Word], second: list[Word]) -> bool:
    """ "10 mg of this and 5 mg of that": each has the same preposition, so they share none."""
    shapes = [
        [(w.lower if w.lower in lexicon.PREPOSITIONS else "") for w in words if w.pos != "PUNCT"]
        for words in (first, second)
    ]
    links = [[word for word in shape if word] for shape in shapes]
    whole = all(shape and not (shape[0] or shape[-1]) for shape in shapes)
    verbless = all(word.pos not in ("VERB", "AUX") for word in second)
    return whole and verbless and len(links[0]) == 1 and links[0] == links[1]


def _has_circumstance(words: list[Word], set_off: bool) -> bool:
    """A thing, and then its own when. If a comma sets the two things off, any detail will do."""
    thing = next((word for word in words if word.head not in words), None)
    if thing is None or thing.pos not in ("NOUN", "PROPN") or thing.kind == "time":
        return False
    later = [word for word in words if word.index > thing.index]
    is_someone = thing.stem in lexicon.BEINGS or thing.kind == "person"
    detailed = set_off and not is_someone and any(word.pos == "ADP" for word in later)
    dated = any(word.kind == "time" for word in later)
    return (dated or detailed) and all(word.pos != "VERB" for word in words)
