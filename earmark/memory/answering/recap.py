"""Answers "What did I just say?" from the order of the turns, which search knows nothing of."""

import re

from earmark.language import grammar
from earmark.language.sentences import sentences
from earmark.memory.answering.record import Record
from earmark.memory.query import Query
from earmark.memory.store import speakers
from earmark.text import sentence_case

_MAX_CHARACTERS = 200
_LONGEST_QUOTE = 600
_SAY = r"(?:say|said|saying|tell|told|telling|ask|asked|mention|mentioned)(?: to)?(?: you| me| us)?"
_WHEN = r"just now|last|first|again|before that|earlier|a (?:moment|minute|second) ago|then"
_RECAP = re.compile(
    r"(?:(?:can|could|would|do) you (?:please )?)?(?:(?:repeat|remember|recall|(?:tell|remind) me"
    r"|say|read) (?:back )?)?(?:what(?: did| have| has| was| is| 's)? )?(?:it (?:that )?)?"
    r"(?:the (?:very )?(?P<which>last|first) thing (?:that )?)?"
    rf"(?P<who>\w+) (?:'ve )?(?P<just>just |last )?{_SAY}(?: (?P<when>{_WHEN}))?(?: was)?"
)
_AGAIN = re.compile(r"(?:(?:can|could) you (?:please )?)?(?:repeat that|say (?:that|it) again)")


def recap(query: Query, record: Record) -> str | None:
    """None unless the query asks for the last or the first thing that someone said."""
    asked = _asked(query.text)
    if asked is None:
        return None
    who, when = asked
    others = {"i": query.speaker, "you": speakers.ASSISTANT}
    speaker = others.get(who) or query.profile.names.find(who)
    if speaker is None or speaker == speakers.UNKNOWN:
        return None
    said = record.spoken(query, speaker, from_the_start=when == "first")
    said = [turn for turn in said if turn.text and not _asked(turn.text)]
    turn = next(iter(said[when == "before that" :]), None)
    if turn is None:
        return None
    name = {"i": "You", "you": "I"}.get(who) or query.profile.names[speaker]
    text = sentence_case(turn.text.strip())
    if len(text) > _LONGEST_QUOTE:
        text = text[:_LONGEST_QUOTE].rpartition(" ")[0] + "..."
    return f'{name} said: "{text}{"." * text[-1:].isalnum()}"'


def _asked(text: str) -> tuple[str, str] | None:
    """Whose words are asked for, and which."""
    said = sentences(text, last=_MAX_CHARACTERS)
    words = [w for w in grammar.lowered(said[-1].words) if w not in ("please", ",")] if said else []
    if _AGAIN.fullmatch(" ".join(words)):
        return "you", "last"
    match = _RECAP.fullmatch(" ".join(words))
    # "I just said" asks nothing, and "what did Ben say?" may be about anything.
    if match is None or match.start("who") == 0:
        return None
    when = match["which"] or match["when"] or match["just"]
    return (match["who"], when or "last") if when or match["who"] in ("i", "you") else None
