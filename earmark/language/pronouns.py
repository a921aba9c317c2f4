"""Works out whom "she", "it" and "there" stand for, from what was said just before."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from earmark.language import lexicon
from earmark.language.clauses import SUBJECTS
from earmark.language.writing import join, spelled
from earmark.models.syntax import Word
from earmark.models.words import stems

_WANTS = {
    **dict.fromkeys(["she", "her"], "female"),
    **dict.fromkeys(["he", "him", "his"], "male"),
    **dict.fromkeys(["they", "them", "their"], "plural"),
    **dict.fromkeys(["it", "its"], "thing"),
    "there": "place",
}
_ACQUIRING = stems("have get buy adopt book own rescue start drive")
# "The garage rang, it's ready" brings up nothing new.
_IN_TOUCH = stems("call ring phone text email say check ask")
_TRADE_ENDINGS = ("er", "or", "ist", "ian", "ant", "man")
_NOUN_PARTS = ("poss", "case", "compound", "amod", "nummod", "nmod", "det")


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


def resolve(pronoun: Word, passages: Iterable[Passage], sort: str | None = None) -> str | None:
    """Words to stand in the pronoun's place. `passages` run from the nearest backwards."""
    wanted = sort or _WANTS[pronoun.lower]
    for passage in passages:
        for noun in _by_salience(passage.words):
            is_own_subject = (
                noun.head is pronoun.head and noun.dep in SUBJECTS and pronoun.dep not in SUBJECTS
            )
            calls = noun.dep in SUBJECTS and noun.head and noun.head.stem in _IN_TOUCH
            if wanted in sorts(noun) and not is_own_subject and not (calls and wanted == "thing"):
                said = phrase(noun, passage.own)
                return _possessive(said) if said and pronoun.tag == "PRP$" else said
            if wanted == "people" and "plural" in sorts(noun):
                return None
            if wanted in ("female", "male") and _may_be_someone(noun):
                return None  # To reach past them for someone known would be a guess.
        is_person = wanted in ("female", "male")
        if not is_person and any(map(_moves_on, passage.words)):
            return None  # Unlike people, things drop out of mind within a turn.
    return None


def _possessive(phrase: str) -> str:
    return f"{phrase}'" if phrase.endswith("s") and phrase.split()[-1].islower() else f"{phrase}'s"


def _may_be_someone(noun: Word) -> bool:
    """The subject of a clause, and no word for a person that the lexicon knows."""
    acts = noun.dep == "nsubj" and noun.head is not None and noun.head.pos == "VERB"
    return acts and sorts(noun) == {"thing"}


def _moves_on(word: Word) -> bool:
    """A verb that tells something new, unlike the one in "scratch that"."""
    return word.pos == "VERB" and word.stem not in _IN_TOUCH and word.dep not in ("intj", "edit")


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
    parts = [word for word in parts if word.index < noun.index] + [noun]
    if (name := noun.child("appos")) and name.pos == "PROPN":
        parts += [*name.having("compound"), name]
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
