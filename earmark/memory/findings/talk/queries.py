"""Selects the turns that a plan is about, and answers from them or declines."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time

from sqlalchemy import ColumnElement, Connection, Text, cast

from earmark.language import grammar
from earmark.language.plans.plan import IN_TIME, Plan
from earmark.language.plans.planner import Planned
from earmark.language.plans.vocabulary import EMOTION_WORDS
from earmark.language.sentences import sentences
from earmark.memory.findings.finding import Finding
from earmark.memory.findings.talk import values
from earmark.memory.findings.talk.comparisons import Result
from earmark.memory.findings.talk.cues import Cues, read_cues, speaker_ids
from earmark.memory.findings.talk.evidence import found_in
from earmark.memory.findings.talk.mentions import Mention, Mentions
from earmark.memory.findings.talk.operations import Operations
from earmark.memory.findings.talk.topics import Fit, Topic, plain_words, read_topic
from earmark.memory.findings.talk.wording import Wording
from earmark.memory.left.graph import roles
from earmark.memory.query import Hit, Query
from earmark.memory.store import facts, filters, speakers
from earmark.memory.store.database import Database
from earmark.memory.store.tables.core import turns as table
from earmark.memory.store.turns import StoredTurn
from earmark.memory.types import Filters
from earmark.models.embedder import Embedder
from earmark.models.hearing.feeling import NEUTRAL
from earmark.models.syntax import Syntax
from earmark.models.words import stems

_LOOKED_BACK = 6
_OUTDATED_CHECKED = 200
_REPORTS = re.compile(r"(?<!\bI )\b(said|says|told|tells|according to)\b", re.IGNORECASE)
_MISSING = {
    "sound": "I heard nothing in the background then.",
    "delivery": "Nothing stood out in how that was said.",
}


@dataclass(frozen=True)
class TalkQueries:
    """Blocking, and safe to call from any thread."""

    db: Database
    embedder: Embedder
    syntax: Syntax

    def answer(self, planned: Planned, query: Query, hits: Sequence[Hit]) -> Finding | None:
        """None if the turns cannot tell, and the question may be about life after all."""
        plan = planned.plan
        if not _is_about_talk(planned, query):
            return None
        with self.db.read() as conn:
            within = _within(conn, plan, query)
            mentions = Mentions(conn, query, within, hits, self.embedder, self.syntax)
            operations = self._select(plan, query, mentions)
            if planned.narrower and not operations.about:
                plan = plan.model_copy(update={"topic": planned.narrower})
                operations = self._select(plan, query, mentions)
            result = operations.run() if operations.about else None
            keys = [turn.key for turn in result.turns[:_OUTDATED_CHECKED]] if result else []
            outdated = frozenset(facts.outdated_turns(conn, keys))
        if _is_in_the_words(plan, query, result, hits) or not operations.tells(planned.firm):
            return None
        if result:
            return found_in(result.turns, result.answer, outdated, query)
        return _declined(operations) if planned.firm and plan.needs_turns else None

    def _select(self, plan: Plan, query: Query, mentions: Mentions) -> Operations:
        topic, other = (read_topic(text, self.syntax) for text in (plan.topic, plan.other_topic))
        plan = plan.model_copy(update={"topic": plan.topic * bool(topic)})
        about = mentions.of(topic) if topic else list(map(Mention, mentions.where(*_heard(plan))))
        others = None
        if other and plan.operation not in ("previous", "next"):
            others = mentions.of(other)
        elif plan.operation == "alike":
            others = list(map(Mention, mentions.where(*_heard(plan))))
        said = [mention.turn for mention in [*about, *(others or [])]]
        cues = read_cues(plan, query, said, self.embedder)
        anchor = self._anchor(plan, query, said, other)
        sort = values.sort_of(plan.attribute)
        everything = plan.operation == "order" and not plan.attribute
        if (
            sort is None
            and topic
            and plan.operation in IN_TIME
            and not (plan.acoustic or everything)
        ):
            sort = values.changing_sort([turn.text for turn in said])
        say = Wording(query, plan.want, said)
        return Operations(plan, cues, say, about, others, anchor.fits, sort)

    def _anchor(
        self, plan: Plan, query: Query, said: list[StoredTurn], topic: Topic | None
    ) -> "_Anchor":
        field = {"speaker": "speaker", "delivery": "manner", "sound": "sound"}.get(plan.want)
        if field is None or plan.operation not in ("previous", "next"):
            return _Anchor(topic, None)
        cue = Plan.model_validate({field: plan.other_topic})
        return _Anchor(None, read_cues(cue, query, said, self.embedder))


@dataclass(frozen=True)
class _Anchor:
    topic: Topic | None
    cues: Cues | None

    def fits(self, turn: StoredTurn) -> bool:
        if self.cues:
            return self.cues.said_by(turn) and self.cues.heard_in(turn)
        return self.topic is not None and self.topic.fit(turn.text)[0] >= Fit.SHORT


def _is_about_talk(planned: Planned, query: Query) -> bool:
    """What a doctor said is in the words of whoever passed it on."""
    plan = planned.plan
    if plan.acoustic:
        return True
    named = speaker_ids(plan.speaker, query)
    of_people = plan.want == "words" and any(map(roles.role_of, plain_words(plan.topic)))
    if named == frozenset() or (of_people and not planned.firm and plan.operation in IN_TIME):
        return False
    if (plan.want, plan.operation) == ("words", "find"):
        return bool(plan.topic and named and {*query.profile.names} - named)
    by_time = plan.first_day is not None or plan.operation != "find"
    return bool(plan.topic or (plan.want == "speaker" and by_time) or plan.operation == "count")


def _within(conn: Connection, plan: Plan, query: Query) -> list[ColumnElement[bool]]:
    found = filters.conditions(conn, query.filters or Filters(), query.profile)
    # An open end lies outside the calendar.
    if plan.first_day and date(1900, 1, 1) < plan.first_day < date(2200, 1, 1):
        found.append(table.c.at >= query.profile.local(datetime.combine(plan.first_day, time.min)))
    if plan.last_day and date(1900, 1, 1) < plan.last_day < date(2200, 1, 1):
        found.append(table.c.at <= query.profile.local(datetime.combine(plan.last_day, time.max)))
    return found


def _heard(plan: Plan) -> list[ColumnElement[bool]]:
    """With no topic, this spares reading turns that cannot count."""
    if plan.without or not plan.acoustic:
        return []
    if plan.sound or (plan.want == "sound" and plan.operation not in ("first", "last")):
        return [cast(table.c.sounds, Text) != "[]"]
    styled = cast(table.c.style, Text) != "[]"
    if plan.manner and EMOTION_WORDS[NEUTRAL].isdisjoint(stems(plan.manner)):
        return [styled | (table.c.emotion["label"].as_string() != NEUTRAL)]
    return [table.c.start_s.is_not(None) | table.c.emotion.is_not(None) | styled]


def _is_in_the_words(plan: Plan, query: Query, result: Result | None, hits: Sequence[Hit]) -> bool:
    """ "My boss shouted at me" answers "who shouted at me?", and "Bob said so" who said so."""
    if not plan.acoustic:
        reported = result is not None and all(_REPORTS.search(turn.text) for turn in result.turns)
        return reported and (plan.want, plan.operation) == ("speaker", "find")
    asked = set(grammar.content_stems(grammar.spoken_words(query.text)))
    if result:
        # An emotion may have been read from these very words, unlike a style or a sound.
        texts = [turn.text for turn in result.turns if not (turn.heard.style or turn.heard.sounds)]
    else:
        texts = [hit.memory.text for hit in hits if hit.speaker != speakers.ASSISTANT]
    told = (text for text in texts if asked and asked <= stems(text))
    return any(not any(each.asks for each in sentences(text)) for text in told)


def _declined(found: Operations) -> Finding:
    plan, why = found.plan, "I have no record of that."
    if found.about and plan.topic and not (plan.sound or plan.manner):
        why = _MISSING.get(plan.want, why)
        unplaced = any(mention.turn.speaker == speakers.UNKNOWN for mention in found.about)
        if plan.want == "speaker" and unplaced:
            why = "I couldn't place the voice."
    elif plan.sound or plan.manner:
        why = "I didn't hear that."
    return Finding(f"I don't know. {why}", declines=True)
