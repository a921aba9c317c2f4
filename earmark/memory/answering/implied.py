"""The words of a question that a memory meets without using them."""

from earmark.language import grammar, lexicon
from earmark.language.lexicon import SAME_AS
from earmark.memory.answering.passages import Passage
from earmark.memory.answering.question import Asked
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
        "put leave keep hide store",
        "appointment booking booked",
        "goal aim target try",
        "worry worried anxious nervous",
        "code password pin combination",
    )
]

_LIKING = stems("like love enjoy favourite favorite")
_HATING = stems("hate dislike")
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


def is_opposed(question: Asked, passage: Passage) -> bool:
    """Lunch where breakfast was asked about, or a liking where a dislike was."""
    asked, said = set(question.stems), passage.stems
    if any(asked & group and said & group and not asked & said & group for group in _RIVALS):
        return True
    attribute = passage.hit.attribute
    if question.wants != "thing" or not (_LIKING | _HATING) & asked:
        return False
    negated = not lexicon.NEGATIONS.isdisjoint(grammar.lowered(question.words))
    wants_dislikes = negated == bool(_LIKING & asked)
    if attribute in ("likes", "dislikes"):
        return wants_dislikes != (attribute == "dislikes")
    denied = not lexicon.NEGATIONS.isdisjoint(grammar.lowered(passage.words))
    return bool(said & _LIKING) and not said & _HATING and wants_dislikes and not denied


def by_attribute(attribute: str) -> frozenset[str]:
    return _BY_ATTRIBUTE.get(attribute, frozenset())


def synonymous(asked: str, said: str) -> bool:
    """Of two stems."""
    same = SAME_AS.get(asked, asked) == SAME_AS.get(said, said)
    return same or any(asked in g and said in g for g in _ALIKE)
