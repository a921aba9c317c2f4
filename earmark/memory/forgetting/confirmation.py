"""Reads the answer to "Shall I erase it?". English only.

The whole answer must be made of phrases that agree. One word outside them, and nothing is erased.
"""

import re

from earmark.text import word_set

_AGREEING = (
    "yes|yeah|yep|yup|yea|aye|ok|okay|all ?right|sure(?: thing)?|i(?:'m| am) sure|correct|"
    "(?:i )?confirm|confirmed|affirmative|absolutely|definitely|certainly|of course|proceed|"
    "go (?:ahead|for it)|please do|do (?:it|that|so)|that(?:'s| is) (?:right|correct)"
)
# These add nothing to a yes, and are no yes by themselves.
_COURTESY = (
    "please|thanks|thank you|oh|um|uh|and|then|now|earmark|no problem|do|i am|i do|you (?:can|may)|"
    "(?:that(?:'s| is) )?fine|sounds good"
)
_ERASING = "(?:i want you to )?(?:erase|delete|remove|wipe|get rid of)"
_OFFERED = "(?:all of )?(?:it|that|this|them|those|these)(?: all)?"
_SAID_ABOUT = "(?:what|everything) i (?:said|told you) about "

_DECLINING = word_set(
    "no nope nah not don't dont never keep remember save cancel stop wait leave nevermind"
)
_LONGEST_REFUSAL = 8


def read_answer(text: str, topic: str) -> bool | None:
    """Yes, no, or None for anything else."""
    said = _words(text)
    if "?" not in text and _agrees(" ".join(said), " ".join(_words(topic))):
        return True
    # A transcript may lack the question mark.
    asks = "?" in text or said[:2] == ["do", "you"]
    declines = _DECLINING.intersection(said) and len(said) <= _LONGEST_REFUSAL
    return False if declines and not asks else None


def speaks_of_offer(text: str) -> bool:
    """Whether its speaker may believe that they have agreed: "Yes, but only the first"."""
    return "?" not in text and bool(re.match(f"(?:{_AGREEING}|{_ERASING}|forget)\\b", text.lower()))


def _words(text: str) -> list[str]:
    """A symbol counts as a word, since it may turn the meaning round."""
    return re.findall(r"[\w']+|[^\s.,;:!?…\"—–-]", text.lower().replace("’", "'"))


def _agrees(said: str, topic: str) -> bool:
    what = _OFFERED + (f"|(?:{_SAID_ABOUT})?(?:the )?{re.escape(topic)}" if topic else "")
    yes = f"{_AGREEING}|{_ERASING} (?:{what})"
    # Alone, "forget it" means "never mind".
    beside = f"{_COURTESY}|forget (?:about )?(?:{what})"
    phrases = list(re.finditer(f"(?:(?P<yes>{yes})|{beside}) ", f"{said} "))
    whole = "".join(phrase.group() for phrase in phrases) == f"{said} "
    return whole and any(phrase["yes"] for phrase in phrases)
