"""What the sufficiency head sees of a question and a passage."""

import re

from earmark.language import grammar
from earmark.language.dates import find_dates
from earmark.language.phonetics import sound
from earmark.memory.answering import implied
from earmark.memory.answering.passages import Passage, fits_date, on_day
from earmark.memory.answering.people import Person
from earmark.memory.answering.question import Asked
from earmark.memory.left.graph import roles
from earmark.memory.left.graph.roles import role_of
from earmark.models.words import Piece, split_words, stem, stems

NUMBER = re.compile(
    r"\d|\b(one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty"
    r"|forty|fifty|sixty|seventy|eighty|ninety|hundred|thousand|million|once|twice|every|daily"
    r"|weekly|few|couple|since|second|third|half)\b"
)
_TIME = re.compile(
    r"\b(\w+days?|mornings?|evenings?|nights?|weekends?|noon|o'clock|ago|before|after|when"
    r"|at (\d|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)\w*"
    r"|\d+(st|nd|rd|th))\b"
)
_PLACE = re.compile(
    r"\b(?:in|at|to|from|on|into|under|near|behind|inside|by|for|is|visit\w*) (?=((?:the )?\S+))"
)
_CUES = {
    "reason": re.compile(r"\b(because|since|so|for|to|after|as|due)\b"),
    "name": re.compile(r"\b(name|names|named|called)\b"),
    "amount": NUMBER,
}
UNREAL = frozenset({"if", "wish", "would", "'d", "should", "might", "maybe", "imagine", "suppose"})


def missing_words(question: Asked, passage: Passage) -> list[str]:
    """The question's content words that the passage does not have."""
    # To have been asked whether one smokes is not to have said so.
    told = all(e.speaker == passage.hit.speaker and "?" not in e.text for e in passage.hit.lead)
    lead = passage.lead if told or question.wants != "yesno" else []
    said = passage.stems.union(grammar.content_stems(lead))
    missing = {a for a in set(question.stems) - said if not any(akin(a, s) for s in said)}
    missing -= implied.by_attribute(passage.hit.attribute)
    partnered = any(roles.includes("partner", role_of(w.text) or "") for w in passage.words)
    if partnered and question.wants == "person":
        missing -= stems("married")
    words = [word.text.lower() for word in question.words if stem(word.text) in missing]
    return [*passage.unsaid, *dict.fromkeys(words)]


def new_words(question: Asked, passage: Passage) -> list[Piece]:
    """The passage's content words that the question does not have."""
    asked = {*grammar.content_stems(question.words)}
    return [w for w in passage.words if grammar.is_content(w) and stem(w.text) not in asked]


def word_signals(question: Asked, passage: Passage) -> dict[str, float]:
    """Those that need no model."""
    words = passage.words
    missing, new = missing_words(question, passage), new_words(question, passage)
    sounds = {sound(word.text) for word in words} if question.names else set()
    kind = has_kind(question, passage)
    yesno = question.wants == "yesno"
    return {
        "similarity": passage.hit.similarity,
        "all_words": not missing,
        "count_missing": min(len(missing), 3) / 3,
        "names_missing": any(sound(name) not in sounds for name in question.names),
        "date_missing": not fits_date(question, passage),
        "date_found": on_day(question, passage),
        "kind_missing": not kind,
        "kind_found": kind and question.wants not in ("thing", "job", "yesno"),
        "nothing_new": not new and not yesno,
        "unreal": bool(UNREAL & {*grammar.lowered(words)} - {*grammar.lowered(question.words)}),
        "sets_attribute": sets_attribute(question, passage),
        "share_found": 1 - min(len(missing) / max(len(question.stems), 1), 1),
        "yesno": yesno,
        "yesno_missing": yesno and bool(missing),
        "nothing_shared": bool(question.stems) and len(missing) >= len(question.stems),
    }


