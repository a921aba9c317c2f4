"""Fixed guards say which facts are rivals, and a trained head whether one replaces the other.

training/facts/train_updates.py trains it. When it is unsure, both facts stay.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from earmark.language import lexicon
from earmark.memory.left.facts.claims import Action, Claim, Told
from earmark.memory.left.facts.claims.claim import TASTES
from earmark.memory.left.facts.updates import guards
from earmark.memory.left.facts.updates.features import relation
from earmark.models.arrays import Floats
from earmark.models.embedder import Embedder
from earmark.models.entailment import Entailment

HEAD = Path(__file__).parents[4] / "models" / "heads" / "updates.npz"

# Log-odds, set by cross-validation on the training pairs. Between the first two, structure leaves
# the matter open, and the slower entailment model is asked.
UNLIKELY, LIKELY, REPLACES = -1.0, 4.0, 0.0
# Bounds the time for one fact (`earmark bench recall`).
_ASKED_A_FACT = 2
# Set on the tuning cases of `earmark bench updates`.
_PARAPHRASE, _ENTAILS = 0.72, 0.85


class Updater:
    def __init__(self, embedder: Embedder, entailment: Entailment) -> None:
        """`embedder` is the attribute head's."""
        self._embedder = embedder
        self.entailment = entailment

    @cached_property
    def _head(self) -> dict[str, Floats]:
        with np.load(HEAD) as head:
            return {name: head[name].astype(np.float32) for name in head.files}

    def decide(self, earlier: Told, later: Told) -> Action:
        """Both are by one speaker."""
        return self.decide_all([(earlier, later)])[0]

    def decide_all(self, pairs: Sequence[tuple[Told, Told]]) -> list[Action]:
        """Only the likeliest of a later fact's open pairs are looked into. The rest both stay."""
        settled = [self._settled(*pair) for pair in pairs]
        inputs = {at: relation(*pairs[at]) for at, action in enumerate(settled) if action is None}
        odds = {at: self._odds("structure", each) for at, each in inputs.items()}
        unsure = sorted((at for at in odds if UNLIKELY < odds[at] < LIKELY), key=odds.__getitem__)
        replaced = {at for at in odds if odds[at] >= LIKELY}
        asked = Counter[str]()
        for at in reversed(unsure):
            asked[pairs[at][1].text] += 1
            if asked[pairs[at][1].text] > _ASKED_A_FACT:
                continue
            both = np.concatenate([inputs[at], self.meaning(*pairs[at])])
            if self._odds("meaning", both) >= REPLACES:
                replaced.add(at)
        return [
            action or (_replacement(later.claim) if at in replaced else "ADD")
            for at, (action, (_, later)) in enumerate(zip(settled, pairs, strict=True))
        ]

    def _settled(self, earlier: Told, later: Told) -> Action | None:
        """None leaves it to the head."""
        old, new = earlier.claim, later.claim
        if _tells_of_a_death(old, new):
            return "DELETE"
        if not guards.are_rivals(earlier, later):
            return "ADD"
        if self.repeats(earlier, later):
            respelled = new.replaces and new.names and later.text != earlier.text
            return "UPDATE" if respelled else "KEEP"
        return None

    def repeats(self, earlier: Told, later: Told) -> bool:
        """Whether the later fact says nothing new."""
        old, new = earlier.claim, later.claim
        alike = (old.negated, old.ended, old.mode) == (new.negated, new.ended, new.mode)
        on_time = new.day in (None, old.day) and new.clock in ("", old.clock)
        # "I went swimming", with no date, may be about another time.
        again = old.mode == "past" and old.day and not new.day
        if not (alike and on_time) or again or new.adds:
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
        return close and self.entailment.infer(earlier.text, later.text).entailment >= _ENTAILS

    def meaning(self, earlier: Told, later: Told) -> Floats:
        """What the models make of the two sentences, and of the words in which they differ."""
        old, new = earlier.claim.things, later.claim.things
        rest = [" ".join(sorted(words)) for words in (old - new, new - old)]
        vectors = self._embedder.embed([earlier.text, later.text, *rest])
        odds = np.log(np.maximum(self.entailment.infer(later.text, earlier.text), 1e-4)) / 3
        cosines = [vectors[0] @ vectors[1], vectors[2] @ vectors[3] if all(rest) else 0]
        return np.array([*odds, *(4 * cosine - 2 for cosine in cosines)], np.float32)

    def _odds(self, stage: str, inputs: Floats) -> float:
        hidden = inputs @ self._head[f"{stage}_in"] + self._head[f"{stage}_bias"]
        return float(
            np.maximum(hidden, 0) @ self._head[f"{stage}_out"] + self._head[f"{stage}_shift"]
        )


def _replacement(new: Claim) -> Action:
    return "DELETE" if new.stopped or new.attribute == "jobless" else "UPDATE"


def _tells_of_a_death(old: Claim, new: Claim) -> bool:
    """It ends what was said of that one in the present, but not who they were."""
    died = new.verb in ("die", "pass") and new.ended and not (new.about or new.negated)
    is_kin = old.introduces is not None and old.introduces[0] not in lexicon.PETS
    lasted = old.mode != "past" and not old.ended and not is_kin
    return died and lasted and bool(new.role or new.name) and guards.same_owner(old, new)
