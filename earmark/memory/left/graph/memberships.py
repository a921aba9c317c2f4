"""The sets that things belong to, such as someone's medicines, and the words that name them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from earmark.language import lexicon
from earmark.language.phonetics import sound
from earmark.memory.left.facts.claims import signals
from earmark.memory.left.graph import roles
from earmark.memory.left.graph.mentions import TITLES, Membership, Mention, mention_of, owner_of
from earmark.models.relations import Tag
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
    named = (kind for kind, names in NAMED_BY.items() if not names.isdisjoint(words))
    return {each for kind in named for each in within(kind)}


def within(kind: str) -> list[str]:
    return [kind, *_TAKES_IN.get(kind, ())]


def sorted_into_kinds(
    found: Sequence[Mention], words: Sequence[Word], tags: Sequence[Tag]
) -> list[Mention]:
    """The mentions with their sets, and any members that the grammar passed over: "I knit"."""
    by_head = {mention.head: mention for mention in found}
    for span in _members(words, tags):
        head = next((w for w in reversed(span) if w.head not in span), span[-1])
        tag, mention = tags[head.index], by_head.get(head)
        titled = span[0].lower.rstrip(".") in TITLES
        is_named = mention is None and roles.role_of(head.text)  # "A cat called Miso" is one.
        if titled or is_named or (mention and mention.kind == "person" and mention.role):
            continue
        if not (
            mention
            and (mention.role or len(mention.text.split()) == len(span) or mention.form == "name")
        ):
            mention = mention_of(span)
        holder = _holder(owner_of(head, words, tags), tag.kind.best)
        by_head[head] = replace(mention, membership=Membership(tag.kind.best, tag.holds, holder))
    ended = Membership(None, False, None)
    return [
        replace(mention, membership=ended) if not mention.membership and _ends(noun) else mention
        for noun, mention in by_head.items()
        if noun
    ]


def _members(words: Sequence[Word], tags: Sequence[Tag]) -> Iterator[list[Word]]:
    def sort(word: Word) -> tuple[str, bool] | None:
        kind = tags[word.index].kind.best if word.text[0].isalnum() else None
        # "My dog Rex" is an animal and a name.
        return (kind, kind == "pet" and word.pos == "PROPN") if kind else None

    spans = (list(span) for kind, span in groupby(words, sort) if kind)
    return (span for span in spans if any(w.lower not in lexicon.FUNCTION_WORDS for w in span))


def _holder(owner: Word | None, kind: str | None) -> str | None:
    if owner is None:
        return None
    if role := roles.role_of(owner.text):
        return None if kind == "pet" and roles.is_animal(role) else role
    return sound(owner.text) if owner.pos == "PROPN" else SOMEBODY


def _ends(noun: Word) -> bool:
    """ "Biscuit died" does not say what Biscuit was."""
    noun = noun.head if noun.head and noun.dep == "appos" else noun
    if noun.head is None or noun.dep not in ("dobj", "nsubjpass", "nsubj"):
        return False
    verbs = signals.verb_chain(noun.head)
    negated = signals.is_negated(verbs, signals.dropped(verbs[0].subtree(), verbs))
    undergoes = noun.dep != "nsubj" or noun.head.stem in _DYING
    return undergoes and signals.has_ended(verbs) and not negated
