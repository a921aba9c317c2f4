"""The built-in responder. Whatever it says about the user is a recalled memory, reworded."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from earmark.language import grammar, lexicon
from earmark.language.sentences import sentences
from earmark.memory.answering import timeline, wording
from earmark.memory.answering.checking import Checker, without_tag
from earmark.memory.answering.languages import asks, phrases
from earmark.memory.answering.people import Cast
from earmark.memory.answering.question import Question
from earmark.memory.answering.recap import recap
from earmark.memory.answering.record import told
from earmark.memory.answering.rewording import reword
from earmark.memory.answering.small_talk import SmallTalk
from earmark.memory.answering.sufficiency import (
    Sufficiency,
    as_topic,
    closest,
    questions,
)
from earmark.memory.query import Query
from earmark.memory.recall import Recalled
from earmark.memory.right.empathy import Empathy
from earmark.memory.store.facts import StoredFact
from earmark.memory.store.speakers import UNKNOWN
from earmark.memory.voices.introductions import introduced_name
from earmark.models.syntax import Syntax
from earmark.models.words import stems

_CANNOT = "I can't do that. I can remember what you tell me, and answer questions about it."
_NOTING = stems("remember note keep save know make let")
_WHO_AM_I = re.compile(
    r"what (('s|is) my name|my name is|am i called|(should|do) you call me)|who (am i|i am)"
)
_MAX_CHARACTERS = 600


@dataclass(frozen=True)
class Reply:
    text: str
    abstained: bool = False
    """It was asked something, and memory did not hold the answer."""


@dataclass(frozen=True)
class Responder:
    """Blocking, and safe to call from any thread."""

    sufficiency: Sufficiency
    syntax: Syntax
    small_talk: SmallTalk
    empathy: Empathy
    checker: Checker

    def reply(self, recalled: Recalled, *, is_question: bool = False) -> Reply:
        """The reply to the query's words. With `is_question`, they are one however they read."""
        query = recalled.query
        language = query.profile.language
        unknown = Reply(phrases(language).unknown, abstained=True)
        if language != "en":
            if not (is_question or asks(query.text, language)):
                return Reply(phrases(language).noted)
            hit = closest(query, recalled.hits)
            return Reply(hit.memory.text) if hit else unknown
        if repeated := self.recap(query):
            return repeated
        if finding := recalled.finding:
            return Reply(finding.answer, abstained=not finding.turns)
        cast = self.sufficiency.cast(query)
        asked = questions(query, cast) or (as_topic(query, cast) if is_question else [])
        asked = [without_tag(question) for question in asked]
        checked = [self._checked(question, recalled) for question in asked]
        if not any(checked) and (felt := self.empathy.answer(query, recalled.meaning)):
            return Reply(felt)
        if not asked:
            return unknown if is_question else self._chat(query)
        answers = [
            verdict or self._own_name(question, recalled) or self._answer(question, recalled, cast)
            for question, verdict in zip(asked, checked, strict=True)
        ]
        if not any(answers):
            return unknown
        said = " ".join(dict.fromkeys(filter(None, answers)))
        return Reply(said if all(answers) else f"{said} I don't know the rest.")

    def recap(self, query: Query) -> Reply | None:
        """The reply to "what did I just say?" and its like, which need no recall."""
        said = recap(query, self.checker.record) if query.profile.language == "en" else None
        return Reply(said) if said else None

    def _chat(self, query: Query) -> Reply:
        if reply := self.small_talk.reply(query.text):
            return Reply(reply)
        said = sentences(query.text, last=_MAX_CHARACTERS)
        if any(sentence.asks for sentence in said):
            return Reply(phrases("en").unknown, abstained=True)
        if self._is_order(query.text):
            return Reply(_CANNOT)
        return Reply(self.empathy.acknowledge(query) or phrases("en").noted)

    def _is_order(self, text: str) -> bool:
        """ "Got it" to "set a timer" or "forget my address" would be a promise that is not kept."""
        words = self.syntax.parse(text[:_MAX_CHARACTERS])
        verb = next((word for word in words if word.lower not in lexicon.OPENERS | {","}), None)
        if verb is None or verb.head is not None or verb.tag != "VB" or not verb.children:
            return False
        return verb.stem not in _NOTING

    def _own_name(self, question: Question, recalled: Recalled) -> str:
        """The speaker's name, or else the latest that they gave, as in "Hi, I'm Tariq"."""
        if not _WHO_AM_I.fullmatch(" ".join(grammar.lowered(question.words))) or question.earlier:
            return ""
        speaker = recalled.query.speaker
        own = [
            hit.memory
            for hit in recalled.hits
            if hit.speaker == speaker != UNKNOWN and hit.memory.status == "current"
        ]
        own.sort(key=lambda memory: memory.said_at, reverse=True)
        given = (introduced_name(memory.text[:_MAX_CHARACTERS], self.syntax) for memory in own)
        name = recalled.query.profile.names.given(speaker) or next(filter(None, given), None)
        return f"Your name is {name}." if name else ""

    def _checked(self, question: Question, recalled: Recalled) -> str:
        verdict = self.checker.check(question, recalled.query, recalled.hits)
        if verdict is None:
            return ""
        said = self._told([verdict.fact], recalled.query)
        return said if verdict.holds is None else f"{'Yes' if verdict.holds else 'No'}. {said}"

    def _answer(self, question: Question, recalled: Recalled, cast: Cast) -> str:
        query, hits, record = recalled.query, recalled.hits, self.checker.record
        in_order = timeline.held_then(question, query, hits, cast, record)
        if in_order is None:
            in_order = timeline.to_come(question, query, record)
        if in_order is not None:
            return self._told(in_order, query)
        evidence = self.sufficiency.evidence(question, hits, cast)
        evidence = self.checker.bearing_on(question, query, evidence)
        said = wording.answer(question, evidence, query, self.syntax)
        return said or self._what_became_of_it(question, recalled, cast)

    def _what_became_of_it(self, question: Question, recalled: Recalled, cast: Cast) -> str:
        """Where only an outdated fact answers: a meeting has no time once it is cancelled."""
        record = self.checker.record
        forms = (form for hit in recalled.hits for form in (hit, *hit.beside))
        outdated = [form for form in forms if form.memory.status == "superseded"]
        if question.past or not outdated:
            return ""
        evidence = self.sufficiency.evidence(replace(question, past=True), outdated, cast)
        once = [f for f in record.behind(e.passage.hit for e in evidence) if f.superseded_by]
        if question.form != "topic":
            # That I moved to Oslo does not say which street I live in.
            once = [f for f in once[:1] if f.closed_how == "DELETE" or told(f).claim.day]
        now = (record.since(fact)[-1] for fact in once)
        return self._told([fact for fact in now if fact.status == "current"], recalled.query)

    def _told(self, facts: Sequence[StoredFact], query: Query) -> str:
        hits = self.checker.record.hits(query, facts)
        said = (reword(hit.memory.text, hit, query, self.syntax) for hit in hits)
        return " ".join(dict.fromkeys(said))
