"""How far a plan is believed. The head has not seen every ordinary question, so words back it."""

from enum import IntEnum

from earmark.language import lexicon
from earmark.language.plans import vocabulary as known
from earmark.language.plans.plan import IN_TIME, OF_AMOUNTS, Plan
from earmark.models.question_head import Chances
from earmark.models.words import stems

# Chances that the head gives a plan, set on `earmark bench audio-memory` and LoCoMo's questions.
LEAST_CHANCE, _LIKELY, SURE = 0.2, 0.6, 0.9

_LONGEST_TOPIC = 20
_OF_TALK = known.SPEECH | stems("hear raise update session occasion inform")
_SAID_AND_DONE = stems("order pick choose book request promise decide agree suggest select give")
_AUDIBLE = known.ANY_SOUND | known.OTHER_SOUNDS
_HEARD = (known.HEARING | known.OF_THE_VOICE) - stems("listen")
_USUAL = stems(" ".join(lexicon.FUNCTION_WORDS)) | known.SAYING
_OF_OCCASIONS = stems("time often once twice") | known.CONVERSATIONS
_OF_AMOUNTS = known.MOST | known.LEAST | known.SUMS
# Without one of its words, a reading keeps this share of its chance.
_UNBACKED = 0.15
_BACKED_BY = {
    "sound": known.HEARING | known.ANY_SOUND | stems("behind around room"),
    "delivery": known.VOICE | known.ANY_STYLE | known.ANY_EMOTION | stems("how"),
    "previous": known.BEFORE | stems("last ago back old replace change"),
    "next": known.AFTER,
    "alike": stems("else other another"),
    "count_changes": known.COUNTING,
}


class Belief(IntEnum):
    NONE = 0
    OPEN = 1
    """If the plan finds nothing, the question may be about life after all."""
    FIRM = 2


def likeliest(chances: Chances, frame: set[str]) -> str:
    """Of wants, or of operations."""

    def backed(label: str) -> float:
        return chances[label] * (1 if frame & _BACKED_BY.get(label, frame) else _UNBACKED)

    return max(chances, key=backed)


def belief_in(plan: Plan, chance: float, frame: set[str]) -> Belief:
    """`frame` has the stems of the question's words outside its topic and names."""
    if len(plan.topic.split()) > _LONGEST_TOPIC:
        return Belief.NONE
    talk = not frame.isdisjoint(_OF_TALK) or ("up" in frame and bool(frame & {"come", "bring"}))
    if plan.want in ("sound", "delivery"):
        named = known.HEARING | known.ANY_SOUND if plan.want == "sound" else known.OF_THE_VOICE
        if frame & named and (frame & known.SPEECH or chance >= _LIKELY):
            return Belief.FIRM
        return _belief(held=chance >= SURE, firm=talk)
    if plan.acoustic:
        return _with_cue(plan, chance, frame, talk)
    if plan.operation in OF_AMOUNTS:
        return _belief(held=chance >= _LIKELY and bool(frame & _OF_AMOUNTS), firm=False)
    if talk:
        # "What did Ana say about the race?" wants her turns. "Why was it great?" wants more.
        more = any(key.isalpha() and key not in _USUAL for key in frame)
        more &= plan.want != "speaker" and plan.operation == "find"
        return _belief(held=chance >= (SURE if more else _LIKELY), firm=True)
    if chance < SURE or plan.want == "time":
        return Belief.NONE
    # "Who flagged that the rent is due?" and "How often did I go on about it?" are about talk too.
    paired = bool(plan.other_topic) and plan.operation not in ("previous", "next")
    # "How many milligrams am I on?" counts no turns.
    if plan.operation == "count" and plan.want == "words" and frame.isdisjoint(_OF_OCCASIONS):
        return Belief.NONE
    if plan.want == "speaker" or plan.operation == "count" or paired:
        return Belief.FIRM
    # "Where is the key now?" is about the key.
    followed = plan.operation in {*IN_TIME, "count_distinct"} - {"last"}
    return _belief(held=followed or bool(plan.speaker), firm=bool(plan.speaker and plan.attribute))


def _with_cue(plan: Plan, chance: float, frame: set[str], talk: bool) -> Belief:
    """An unfamiliar cue may be a taught sound, or none at all: "when the shop was shut"."""
    sound, manner = (stems(cue.replace(",", " ")) for cue in (plan.sound, plan.manner))
    audible = bool(sound & _AUDIBLE or manner & known.ANY_STYLE)
    if sum([talk, audible, bool(frame & _HEARD)]) >= 2:
        return Belief.FIRM
    if (talk and manner & known.ANY_EMOTION) or (audible and frame & _SAID_AND_DONE):
        return _belief(held=True, firm=chance >= SURE and bool(plan.topic))
    # "Where did we go when it was raining?" is about a day out, not about a turn.
    of_a_turn = talk or bool(plan.topic or plan.manner or frame & _SAID_AND_DONE)
    of_a_turn |= plan.yes_or_no or plan.operation != "find" or plan.want != "words"
    held = of_a_turn and chance >= (_LIKELY if talk or audible or plan.sound else SURE)
    return _belief(held, firm=chance >= SURE and bool(plan.topic and (audible or plan.manner)))


def _belief(held: bool, firm: bool) -> Belief:
    return Belief.NONE if not held else Belief.FIRM if firm else Belief.OPEN
