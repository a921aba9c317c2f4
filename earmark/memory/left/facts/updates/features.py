"""How two facts stand to each other, as numbers for the update head."""

import zlib

import numpy as np

from earmark.language import lexicon
from earmark.memory.left.facts.claims import Claim, Told, key_of
from earmark.memory.left.facts.claims.claim import SINGLE, TASTES, USUALLY_SINGLE, WORK, Terms
from earmark.memory.left.facts.updates import guards
from earmark.models.arrays import Floats
from earmark.models.words import split_words, stem

_KINDS = (
    *({label} for label in sorted(WORK | TASTES)),
    {"home"},
    {"status"},
    SINGLE,
    USUALLY_SINGLE,
)
_VERBS = (
    *({verb} for verb in ("be", "have", "get", "take", "go")),
    *(lexicon.ACCUMULATING, lexicon.BEGINNING, lexicon.LASTING, lexicon.PLACING),
    *(lexicon.REPLACING, lexicon.RESCHEDULING, lexicon.ALTERING, lexicon.ENDING),
)
WORDINGS = 256


def relation(earlier: Told, later: Told) -> Floats:
    old, new = earlier.claim, later.claim
    role, name = old.introduces or ("", "")
    own = [claim.things - claim.about - claim.numbers - claim.names for claim in (old, new)]
    shape = [
        *_alone(old),
        *_alone(new),
        *(
            each
            for part in ("words", "things", "about", "names", "numbers")
            for each in _overlap(getattr(old, part), getattr(new, part))
        ),
        *_overlap(*own),
        *_overlap(old.things - old.numbers, new.things - new.numbers),
        *_overlap(old.about, new.things),
        *_overlap(guards.people_in(old), new.about),
        *_overlap(guards.people_in(old), new.things),
        *_overlap(old.words, new.dropped),
        old.verb == new.verb,
        old.verb in new.words or new.verb in old.words,
        old.attribute == new.attribute != "other",
        bool(old.slot) and old.slot == new.slot,
        old.attribute in SINGLE and old.slot == new.slot,
        {old.attribute, new.attribute} == TASTES,
        old.stopped != new.stopped,
        guards.same_owner(old, new),
        guards.same_role(old, new),
        guards.same_role(old, new) and new.introduces != old.introduces,
        bool(old.introduces) and (not role or role in lexicon.ONLY_ONE),
        bool(name) and key_of(name) in new.mentions,
        bool(old.day and new.day and old.day != new.day),
        bool(old.clock and new.clock and old.clock != new.clock),
        bool(old.things & new.things & lexicon.PILING_UP),
        bool(lexicon.SIDELINE & (old.words ^ new.words)),
    ]
    return np.concatenate([np.array(shape, np.float32), _wording(old, later)])


def _alone(claim: Claim) -> list[bool]:
    held = (claim.about, claim.names, claim.numbers, claim.day, claim.clock, claim.introduces)
    return [
        *map(bool, held),
        *(claim.attribute in kind for kind in _KINDS),
        *(claim.verb in kind for kind in _VERBS),
        *(claim.mode == mode for mode in ("past", "future")),
        *(claim.negated, claim.ended, claim.stopped, claim.began, claim.located),
        *(claim.adds, claim.changed, claim.replaces, claim.rescheduled),
        *(len(claim.things) > size for size in (1, 3, 5)),
    ]


def _overlap(old: Terms, new: Terms) -> list[float]:
    shared = len(old & new)
    return [
        shared > 0,
        shared > 0 and old <= new,
        shared > 0 and new <= old,
        bool(old - new and new - old),
        shared / max(len(old | new), 1),
    ]


def _wording(old: Claim, later: Told) -> Floats:
    """The later fact's verb and small words, hashed, for the idioms that no flag covers."""
    said = {stem(piece.text) for piece in split_words(later.text) if piece.text.isalpha()}
    counts = np.zeros(WORDINGS, np.float32)
    for word in said - later.claim.things - old.words - {*later.claim.role, stem(later.claim.name)}:
        counts[zlib.crc32(word.encode()) % WORDINGS] = 0.5
    return counts
