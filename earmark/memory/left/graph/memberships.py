"""The sets that things belong to, such as someone's medicines, and the words that ask for them."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from earmark.language import lexicon
from earmark.language.clauses import is_question
from earmark.memory.left.facts.claims import signals
from earmark.memory.left.graph import roles
from earmark.memory.left.graph.mentions import Membership, Mention
from earmark.memory.left.graph.spelling import sound
from earmark.models.kinds import Kinds, verb_of
from earmark.models.syntax import Word
from earmark.models.words import stems

NAMED_BY = {
    "medicine": stems("medicine medication med pill tablet drug prescription supplement"),
    "allergy": stems("allergy allergic allergen intolerance"),
    "condition": stems("condition illness disease ailment diagnosis"),
    "pet": stems("pet animal"),
    "language": stems("language"),
    "instrument": stems("instrument"),
    "sport": stems("sport exercise"),
    "hobby": stems("hobby pastime interest activity fun"),
    "game": stems("game"),
    "trip": stems("country city place destination abroad"),
    "food": stems("food dish meal dessert"),
    "drink": stems("drink beverage"),
    "plant": stems("plant vegetable veg veggie flower herb crop"),
    "vehicle": stems("vehicle car"),
    "book": stems("book novel"),
    "film": stems("film movie"),
    "music": stems("music band musician"),
}
SOMEBODY = "?"
"""The holder, where a pronoun leaves it open."""
_DYING = stems("die pass")
_TAKES_IN = {"hobby": ("sport", "instrument", "game")}


def asked_for(words: Collection[str]) -> set[str]:
    """The kinds that these stems name."""
    named = {kind for kind, names in NAMED_BY.items() if not names.isdisjoint(words)}
    return named.union(*(_TAKES_IN.get(kind, ()) for kind in named))


def sorted_into_kinds(found: Sequence[Mention], text: str, kinds: Kinds) -> list[Mention]:
    return [replace(each, membership=_membership(each, text, kinds)) for each in found]


def _membership(mention: Mention, text: str, kinds: Kinds) -> Membership | None:
    noun = mention.head
    if noun is None or (verb := verb_of(noun)).pos not in ("VERB", "AUX"):
        return None
    if is_question(verb):
        return None
    ended, negated, *_ = signs = signs_of_ending(noun)
    kind, holds = kinds.of(text, noun, signs)
    if kind and not (mention.kind == "person" and mention.role):
        return Membership(kind, holds, _holder(noun, verb, kind))
    dep = noun.head.dep if noun.head and noun.dep == "appos" else noun.dep
    undergoes = dep in ("dobj", "nsubjpass") or (dep == "nsubj" and verb.stem in _DYING)
    return Membership(None, False, None) if ended and undergoes and not negated else None


def _holder(noun: Word, verb: Word, kind: str) -> str | None:
    while verb.head and not verb.child("nsubj", "nsubjpass"):
        verb = verb.head
    head = noun.head if noun.head and noun.dep == "appos" else noun
    subjects = [word for word in verb.having("nsubj", "nsubjpass") if word.index < verb.index]
    who = head.child("poss") or next(iter(subjects), None)
    to_me = any(word.lower in ("me", "us") for word in verb.subtree())
    if (
        who is None
        or who is head
        or any(w.lower in lexicon.FIRST_PERSON for w in (who, *who.having("conj")))
    ):
        return None
    if who.dep != "poss" and (to_me or who.stem in lexicon.CARERS or _is_titled(who)):
        return None
    if role := roles.role_of(who.text):
        return None if kind == "pet" and roles.is_animal(role) else role
    if who.lower in lexicon.THIRD_PERSON | lexicon.SECOND_PERSON:
        return SOMEBODY
    return sound(who.text) if who.pos == "PROPN" and who.kind == "person" else None


def _is_titled(name: Word) -> bool:
    return any(word.lower.rstrip(".") in ("dr", "doctor") for word in name.having("compound"))


def signs_of_ending(noun: Word) -> list[bool]:
    verb = verb_of(noun)
    verbs = signals.verb_chain(verb.head if verb.head and verb.dep == "xcomp" else verb)
    dropped = signals.dropped(verbs[0].subtree(), verbs)
    ended, negated = signals.has_ended(verbs), signals.is_negated(verbs, dropped)
    return [ended, negated, ended and negated, noun in dropped]
