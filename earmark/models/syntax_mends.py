"""Turns the parser's scores into a tree, and mends the slips that it is known to make."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from earmark.models.words import stem, stems

_VERBS = ("VERB", "AUX")
_FINITE = ("VBZ", "VBP", "VBD", "MD")
_NOUNS = ("NOUN", "PROPN")
_SUBJECT_PRONOUNS = ("i", "we", "he", "she", "they")
_NEVER_POSSESSORS = ("it", "he", "she", "that", "what", "there", "let", "who", "here", "where")
_REACHING = ("rang", "phoned", "texted", "emailed")
_GOING = stems("go move switch change")
_HELPING = stems("be have do get")
_NEED_AN_OBJECT = stems("need want take use buy like love hate")


@dataclass
class Token:
    """What the parser made of a word, without the word. A root is its own `head`."""

    tag: str
    pos: str
    kind: str
    dep: str
    head: int


def tree(arcs: NDArray[np.float32]) -> list[int]:
    """Each word's best head, with every cycle broken where that costs least."""
    heads: list[int] = arcs.argmax(-1).tolist()
    for start in range(len(heads)):
        path = [start]
        while heads[path[-1]] not in path:
            path.append(heads[path[-1]])
        cycle = path[path.index(heads[path[-1]]) :]
        root = min(cycle, key=lambda word: arcs[word, heads[word]] - arcs[word, word])
        heads[root] = root
    for word, head in enumerate(heads[:-1]):
        # No sentence starts in the middle of a phrase: "down to 82 kilos".
        if head == word and word and heads[word + 1] == word - 1 and word not in heads[:word]:
            heads[word] = word + 1
    return heads


def plainer_words(lower: Sequence[str], tokens: Sequence[Token]) -> dict[int, str]:
    """Words that were misread, each with a stand-in that can be read only one way."""
    found = {}
    for at, token in enumerate(tokens[1:], 1):
        if lower[at] == "'s" and (verb := _contracted_verb(lower, tokens, at)):
            found[at] = verb
        elif lower[at] in _REACHING and token.pos in _NOUNS and tokens[at - 1].pos == "NOUN":
            found[at] = "arrived"
        elif lower[at] == "actually" and token.dep == "edit" and tokens[at - 1].pos == "AUX":
            found[at] = "really"
        elif lower[at] == "like" and token.pos == "INTJ" and _is_liking(lower, tokens, at):
            found[at] = "enjoy"
        elif token.dep == "compound" and _is_the_only_verb(lower, tokens, at):
            found[at] = "wants"
        elif token.tag == "NNS" and token.dep == "appos" and _follows_a_name(lower, tokens, at):
            found[at] = "resides"
        elif token.tag == "VBZ" and token.dep == "ccomp" and tokens[at - 1].pos == "NOUN":
            # "He needs the ear drops".
            between = tokens[token.head + 1 : at]
            phrase = between and all(each.pos not in (*_VERBS, "PUNCT") for each in between)
            if phrase and stem(lower[token.head]) in _NEED_AN_OBJECT and len(between) < 4:
                found[at] = "things"
    return found


def mend(lower: Sequence[str], tokens: Sequence[Token]) -> None:
    for at, token in enumerate(tokens):
        if token.dep in ("aux", "auxpass"):
            _free_auxiliary(lower, tokens, at)
        if token.dep in ("aux", "auxpass") and stem(lower[at]) == "be":
            _promote_copula(tokens, at)
        if lower[at] in _SUBJECT_PRONOUNS and not token.dep.startswith("nsubj"):
            _reclaim_subject(tokens, at)
        if token.dep == "npadvmod" and at and lower[at - 1] in ("my", "our"):
            _reclaim_named_subject(tokens, at)
        said = tokens[token.head]
        if token.dep == "nsubj" and said.pos in _NOUNS and said.tag in _FINITE:
            said.pos = "VERB"  # Its two taggers disagree, and it has a subject.
        if token.dep == "nsubj" and said.tag == "NNS" and token.head == at + 1 == said.head:
            said.pos, said.tag = "VERB", "VBZ"  # "Our flight leaves at seven".
        if token.dep.startswith("nsubj") and said.dep == "acomp" and at < said.head < token.head:
            token.head, token.dep = said.head, "nsubj"
    for at, token in enumerate(tokens):
        if token.head == at and _is_last(tokens, at):
            _attach_last_word(lower, tokens, at)
        if token.head == at and token.pos not in _VERBS:
            _attach_fragment(lower, tokens, at)


