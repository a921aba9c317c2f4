"""Says a memory back: reworded where that is safe, and else as a dated quotation."""

import re
from datetime import date

from earmark.language import lexicon, phrasing
from earmark.language.dates import find_dates
from earmark.language.repairs import repaired
from earmark.memory.query import Hit, Query
from earmark.memory.store import speakers
from earmark.models.syntax import Syntax, Word
from earmark.text import sentence_case

_TAKE_NOTE = re.compile(
    r"^(please,? )?(remember|note|keep in mind|do(n['’]t| not) forget)( that|[,:])? "
    r"(?=(i|we|my|our|the)\b)",
    re.IGNORECASE,
)
# The parser errs too often on more.
_MAX_WORDS = 24


def reword(text: str, hit: Hit, query: Query, syntax: Syntax) -> str:
    """`text`, which is part of the memory, in words that are still true today."""
    said_on, meant = hit.memory.said_at.date(), text
    if hit.memory.kind == "episode":
        meant = plain(text, syntax)
        moving = said_on != query.at.date() and any(m.relative for m in find_dates(meant, said_on))
        if moving or any(hit.memory.text[a:b] in text for a, b in hit.supposed):
            return quote(text, hit, query)
    words = syntax.parse(meant)
    edits = _turned_round(words, hit, query)
    if edits is not None and hit.memory.status == "superseded":
        past = phrasing.used_to(words)
        edits = edits | past if past else None
    if edits is None:
        return quote(text, hit, query)
    told = phrasing.edited(meant, words, edits)
    if hit.speaker != query.speaker and not phrasing.pronouns(words):
        told = f"{_name(hit, query)} said that {phrasing.inside(told, words)}"
    return as_sentence(told)


def quote(text: str, hit: Hit, query: Query, lead: str = "") -> str:
    said_on, today = hit.memory.said_at.date(), query.at.date()
    when = "" if said_on == today else f"on {_day(said_on, today)} "
    # A fact has its dates and pronouns filled in, so its words may never have been said.
    verb = "told me" if hit.memory.kind == "fact" or hit.retold else "said"
    quoted = sentence_case(f'{lead}{when}{_name(hit, query)} {verb}: "{as_sentence(text)}"')
    return f"{quoted} That has changed since." if hit.memory.status == "superseded" else quoted


def plain(text: str, syntax: Syntax) -> str:
    """Without hesitations, whatever was taken back, and a "remember that" in front."""
    return _TAKE_NOTE.sub(
        "", phrasing.edited(text, repaired(syntax.parse(text), syntax), {}) or text
    )


def as_sentence(text: str) -> str:
    # A capital would change an address or a code.
    cased = sentence_case(text) if re.match(r"[^\W\d]+(?:[ ,'’]|$)", text) else text
    return cased + ("" if text.endswith((".", "!", "?", '"')) else ".")


def _turned_round(words: list[Word], hit: Hit, query: Query) -> phrasing.Edits | None:
    """None unless it is one whole statement in which it is plain whom each pronoun means."""
    lower = [word.lower for word in words]
    if hit.speaker == speakers.ASSISTANT or not words or lexicon.SECOND_PERSON & set(lower):
        return None
    if hit.memory.kind == "episode":
        root, *others = (word for word in words if word.head is None)
        whole = root.child("nsubj", "nsubjpass", "expl") and not others
        if not whole or len(words) > _MAX_WORDS or '"' in lower or lower[0] in lexicon.THIRD_PERSON:
            return None
    if hit.speaker == query.speaker:
        return phrasing.to_listener(words)
    own = phrasing.pronouns(words)
    if own[1:]:
        return None
    return phrasing.to_name(words, own[0], _name(hit, query)) if own else {}


def _name(hit: Hit, query: Query) -> str:
    # An unknown voice may be the asker's, whispering.
    known = {speakers.UNKNOWN: "someone", query.speaker: "you", speakers.ASSISTANT: "I"}
    unnamed = hit.memory.speaker == hit.speaker
    return known.get(hit.speaker, "someone else" if unnamed else hit.memory.speaker)


def _day(day: date, today: date) -> str:
    return f"{day.day} {day:%B}" + ("" if day.year == today.year else f" {day.year}")
