"""Turns that put right something said earlier: "Sorry, I meant three", "No, it's Johanna"."""

import re
from collections.abc import Sequence

from earmark.language import lexicon
from earmark.language.analysis import Analysis
from earmark.language.clauses import Clause
from earmark.language.dates.expressions import plain
from earmark.language.short_answers import turned
from earmark.language.writing import as_said
from earmark.text import bare_words

# Words that own up to a mistake, or point one out.
_OWNS_UP = (
    r"sorry|oops|correction|i meant(?: to say)?|i should have said|it should be|make (?:that|it)"
    r"|(?:scratch|ignore) that|my (?:mistake|bad)|i mis(?:spoke|read|remembered|heard)"
    r"|(?:i|you|that|it)(?:'s|'re|'ve| is| was| are)?(?: got)?(?: \w+){0,2} (?:wrong|mixed up)"
    r"|that(?:'?s| is) not (?:right|true|correct)|i tell a lie|i take (?:that|it) back"
    r"|change of plans?"
)
# These open all kinds of sentence, so they count only before a name, a number or a day.
_DISAGREES = r"no|nope|nah|wait|actually|hang on|i mean|or rather"
_FRAME = re.compile(
    rf"\b(?:(?P<owns_up>{_OWNS_UP})|(?P<disagrees>{_DISAGREES})|oh|well|but|really|though|instead"
    r"|(?P<gives>(?:it|that)(?:'?s| is| was))|spel(?:led|t))\b(?!')"
)
_WRONG = re.compile(
    r"\b(?:not|(?:did i say|i said)(?!.* not )) ([^,.!?]+?)(?=[,.!?]|$| but | it's | i mean)"
)
_LEAD_IN = 60
_MAX_VALUE = 5


def may_hold_one(text: str) -> bool:
    """A glance, which spares most turns a parse."""
    marks = _FRAME.finditer(plain(text[:_LEAD_IN]))
    return any(mark["owns_up"] or mark["disagrees"] for mark in marks)


def objects(text: str) -> bool:
    """Whether words that follow an answer open by disagreeing with it, or end in "actually"."""
    marks, reached = list(_FRAME.finditer(said := plain(text))), 0
    for mark in marks:
        if bare_words(said[reached : mark.start()]):
            break
        if mark["disagrees"] or mark["owns_up"] not in (None, "sorry"):
            return True
        reached = mark.end()
    return bare_words(said)[-1:] == ["actually"]


def offered_as(clause: Clause, analysis: Analysis) -> tuple[bool, bool]:
    """Whether it is put as a correction ("Sorry..."), and whether as a contrast ("No...")."""
    start, text = clause.words[0].start, analysis.text
    lead_in = plain(text[max(0, start - _LEAD_IN) : start])
    # Only what stands directly before the clause belongs to it.
    marks = [
        mark
        for mark in _FRAME.finditer(lead_in)
        if not bare_words(_FRAME.sub("", _WRONG.sub("", lead_in[mark.end() :])))
    ]
    disagreements = {mark["disagrees"] for mark in marks if mark["disagrees"]}
    corrects = any(mark["owns_up"] for mark in marks) or len(disagreements) > 1
    pointing = clause.subject is not None and clause.subject.lower in lexicon.THIRD_PERSON
    corrects = corrects or (pointing and objects(text) and analysis.follows_an_answer)
    inside = "actually" in plain(text[start : clause.verb.end + len(" actually")])
    return corrects, bool(disagreements) or inside


def amended(analysis: Analysis) -> tuple[str, str] | None:
    """What was said before and what was meant, if this turn gives no more than another value."""
    text = plain(analysis.text)
    marks = list(_FRAME.finditer(text))
    wrong = next((m for m in _WRONG.finditer(text) if not _within(m.start(), marks)), None)
    taken = [*marks, *filter(None, [wrong])]
    value = [w for w in analysis.heard if w.pos != "PUNCT" and not _within(w.start, taken)]
    # In "you're wrong, love, it's Rupert" the value comes after "it's".
    given = max((mark.end() for mark in marks if mark["gives"]), default=0)
    lead = [word for word in value if word.start < given]
    if len(lead) == 1 and lead[0].pos not in ("PROPN", "NUM", "PRON", "AUX"):
        value = value[1:]
    if not 0 < len(value) <= _MAX_VALUE or any(w.pos in ("AUX", "PRON") for w in value):
        return None
    particular = any(word.pos in ("PROPN", "NUM") or word.kind for word in value)
    owns_up = any(mark["owns_up"] not in (None, "sorry") for mark in marks)
    disagrees = any(mark["owns_up"] or mark["disagrees"] for mark in marks)
    if not (wrong or owns_up or (disagrees and particular)) or not (said := _last_said(analysis)):
        return None
    right = as_said(value, {})
    mistaken = wrong and re.search(rf"(?<!\w){re.escape(wrong[1])}(?!\w)", plain(said))
    if mistaken:
        return said, said[: mistaken.start()] + right + said[mistaken.end() :]
    old, new = said.rstrip(".!").split(), right.split()
    if len(new) > 2 and old[-2:] == new[-2:]:
        return said, " ".join([*old[:-3], right])  # "Twice a day", then "three times a day".
    # Read as one breath, it is a self-correction like any other.
    return said, f"{said.rstrip('.!')}, no sorry, {right}."


def _last_said(analysis: Analysis) -> str | None:
    """The speaker's last turn. If that only asked, the answer that they got, in their person."""
    turns, last = analysis.conversation.earlier, analysis.previous
    if last is None or (not turns[-1].own and (len(turns) < 2 or not turns[-2].own)):
        return None
    own = last if turns[-1].own else last.previous
    if own is None or own is last or not all(sentence.asks for sentence in own.sentences):
        return own.text if own else None
    return as_said(last.words, turned(last.words))


def _within(place: int, matches: Sequence[re.Match[str]]) -> bool:
    return any(match.start() <= place < match.end() for match in matches)
