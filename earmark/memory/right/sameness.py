"""When a short description points back at a fuller one: "the interview" and "my job interview"."""

import re

from earmark.language import lexicon
from earmark.memory.right.nodes import Node, content
from earmark.models.words import stem, stems

# Where the head of a target ends: "the meeting" with Bob, "walking" the dog.
_AFTER_HEAD = re.compile(r" (?:of|with|to|from|for|at|in) |(?<=ing) (?=the |my |our )")
# "My old job" is said to tell it from "my job".
ANOTHER = stems("old other previous former ex")


def up_to_head(target: str) -> str:
    return _AFTER_HEAD.split(target)[0]


def head(target: str) -> frozenset[str]:
    return content(up_to_head(target).rpartition(" ")[2])


def shortens(short: Node, full: Node) -> bool:
    """Only a definite phrase can: "dinner" is not "the dinner with my in-laws"."""
    if short.subject.speaker != full.subject.speaker or not short.words < full.words:
        return False
    brief, fuller = (short.latest.target or "").lower(), (full.latest.target or "").lower()
    article = brief.partition(" ")[0]
    definite = article == "the" or (article in ("my", "our") and "'s " not in fuller)
    person = stem(up_to_head(brief).rpartition(" ")[2]) in lexicon.PEOPLE
    another = (stems(fuller) - stems(brief)) & ANOTHER
    return definite and head(brief) == head(fuller) and not (person or another)
