"""Puts back together the sentences that segments and interjections have cut."""

import re

from earmark.clients.transcripts.entry import Entry
from earmark.clients.transcripts.times import is_clock

_CLOSERS = r"[\"'”’)]*"
_SENTENCE_END = re.compile(rf"(?<!\.)(?<!\b[DM]r)(?<!\bMrs)(?<!\bMs)[.!?。！？]{_CLOSERS}(?=\s|$)")
_TRAILING_OFF = re.compile(r"(?:\.\.\.|…|--|[–—])$")
_LEADING_IN = re.compile(r"^(?:\.\.\.|…|--)\s*")
_DANGLING = re.compile(
    r"(?:,|\b(?:an?|the|my|our|your|their|and|but|or|because|in|at|to|of|for|from|with|not))$"
)
_MAX_PAUSE_S = 2
# For a sentence that plainly goes on.
_MAX_HESITATION_S = 10
# Captions with no punctuation would otherwise become one turn.
_MAX_SENTENCE = 400
_INTERJECTION_WORDS = 3
_MAX_INTERJECTIONS = 4


def joined(entries: list[Entry]) -> list[Entry]:
    punctuated = any(_SENTENCE_END.search(entry.text) for entry in entries)
    whole: list[Entry] = []
    for entry in entries:
        begun = _beginning(whole, entry, punctuated)
        if begun is None:
            whole.append(entry)
            continue
        begun.text = f"{_TRAILING_OFF.sub('', begun.text).rstrip()} {_words(entry)}"
        if begun.seconds and entry.seconds:
            begun.seconds = begun.seconds[0], entry.seconds[1]
    return whole


def _beginning(earlier: list[Entry], entry: Entry, punctuated: bool) -> Entry | None:
    """The entry whose sentence this one continues."""
    if not entry.segment and entry.stamp and not is_clock(entry.stamp):
        return None  # A chat message, which its writer ended.
    between: list[Entry] = []
    for other in reversed(earlier[-_MAX_INTERJECTIONS - 1 :]):
        if (other.part, other.session) != (entry.part, entry.session):
            return None
        plainly = _goes_on(other, entry, punctuated)
        named = entry.speaker or entry.role
        if _voice(other) == _voice(entry) or (not named and plainly and not between):
            # Two stretches with no name need not be one person's.
            unsure = not named and (entry.new_voice or bool(between))
            fits = plainly or (entry.segment and other.segment and not between)
            fits = fits or (entry.segment and punctuated)
            if unsure or not fits or not all(_interjects(each, other) for each in between):
                return None
            return other if _is_open(other, entry, between, plainly) else None
        between.append(other)
    return None


def _voice(entry: Entry) -> tuple[str, str | None]:
    return (entry.speaker or "").casefold(), entry.role


def _words(entry: Entry) -> str:
    return _LEADING_IN.sub("", entry.text)


def _goes_on(first: Entry, second: Entry, punctuated: bool) -> bool:
    """Whether the words themselves show that the sentence continues."""
    cut = second.segment or _TRAILING_OFF.search(first.text[-20:]) is not None
    lower = cut and punctuated and _words(second)[:1].islower()
    return lower or _DANGLING.search(_TRAILING_OFF.sub("", first.text[-20:]).rstrip()) is not None


def _interjects(entry: Entry, into: Entry) -> bool:
    overlaps = entry.seconds and into.seconds and entry.seconds[0] < into.seconds[1]
    return bool(overlaps) or len(entry.text.split()) <= _INTERJECTION_WORDS


def _is_open(first: Entry, second: Entry, between: list[Entry], plainly: bool) -> bool:
    sentence = _SENTENCE_END.split(first.text[-2 * _MAX_SENTENCE :])[-1]
    if not sentence or (not plainly and len(sentence) >= _MAX_SENTENCE):
        return False
    if _TRAILING_OFF.search(sentence) and not (plainly or _LEADING_IN.match(second.text)):
        return False
    if not (first.seconds and second.seconds):
        # Typed messages are whole, unless somebody cut in.
        return second.segment or bool(between)
    ended = max(entry.seconds[1] for entry in (first, *between) if entry.seconds)
    return second.seconds[0] - ended <= (_MAX_HESITATION_S if plainly else _MAX_PAUSE_S)
