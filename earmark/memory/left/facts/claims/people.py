"""Whom a statement is about."""

from earmark.language import lexicon
from earmark.language.clauses import SUBJECTS
from earmark.memory.left.facts.claims.claim import TASTES, WORK
from earmark.memory.left.facts.claims.terms import is_content, is_name, key_of
from earmark.models.syntax import Word
from earmark.models.words import stems

_OF_TASTE = {"favourite", "favorite", "me"}
_NAMING = stems("call name spell spelt")
_INTRODUCING = _NAMING | stems("be have get adopt go")
_ARRANGING = lexicon.RESCHEDULING | lexicon.REPLACING | lexicon.ALTERING | stems("cancel take put")


def owner(root: Word, attribute: str) -> list[Word]:
    """The words that say whom it is about. None of them, if that is the speaker."""
    hired = attribute in WORK and any(word.lower == "me" for word in root.children)
    if hired or _befalls_speaker(root) or (attribute in TASTES and _is_a_verdict(root)):
        return []
    return _person_in(root.child(*SUBJECTS))


def role_and_name(person: list[Word]) -> tuple[tuple[str, ...], str]:
    """In "Maya's mother" the name is part of the role, since it is not the mother's own."""
    possessor = [w for poss in person[-1].having("poss") for w in poss.subtree()] if person else []
    names = [word for word in person if is_name(word) and word not in possessor]
    role = tuple(key_of(word.text) for word in person if word not in names)
    return role, names[-1].lower if names else ""


def introduction(words: list[Word], root: Word) -> tuple[str, str] | None:
    """From "my boss is Tom", "Tom is my boss", "a cat called Miso" or "my name is Dana"."""
    beings = [word for word in words if word.stem in lexicon.BEINGS]
    beings = [word for word in beings if not (word.dep == "compound" and word.head in beings)]
    names = [word for word in words if is_name(word) and word.kind in ("person", "")]
    if len(beings) > 1 or not names or root.stem not in _INTRODUCING:
        return None
    name = names[1] if len(names) > 1 and names[0].head is names[1] else names[0]
    goes_by = root.stem == "go" and name.head is not None and name.head.lower == "by"
    in_passing = name.dep in ("pobj", "poss") or any(word.dep == "pobj" for word in beings)
    if not goes_by and (root.stem == "go" or in_passing):
        return None
    says_more = any(is_content(w) and w not in names + beings for w in words)
    if beings:
        already_known = beings[0].dep in SUBJECTS and name.head is beings[0]
        return None if already_known and says_more else (key_of(beings[0].text), name.lower)
    own_name = words[0].lower == "i" or any(word.stem in _NAMING for word in words)
    return ("", name.lower) if own_name and not says_more and name.dep not in SUBJECTS else None


def _is_a_verdict(root: Word) -> bool:
    """ "Broccoli is disgusting" is the speaker's taste. "Maya is keen on it" is Maya's."""
    subject = root.child(*SUBJECTS)
    if subject is None or subject.stem in lexicon.BEINGS:
        return False
    after = [word for word in root.subtree() if word.index > root.index]
    if any(word.lower in ("me", "my") for word in after) and subject.kind != "person":
        return True
    return root.stem == "be" and not any(w.pos in ("NOUN", "PROPN", "ADP") for w in after)


def _befalls_speaker(root: Word) -> bool:
    """Whether it is news of the speaker, as in "Tina moved my review" or "physio got moved"."""
    subject = root.child(*SUBJECTS)
    booked = root.stem == "be" and any(word.kind == "time" for word in root.subtree())
    no_more = not any(is_content(w) and w.kind != "time" for w in root.subtree()[root.index + 1 :])
    if subject and subject.stem in lexicon.CARERS and booked and (subject.child("det") or no_more):
        return True  # "The dentist is on Friday".
    if root.stem == "be" and any(w.child("nsubj") and _opens_with_where(w) for w in root.children):
        return True  # "Busan is where I live".
    said = {word.lower for word in root.subtree()}
    if root.stem == "be" and subject and is_name(subject) and said & _OF_TASTE:
        return True  # In "Matcha is my favourite" the capital does not make a person.
    if root.stem not in _ARRANGING:
        return False
    if affected := root.child("dobj"):
        marks = (affected, *affected.having("poss", "det"))
        # "They put the rent up to 900" is the speaker's rent. "Tom changed the plans" is Tom's.
        to_what = not {"to", "until"}.isdisjoint(said)
        return any(w.lower in ("me", "my", "our") or (w.lower == "the" and to_what) for w in marks)
    return any(word.stem in lexicon.CARERS for word in root.having("nsubjpass"))


def _opens_with_where(verb: Word) -> bool:
    return [word.lower for word in verb.subtree()[:2]] in (["where", "i"], ["where", "we"])


def _person_in(noun: Word | None) -> list[Word]:
    if noun is None or any(word.lower in ("i", "me") for word in (noun, *noun.having("conj"))):
        return []
    possessor = _person_in(noun.child("poss"))
    if noun.stem in lexicon.VISITS and possessor and possessor[-1].stem in lexicon.CARERS:
        return possessor[:-1]  # "My doctor's appointment" is not the doctor's.
    named = noun.pos == "PROPN" and noun.kind in ("person", "") and not noun.child("det")
    if noun.stem not in lexicon.BEINGS and not named:
        return possessor
    parts = sorted([noun, *noun.having("compound", "appos", "nmod")], key=lambda word: word.index)
    parts = [word for word in parts if word.stem in lexicon.BEINGS or is_name(word)]
    if any(map(is_name, parts)):
        return [word for word in possessor if not is_name(word)] + parts
    return possessor + parts