def _is_liking(lower: Sequence[str], tokens: Sequence[Token], at: int) -> bool:
    """ "I like cycling", unlike "I like fell over"."""
    ahead = tokens[at + 1 : at + 4]
    no_other_verb = ahead and not any(t.tag in (*_FINITE, "VB", "VBN", ",") for t in ahead)
    return lower[at - 1] in ("i", "we") and bool(no_other_verb)


def _is_the_only_verb(lower: Sequence[str], tokens: Sequence[Token], at: int) -> bool:
    """ "My son adores trains" has no other."""
    after_subject = at == 2 and lower[0] in ("my", "our") and lower[at].endswith("s")
    return after_subject and not any(token.pos in _VERBS for token in tokens)


def _follows_a_name(lower: Sequence[str], tokens: Sequence[Token], at: int) -> bool:
    """ "My son Max studies in Leeds"."""
    named = at > 2 and lower[at - 3] in ("my", "our") and tokens[at - 1].pos == "PROPN"
    return named and any(t.head == at and t.dep == "prep" for t in tokens[at + 1 : at + 2])


def _free_auxiliary(lower: Sequence[str], tokens: Sequence[Token], at: int) -> None:
    """With no full stop, the subject of "I'm engaged" is hung on the auxiliary."""
    helper = tokens[at]
    old, verb = helper.head, tokens[helper.head]
    if old <= at:
        return
    if helper.pos == "VERB" and helper.tag in ("VBP", "VBZ") and stem(lower[at]) not in _HELPING:
        # It is no auxiliary: "I teach singing", "I eat gluten".
        for token in tokens[:at]:
            token.head = at if token.head == old else token.head
        helper.head, helper.dep = at if verb.head == old else verb.head, verb.dep
        verb.head, verb.dep, verb.pos, verb.tag = at, "dobj", "NOUN", "NN"
    elif any(token.head == at and token.dep.startswith("nsubj") for token in tokens):
        for token in tokens:
            token.head = old if token.head == at else token.head


def _is_last(tokens: Sequence[Token], at: int) -> bool:
    return at > 1 and all(token.pos == "PUNCT" for token in tokens[at + 1 : at + 2])


def _attach_last_word(lower: Sequence[str], tokens: Sequence[Token], at: int) -> None:
    """One word is no sentence: "a job | fair", "changed it | to marigold"."""
    word, before = tokens[at], tokens[at - 1]
    if lower[at - 1] == "to" and before.head == at and not _under(tokens, at - 2, at):
        verb = next((n for n in reversed(range(at - 1)) if tokens[n].pos == "VERB"), None)
        leads_there = before.pos == "ADP" or stem(lower[at - 2]) in _GOING
        if verb is not None and not _under(tokens, verb, at) and leads_there:
            before.head, before.dep, before.pos = verb, "prep", "ADP"
            word.head, word.dep = at - 1, "pobj"
            if word.pos in _VERBS:
                word.pos, word.tag = "NOUN", "NN"
    elif before.pos in _NOUNS and before.kind != "time" and not _under(tokens, at - 1, at):
        ends_an_address = before.pos == "PROPN" and lower[at] == "close"
        if word.pos in ("ADJ", "NOUN") or ends_an_address:
            word.head, word.dep, word.pos, word.tag = at - 1, "appos", before.pos, before.tag


