"""Whether a clause is a whole sentence that can be understood by itself."""

import re
from collections.abc import Collection, Sequence
from itertools import pairwise

from earmark.language import lexicon
from earmark.language.clauses import Clause
from earmark.models.syntax import Word
from earmark.text import word_set

_FINITE = ("VBZ", "VBP", "VBD", "MD")
_DEMONSTRATIVES = word_set("that this these those there here")
_POINTERS = lexicon.THIRD_PERSON | _DEMONSTRATIVES | word_set("it its hers theirs")
_STAND_INS = word_set("one ones some any both another")
_ALWAYS_OPEN = lexicon.CONJUNCTIONS - {"so", "though", "while"} | lexicon.OWN
_ALWAYS_OPEN |= word_set("a an the your their or if than very just quite i we n't")
_CONTENT = ("NOUN", "PROPN", "NUM", "ADJ", "VERB")
_PARTICIPLE = re.compile(r"(en|wn|orn|one)$")
_PLURAL = ("NNS", "NNPS")


def is_unfinished(words: Sequence[Word]) -> bool:
    """Whether the last word calls for more: "my pension book is in", "I went to the"."""
    last = next((word for word in reversed(words) if word.pos != "PUNCT"), None)
    if last is None or (last.text.isupper() and last.lower != "i"):
        return False
    if [word.lower for word in words[-3:] if word.pos != "PUNCT"][-2:] == ["now", "on"]:
        return False
    if last.lower == "am" and any(word.pos == "NUM" for word in words[-3:]):
        return False
    if last.lower in _ALWAYS_OPEN or last.stem == "be" or last.tag in ("MD", "POS"):
        return last.lower != "'s" or last.tag != "POS"
    verb = last.head
    if last.lower in lexicon.PREPOSITIONS - {"up", "out", "off", "over", "before", "inside"}:
        # "We moved in" has a particle, and "the firm that I work for" has its object in front.
        particle = last.dep == "prt" and verb is not None and verb.stem not in ("be", "live")
        ancestors = (verb, verb and verb.head)
        return not (particle or any(each and each.dep in ("relcl", "acl") for each in ancestors))
    return last.stem in ("have", "do") and last.pos == "AUX"


def is_whole(clause: Clause, resolved: Collection[Word]) -> bool:
    """`resolved` holds the pronouns whose referent is known."""
    words = clause.words
    spoken = [word.lower for word in words if word.pos != "PUNCT"]
    if is_unfinished(words) or not lexicon.SECOND_PERSON.isdisjoint(spoken) or _stumbles(words):
        return False
    unknown = [word for word in words if word not in resolved and points_outside(word, clause)]
    # In "they moved my flight" it does not matter who did.
    if any(w.lower != "they" or not _is_done_to_the_speaker(clause.verb) for w in unknown):
        return False
    said = [word for word in words if word not in clause.about]
    informs = any(
        w.pos in _CONTENT and (w.stem not in lexicon.EMPTY or w.child("poss")) for w in words
    )
    counts = any(word.pos == "NUM" for word in said)
    return (informs or counts or bool(resolved)) and len(words) > 1


def has_tense(clause: Clause) -> bool:
    """Unlike "nothing broken" and "me sitting there"."""
    helpers = [
        w for w in clause.words if w.dep in ("aux", "auxpass") and w.index < clause.verb.index
    ]
    if [word.lower for word in helpers if word.head is clause.verb][:1] == ["to"]:
        return False
    verbs = [*helpers, clause.verb]
    # The parser cannot be trusted to tell a past tense from a participle, but "broken" shows it.
    tagged = (word for word in verbs if word.tag in (*_FINITE, "VB", "VBN"))
    return any(
        word.tag not in ("VBD", "VBN") or not _PARTICIPLE.search(word.lower) for word in tagged
    )


def points_outside(word: Word, clause: Clause) -> bool:
    """Whether it stands for something that the clause does not name."""
    head = word.head
    if head is None or word.pos == "PROPN" or word.text == "IT" or word.kind == "time":
        return False
    if word.lower in _STAND_INS and word.dep in ("dobj", "pobj", "nsubj"):
        is_an_hour = head.lower in ("at", "till", "until", "past", "to")
        return not (is_an_hour or word.child("prep"))
    if word.lower not in _POINTERS or word.dep in ("expl", "mark"):
        return False
    if word.lower in _DEMONSTRATIVES:
        relative = word.lower == "that" and (word.tag == "WDT" or head.dep == "relcl")
        return not (relative or head.stem in ("day", "week", "month", "year"))
    if word.lower == "it" and word.dep != "nsubj" and head.child("ccomp", "xcomp", "advcl"):
        return False  # "I love it when it snows".
    # In "Maya walks her dog" the clause explains itself.
    nouns = [w for w in clause.words if w.index < word.index and w.pos in ("NOUN", "PROPN")]
    if word.tag != "PRP$" and word.dep != "nsubj":
        nouns = [noun for noun in nouns if noun not in clause.about]
    plural = [noun for noun in nouns if noun.tag in _PLURAL or noun.child("conj")]
    if word.lower in ("they", "them", "their", "theirs"):
        return not (plural or any(noun.dep == "dobj" for noun in nouns))
    if word.lower in ("it", "its"):
        return all(noun.kind == "time" or noun in plural for noun in nouns)
    return not any(noun.pos == "PROPN" or noun.stem in lexicon.BEINGS for noun in nouns)


def _is_done_to_the_speaker(verb: Word) -> bool:
    things = [w for thing in verb.having("dobj", "ccomp") for w in (thing, *thing.children)]
    marks = ("me", "my", "our", "the") if verb.stem in lexicon.HANDLING else ("me", "my", "our")
    return verb.tag in ("VBD", "VBN") and any(word.lower in marks for word in things)


def _stumbles(words: Sequence[Word]) -> bool:
    """Whether a false start is left in it."""
    subjects = [word for word in words if word.lower in ("i", "we") and word.tag == "PRP"]
    astray = any(not word.dep.startswith(("nsubj", "conj")) for word in subjects)
    shared = len({word.head for word in subjects}) < len(subjects)
    spoken = [word.lower for word in words if word.pos != "PUNCT"]
    pairs = [pair for pair in pairwise(spoken) if not lexicon.FUNCTION_WORDS.isdisjoint(pair)]
    again = any(a == b and a != "had" for a, b in pairs) or _repeats_nearby(pairs)
    # A second verb with a subject of its own, and nothing to join it to the first.
    run_on = any(
        word.dep in ("parataxis", "reparandum") and word.pos in ("VERB", "AUX", "PRON")
        for word in words
    )
    return astray or shared or again or run_on


def _repeats_nearby(pairs: list[tuple[str, str]]) -> bool:
    return any(pair in pairs[at + 2 : at + 4] for at, pair in enumerate(pairs))
