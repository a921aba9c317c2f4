"""The words of a question that a memory meets without using them."""

from earmark.language.lexicon import SAME_AS
from earmark.models.words import stems

_EMPLOYER = "work job employer employ company firm workplace new current"
_JOB = "job work profession occupation career role title new current"
# By the attribute that a fact sets: "I joined Stripe" says where I work.
_BY_ATTRIBUTE = {
    "home": stems("live home base reside city town address current"),
    "employer": stems(_EMPLOYER),
    "job": stems(_JOB),
    "post": stems(f"{_EMPLOYER} {_JOB}"),
    "age": stems("old age"),
    "status": stems("married single relationship marital status"),
    "diet": stems("diet dietary restriction requirement preference"),
    "car": stems("car drive vehicle"),
    "phone": stems("phone mobile use"),
    "school": stems("school university college study attend go"),
    "major": stems("study subject major degree"),
    "pay": stems("earn salary make pay income wage"),
    "weight": stems("weigh weight heavy"),
    "commute": stems("commute travel work"),
    "likes": stems("like love enjoy fan"),
    "dislikes": stems("hate dislike like love enjoy stand"),
}
# Words that ask the same as any other of their group.
_ALIKE = [
    stems(group)
    for group in (
        "marry married wedding",
        "cost price pay spend",
        "hurt injure injury sprain break twist",
        "support fan",
        "die death pass",
        "born birthday birth",
        "due deadline",
        "flight fly",
        "arrive land arrival",
        "leave depart departure",
        "start begin join",
        "buy purchase",
        "appointment booking booked",
        "goal aim target try",
        "worry worried anxious nervous",
        "code password pin combination",
    )
]


# Words that rule out the others of their group, however near they lie in meaning.
_RIVALS = [
    stems(group)
    for group in (
        "breakfast lunch dinner",
        "morning afternoon evening",
        "spring summer autumn winter",
        "eldest youngest",
    )
]


def contrasts(asked: set[str], said: set[str]) -> bool:
    return any(asked & g and said & g and not asked & said & g for g in _RIVALS)


def by_attribute(attribute: str) -> frozenset[str]:
    return _BY_ATTRIBUTE.get(attribute, frozenset())


def synonymous(asked: str, said: str) -> bool:
    """Of two stems."""
    same = SAME_AS.get(asked, asked) == SAME_AS.get(said, said)
    return same or any(asked in g and said in g for g in _ALIKE)