def sets_attribute(question: Asked, passage: Passage) -> bool:
    """Whether it is a fact that sets the very thing asked for, with every word asked about."""
    return _asks_for_attribute(question, passage) and not missing_words(question, passage)


def _asks_for_attribute(question: Asked, passage: Passage) -> bool:
    """Whether it asks what, where or who of the very thing that a fact sets."""
    asked = implied.by_attribute(passage.hit.attribute).intersection(question.stems)
    if question.wants == "place":
        return bool(asked) and passage.hit.attribute in ("home", "employer", "post", "school")
    if question.wants == "amount":
        return bool(asked) and passage.hit.attribute == "age"
    if question.wants == "person":
        return bool(asked) and question.words[-1].text.lower() != "with"
    if question.wants in ("thing", "job") and passage.hit.attribute == "employer":
        return bool(asked - stems("job work"))
    return bool(asked) and question.wants in ("thing", "job", "yesno")


def is_mistaken(question: Asked, passage: Passage, answer: frozenset[str]) -> bool:
    """Whether the answer is said of the speaker where a relative was asked about, or the reverse.

    The reader cannot be trusted with this. What a doctor does, though, may well be the answer.
    """
    if not question.people or (question.people[0].role and question.wants in ("person", "name")):
        return False
    holders = [clause.holder for clause in passage.clauses if answer & clause.stems or not answer]
    sorts = [{_sort_of(question.people[0]), _sort_of(holder)} for holder in holders]
    return bool(sorts) and all(each == {"speaker", "relative"} for each in sorts)


def _sort_of(person: Person | None) -> str | None:
    if person and person.role:
        return "relative" if roles.includes("family", person.role) else None
    return "speaker" if person and person.speaker else None


def is_time(text: str, passage: Passage) -> bool:
    return bool(_TIME.search(text.lower()) or find_dates(text, passage.hit.memory.said_at.date()))


def akin(first: str, second: str) -> bool:
    """Stems that a stemmer leaves apart: allergic and allergy, favorite and favourite."""
    short, long = sorted((first.replace("our", "or"), second.replace("our", "or")), key=len)
    return (
        implied.synonymous(first, second)
        or short == long
        or (len(short) >= 5 and long.startswith(short) and len(long) <= len(short) + 2)
    )


def has_kind(question: Asked, passage: Passage) -> bool:
    """Whether the passage holds something of the kind that is asked for."""
    text = " ".join(grammar.lowered(passage.words))
    new = new_words(question, passage)
    named = any(word.text[0].isupper() for word in new)
    if question.wants == "time":
        return bool(passage.periods) or is_time(text, passage)
    if question.wants in ("person", "name"):
        # Without capitals a name looks like any other word, and the reader alone can tell.
        uncased = passage.hit.memory.text[1:].islower() and passage.hit.memory.text[-1].isalnum()
        if question.wants == "name":
            return named or uncased or bool(_CUES["name"].search(text))
        # "Who is Maya?" takes any description, and "who is my boss?" only a name.
        described = bool(new) and any(word.text.istitle() for word in question.words[1:])
        return named or uncased or described or any(role_of(word.text) for word in new)
    if question.wants == "place":
        # "On Tuesday at three" has the prepositions of a place.
        return any(not is_time(f"on {m[1]} at {m[1]}", passage) for m in _PLACE.finditer(text))
    return question.wants not in _CUES or bool(_CUES[question.wants].search(text))


def is_of_the_kind(question: Asked, passage: Passage, answer: str) -> bool:
    """The reader will give a day for a place, or the question's own words back."""
    if question.wants in ("place", "person", "name") and is_time(answer, passage):
        return False
    if question.wants == "amount" and not has_kind(question, passage):
        return False
    asked = {*grammar.content_stems(question.words), *stems(" ".join(grammar.STAND_INS))}
    echo = {*grammar.content_stems(split_words(answer))} <= asked
    return not echo or _asks_for_attribute(question, passage) or question.wants == "time"
