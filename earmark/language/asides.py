"""Words that belong to the talk, and not to what is told."""

from earmark.language import lexicon
from earmark.models.syntax import Word
from earmark.models.words import LITERAL

_FILLING_VERBS = ("know", "mean", "wait", "like")
_SET_PHRASES = (["by", "the", "way"], ["for", "the", "record"], ["in", "fact"], ["after", "all"])


def is_filler(word: Word) -> bool:
    if _says_how(word):
        return False
    taken_back = word.dep == "reparandum" and word.pos == "INTJ"
    if not (taken_back or word.dep in ("intj", "edit")) or LITERAL.fullmatch(word.text):
        return False
    return word.lower in _FILLING_VERBS or word.pos not in ("VERB", "PROPN", "NOUN", "NUM", "PUNCT")


def _says_how(word: Word) -> bool:
    """The "well" of "work is going well", which no comma sets off."""
    verb = word.head
    if word.lower != "well" or verb is None or verb.pos != "VERB" or word.index < verb.index:
        return False
    return all(w.pos != "PUNCT" for w in verb.subtree() if verb.index < w.index < word.index)


def is_aside(word: Word, verb: Word) -> bool:
    """Whether this dependent of `verb` can go, with all that hangs on it."""
    phrase = [each.lower for each in word.subtree() if each.pos != "PUNCT"]
    if word.dep == "cc":
        return word.pos != "ADP" and word.lower != "or" and not _joins_phrases(word, verb)
    if word.dep == "mark":
        return word.lower not in lexicon.CONDITIONS
    if word.pos == "ADV" and any(mark.index == word.index + 1 for mark in verb.having("mark")):
        return True  # "Simply because ...".
    if _says_how(word):
        return False
    if word.dep in ("advmod", "dep") and len(phrase) == 1 and word.lower in lexicon.ASIDES:
        return word.index <= verb.index + 1 or word.lower not in ("well", "so", "then")
    bare = not any(each.pos == "DET" for each in word.subtree())
    set_off = word.index < verb.index or any(w.text == "," for w in verb.children)
    addressed = word.dep == "npadvmod" and word.kind == "person" and bare and set_off
    return addressed or phrase in _SET_PHRASES or _is_lead_in(word, verb)


def _is_lead_in(word: Word, verb: Word) -> bool:
    """ "Good news" in "Good news, I passed"."""
    subjects = verb.having("nsubj", "nsubjpass")
    if not subjects or word.index >= subjects[-1].index or word.kind == "time":
        return False
    named = subjects[-1].pos == "PROPN" and word.index + 1 == subjects[-1].index
    if named and (word.child("poss") or subjects[-1].child("poss")):
        return False  # "My grandson Alfie" may be parsed as two phrases.
    described = subjects[-1].subtree()[0]
    if word.pos == "PROPN" and word in subjects and described.index == word.index + 1:
        return described.pos != "ADJ"  # "Norma next door".
    if word.lower == "be" and word.child("acomp") and len(word.subtree()) <= 4:
        return True  # "To be honest, ...".
    if word.pos == "ADV":
        return word.subtree()[0].lower == "not"  # "Not any more, I've sold it."
    if word.pos == "VERB":
        # "Believe it or not, ..." and "Like I said, ...", but not "If you go, ...".
        phrase = [each.lower for each in word.subtree()]
        bidden = word.tag == "VB" and not word.child("nsubj", "mark") and phrase[0] != "to"
        return bidden or (word.stem in lexicon.PRESENTING and phrase[0] in ("like", "as"))
    counted = any(each.pos == "NUM" for each in word.subtree())
    return word.pos in ("NOUN", "PROPN", "ADJ") and word.dep != "dobj" and not counted


def _joins_phrases(conjunction: Word, verb: Word) -> bool:
    """Whether "and" hangs on the verb only because the parser found no better place."""
    later = [word for word in verb.children if word.index > conjunction.index > verb.index]
    nouns = (w for w in verb.subtree() if w.dep == "conj" and w.pos in ("NOUN", "PROPN"))
    if any(noun.subtree()[0].index == conjunction.index + 1 for noun in nouns):
        return True
    return bool(later) and later[0].pos not in ("VERB", "AUX", "PUNCT", "INTJ")
