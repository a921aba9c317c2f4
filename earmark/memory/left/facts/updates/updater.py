"""The order in which evidence is consulted, cheapest first."""

from earmark.memory.left.facts.claims import Told
from earmark.memory.left.facts.statements import Action
from earmark.memory.left.facts.updates import endings, people, rules, slots
from earmark.memory.left.facts.updates.meaning import Meaning
from earmark.models.embedder import Embedder
from earmark.models.entailment import Entailment

# The head's second choice is worth little for a sentence that speaks of more things than this.
_PLAIN = 3
_RULES = (
    people.by_introduction,
    people.by_change_of_post,
    people.by_household,
    people.by_parting,
    people.by_owner,
    rules.by_taste,
    rules.by_schedule,
    rules.by_repetition,
    endings.by_what_is_dropped,
    endings.by_ending,
    endings.by_leaving,
    endings.by_recovery,
    endings.by_fulfilment,
    slots.by_slot,
    rules.by_number,
    rules.by_property,
    rules.by_place,
)


class Updater:
    def __init__(self, embedder: Embedder, entailment: Entailment) -> None:
        self.meaning = Meaning(embedder, entailment)

    def decide(self, earlier: Told, later: Told) -> Action:
        """Both are by one speaker."""
        for rule in _RULES:
            if action := rule(earlier.claim, later.claim):
                if (
                    rule is slots.by_slot
                    and action == "UPDATE"
                    and self.meaning.narrows(earlier, later)
                ):
                    return "ADD"
                respelled = action == "KEEP" and later.claim.replaces and later.text != earlier.text
                return "UPDATE" if respelled and later.claim.names else action
        return self._at_a_guess(earlier, later) or self.meaning.decide(earlier, later)

    def _at_a_guess(self, earlier: Told, later: Told) -> Action | None:
        """An attribute that the head was unsure of counts, if the two sentences also clash."""
        old, new = earlier.claim.at_a_guess(), later.claim.at_a_guess()
        if not (old.maybe or new.maybe) or (old.maybe and new.stopped):
            return None
        if (old.maybe and new.maybe) or any(c.maybe and len(c.things) > _PLAIN for c in (old, new)):
            return None
        if new.maybe and not (new.is_news or new.ended):
            return None
        action = rules.by_taste(old, new) or slots.by_slot(old, new)
        if action not in ("UPDATE", "DELETE"):
            return None
        starts_work = new.slot == "work" and new.verb in ("start", "join") and new.names
        return action if starts_work or self.meaning.exclude_each_other(earlier, later) else None
