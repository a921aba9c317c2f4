"""Works out whom "she", "it" and "there" stand for, from what was said just before."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from earmark.language import lexicon
from earmark.language.clauses import SUBJECTS
from earmark.language.writing import join, spelled
from earmark.models.relations import MAX_WORDS
from earmark.models.syntax import Syntax, Word
from earmark.models.words import stems

_WANTS = {
    **dict.fromkeys(["she", "her"], "female"),
    **dict.fromkeys(["he", "him", "his"], "male"),
    **dict.fromkeys(["they", "them", "their"], "plural"),
    **dict.fromkeys(["it", "its"], "thing"),
    "there": "place",
}
PERSONAL = frozenset(word for word, sort in _WANTS.items() if sort in ("female", "male"))
_ACQUIRING = stems("have get buy adopt book own rescue start drive")
_TRADE_ENDINGS = ("er", "or", "ist", "ian", "ant", "man")
_NOUN_PARTS = ("poss", "case", "compound", "amod", "nummod", "nmod", "det")
_WORDS_READ, _WORDS_AFTER, _NAME_WITHIN = 60, 12, 3
# Between these, the head is wrong half of the time, unless the grammar says the same.
_LIKELY, _SURE = 0.3, 0.75
_LEAST_LEFT = 0.05


@dataclass(frozen=True)
class Passage:
    words: list[Word]
    own: bool
    """Whether the present speaker said it. In anyone else's words "your" is their "my"."""


def is_pronoun(word: Word) -> bool:
    return word.lower in _WANTS and word.dep != "expl"


def sort_of(pronoun: Word) -> str:
    """female, male, plural, thing or place. Those plurals that are alive are also "people"."""
    return _WANTS[pronoun.lower]


def antecedent(
    pronoun: Word, words: list[Word], earlier: Iterable[Passage], syntax: Syntax
) -> tuple[Word, bool] | None:
    """The noun that one of `words` stands for, and whether the present speaker said it.

    `earlier` runs from the nearest turn backwards.
    """
    inside = Passage([w for w in words[: words.index(pronoun)] if w is not pronoun.head], own=True)
    said = [(word, True) for word in words[: words.index(pronoun) + _WORDS_AFTER]]
    found, chance = _pointed_at(pronoun, said, syntax)
    if found and chance >= _LIKELY and _is_salient(pronoun, found[0], [inside]):
        return found
    read = [inside]
    for passage in earlier:
        if len(said) >= _WORDS_READ:
            break
        read.append(passage)
        stop = [replace(pronoun, text=".")] * any(w.pos != "PUNCT" for w in passage.words[-1:])
        said[:0] = [(word, passage.own) for word in (*passage.words, *stop)]
    found, chance = _pointed_at(pronoun, said, syntax)
    needed = _LIKELY if found and _is_salient(pronoun, found[0], read) else _SURE
    return found if chance >= needed else None


def _pointed_at(
    pronoun: Word, said: list[tuple[Word, bool]], syntax: Syntax
) -> tuple[tuple[Word, bool] | None, float]:
    """The head's choice among the nouns that the grammar allows, and its chance."""
    said = said[-MAX_WORDS:]
    at = next(at for at, (word, _) in enumerate(said) if word is pronoun)
    pointer = syntax.relations.tags([word.text for word, _ in said])[at].pointer
    chances: dict[str, float] = defaultdict(float)
    nouns: dict[str, tuple[Word, bool]] = {}
    # In "her name's Ana" it also points ahead, which says nothing against the nouns before.
    ruled_out = float(pointer[at + 1 :].sum()) * (said[0][0].index == 0 and at == pronoun.index)
    for (word, own), chance in zip(said[:at], pointer.tolist(), strict=False):
        noun = _head_of(word)
        if _is_given_a_name(pronoun) and _has_a_name(noun):
            ruled_out += chance
        elif (
            noun.pos in ("NOUN", "PROPN")
            and _agrees(pronoun, noun)
            and noun.lower != _doer(pronoun)
        ):
            chances[noun.lower] += chance
            nouns[noun.lower] = noun, own
    best = max(chances, key=chances.__getitem__, default="")
    # Only somebody who has been spoken of is given a name.
    if best and _is_given_a_name(pronoun) and sort_of(pronoun) in sorts(nouns[best][0]):
        ruled_out += float(pointer[at])
    return nouns.get(best), chances[best] / max(1 - ruled_out, _LEAST_LEFT)


