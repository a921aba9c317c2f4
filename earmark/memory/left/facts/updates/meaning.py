"""Settles what structure leaves open: paraphrases, opposites and replacements.

The thresholds were set on the tuning cases of `earmark bench updates`.
"""

from earmark.language import lexicon
from earmark.memory.left.facts.claims import Claim, Told
from earmark.memory.left.facts.claims.claim import TASTES
from earmark.memory.left.facts.statements import Action
from earmark.memory.left.facts.updates.slots import is_trade_and_workplace
from earmark.models.embedder import Embedder
from earmark.models.entailment import Entailment

_CONTRADICTS = 0.9
_CLASHES = 0.8
_COMPATIBLE = 0.3
_ENTAILS = 0.85
_ENDS = 0.975
_NEUTRAL = 0.9
# Cosines between the two sentences.
_SAME_TRADE = 0.22
_SAME_TOPIC = 0.4
_SAME_KIND = 0.5
_SAME_FRAME = 0.62
_PARAPHRASE = 0.72
# Between two names.
_RIVALS = 0.42


class Meaning:
    def __init__(self, embedder: Embedder, entailment: Entailment) -> None:
        self._embedder = embedder
        self._entailment = entailment

    def decide(self, earlier: Told, later: Told) -> Action:
        old, new = earlier.claim, later.claim
        may_repeat, may_replace = _may_repeat(old, new), _may_replace(old, new)
        if not (new.adds or may_repeat) and self._ends(earlier, later):
            return "DELETE"
        if new.adds or not (may_repeat or may_replace):
            return "ADD"
        switched = new.replaces and new.verb in lexicon.REPLACING | lexicon.RESCHEDULING
        if (
            may_replace
            and switched
            and new.located
            and old.mode == "state"
            and old.things & new.things
        ):
            return "UPDATE"
        vectors = self._embedder.embed([earlier.text, later.text])
        closeness = float(vectors[0] @ vectors[1])
        if may_repeat and closeness >= _PARAPHRASE and self._entails(earlier, later):
            return "KEEP"
        if may_replace and _switches_to_a_name(old, new) and closeness >= _SAME_TRADE:
            return "UPDATE" if self._contradiction(later, earlier) >= _CONTRADICTS else "ADD"
        if may_replace and self._switches_to_a_rival(old, new):
            return "UPDATE"
        if not may_replace or closeness < _SAME_TOPIC:
            return "ADD"
        if _moves_on(old, new) and closeness >= _SAME_FRAME:
            return "UPDATE"
        if _parallel(old, new) and new.replaces:
            return "UPDATE" if closeness >= _SAME_KIND or (old.names and new.names) else "ADD"
        # "I keep it in the safe now" needs little more evidence than its own shape.
        same_but_for_one = _parallel(old, new) and new.changed and old.things & new.things
        needed = _COMPATIBLE if same_but_for_one else _CONTRADICTS
        contradicted = self._contradiction(later, earlier) >= needed
        if contradicted and not (new.signals_change or new.stopped):
            contradicted = self._contradiction(earlier, later) >= _CONTRADICTS
        return ("DELETE" if new.stopped else "UPDATE") if contradicted else "ADD"

    def narrows(self, earlier: Told, later: Told) -> bool:
        """Whether two homes or jobs may be one, as with Lyon and France, or doctor and surgeon."""
        old, new = earlier.claim, later.claim
        if is_trade_and_workplace(old, new):
            return not self.exclude_each_other(earlier, later)
        if new.is_news or new.verb != old.verb or new.day:
            return False
        return self._contradiction(later, earlier) < _COMPATIBLE

    def exclude_each_other(self, earlier: Told, later: Told) -> bool:
        pairs = ((later, earlier), (earlier, later))
        return all(self._contradiction(*pair) >= _CLASHES for pair in pairs)

    def is_silent_on(self, said: str, asked: str) -> bool:
        """Whether one sentence neither bears the other out nor denies it."""
        return self._entailment.infer(said, asked).neutral >= _NEUTRAL

    def _switches_to_a_rival(self, old: Claim, new: Claim) -> bool:
        """ "I drive for DHL", then "I've switched to UPS"."""
        if not (new.replaces and new.names == new.things and new.names and old.names):
            return False
        if old.slot != "work" or new.verb not in lexicon.REPLACING | lexicon.RESCHEDULING:
            return False
        vectors = self._embedder.embed([" ".join(sorted(c.names)) for c in (old, new)])
        return float(vectors[0] @ vectors[1]) >= _RIVALS

    def _ends(self, earlier: Told, later: Told) -> bool:
        """For endings in any words: "I let my membership lapse" entails "I no longer have" one."""
        old, new = earlier.claim, later.claim
        if old.mode != "state" or old.stopped or old.attribute in TASTES or new.mode == "future":
            return False
        if not old.things or not old.things <= new.things or old.verb == new.verb != "have":
            return False
        denial = f"{earlier.text[: old.denied_at]} no longer {earlier.text[old.denied_at :]}"
        inference = self._entailment.infer(later.text, " ".join(denial.split()))
        return inference.entailment >= _ENDS

    def _entails(self, premise: Told, hypothesis: Told) -> bool:
        return self._entailment.infer(premise.text, hypothesis.text).entailment >= _ENTAILS

    def _contradiction(self, premise: Told, hypothesis: Told) -> float:
        return self._entailment.infer(premise.text, hypothesis.text).contradiction


