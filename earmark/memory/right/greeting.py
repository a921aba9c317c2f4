"""The built-in responder's opening words: "How did your interview go?"."""

from dataclasses import dataclass
from datetime import date

from earmark.language import lexicon
from earmark.language.dates.expressions import guess_tense
from earmark.language.writing import day_from_today, from_today
from earmark.memory.answering.rewording import reword
from earmark.memory.query import Hit, Query
from earmark.memory.right import descriptions, phrases
from earmark.memory.right.descriptions import Named
from earmark.memory.right.emotions import KINDS
from earmark.memory.right.nodes import content
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.feelings import StoredFeeling
from earmark.memory.store.turns import StoredTurn
from earmark.memory.types import Memory
from earmark.models.syntax import Syntax, Word
from earmark.models.words import stems
from earmark.text import sentence_case

_ATTENDING = stems("have get attend take sit give run host")
_PAST = {
    **dict.fromkeys(["are", "'re"], "were"),
    **dict.fromkeys(["is", "'s"], "was"),
    **dict.fromkeys(["have", "has", "'ve"], "had"),
}


@dataclass(frozen=True)
class Event:
    fact: StoredFact
    memory: Memory
    feeling: Named | None

    @property
    def day(self) -> date:
        return self.fact.event_date or self.fact.said_at.date()

    @property
    def was_planned(self) -> bool:
        """Told before it happened, so how it went is not known."""
        said_on = self.fact.said_at.date()
        told_as_past = self.fact.claim.get("mode") == "past"
        return said_on < self.day or (said_on == self.day and not told_as_past)

    def is_over(self, today: date) -> bool:
        return self.day < today or (self.day == today and not self.was_planned)

    def is_reported_in(self, turn: StoredTurn) -> bool:
        """On the day itself, only the past tense tells that it is over."""
        afterwards = turn.at.date() > self.day or guess_tense(turn.text.lower()) == "past"
        things = content(" ".join(self.memory.entities))
        return afterwards and bool(things & content(turn.text))


def greet(
    query: Query,
    past: Event | None,
    ahead: Event | None,
    mood: StoredFeeling | None,
    last_time: Hit | None,
    syntax: Syntax,
) -> str:
    """It asks one question at most, after any reminder."""
    name = query.profile.names[query.speaker]
    parts = ["Hello." if name == query.speaker else f"Hello, {name}."]
    if ahead:
        parts += [_retold(ahead, query, syntax), _felt(ahead, query)]
    if past:
        parts += _follow_up(past, query, syntax)
    elif mood:
        parts.append(
            f"Last time you felt {descriptions.mood(mood, 'your')}. How are you doing now?"
        )
    elif last_time:
        said = reword(last_time.memory.text, last_time, query, syntax)
        parts.append(f"Last time you told me this. {said} What's new?")
    return " ".join(filter(None, parts))


def _follow_up(event: Event, query: Query, syntax: Syntax) -> list[str]:
    own = event.fact.speaker == query.speaker
    occasion = _occasion(syntax.parse(event.fact.text))
    if occasion is None:
        said = _in_the_past(_retold(event, query, syntax), syntax)
        return [said, _felt(event, query), "How did it go?"]
    whose = "your" if own else f"{event.memory.speaker}'s"
    when = day_from_today(event.day, query.at.date())
    return [f"How did {descriptions.owned(occasion, whose)} go {when}?", _felt(event, query)]


def _occasion(words: list[Word]) -> str | None:
    """The noun that names the event in "I have an exam on Friday" or "my exam is on Friday"."""
    verb = next((word for word in words if word.head is None), None)
    subject = verb.child("nsubj", "nsubjpass") if verb else None
    if verb is None or subject is None or verb.child("neg"):
        return None
    noun = None
    if subject.lower in ("i", "we") and verb.stem in _ATTENDING:
        noun = verb.child("dobj")
    elif not verb.child("acomp", "attr", "dobj") and (verb.stem == "be" or verb.child("auxpass")):
        noun = subject
    if noun is None or noun.pos != "NOUN" or noun.stem in lexicon.PEOPLE | lexicon.PETS:
        return None
    return next(iter(phrases.around(noun, words)), None)


def _retold(event: Event, query: Query, syntax: Syntax) -> str:
    fact = event.fact
    said = reword(fact.text, Hit(event.memory, fact.key, fact.speaker, 1.0), query, syntax)
    return sentence_case(from_today(said, query.at.date()))


def _in_the_past(plan: str, syntax: Syntax) -> str:
    """ "You're flying to Rome" becomes "You were flying to Rome", if it has such a verb."""
    words = syntax.parse(plan)
    verb = next((word for word in words if word.tag in ("VBP", "VBZ", "MD")), None)
    if verb is None or verb.lower not in _PAST:
        return f"I had this noted: {plan}"
    return f"{plan[: verb.start].rstrip()} {_PAST[verb.lower]}{plan[verb.end :]}"


def _felt(event: Event, query: Query) -> str:
    if event.feeling is None or event.fact.speaker != query.speaker:
        return ""
    mood = KINDS[event.feeling.node.emotion].mood
    return f"You were feeling {mood} about it." if mood else ""
