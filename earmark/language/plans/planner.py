"""Reads a plan. A trained head says what is wanted, the operation, and each word's part."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise

import numpy as np

from earmark.language import grammar, lexicon
from earmark.language.dates import find_dates, query_range
from earmark.language.plans import vocabulary as known
from earmark.language.plans.belief import LEAST_CHANCE, SURE, Belief, belief_in, likeliest
from earmark.language.plans.parts import Parts, read_parts
from earmark.language.plans.plan import OF_AMOUNTS, Plan
from earmark.models.arrays import Floats
from earmark.models.syntax import Syntax
from earmark.models.word_states import WordStates
from earmark.models.words import Piece, stem, stems

ORDINARY = "ordinary"
MAX_WORDS = 64

_MAX_CHARACTERS = 400
_WAKING = frozenset().union(*known.CLASSES) | known.SUMS | stems("come")
_CUES = known.ANY_STYLE | known.ANY_SOUND | known.OTHER_SOUNDS
_AROUND_A_CUE = known.SPEECH | stems("when while during time")
_NOT = {"not", "n't", "no", "without"}
# A question that is only reported: "I asked who was speaking."
_TELLS = re.compile(
    r"\b(?:asked|wondered|knew|explained) (?:him |her |them )?(?:who|what|how|which)\b[^?,.]*\.?$"
)
_OPEN = {"what", "which", "how", "or"}
_POLITE = re.compile(r"\b(?:can|could|would|will|do) you (?!hear|make out|tell (?:if|whether))")


@dataclass(frozen=True)
class Planned:
    plan: Plan
    firm: bool
    """It is plainly about what was said or heard, so that to find nothing is to decline."""
    narrower: str = ""
    """The topic without its doubtful words, for when nobody has spoken of the whole of it."""

    def after(self, text: str, before: "Planned | None") -> "Planned":
        """ "Was it the same person both times?" keeps the topic of the question before it."""
        pointing = self.plan.operation == "same" or {"it", "that"} & {
            *grammar.lowered(_words(text))
        }
        if not (before and pointing) or grammar.content_stems(_words(self.plan.topic)):
            return self
        return replace(self, plan=self.plan.model_copy(update={"topic": before.plan.topic}))


def read_plan(text: str, today: date, syntax: Syntax) -> Planned | None:
    """None for a statement, and for a question about life and not about the talk."""
    words = _words(text)
    keys = [stem(word.text) for word in words]
    cued = not (_CUES.isdisjoint(keys) or _AROUND_A_CUE.isdisjoint(keys))
    if not (words and (cued or syntax.questions.is_worth_reading(terms(keys)))):
        return None
    reading = syntax.questions.read(features([word.text for word in words], keys, syntax.states))
    chance = 1 - reading.wants[ORDINARY]
    marked = text.rstrip().endswith("?") or not lexicon.WH.isdisjoint(keys)
    if chance < (LEAST_CHANCE if marked else SURE) or _TELLS.search(text):
        return None
    parts = read_parts(words, keys, reading.parts)
    played = zip(keys, parts.parts, strict=True)
    frame = {key for key, part in played if part not in ("topic", "person")}
    want = likeliest(reading.wants | {ORDINARY: 0}, frame)
    operation = likeliest(reading.operations, frame)
    plan = _plan(want, operation, parts, today)
    belief = belief_in(plan, chance, frame)
    # "How many of them did I say?" is not about all that was ever said.
    if not belief or (want == "words" and not plan.acoustic and "them" in grammar.lowered(words)):
        return None
    narrower = _plan(want, operation, parts.surest(), today).topic
    if (want, operation) == ("speaker", "find") and (deed := _deed(parts, frame)):
        return Planned(plan.model_copy(update={"topic": deed}), True, plan.topic)
    return Planned(plan, belief == Belief.FIRM, narrower * (narrower != plan.topic))


def may_need_plan(text: str) -> bool:
    """Spares the language model a question with no word for speaking, hearing or ordering."""
    return any(stem(word.text) in _WAKING for word in _words(text))


def terms(keys: list[str]) -> set[str]:
    """What the head's gate weighs: stems, their classes and their pairs. "" is always there."""
    words = [key for key in keys if key[0].isalnum()]
    classes = (f"#{at}" for at, each in enumerate(known.CLASSES) if not each.isdisjoint(words))
    return {"", *words, *classes, *map(" ".join, pairwise(["^", *words]))}


def features(words: Sequence[str], keys: Sequence[str], states: WordStates) -> Floats:
    classes = [[key in each for each in known.CLASSES] for key in keys]
    return np.hstack([states(words), 2 * np.array(classes, np.float32)])


def _words(text: str) -> list[Piece]:
    return grammar.spoken_words(text[-_MAX_CHARACTERS:])[-MAX_WORDS:]


def _deed(parts: Parts, frame: set[str]) -> str:
    """In "who got quotes for the move?" the verb may be part of what was said."""
    topics = parts.runs("topic")
    if len(topics) != 1 or frame & (known.SPEECH | known.HEARING) or parts.of("person"):
        return ""
    return parts.text([(1, topics[0][1])]) if parts.words[0].text.lower() == "who" else ""


def _wants_yes_or_no(frame: list[str]) -> bool:
    if not _OPEN.isdisjoint(frame):
        return False
    clauses = [clause.strip() + " " for clause in re.split("[,.?]", " ".join(frame))]
    inverted = (each for each in clauses if each.partition(" ")[0] in lexicon.AUXILIARIES)
    return any(not _POLITE.match(each) for each in inverted)


def _plan(want: str, operation: str, parts: Parts, today: date) -> Plan:
    lower = grammar.lowered(parts.words)
    frame = grammar.lowered(parts.having("frame"))
    operation, paired, _ = operation.partition("+")
    topic, other_topic = parts.topics(
        bool(paired), operation in ("same", "most", "least", "first", "last", *OF_AMOUNTS)
    )
    if (want, operation) == ("words", "count_distinct") and not parts.of("attribute"):
        operation = "count"
    cues = [*parts.runs("sound"), *parts.runs("manner")]
    sound, manner = parts.of("sound"), parts.of("manner")
    # "Was I whispering or shouting?" asks which.
    if "or" in frame and len(parts.runs("sound")) > 1:
        want = "sound"
    if "or" in frame and len(parts.runs("manner")) > 1:
        want = "delivery"
    period = query_range(parts.of("date"), today)
    if period and period.first > today:
        # Nothing has been said in the March that is to come.
        period = next((m.period for m in find_dates(parts.of("date"), today, "past")), period)
    ordinal = max((known.ORDINALS.get(word, 0) for word in frame), default=0)
    yes_or_no = _wants_yes_or_no(frame) and not parts.of("attribute")
    speaker = parts.text(parts.runs("person")[-1:])
    if want == "speaker" and not (yes_or_no and speaker):
        speaker = "someone else" if "else" in frame and operation == "find" else ""
    return Plan.model_validate(
        {
            "want": want,
            "operation": operation,
            "topic": topic,
            "other_topic": other_topic,
            "attribute": parts.of("attribute"),
            "speaker": speaker,
            "manner": manner,
            "sound": sound,
            "without": any(_NOT & set(lower[max(a - 2, 0) : b]) for a, b in cues),
            "first_day": period and period.first,
            "last_day": period and period.last,
            "skip": ordinal if operation == "first" else 0,
            "yes_or_no": yes_or_no,
            "by_conversation": operation == "count" and bool(known.CONVERSATIONS & set(frame)),
        }
    )