def _may_repeat(old: Claim, new: Claim) -> bool:
    # The model finds that "the audit was boring" entails "the report was boring".
    if old.verb == new.verb and old.things - new.things and new.things - old.things:
        return False
    particulars = [(c.names, c.numbers, c.day, c.clock, c.mode, c.stopped) for c in (old, new)]
    return particulars[0] == particulars[1] and bool(old.words & new.words) and not new.replaces


def _may_replace(old: Claim, new: Claim) -> bool:
    if new.mode == "future" or (
        old.attribute in TASTES and not new.replaces and old.verb != "prefer"
    ):
        return False
    corrects_the_past = old.mode == new.mode and old.verb == new.verb and new.signals_change
    same_occasion = old.day in (None, new.day)
    if old.mode != "state" and not (new.replaces or (corrects_the_past and same_occasion)):
        return False
    if new.replaces:
        return True
    shared = old.things & new.things
    if shared & lexicon.PILING_UP and not new.stopped:
        return False
    if _parallel(old, new):
        # The entailment model takes even "I have a cat" and "I have a dog" for a contradiction.
        if old.verb == "be":
            return (
                old.about == new.about
                and bool(old.about or new.changed or (old.slot and old.slot == new.slot))
                and shared <= old.about
            )
        return new.changed and (bool(shared) or old.verb not in lexicon.ACCUMULATING)
    if old.names - new.names and new.names - old.names:
        return False
    if old.verb in ("have", "get", "own") and not (shared or new.stopped):
        return False
    if new.changed or new.stopped:
        return True
    # With no word of change, only a plain opposite counts: "my knee hurts", "my knee is fine".
    return (
        new.mode == "state"
        and bool(shared)
        and (new.things <= old.things or (bool(old.about) and old.about == new.about))
    )


def _switches_to_a_name(old: Claim, new: Claim) -> bool:
    """ "I'm with Vodafone", then "I switched to O2", which does not say what was switched."""
    only_a_name = new.replaces and new.names and new.things == new.names
    names_one = old.names and old.things == old.names and old.attribute not in TASTES
    is_a_choice = old.mode == "state" and old.slot != "home" and old.verb != "work"
    return bool(only_a_name and names_one and is_a_choice)


def _moves_on(old: Claim, new: Claim) -> bool:
    """The same person or thing, now another way: "in kindergarten", then "in first grade now"."""
    both_placed = old.located and new.located and old.verb == "be"
    same_thing = old.things & new.things and new.verb == "take"
    return bool(new.changed and _parallel(old, new) and (both_placed or same_thing))


def _parallel(old: Claim, new: Claim) -> bool:
    """The same verb, with different objects."""
    return old.verb == new.verb and bool(old.things - new.things and new.things - old.things)
