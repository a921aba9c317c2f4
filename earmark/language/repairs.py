"""Applies a speaker's self-corrections: "on Tuesday at three... no, Friday"."""

import re
from collections.abc import Sequence
from itertools import takewhile

from earmark.language.dates.vocabulary import MONTHS, WEEKDAYS
from earmark.models.syntax import Syntax, Word
from earmark.models.words import Piece

_EDIT_WORDS = (
    r"no|nope|wait|sorry|oops|actually|(?:or )?rather|i meant?(?: to say)?|make (?:that|it)"
    r"|scratch that|correction|hang on|my bad"
)
_EDIT_OPENERS = frozenset(re.findall(r"[a-z]+", _EDIT_WORDS))
_EDIT = re.compile(rf"(?:(?:{_EDIT_WORDS}) (?:[^\w\s]+ )*)+")
# Phrases that say nothing, and that the parser would take for a clause or a preposition.
_PADDING = re.compile(
    r"(?:^|(?<=[.!?] ))(?:(?:so|and|oh|well|yeah|okay|ok|but|,) )*"
    r"(?P<opening>turns out|note to self"
    r"|(?:change of plans?|scratch that)(?=(?: ,)? (?:the|my|our) )"
    r"|just so you know|like(?= my | i (?!said)| we | the )"
    r"|(?:you know|guess|tell you) what(?= [,!?] | i (?!mean)| we | my ))(?: [,:!?])? "
    r"|(?:(?<=\bi )|(?<=\bwe )|(?<=\bjust )|(?<='ve ))(?P<hedge>(?:kind|sort) of|kinda|sorta) "
    r"|(?<=\w )(?:, )?(?P<search>what 's (?:it called|the word|his name|her name)|let me think"
    r"|what do you call it|how do you say)(?: [,?])? (?=\w)"
)
_DAYS = {*WEEKDAYS, "today", "tomorrow", "tonight", "yesterday"}
_LOOK_BACK, _LONGEST_ASIDE = 14, 5


def may_hold_one(text: str) -> bool:
    """A glance, which spares most turns a parse."""
    return bool(re.search(rf"(?i)[,.…] (?:{_EDIT_WORDS}),", text))


def repaired(words: list[Word], syntax: Syntax) -> list[Word]:
    """The words that the speaker meant, parsed afresh if any were taken back."""
    kept = list(words)
    at = 1
    while at < len(kept):
        length = _edit_length(kept[at : at + 10]) if kept[at].lower in _EDIT_OPENERS else 0
        mended = _mend(kept[:at], kept[at : at + length], kept[at + length :]) if length else None
        if mended is None:
            at += max(length, 1)
        else:
            kept, at = mended, max(1, at - _LOOK_BACK)
    said = [word.lower for word in kept]
    again = {at for at, w in enumerate(said) if w in said[at + 1 : at + 8]}
    kept = [word for at, word in enumerate(kept) if not (at in again and _is_stutter(kept, at))]
    kept = _without_padding(kept)
    if kept == words:
        return words
    return syntax.parse_pieces([Piece(word.text, word.start, word.end) for word in kept])


def _without_padding(words: list[Word]) -> list[Word]:
    text = "".join(f"{word.lower} " for word in words)
    cut: set[int] = set()
    for match in _PADDING.finditer(text):
        cut.update(range(text.count(" ", 0, match.start()), text.count(" ", 0, match.end())))
    return [word for at, word in enumerate(words) if at not in cut]


def _edit_length(words: Sequence[Word]) -> int:
    edit = _EDIT.match("".join(f"{word.lower} " for word in words[:10]))
    return edit.group().count(" ") if edit else 0


