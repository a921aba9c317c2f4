"""A new time for a plan, in words that do not name it: "they can only do Friday now"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from earmark.language import lexicon
from earmark.language.analysis import Analysis
from earmark.language.clauses import Clause
from earmark.language.dates import find_dates
from earmark.language.dates.periods import WEEKDAY_NAMES
from earmark.language.quotations import Span
from earmark.language.statements import Statement
from earmark.memory.left.facts.claims import Claim, Told, times
from earmark.memory.left.facts.claims.claim import Terms
from earmark.memory.left.facts.claims.signals import verb_chain
from earmark.memory.left.facts.claims.terms import is_content, terms
from earmark.models.syntax import Word
from earmark.models.words import stems

_CHANGE_OF_PLAN = re.compile(
    r"\b(instead|now|after all|only|earlier|later|sooner|actually|turns out|wrong|mixed up"
    r"|new (date|day|time|slot)|(ca|could|wo|does|did)n.?t (make|do|come|go|work)|do(ing)? it"
    r"|make (it|that)|put \w+( \w+)? (back|off|forward)|brought|any ?more)\b"
    r"|\b(mov|push|resched|rebook|rearrang|postpon|delay|chang|switch|swap|shift|bump|exten|cancel)",
    re.IGNORECASE,
)
_GIVEN_UP = re.compile(r"\b(not|instead of|rather than|from|than)( on| at)? $", re.IGNORECASE)
_DENIED = re.compile(r"\bnot( on)? $", re.IGNORECASE)
_ARRANGING = lexicon.RESCHEDULING | lexicon.REPLACING | lexicon.PLANNING
_ARRANGING |= stems("put fit squeeze give offer ask want say agree settle extend")
# What can be said of any plan without telling which it is.
_OF_ANY_PLAN = _ARRANGING | lexicon.SCHEDULE_WORDS | lexicon.VISITS
_OF_ANY_PLAN |= stems("come see meet make take happen slot earlier later next")
_ELSEWHERE = ("out", "away", "off", "home", "he", "she")
_PREPOSITION = re.compile(r"^(on|in|at|to|for|until|from) ")


@dataclass(frozen=True)
class NewTime:
    day: date | None
    day_phrase: str
    hour_phrase: str
    own: Terms
    """What its clause says besides."""
    doer: Terms
    """Those of `own` that are the clause's subject."""
    topic: Terms
    """What the whole turn speaks of."""
    span: Span
    same_week: bool = False
    """One weekday is put for another, so it is of the plan's own week."""

    def is_given_by(self, claim: Claim) -> bool:
        return claim.day == self.day if self.day else claim.clock == self._clock

    def fits(self, plan: Claim, just_said: bool, said_with: Sequence[Claim]) -> bool:
        """Whether it moves this plan. `said_with` are the claims of its own turn."""
        ahead = plan.mode == "future" and plan.day if plan.day else plan.clock and not self.day
        unchanged = self.day in (None, plan.day) and self._clock in ("", plan.clock)
        if not ahead or plan.stopped or unchanged:
            return False
        same = (claim for claim in said_with if self.is_given_by(claim))
        named = (c.things - (c.about if c.verb in _ARRANGING else set()) | {*c.role} for c in same)
        others = self.own.union(*named) - plan.mentions - _OF_ANY_PLAN
        if (self.own - self.doer - _OF_ANY_PLAN) & plan.mentions:
            others -= self.doer  # Whoever comes for the boiler, it is the boiler's service.
        is_named = bool(self.topic & plan.mentions)
        if self.topic & plan.about:
            others -= {"he", "she"}  # "The plumber texted, he'll be here at eleven".
        return not any(not word[0].isdigit() for word in others) and (just_said or is_named)

    def applied_to(self, plan: Told) -> Statement:
        """The plan's own words, with the new time in them."""
        text, day, phrase, planned = plan.text, self.day, self.day_phrase, plan.claim.day
        if day and planned and self.same_week:
            day = max(day, planned + timedelta(day.weekday() - planned.weekday()))
            phrase = f"on {day:%A} {day.day} {day:%B %Y}"
        if day:
            days = [(m.start, m.end) for m in find_dates(text, plan.claim.said_on)]
            text = _swapped(text, days, phrase)
        if self.hour_phrase:
            text = _swapped(text, times.hour_spans(text), f"at {self.hour_phrase}")
        return Statement(text, [self.span], day or planned, corrects=True)

    @property
    def _clock(self) -> str:
        return times.clock(f"at {self.hour_phrase}")


def new_time(turn: Analysis) -> NewTime | None:
    """The last time that a turn gives, if the turn speaks of a change."""
    text, today = turn.text, turn.conversation.today
    named = find_dates(text, today, "future")
    days = [m for m in named if not _GIVEN_UP.search(text[: m.start])]
    swapped = any(_DENIED.search(text[: m.start]) for m in named)
    if not (swapped or _CHANGE_OF_PLAN.search(text)):
        return None
    hours = [span for span in times.hour_spans(text) if not _GIVEN_UP.search(text[: span[0]])]
    if not (days or hours):
        return None
    spans = [*((m.start, m.end) for m in days), *hours]
    for clause in reversed(turn.clauses):
        day = next((m for m in reversed(days) if _holds(clause, (m.start, m.end))), None)
        hour = next((span for span in reversed(hours) if _holds(clause, span)), None)
        if not (day or hour):
            continue
        if not _sets_a_time(clause) or (day and day.period.last < today):
            return None
        own = [w for w in clause.words if w.kind != "time" and not _within(w, spans)]
        if any(word.lower in ("me", "us", "it") for word in clause.verb.having("dobj", "dative")):
            own = [word for word in own if word not in clause.about]  # Who arranged it.
        return NewTime(
            day=day.period.day if day else None,
            day_phrase=day.period.phrase if day else "",
            hour_phrase=text[slice(*hour)] if hour else "",
            own=terms(w for w in own if is_content(w) or w.lower in _ELSEWHERE),
            doer=terms(clause.about) if clause.verb.stem == "come" else frozenset(),
            topic=terms(w for w in turn.words if is_content(w) and w.kind != "time") - _ARRANGING,
            span=(clause.words[0].start, clause.words[-1].end),
            same_week=swapped
            and all(
                text[m.start : m.end].split()[-1].title() in WEEKDAY_NAMES
                and "next" not in text[m.start : m.end]
                for m in named
            ),
        )
    return None


def _sets_a_time(clause: Clause) -> bool:
    """Unlike "I can't make Thursday" and "I went on Monday instead"."""
    to_come = clause.tense != "past" or verb_chain(clause.verb)[-1].stem in _ARRANGING
    first = next((word.index for word in clause.words if word.kind == "time"), None)
    # In "it's on Friday, not Monday" only the second day is denied.
    return to_come and all(
        first is not None and w.index > max(first, clause.verb.index + 1)
        for w in clause.verb.having("neg")
    )


def _holds(clause: Clause, span: Span) -> bool:
    return any(_within(word, [span]) for word in clause.words)


def _within(word: Word, spans: Sequence[Span]) -> bool:
    return any(start <= word.start < end for start, end in spans)


def _swapped(text: str, spans: Sequence[Span], phrase: str) -> str:
    if not spans:
        return f"{text} {phrase}"
    start, end = spans[-1]
    before = re.sub(r"\b(on|in|at) $", "", text[:start])
    if re.search(r"\b(to|for|until|by) $", before):
        phrase = _PREPOSITION.sub("", phrase)
    return before + phrase + text[end:]
