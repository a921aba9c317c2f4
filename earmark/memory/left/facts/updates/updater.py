"""Fixed guards say which facts must both stay, and a trained head which of the rest replace.

training/facts/train_updates.py trains it. When it is unsure, both facts stay.
"""

from collections import Counter
from collections.abc import Sequence

from earmark.language import lexicon
from earmark.memory.left.facts.claims import Action, Claim, Told, key_of
from earmark.memory.left.facts.claims.claim import TASTES
from earmark.memory.left.facts.updates import guards
from earmark.memory.left.facts.updates.features import flags
from earmark.models.embedder import Embedder
from earmark.models.entailment import Entailment
from earmark.models.pair_head import PairHead
from earmark.text import bare_words

# Log-odds, set on the pairs that training keeps back: for an "instead" or a second home or job, for
# the end of the same thing, for other rivals, and for facts that the parse shows to be no rivals.
_SAYS_SO, _ENDS, _REPLACES, _REPLACES_ANYWAY = -1.0, 0.5, 1.6, 2.0
# Bounds the time for one fact (`earmark bench recall`).
_READ_A_FACT = 4
# Set on the tuning cases of `earmark bench updates`.
_PARAPHRASE, _ENTAILS = 0.72, 0.85


class Updater:
    def __init__(self, head: PairHead, embedder: Embedder, entailment: Entailment) -> None:
        """`embedder` is the attribute head's."""
        self._head = head
        self._embedder = embedder
        self._entailment = entailment

    def decide(self, earlier: Told, later: Told) -> Action:
        """Both are by one speaker."""
        return self.decide_all([(earlier, later)])[0]

    def decide_all(self, pairs: Sequence[tuple[Told, Told]]) -> list[Action]:
        """Of a later fact's open pairs only the first few are read, rivals before the others."""
        actions = [self._settled(*pair) for pair in pairs]
        rivals = {at: guards.are_rivals(*pairs[at]) for at, a in enumerate(actions) if a is None}
        read = Counter[str]()
        for at in sorted(rivals, key=lambda at: not rivals[at]):
            earlier, later = pairs[at]
            read[later.text] += 1
            if read[later.text] <= _READ_A_FACT:
                odds = self._head.odds(earlier.text, later.text, flags(earlier, later))[0]
                if odds >= (
                    _needed(earlier.claim, later.claim) if rivals[at] else _REPLACES_ANYWAY
                ):
                    actions[at] = _replacement(later.claim)
        return [action or "ADD" for action in actions]

    def _settled(self, earlier: Told, later: Told) -> Action | None:
        """None leaves it to the head."""
        old, new = earlier.claim, later.claim
        if _tells_of_a_death(old, new):
            return "DELETE"
        if guards.keeps_apart(earlier, later):
            return "ADD"
        if not guards.are_rivals(earlier, later):
            if guards.is_of_another(old, new):
                return "ADD"
        elif self._repeats(earlier, later):
            respelled = new.replaces and new.names and later.text != earlier.text
            return "UPDATE" if respelled else "KEEP"
        return "ADD" if guards.leaves_their_role(old, new) else None

    def _repeats(self, earlier: Told, later: Told) -> bool:
        """Whether the later fact says nothing new."""
        old, new = earlier.claim, later.claim
        alike = (old.negated, old.ended, old.mode) == (new.negated, new.ended, new.mode)
        on_time = new.day in (None, old.day) and new.clock in ("", old.clock)
        # "I went swimming", with no date, may be about another time.
        again = old.mode == "past" and old.day and not new.day
        by_another = not new.by <= {key_of(word) for word in bare_words(earlier.text)}
        if not (alike and on_time) or again or new.adds or by_another:
            return False
        if old.introduces and old.introduces == new.introduces:
            return new.mentions <= guards.people_in(old)
        if not guards.same_owner(old, new) or {old.attribute, new.attribute} == TASTES:
            return False
        if old.words == new.words and (new.words or earlier.text == later.text):
            return True
        if not (new.things and new.things <= old.things) or new.replaces or new.changed:
            return False
        if old.attribute == new.attribute != "other" and old.things == new.things:
            return True
        vectors = self._embedder.embed([earlier.text, later.text])
        close = vectors[0] @ vectors[1] >= _PARAPHRASE
        return close and self._entailment.infer(earlier.text, later.text).entailment >= _ENTAILS


def _needed(old: Claim, new: Claim) -> float:
    elsewhere = old.slot and old.slot == new.slot and not (new.adds or old.names & new.names)
    if elsewhere or new.replaces:
        return _SAYS_SO
    ends_it = new.ended or new.verb in lexicon.RESCHEDULING
    return _ENDS if ends_it and old.things & new.things and not new.negated else _REPLACES


def _replacement(new: Claim) -> Action:
    return "DELETE" if new.stopped or new.attribute == "jobless" else "UPDATE"


def _tells_of_a_death(old: Claim, new: Claim) -> bool:
    """It ends what was said of that one in the present, but not who they were."""
    died = new.verb in ("die", "pass") and new.ended and not (new.about or new.negated)
    is_kin = old.introduces is not None and old.introduces[0] not in lexicon.PETS
    lasted = old.mode != "past" and not old.ended and not is_kin
    return died and lasted and bool(new.role or new.name) and guards.same_owner(old, new)