def _is_given_a_name(pronoun: Word) -> bool:
    """ "Her name is Ana" and "she's called Ana", which are said only of the nameless."""
    head = pronoun.head
    if head is None or head.child("amod", "compound"):
        return False
    passive = pronoun.dep == "nsubjpass" and head.child("oprd") is not None
    return head.stem == "name" or (head.stem == "call" and passive)


def _has_a_name(noun: Word) -> bool:
    named = any(word.pos == "PROPN" and word.kind == "person" for word in noun.having("appos"))
    return named or (
        noun.pos == "PROPN" and noun.stem not in lexicon.BEINGS and not noun.child("det")
    )


def _is_salient(pronoun: Word, noun: Word, passages: list[Passage]) -> bool:
    salient = most_salient(sort_of(pronoun), passages)
    return salient is not None and _head_of(salient[0]).lower == noun.lower


def _doer(pronoun: Word) -> str:
    """In "Daniel buried him", the one whom "him" cannot mean."""
    verb = pronoun.head if pronoun.dep in ("dobj", "dative") else None
    while verb and verb.dep in ("conj", "xcomp") and not verb.child(*SUBJECTS):
        verb = verb.head
    subject = verb and verb.child(*SUBJECTS)
    return subject.lower if subject else ""


def _head_of(word: Word) -> Word:
    """ "Sister" for the name in "my sister Maya" or "my sister is called Maya"."""
    head = word.head
    if head is None or abs(word.index - head.index) > _NAME_WITHIN:
        return word
    if word.dep == "oprd" and head.stem in ("call", "name"):
        return next((w for w in head.having("nsubjpass") if w.pos == "NOUN"), word)
    if word.dep == "compound":
        return head if head.pos == word.pos and head.text.istitle() == word.text.istitle() else word
    return head if (word.dep, word.pos, head.pos) == ("appos", "PROPN", "NOUN") else word


def _agrees(pronoun: Word, noun: Word) -> bool:
    wanted, found = _WANTS[pronoun.lower], sorts(noun)
    if wanted in ("female", "male"):
        return found not in ({"female", "male"} - {wanted}, {"plural"}, {"plural", "people"})
    return ("plural" in found) == (wanted == "plural")


def in_place_of(pronoun: Word, noun: Word, own: bool) -> str | None:
    said = phrase(noun, own)
    return _possessive(said) if said and owns(pronoun) else said


def owns(pronoun: Word) -> bool:
    """Unlike the "her" of "I'm knitting her a scarf", whatever the parser made of it."""
    has_its_own = pronoun.lower == "her" and pronoun.head and pronoun.head.child("det")
    return pronoun.lower in ("his", "their", "its") or (pronoun.tag == "PRP$" and not has_its_own)


def most_salient(sort: str, passages: Iterable[Passage]) -> tuple[Word, bool] | None:
    """By the grammar alone, which must do for "there" and for a "they" that follows one person."""
    for passage in passages:
        for noun in _by_salience(passage.words):
            if sort in sorts(noun):
                return noun, passage.own
        if sort == "place" and any(word.pos == "VERB" for word in passage.words):
            break  # Unlike people, places drop out of mind within a turn.
    return None


def _possessive(phrase: str) -> str:
    return f"{phrase}'" if phrase.endswith("s") and phrase.split()[-1].islower() else f"{phrase}'s"