def _mend(before: list[Word], edit: list[Word], after: list[Word]) -> list[Word] | None:
    """None if this is no correction: "I have no cat", "I'm actually fine"."""
    paused = before[-1].pos == "PUNCT"
    while before and before[-1].pos == "PUNCT":
        before = before[:-1]
    if not before or not after:
        return None
    heard = any(word.dep == "edit" for word in edit)
    said = [word.lower for word in edit if word.pos != "PUNCT"]
    if said == ["actually"] and edit[-1].text == ".":
        return None  # It closes its sentence.
    if said == ["no"] and not paused and before[-1].pos in ("VERB", "AUX", "ADP", "CCONJ"):
        return None  # "There's no Sunday school."
    if paused and (aside := _aside_length(before[-1], after)):
        after = after[aside:]
    if restart := _restart(before, after):
        sure = paused or heard or after[0].lower == "i" or after[0].pos == "ADP"
        return before[:-restart] + after if sure and said != ["actually"] else None
    lead = next((at for at, word in enumerate(after[:4]) if _sort(word)), None)
    if lead is None or any(word.pos not in ("ADP", "DET") for word in after[:lead]):
        return None
    sort = _sort(after[lead])
    end = next((at for at in range(lead, len(after)) if _sort(after[at]) != sort), len(after))
    places = range(len(before) - 1, max(-1, len(before) - 1 - _LOOK_BACK), -1)
    last = next((at for at in places if _sort(before[at]) == sort), None)
    if last is None:
        return None
    adjacent = last == len(before) - 1
    set_off = paused and (edit[-1].pos == "PUNCT" or edit[-1].lower != "no")
    if not (heard or set_off or (sort != "thing" and (adjacent or paused or sort == "day"))):
        return None
    if end < len(after) and after[end].pos in ("VERB", "AUX") and any(map(_is_finite, before[-4:])):
        return None  # "..., sorry, Maya is calling" starts a new sentence.
    first = _phrase_start(before, last, after[: lead + 1])
    # "Two cats, no, three cats" says the noun again.
    tail = before[last + 1 :]
    while tail and end < len(after) and tail[0].stem == after[end].stem:
        tail, end = tail[1:], end + 1
    if end < len(after) and tail and after[end].pos == tail[0].pos == "ADP":
        tail = []
    return before[:first] + after[:end] + tail + after[end:]


def _aside_length(slip: Word, after: list[Word]) -> int:
    """Of "what am I saying," between a figure and the bare figure that takes its place."""
    commas = [at for at, word in enumerate(after[: _LONGEST_ASIDE + 1]) if word.text == ","]
    if _sort(slip) not in ("number", "day") or not commas:
        return 0
    aside, rest = after[: commas[0]], after[commas[0] + 1 :]
    value = list(takewhile(lambda word: word.pos != "PUNCT", rest))
    is_bare = value and all(_sort(word) == _sort(slip) for word in value)
    return len(aside) + 1 if is_bare and all(_sort(w) != _sort(slip) for w in aside) else 0


def _restart(before: list[Word], after: list[Word]) -> int:
    """How far back the speaker went to say a phrase again, or 0."""
    # "Room 12, sorry, room 21".
    numbered = [word.pos for word in after[:2]] in (["NOUN", "NUM"], ["ADJ", "NUM"])
    length = 1 if after[0].pos == "ADP" or numbered else 2
    opening = [word.stem for word in after[:length]]
    for back in range(length, min(len(before), _LOOK_BACK) + 1):
        if [word.stem for word in before[-back:][:length]] == opening:
            swaps_one_phrase = length == 1 and sum(w.pos == "ADP" for w in before[-back:]) > 1
            return 0 if swaps_one_phrase else back
    return 0


def _phrase_start(before: list[Word], last: int, opening: list[Word]) -> int:
    first = last
    while first and _sort(before[first - 1]) == _sort(before[last]):
        first -= 1
    for word in reversed(opening[:-1]):
        if first and before[first - 1].pos == word.pos:
            first -= 1
    return first


def _sort(word: Word) -> str:
    """Words of one sort can stand in for each other."""
    if word.lower in _DAYS or (word.lower in MONTHS and word.kind == "time"):
        return "day"
    if re.fullmatch(r"\d+(st|nd|rd|th)|next|last", word.lower):
        return "day"
    if word.pos == "NUM" or word.lower in ("pm", "p.m.", "a.m.", "noon", "o'clock"):
        return "number"
    if word.kind == "time" and word.pos in ("NOUN", "ADJ") and word.tag != "NNS":
        return "day"
    if word.pos == "PROPN":
        return "name"
    return "thing" if word.pos in ("NOUN", "ADJ") else ""


def _is_finite(word: Word) -> bool:
    return word.tag in ("VBZ", "VBP", "VBD", "MD")


def _is_stutter(words: list[Word], at: int) -> bool:
    """Whether the word is in the first of two equal runs: "I I", "in the, in the"."""
    if words[at].pos in ("PUNCT", "NUM", "PROPN") or words[at].lower in ("had", "that"):
        return False
    again = next((word for word in words[at + 1 : at + 3] if word.text != ","), words[at])
    if words[at].dep in ("dobj", "pobj") and again.dep.startswith("nsubj"):
        return False  # "I moved it, it's in the shed."
    near = [word for word in words[max(0, at - 3) : at + 8] if word.text not in (",", "-", "...")]
    said, here = [word.lower for word in near], near.index(words[at]) if words[at] in near else -1
    return any(
        said[start : start + size] == said[start + size : start + 2 * size]
        for size in (1, 2, 3)
        for start in range(max(0, here - size + 1), here + 1)
    )
