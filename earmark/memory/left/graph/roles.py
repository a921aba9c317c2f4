"""The English nouns that name someone by their tie to another: "my sister", "Ana's dog"."""

from collections.abc import Sequence
from dataclasses import dataclass

# The first word of each group is the one that is stored.
_PEOPLE = """
    mother/mum/mom/mummy/mommy/mam/mama father/dad/daddy/papa sister/sis brother/bro son daughter
    grandmother/grandma/granny/gran/nan/nana grandfather/grandpa/grandad/granddad grandson
    granddaughter aunt/auntie/aunty uncle cousin niece nephew wife husband/hubby girlfriend
    boyfriend fiance/fiancé/fiancee/fiancée ex/ex-wife/ex-husband/ex-girlfriend/ex-boyfriend
    stepmother/stepmum/stepmom stepfather/stepdad stepson stepdaughter stepsister stepbrother
    mother-in-law father-in-law sister-in-law brother-in-law son-in-law daughter-in-law godmother
    godfather godson goddaughter friend/buddy/pal/mate neighbour/neighbor
    flatmate/roommate/housemate colleague/coworker/co-worker/workmate boss/manager/supervisor
    teammate classmate client landlord/landlady tenant doctor/gp/physician dentist therapist
    teacher/tutor professor coach/trainer mentor lawyer/solicitor accountant nanny/babysitter
    parent sibling child/kid/children/baby/toddler twin grandparent
    grandchild/grandkid/grandchildren/grandbaby partner/spouse family/relative
"""
_ANIMALS = """
    pet dog/puppy/pup cat/kitten/kitty rabbit/bunny hamster horse/pony parrot budgie turtle/tortoise
    snake goldfish ferret
"""
_KIN = "mother father sister brother son daughter grandmother grandfather aunt uncle cousin"
_WIDER = {
    "parent": "mother father",
    "sibling": "sister brother twin",
    "child": "son daughter twin",
    "grandparent": "grandmother grandfather",
    "grandchild": "grandson granddaughter",
    "partner": "wife husband girlfriend boyfriend fiance",
    "family": f"{_KIN} wife husband niece nephew parent sibling child twin grandparent grandchild",
    "pet": " ".join(group.split("/")[0] for group in _ANIMALS.split()),
}
_ONE_OF_MANY = "friend colleague cousin neighbour client classmate teammate family parent pet"
_ONE_AT_A_TIME = (
    "wife husband partner girlfriend boyfriend fiance boss landlord doctor dentist therapist "
    "accountant mother father"
)
SEVERAL = "+"
"""Ends the term of a role that was said in the plural."""
_QUALIFIERS = {
    **dict.fromkeys(["older", "elder", "big", "oldest", "eldest"], "older"),
    **dict.fromkeys(["younger", "little", "youngest"], "younger"),
    **dict.fromkeys(["former", "previous"], "former"),
    "best": "best",
    "other": "other",
}


def _forms(groups: str) -> dict[str, str]:
    return {word: group.split("/")[0] for group in groups.split() for word in group.split("/")}


_ANIMAL_FORMS = _forms(_ANIMALS)
_FORMS = _forms(_PEOPLE) | _ANIMAL_FORMS


@dataclass(frozen=True)
class Alias:
    """Ways to speak of one person: Maya, or Maia, is the "sister" of the speaker `owner`."""

    names: Sequence[str]
    role: str
    owner: str
    sole: bool
    """The bare role means them: there is no second sister."""


def role_of(word: str) -> str | None:
    """The stored form of a role noun: "mother" for "Mum", "child" for "kids"."""
    word = word.lower()
    singular = f"{word[:-3]}y" if word.endswith("ies") else word.removesuffix("s")
    return _FORMS.get(word) or _FORMS.get(singular)


def is_plural(word: str) -> bool:
    return word.lower() not in _FORMS or word.lower().endswith("children")


def is_animal(role: str) -> bool:
    return role in _ANIMAL_FORMS


def qualifier_of(word: str) -> str | None:
    """What tells one holder of a role from another: "older" for "big"."""
    return _QUALIFIERS.get(word.lower())


def includes(wide: str, narrow: str) -> bool:
    """Whether every `narrow` is a `wide`, as a sister is a sibling."""
    return wide == narrow or narrow in narrower(wide)


def is_mistaken(asked: str | None, said: Sequence[str | None]) -> bool:
    """Whether a granddaughter is spoken of and no grandson. A dog may go by its breed."""
    if asked is None or any(includes(asked, r) or includes(r, asked) for r in filter(None, said)):
        return False
    groups = (narrower(wide) for wide in _WIDER if wide not in ("family", "pet"))
    return any(asked in group and role in group for group in groups for role in said)


def narrower(wide: str) -> list[str]:
    return _WIDER.get(wide, "").split()


# The rest takes the term of a `Role`, such as "older sister/dog".


def noun(term: str) -> str:
    return term.rpartition("/")[2].rpartition(" ")[2].removesuffix(SEVERAL)


def spelled_out(term: str) -> str:
    return term.replace("/", "'s ")


def unqualified(term: str) -> str:
    owners, slash, _ = term.rpartition("/")
    return f"{owners}{slash}{noun(term)}"


def variants(term: str) -> list[str]:
    """The terms of everyone who could be meant: "sister" may be the older or the younger."""
    if term != unqualified(term):
        return [term]
    owners, slash, role = term.rpartition("/")
    qualifiers = sorted(set(_QUALIFIERS.values()) - {"former"})
    return [term, *(f"{owners}{slash}{qualifier} {role}" for qualifier in qualifiers)]


def answers_to(term: str, role: str, qualifier: str | None) -> bool:
    """Whether someone with this term is meant by a role noun and the qualifier before it."""
    own = term.rpartition("/")[2].rpartition(" ")[0]
    if own == "former" or (own and qualifier):
        return own == qualifier and includes(role, noun(term))
    return includes(role, noun(term))


def is_one_of_many(term: str) -> bool:
    """Naming one friend does not make every "my friend" that friend."""
    return noun(term) in _ONE_OF_MANY.split() and not term.endswith("best friend")


def is_one_at_a_time(term: str) -> bool:
    return noun(term) in _ONE_AT_A_TIME.split()
