"""The grammar that shows whether something holds, has ended, lies ahead or gave way to another."""

from datetime import date
from itertools import pairwise

from earmark.language import lexicon
from earmark.memory.left.facts.claims.claim import Mode
from earmark.memory.left.facts.claims.terms import is_content
from earmark.models.syntax import Word
from earmark.models.words import stems

_LEADS_ON = stems("use start begin stop quit keep continue decide go finish give have end manage")
_INTENDS = stems("plan want hope consider think try need intend aim")
_ABOUT_TO = ("moving", "relocating", "joining", "starting", "getting")


def verb_chain(root: Word) -> list[Word]:
    """The verb that carries the tense, then those it leads on to: "stopped", "taking"."""
    verbs = [root]
    while verbs[-1].stem in _LEADS_ON and (inner := verbs[-1].child("xcomp")):
        verbs.append(inner)
    return verbs


def mode(verbs: list[Word], day: date | None, today: date) -> Mode:
    root = verbs[0]
    first = (root.having("aux", "auxpass") or [root])[0]
    going_to = root.lower in ("going", "gonna") and len(verbs) > 1
    intends = root.stem in _INTENDS and any(
        w.pos == "VERB" for w in root.subtree() if w is not root and w.index > root.index
    )
    about_to = root.lower in _ABOUT_TO and len(verbs) == 1
    if (day and day > today) or first.lower in ("will", "'ll", "wo", "would", "'d"):
        return "future"
    if first.tag in ("VBD", "VBN"):
        return "past"
    return "future" if going_to or intends or about_to else "state"


def is_negated(verbs: list[Word], dropped: list[Word]) -> bool:
    parts = [w for verb in verbs for w in verb.children if w.dep not in ("advcl", "ccomp")]
    near = parts + [word for part in parts for word in part.children]
    return any(word.lower in lexicon.NEGATIONS and word not in dropped for word in near)


def has_begun(root: Word) -> bool:
    """ "I started teaching" and "I've found a job" tell of something new that still holds."""
    perfect = root.tag == "VBN" and any(word.stem == "have" for word in root.having("aux"))
    lasting = root.stem in lexicon.LASTING or root.child("auxpass")
    return root.stem in ("start", "begin") or (perfect and not lasting)


def has_ended(verbs: list[Word]) -> bool:
    root = verbs[0]
    if root.stem in ("use", "end") and len(verbs) > 1:
        return root.lower == "used"  # But not "we ended up moving".
    places = (w.child("pobj") for w in root.having("prep") if w.lower in ("at", "in", "on", "with"))
    if root.stem == "leav" and any(place and place.kind != "time" for place in places):
        return False  # To leave a thing somewhere is to put it there.
    onwards = any(
        a.dep in ("prt", "advmod") and b.lower == "to" for a, b in pairwise(root.subtree())
    )
    done = root.tag in ("VBD", "VBN") or root.lower in ("quit", "rid")
    for verb in verbs:
        particles = [*verb.children, *(w for thing in verb.having("dobj") for w in thing.children)]
        if any((verb.stem, word.lower) in lexicon.ENDING_PHRASES for word in particles):
            return (done or root.stem == "be") and not onwards
    return done and any(verb.stem in lexicon.ENDING for verb in verbs)


def dropped(words: list[Word], verbs: list[Word]) -> list[Word]:
    """What gives way: "not Miso", "from tea (to coffee)", "swapped the van (for a bike)"."""
    root = verbs[0]
    after = [word for word in words if word.index > root.index]
    said = [word.lower for word in after]
    for at, word in enumerate(after):
        contrasts = word.lower == "not" and any(w.kind or is_content(w) for w in after[:at])
        contrasts = contrasts and said[at + 1 : at + 2] not in (["just"], ["only"])
        if contrasts or said[at : at + 2] in (["instead", "of"], ["rather", "than"]):
            return after[at:]
    if verbs[-1].stem in lexicon.REPLACING | lexicon.RESCHEDULING and "from" in said:
        start = said.index("from")
        return after[start : said.index("to", start)] if "to" in said[start:] else []
    end = next((at for at, word in enumerate(said) if word in ("for", "with")), 0)
    return after[:end] if root.stem in lexicon.REPLACING else []
