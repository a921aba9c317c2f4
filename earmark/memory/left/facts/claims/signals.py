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
_GIVING_UP = stems("quit give stop cancel sell")
_CIRCUMSTANCES = ("because", "since", "after", "due", "thanks", "for", "when", "as", ",")
_RUNNING_OUT = stems("lapse expire")
_HANDING_OVER = stems("sell donate give")
_RETIMING = stems("postpone reschedule rebook rearrange delay defer extend")
_SHIFTING = stems("push put bring bump knock")
_TRADING = lexicon.REPLACING | stems("leave")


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
    near = [word for word in near if word not in dropped and not rules_out_a_time(word, verbs)]
    return any(word.lower in lexicon.NEGATIONS for word in near)


def rules_out_a_time(word: Word, verbs: list[Word]) -> bool:
    """The "not" of "it's on Thursday, not Wednesday"."""
    earlier = (w for w in verbs[0].subtree() if verbs[-1].index < w.index < word.index)
    return word.lower == "not" and any(w.kind == "time" or _is_an_hour(w) for w in earlier)


def _is_an_hour(word: Word) -> bool:
    return word.pos == "NUM" and word.head is not None and word.head.lower == "at"


def is_put_off(words: list[Word]) -> bool:
    """ "I'm not seeing her until Friday" denies nothing but the earlier day."""
    said = [word.lower for word in words]
    waits = any(
        a in ("until", "till") and b.kind == "time" for a, b in zip(said, words[1:], strict=False)
    )
    return waits and not lexicon.NEGATIONS.isdisjoint(said)


def is_retimed(verbs: list[Word]) -> bool:
    """ "We pushed it back" and "it's been postponed" need no new time to end the old one."""
    verb = verbs[-1]
    beside = (*verb.children, *(word for thing in verb.having("dobj") for word in thing.children))
    shifted = any(word.lower in ("back", "forward", "off") for word in beside)
    return verb.stem in _RETIMING or (verb.stem in _SHIFTING and shifted)


def core(verbs: list[Word], said: list[Word]) -> list[Word]:
    """Those of `said` that come before any reason or circumstance."""
    stops = (w.index for w in verbs[0].subtree() if w.lower in _CIRCUMSTANCES or w.dep == "advcl")
    if verbs[-1].stem in _HANDING_OVER and (thing := verbs[-1].child("dobj")):
        return [word for word in said if word is thing or word in thing.having("compound", "amod")]
    if verbs[-1].child("dobj", "oprd"):  # "The school called off the trip" ends no school.
        said = [word for word in said if word.index > verbs[0].index]
    first = next((word.index for word in said if word not in verbs[:1]), 0)
    end = next((at for at in stops if at > max(first, verbs[0].index)), None)
    return [word for word in said if end is None or word.index < end]


def has_begun(root: Word) -> bool:
    """ "I started teaching" and "I've found a job" tell of something new that still holds."""
    perfect = root.tag == "VBN" and any(word.stem == "have" for word in root.having("aux"))
    lasting = root.stem in lexicon.LASTING or root.child("auxpass")
    return root.stem in ("start", "begin") or (perfect and not lasting)


def has_ended(verbs: list[Word]) -> bool:
    root = verbs[0]
    if root.stem in ("use", "end") and len(verbs) > 1:
        return root.lower == "used"  # But not "we ended up moving".
    said = [word.lower for word in root.subtree()]
    if "put" in said and said[-1] == "down" and root.tag == "VBD":
        return any(word.stem in lexicon.PETS for word in root.subtree())
    if root.lower == "had" and len(verbs) > 1:  # "We had to call it off".
        inner = verbs[1]
        phrases = {(inner.stem, word.lower) for word in inner.children}
        return inner.stem != "leav" and bool(
            inner.stem in lexicon.ENDING or phrases & lexicon.ENDING_PHRASES
        )
    if root.stem == "let" and any(word.stem in _RUNNING_OUT for word in root.subtree()):
        return True
    if root.lower == "gone" and all(
        word.index <= root.index or word.pos in ("PUNCT", "ADV") for word in root.subtree()
    ):
        return True
    if root.stem == "leav" and _leaves_for_a_while(root):
        return False
    if any(word.lower == "first" for thing in root.having("dobj") for word in thing.children):
        return False  # To finish a first week is to have begun.
    if root.stem == "move" and any(w.lower in ("to", "into") for w in root.subtree()):
        return False  # "Moved out to Croydon" begins more than it ends.
    if root.lower in ("gave", "given") and "to" in said and _has_own_object(root):
        return True
    done = root.tag in ("VBD", "VBN") or root.lower in ("quit", "rid")
    done = done or (root.tag == "VBG" and root.stem in _GIVING_UP)
    particles = [*root.children, *(w for o in root.having("dobj") for w in o.children)]
    if root.stem == "be" and ("off", "to") in pairwise(said):
        return False
    if any((root.stem, word.lower) in lexicon.ENDING_PHRASES for word in particles):
        return done or root.stem == "be"
    return done and any(verb.stem in lexicon.ENDING for verb in verbs)


def _has_own_object(verb: Word) -> bool:
    """ "The piano" or "my bike", unlike "a talk"."""
    marks = (word.lower for thing in verb.having("dobj") for word in thing.having("det", "poss"))
    return any(mark in ("the", "my", "our") for mark in marks)


def dropped(words: list[Word], verbs: list[Word]) -> list[Word]:
    """What gives way: "not Miso", "from tea (to coffee)", "left Acme (for Globex)"."""
    root = verbs[0]
    after = [word for word in words if word.index > root.index]
    said = [word.lower for word in after]
    for at, word in enumerate(after):
        contrasts = (
            word.lower == "not" and word.head not in verbs and any(map(is_content, after[:at]))
        )
        contrasts = contrasts and said[at + 1 : at + 2] not in (["just"], ["only"])
        if contrasts or said[at : at + 2] in (["instead", "of"], ["rather", "than"]):
            return after[at:]
    if verbs[-1].stem in lexicon.REPLACING | lexicon.RESCHEDULING and "from" in said:
        start = said.index("from")
        return after[start : said.index("to", start)] if "to" in said[start:] else []
    end = next((at for at, word in enumerate(said) if word in ("for", "with")), 0)
    for_me = said[end + 1 : end + 2] in (["me"], ["us"])
    trades = root.stem in _TRADING and not (for_me or _leaves_for_a_while(root))
    return after[:end] if trades else []


def _leaves_for_a_while(verb: Word) -> bool:
    """As in "I left my car at the garage" and "I left work early"."""
    places = (w.child("pobj") for w in verb.having("prep") if w.lower in ("at", "in", "on", "with"))
    somewhere = any(place and place.kind != "time" for place in places)
    return verb.stem == "leav" and (
        somewhere or any(w.lower in ("early", "late") for w in verb.subtree())
    )