def _contracted_verb(lower: Sequence[str], tokens: Sequence[Token], at: int) -> str | None:
    """ "Is" or "has", where "Lotte's allergic" was taken for a possessive."""
    possessive = tokens[at].dep == "case" or tokens[at - 1].dep == "poss"
    rest = [n for n in range(at + 1, len(lower)) if tokens[n].pos not in ("ADV", "INTJ")]
    if not possessive or lower[at - 1] in _NEVER_POSSESSORS or not rest:
        return None
    start = at - 1
    while start and (
        tokens[start - 1].pos in (*_NOUNS, "ADJ", "DET")
        or tokens[start - 1].dep in ("poss", "case")
    ):
        start -= 1
    following = tokens[rest[0]]
    if following.pos == "PUNCT" or (start and tokens[start - 1].pos in ("ADP", "VERB")):
        return None  # "I'm at Maya's on Friday".
    if lower[rest[0]] in ("been", "got"):
        return "has"
    end = next((n for n in rest if tokens[n].pos in ("PUNCT", "CCONJ")), len(lower))
    has_verb = any(each.tag in _FINITE for each in tokens[at + 1 : end])
    phrase = (tokens[n] for n in rest if tokens[n].tag != "JJ")
    thing = next((token for token in phrase if token.pos not in ("ADJ", "NUM")), None)
    dated = following.kind == "time" and following.pos == "PROPN" and thing is following
    dated = dated and not any(tokens[n].pos == "NOUN" and not tokens[n].kind for n in rest)
    is_verb = (
        lower[at - 1] == "name"
        or thing is None
        or (thing.pos not in _NOUNS and not (has_verb and thing.tag in ("VBG", "VBN", *_FINITE)))
        or (not has_verb and (following.pos == "NUM" or dated or rest[0] > at + 1))
    )
    return "is" if is_verb else None


def _promote_copula(tokens: Sequence[Token], at: int) -> None:
    """In "I'm not keen" the adjective hangs on the verb, not the verb on the adjective."""
    old = tokens[at].head
    said = tokens[old]
    if old <= at or said.pos not in ("ADJ", "NUM", *_NOUNS):
        return
    for number, token in enumerate(tokens[:old]):
        if token.head == old and (number < at or token.dep == "neg"):
            token.head, token.dep = at, token.dep.replace("nsubjpass", "nsubj")
    tokens[at].head, tokens[at].dep = at if said.head == old else said.head, said.dep
    said.head, said.dep = at, "acomp" if said.pos == "ADJ" else "attr"


def _reclaim_subject(tokens: Sequence[Token], at: int) -> None:
    if at + 1 == len(tokens) or tokens[at + 1].tag not in _FINITE:
        return
    verb = tokens[at + 1].head if tokens[at + 1].dep in ("aux", "auxpass") else at + 1
    taken = any(token.head == verb and token.dep.startswith("nsubj") for token in tokens)
    if not taken and tokens[at].dep not in ("edit", "intj") and not _under(tokens, verb, at):
        tokens[at].head, tokens[at].dep = verb, "nsubj"


def _reclaim_named_subject(tokens: Sequence[Token], at: int) -> None:
    """In "my brother Dan lives in Cork, he's a plumber" the brother is hung on the second verb."""
    verb = next((n for n in range(at, len(tokens)) if not _under(tokens, n, at)), None)
    if verb is None or tokens[verb].tag not in _FINITE or tokens[verb].head != tokens[at].head:
        return
    if not any(token.head == verb and token.dep.startswith("nsubj") for token in tokens):
        tokens[at].head, tokens[at].dep = verb, "nsubj"


def _attach_fragment(lower: Sequence[str], tokens: Sequence[Token], root: int) -> None:
    """A phrase with no verb completes what is left open before it: "expires in | May 2027"."""
    inside = [at for at in range(len(tokens)) if _under(tokens, at, root)]
    before = [at for at in range(inside[0]) if tokens[at].pos not in ("ADV", "PART")]
    if not before or any(tokens[at].tag in _FINITE for at in inside):
        return
    head = before[-1]
    if any(token.head == head and token.dep in ("pobj", "dobj", "attr") for token in tokens):
        return
    if tokens[head].pos == "ADP":
        dep = "pobj"
    elif tokens[head].pos in _VERBS:
        dep = "attr" if tokens[head].pos == "AUX" else "dobj"
    elif lower[head] in ("half", "quarter"):
        dep = "prep"
    else:
        return
    tokens[root].head, tokens[root].dep = head, dep


def _under(tokens: Sequence[Token], at: int, ancestor: int) -> bool:
    while at != ancestor and tokens[at].head != at:
        at = tokens[at].head
    return at == ancestor
