"""Reads a request to forget. English only.

This is a grammar and not a model, because what erases data should be predictable. A request is a
verb of forgetting, said to the listener, with something remembered as its object.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from earmark.language.lexicon import EXCLAMATIONS, HESITATIONS
from earmark.models.words import Piece, split_words
from earmark.text import word_set

_OF_MEMORY = word_set("forget erase unlearn forgetting erasing forgot")
# These also serve for calendars and shopping lists, so their object must name memory.
_OF_ANYTHING = word_set(
    "delete deleting remove removing wipe purge scrub clear drop discard scratch rid"
)
# With "that" alone, these take back a word or an order, and ask for no erasure.
_OF_ORDERS = word_set("clear drop scratch")
_REMEMBERING = word_set("remember remembering keep keeping store storing save saving record")
_NEGATIONS = word_set("n't not never stop")
_ASKING = EXCLAMATIONS | word_set(
    "please kindly just also now then actually hey hi ok okay well sorry wait no yes "
    "yeah earmark can could would will do you i 'd want need like to let 's go ahead mind rather "
    "should must completely permanently maybe if prefer that get wish alright right anyway listen"
)
_CLAUSE_BREAKS = word_set(". , ; : ! ? ... - — and but so")
_TELLING = word_set(
    "said say told tell mentioned shared talked discussed spoke know knew remember heard learned "
    "learnt stored saved memory memories information info data details mention mentions record "
    "records conversation saying telling talking"
)
_ABOUT = word_set("about regarding concerning")
# Between the verb and the topic: "all the things that I have ever told you".
_FRAME = _TELLING | word_set(
    "what whatever everything anything all any every that this it the thing things stuff part bit "
    "fact i we you your our me 've have had has just ever earlier before last recently already "
    "been about regarding concerning on of to related from ago moment minute today yesterday "
    "'m am was were"
)
_TRAILING = word_set("please thanks thank you now anymore too ok okay from your memory forever")
# "The loan thing" is the loan.
_VAGUE = word_set("thing things stuff part bit")
_JUST_SAID = word_set("just last that what")
_ALL = word_set("everything all anything")


@dataclass(frozen=True)
class Wish:
    topic: str
    """Empty for what was just said, and for everything."""
    everything: bool = False
    sure: bool = True
    """False for "forget the dishes", which counts only if memory holds something on it."""
    preceded_by: str = ""
    """What the same turn told before the request: "My PIN is 5581. Oh, forget that." """


def read_wish(text: str) -> Wish | None:
    pieces = _without_fillers(split_words(text))
    words = [piece.text.lower() for piece in pieces]
    for at, verb in enumerate(words):
        if verb not in _OF_MEMORY | _OF_ANYTHING | _REMEMBERING or not _asked(words[:at], verb):
            continue
        start = at + 1 + (words[at + 1 : at + 2] == [","])
        rest = list(takewhile(lambda word: word[0] not in ".!?;", words[start:]))
        frame = rest[: _after_about(_clause(rest))] or list(takewhile(_FRAME.__contains__, rest))
        topic = _topic(text, pieces[start + len(frame) : start + len(rest)])
        sure = bool(_TELLING & {*frame, *rest[-2:]}) or bool(_ALL & set(frame) and "about" in frame)
        # "What I said about Tom, forget it."
        if frame and not topic and (named := _after_about(words[:at])):
            topic, sure = _topic(text, pieces[named:at]), True
        of_memory = sure or verb in _OF_MEMORY or verb.startswith("remember")
        if topic:
            if sure or verb in _OF_MEMORY or verb == "remembering":
                return Wish(topic, sure=sure)
        elif _ALL & set(frame) and not {"just", "that"} & set(frame):
            if of_memory:
                return Wish("", everything=True)
        # A bare "forget it" means "never mind". Asked for politely, it is meant.
        elif _JUST_SAID & set(frame) or (
            "it" in frame and {"please", "you"} & {*words[:at], *rest}
        ):
            asking = len(
                list(
                    takewhile(
                        (_ASKING | _NEGATIONS | _CLAUSE_BREAKS).__contains__, words[:at][::-1]
                    )
                )
            )
            told = text[: pieces[at - asking].start]
            if of_memory or verb not in _OF_ORDERS:
                return Wish("", sure=of_memory, preceded_by=told)
    return None


def _without_fillers(pieces: Sequence[Piece]) -> list[Piece]:
    """Also without the commas that set them off."""
    words = [piece.text.lower() for piece in pieces]
    gone = {at for at, word in enumerate(words) if word in HESITATIONS}
    gone |= {at for at, word in enumerate(words) if word == "," and gone & {at - 1, at + 1}}
    return [piece for at, piece in enumerate(pieces) if at not in gone]


def _clause(words: list[str]) -> list[str]:
    return list(takewhile(lambda word: word[0] not in ",.!?;", words))


def _after_about(words: list[str]) -> int:
    """Where the topic begins in "what I shared with you last week about the loan", or 0."""
    about = next((at for at, word in enumerate(words) if word in _ABOUT), None)
    opening = takewhile((_FRAME | _ASKING | {","}).__contains__, words[:about])
    if about is None or _TELLING.isdisjoint(opening):
        return 0
    return about + 1 + len(list(takewhile(_FRAME.__contains__, words[about + 1 :])))


def _topic(text: str, pieces: list[Piece]) -> str:
    words = _clause([piece.text.lower() for piece in pieces])
    length = len(list(dropwhile(_TRAILING.__contains__, reversed(words))))
    if length > 1 and words[length - 1] in _VAGUE and words[length - 2] not in ("my", "our"):
        length -= 1
    return text[pieces[0].start : pieces[length - 1].end] if length else ""


def _asked(before: list[str], verb: str) -> bool:
    """Whether these words make a request of the verb, unlike "I always" and "don't"."""
    lead = list(takewhile(lambda word: word not in _CLAUSE_BREAKS, reversed(before)))[::-1]
    if lead[:1] in (["hey"], ["hi"]) and not (_ASKING | _NEGATIONS).issuperset(lead[1:2]):
        # Whatever the user calls the assistant.
        del lead[1]
    if not set(lead) <= _ASKING | _NEGATIONS:
        return False
    if bool(_NEGATIONS & set(lead)) != (verb in _REMEMBERING):
        return False
    if verb == "forgot":
        return "rather" in lead or "prefer" in lead
    if "you" in lead and lead[max(lead.index("you") - 1, 0)] in ("do", "n't", "if"):
        return "could" in lead
    # "You never remember what I said" is a complaint.
    if lead[:1] == ["you"] and {"do", "never"} & set(lead[1:2]):
        return False
    # "I want to forget my ex" is about the speaker's own memory. "I want to delete..." is not.
    return "i" not in lead or "you" in lead or verb in _OF_ANYTHING or verb == "erase"
