"""Whom a statement is about."""

from earmark.language import lexicon
from earmark.language.clauses import SUBJECTS
from earmark.language.pronouns import PERSONAL
from earmark.memory.left.facts.claims.terms import is_content, is_name, key_of
from earmark.models.syntax import Word
from earmark.models.words import stem, stems

_NAMING = stems("call name spell spelt")
_INTRODUCING = _NAMING | stems("be have get adopt go")
_COUPLES = {stems(f"{kin}mother {kin}father"): stem(f"{kin}parent") for kin in ("", "grand")}


def owner(root: Word) -> list[Word]:
    """The words that say whom it is about. None of them, if that is the speaker."""
    # "The doctor took me off it" and "Tina moved my review" are news of the speaker.
    affected = [
        word for thing in root.having("dobj", "dative") for word in (thing, *thing.children)
    ]
    happened = root.tag in ("VBD", "VBN")
    subject = root.child(*SUBJECTS)
    # "The dentist is on Friday" is the speaker's appointment, and "the doctor stopped the pills"
    # is about the speaker's pills.
    attends = subject is not None and _is_a_carer(subject) and root.stem not in _NAMING
    attends = attends and (happened or any(word.kind == "time" for word in root.subtree()))
    if attends or (happened and any(word.lower in ("me", "my", "our") for word in affected)):
        return []
    said = root.subtree()
    if subject and subject.lower in PERSONAL:
        # The statement has named them before, or it would not stand alone.
        before = (w for w in said if w.index < subject.index and w.dep in SUBJECTS)
        return next(filter(None, map(_person_in, before)), [])
    if subject and subject.kind == "org" and not subject.children:
        # A rare name may pass for a firm's. Either way, this is not about the speaker.
        return [subject] * all(word.lower not in lexicon.FIRST_PERSON for word in said)
    return _person_in(subject)


def role_and_name(person: list[Word]) -> tuple[tuple[str, ...], str]:
    """In "Maya's mother" the name is part of the role, since it is not the mother's own."""
    possessor = [w for poss in person[-1].having("poss") for w in poss.subtree()] if person else []
    names = [word for word in person if is_name(word) and word not in possessor]
    role = tuple(key_of(word.text) for word in person if word not in names)
    together = person[-1].having("conj") if person else []
    # "Grandpa" may be parsed as a name.
    said = frozenset(key_of(word.text) for word in (*person, *together))
    if said in _COUPLES:
        return (_COUPLES[said],), ""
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


def _is_a_carer(noun: Word) -> bool:
    titles = (word.lower.rstrip(".") for word in noun.having("compound"))
    return noun.stem in lexicon.CARERS or any(
        title in ("dr", "doctor", "nurse") for title in titles
    )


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
