"""Splits speech into what it states and what it asks, with or without punctuation."""

import re
from dataclasses import dataclass
from itertools import pairwise

from earmark.language import grammar, lexicon
from earmark.language.grammar import Words
from earmark.language.lexicon import AUXILIARIES, OPENERS, SUBJECTS, WH
from earmark.models.words import Piece

# A question can be wrapped in a request: "could you remind me where I parked".
REQUEST = re.compile(
    r"(?:(?:can|could|would|will) you (?:please )?)?"
    r"(?:(?:tell|remind|show|give) me(?! to\b)|list(?= my| all| the)|describe)\b"
    r"|(?:do|did|can|would) you (?:still |happen to )?(?:know|remember|recall)\b"
    r"|what (?:else |all )?(?:do|can) you (?:know|remember|recall|tell me)\b"
    r"|what (?:did|have) i (?:say|said|mention|mentioned|tell you|told you)\b"
    r"|what i(?: 've)? (?:said|mentioned|told you)(?= about)"
    r"|(?:did|have) i (?:ever )?(?:mention|mentioned|tell you|told you)\b"
    rf"|(?:i (?:forgot|forget|wonder|was wondering|(?:ca|do) n't remember|(?:want|need|'d like) to"
    rf" know)|any idea)(?= (?:{'|'.join(sorted(WH))}|if|whether)\b)"
)
_TAG = re.compile(r"(do|does|is|are|have|has) n't (i|we|he|she) \?")
_EMBEDDING = {"know", "knows", "knew", "'s", "is", "was", "about", "asked", "see", "me", "of"}
_PERSONAL = SUBJECTS - {"it", "there"}


@dataclass(frozen=True)
class Sentence:
    words: Words
    asks: bool


def sentences(text: str, last: int | None = None) -> list[Sentence]:
    """A sentence that runs on into a question is cut where the question begins.

    With `last`, only so many characters at the end are read.
    """
    found = []
    skipped = max(len(text) - last, 0) if last else 0
    for words in _punctuated(grammar.spoken_words(" " * skipped + text[skipped:])):
        starts = _question_starts(words)
        tagged = (
            starts and starts[0] and _TAG.fullmatch(" ".join(grammar.lowered(words[starts[0] :])))
        )
        if tagged or (not starts and "?" in words[-1].text):
            starts = [0]
        cuts = [0, *starts, len(words)]
        for number, (start, end) in enumerate(pairwise(cuts)):
            if part := _trimmed(words[start:end]):
                found.append(Sentence(part, asks=number > 0))
    return found


def _punctuated(words: Words) -> list[list[Piece]]:
    split: list[list[Piece]] = [[]]
    for word in words:
        split[-1].append(word)
        if word.text[0] in ".!?;" and not word.text.startswith(".."):
            split.append([])
    return [sentence for sentence in split if sentence]


def _trimmed(words: Words) -> Words:
    """Without the "oh, well" in front and the punctuation or "and" behind."""
    lower = grammar.lowered(words)
    first = next((i for i, word in enumerate(lower) if not _is_opener(word)), len(words))
    last = len(words)
    while last > first and (lower[last - 1][0] in ".,!?;:-" or lower[last - 1] in ("and", "so")):
        last -= 1
    return words[first:last]


def _is_opener(word: str) -> bool:
    return word in OPENERS or word[0] in ".,!?;:-…"


def _question_starts(words: Words) -> list[int]:
    lower = grammar.lowered(words)
    starts: list[int] = []
    leading = True
    for at, word in enumerate(lower):
        previous = lower[at - 1] if at else ""
        if starts:
            # A second question needs its own "and what".
            opens = previous in ("and", "also") and word in WH and _inverted(lower[at : at + 8])
        elif leading or previous == ",":
            opens = _opens_question(words[at : at + 9], leading)
        else:
            opens = previous not in _EMBEDDING and _interrupts(lower[at : at + 9], previous)
        if opens:
            fronted = word in WH and previous in lexicon.PREPOSITIONS
            starts.append(at - 1 if fronted else at)
        leading = leading and _is_opener(word)
    return starts


def _opens_question(words: Words, leading: bool) -> bool:
    lower = [*grammar.lowered(words), "", ""]
    if REQUEST.match(" ".join(lower)):
        return True
    if lower[0] in WH:
        about_subject = leading and lower[0] in ("who", "what", "which")
        if about_subject and lower[1] not in SUBJECTS | lexicon.DETERMINERS | {"", "!"}:
            return True
        return _inverted(lower) and (leading or lower[0] not in ("who", "which"))
    subject = lower[2] if lower[1] == "n't" else lower[1]
    if lower[0] not in AUXILIARIES or lower[0][0] == "'" or subject in AUXILIARIES:
        return False
    if subject in _PERSONAL:
        return True
    # "Had a great day" and "did my taxes" are statements that dropped their "I".
    asks = lower[0] in ("is", "are", "does", "has") or (len(lower) > 5 and lower[0] != "had")
    named = len(words) > 1 and words[1].text[0].isupper()
    definite = subject in SUBJECTS | lexicon.OWN | {"the"}
    return leading and asks and (definite or named or lower[0] in ("is", "does"))


def _interrupts(lower: list[str], previous: str) -> bool:
    """Whether a question starts in the middle of a run of words."""
    if REQUEST.match(" ".join(lower)):
        return previous not in SUBJECTS | AUXILIARIES | {"to", "n't", "always"}
    if lower[0] in WH:
        relative = lower[0] in ("who", "which") and lower[1:2] and lower[1] in AUXILIARIES
        return _inverted(lower) and (not relative or (lower[0] == "who" and "my" in lower[2:3]))
    inverts = lower[0] in ("do", "did", "am", "have", "can", "was") and lower[1:2] == ["i"]
    return inverts and len(lower) > 2 and previous not in SUBJECTS | {"neither", "nor", "to"}


def _inverted(lower: list[str]) -> bool:
    """Whether an auxiliary follows the question word before any subject does."""
    reach = 1 if lower[0] in ("when", "where", "why", "who") else 5
    for before, word in pairwise(lower[: reach + 1]):
        if word in AUXILIARIES:
            return True
        # "How many times a week do I swim?" has not come to its subject.
        rate = lower[1] in ("many", "much") and word in ("a", "an", "each") and before != lower[1]
        if word in SUBJECTS | lexicon.DETERMINERS and not rate:
            return False
    return False