def _by_salience(words: list[Word]) -> Iterator[Word]:
    """Nouns, latest sentence first, and within one the subject before the objects."""
    nouns = [w for w in words if w.pos in ("NOUN", "PROPN") and w.dep not in ("compound", "intj")]
    # "My sister, she's a vet" sets her off as "Hey Maya" does the listener.
    nouns = [w for w in nouns if w.dep != "npadvmod" or w.child("poss")]
    nouns = [w for w in nouns if w.kind != "time" and w.dep not in ("appos", "attr")]
    nouns = [w for w in nouns if w.dep != "oprd" or w.kind == "person"]

    def rank(noun: Word) -> tuple[int, int, int]:
        verb = noun
        while verb.head and verb.pos not in ("VERB", "AUX"):
            verb = verb.head
        role = 0 if noun.dep in SUBJECTS else 1 if noun.dep == "dobj" else 2
        return -verb.index, role, noun.index

    return iter(sorted(nouns, key=rank))


def sorts(noun: Word) -> set[str]:
    if noun.tag in ("NNS", "NNPS") or noun.child("conj"):
        alive = noun.stem in lexicon.BEINGS or noun.kind == "person"
        return {"plural", "people"} if alive else {"plural"}
    if noun.stem in lexicon.FEMALE | lexicon.MALE:
        return {"female" if noun.stem in lexicon.FEMALE else "male"}
    # "I've got the dentist on Friday" is an appointment as much as a person.
    if noun.stem in lexicon.PETS or (noun.stem in lexicon.CARERS and _has_the(noun)):
        return {"female", "male", "thing"}
    named = noun.child("appos")
    by_trade = noun.dep == "nsubj" and noun.lower.endswith(_TRADE_ENDINGS)
    if by_trade and noun.pos == "NOUN" and noun.stem not in lexicon.PEOPLE:
        return {"female", "male", "thing"}  # A decorator, or a boiler.
    if noun.stem in lexicon.PEOPLE or "person" in (noun.kind, named and named.kind):
        role = noun.child("compound", "nmod")
        gendered = role and role.stem in lexicon.FEMALE | lexicon.MALE
        return sorts(role) if role and gendered else {"female", "male"}
    if noun.kind in ("place", "org"):
        return {"place", "thing"} if noun.kind == "org" and _has_the(noun) else {"place"}
    if noun.pos == "PROPN" and not noun.child("det") and not noun.child("compound"):
        return {"female", "male"}
    if noun.stem in lexicon.EMPTY or noun.stem == "name":
        return set()
    return {"thing"}


def _has_the(noun: Word) -> bool:
    return any(word.lower == "the" for word in noun.having("det"))


def phrase(noun: Word, own: bool) -> str | None:
    parts = [w for child in noun.having(*_NOUN_PARTS) for w in child.subtree()]
    # "On Sunday Rohan plays" names no Sunday Rohan.
    parts = [w for w in parts if w.index < noun.index and (w.kind, noun.pos) != ("time", "PROPN")]
    parts = [w for w in parts if w.tag[0] != "W" and w.lower not in ("many", "much")]
    parts.append(noun)
    if (name := noun.child("appos")) and name.pos == "PROPN":
        parts = [*parts * (noun.stem not in lexicon.EMPTY), *name.having("compound"), name]
        parts += name.having("cc", "conj") * (noun.tag == "NNS")
    for of in (word for word in noun.having("prep") if word.lower == "of" and not name):
        short = not of.subtree()[3:] and of.subtree()[-1].pos in ("NOUN", "PROPN")
        parts += of.subtree() * short  # "The power of attorney".
    if noun.child("conj"):
        parts = [word for word in noun.subtree() if word.pos not in ("PUNCT", "VERB")]
    texts = [spelled(word) for word in parts]
    opener = texts[0].lower()
    if not own:
        if opener not in ("your", "the") and parts[0].pos != "PROPN":
            return None
        texts[0] = "my" if opener == "your" else texts[0]
    if opener in ("a", "an", "this", "that", "another") or parts[0].pos == "NUM":
        verb = noun.head
        subject = verb.child("nsubj") if verb else None
        mine = own and verb and subject and verb.stem in _ACQUIRING and subject.lower in ("i", "we")
        texts[: parts[0].pos != "NUM"] = ["my" if mine else "the"]
    elif parts[0].pos != "PROPN":
        texts[0] = texts[0].lower()
    return join(texts)
