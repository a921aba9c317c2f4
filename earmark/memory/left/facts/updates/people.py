"""Rules about who is meant."""

from earmark.language import lexicon
from earmark.memory.left.facts.claims import Claim, key_of
from earmark.memory.left.facts.statements import Action
from earmark.models.words import stems

_SHARING = stems("roommate flatmate housemate lodger share live")


def by_introduction(old: Claim, new: Claim) -> Action | None:
    """A new boss replaces the old one. A second sister does not."""
    if not (old.introduces and new.introduces) or old.stopped or new.stopped:
        return None
    (old_role, old_name), (role, name) = old.introduces, new.introduces
    if old_role != role or new.adds:
        return "ADD"
    if old_name == name:
        return "KEEP" if new.mentions <= old.mentions else "ADD"
    # "My piano teacher" and "my yoga teacher" are two posts.
    same_post = old.mentions - old.names - {key_of(old_name)} <= new.mentions
    if not role or role in lexicon.ONLY_ONE:
        return "UPDATE" if same_post or new.replaces else "ADD"
    # "Actually, my cat is called Mochi" speaks of the same cat. "I have a new cat" does not.
    return (
        "UPDATE" if new.replaces or (new.changed and new.role and new.role == old.role) else "ADD"
    )


def by_change_of_post(old: Claim, new: Claim) -> Action | None:
    """ "I've changed dentist" or "I have a new boss" ends whoever that was."""
    role = old.introduces[0] if old.introduces else ""
    if role not in lexicon.ONLY_ONE or new.role or new.name or new.negated or new.mode == "future":
        return None
    takes_another = new.verb in lexicon.REPLACING or (new.changed and new.verb in ("have", "get"))
    return "UPDATE" if takes_another and new.things - new.names == {role} else None


def by_household(old: Claim, new: Claim) -> Action | None:
    """Moving in with someone ends living with someone else."""
    companies = [claim.things and claim.things <= lexicon.PEOPLE for claim in (old, new)]
    moved_in = (old.verb, new.verb) == ("live", "move") and new.located and new.mode != "future"
    other = all(companies) and old.things != new.things and _same_owner(old, new)
    return "UPDATE" if moved_in and other and not (new.negated or new.about) else None


def by_parting(old: Claim, new: Claim) -> Action | None:
    """A death or a break-up closes what was said of that one's part in the present."""
    if old.mode == "past" or old.ended or not new.ended:
        return None
    role, name = old.introduces or ("", "")
    if new.verb in ("die", "pass") and (new.role or new.name) and not new.about:
        if old.introduces:
            this_one = name == new.name if new.name else (role,) == new.role
            return "DELETE" if this_one and role in lexicon.PETS else "ADD"
        had = old.verb in ("have", "get") and not old.role and old.words == set(new.role)
        had = had or (old.verb in ("have", "get") and key_of(new.name) in old.names)
        return "DELETE" if had or _same_owner(old, new) else "ADD"
    lived_with = old.verb in ("have", "get", "share", "live") and not (old.role or old.name)
    if new.verb == "move" and lived_with and old.words & {*new.role, key_of(new.name)}:
        return "DELETE" if _SHARING & old.words else None  # "My flatmate moved out".
    if (
        new.attribute == "status"
        and role in lexicon.PARTNERS
        and {role, key_of(name)} & new.mentions
    ):
        return "DELETE"
    return None


def by_owner(old: Claim, new: Claim) -> Action | None:
    """What is said of one person changes nothing about another."""
    # A brand or a medicine can pass for a person's name.
    is_thing = (
        new.replaces and not (new.role or old.role or old.name) and key_of(new.name) in old.words
    )
    # "The recital" can be the daughter's.
    moved = new.rescheduled or new.ended or (new.changed and (new.day or new.clock))
    unowned = not (new.role or new.name) and moved and new.definite
    if unowned and (old.day or old.clock) and old.about and old.about <= new.things:
        return None
    return None if is_thing or _same_owner(old, new) else "ADD"


def _same_owner(old: Claim, new: Claim) -> bool:
    if old.name and new.name:
        return old.name == new.name and (old.role == new.role or not old.role or not new.role)
    return old.role == new.role and (bool(old.role) or old.name == new.name)
