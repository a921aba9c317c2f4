"""The built-in responder. Whatever it says about the user is a memory, reworded or quoted."""

from dataclasses import dataclass

from earmark.language import grammar, lexicon
from earmark.language.sentences import Sentence
from earmark.memory.answering import manners
from earmark.memory.answering.engine import Engine
from earmark.memory.answering.languages import asks, phrases
from earmark.memory.answering.question import Asked
from earmark.memory.answering.read_back import read_back
from earmark.memory.answering.recap import recap
from earmark.memory.answering.sufficiency import closest
from earmark.memory.query import Query
from earmark.memory.recall import Recalled
from earmark.memory.right.empathy import Empathy
from earmark.memory.store.speakers import UNKNOWN
from earmark.memory.voices.introductions import introduced_name
from earmark.text import bare_words

_MAX_CHARACTERS = 600


@dataclass(frozen=True)
class Reply:
    text: str
    abstained: bool = False
    """It was asked something, and memory did not hold the answer."""
    open: bool = False
    """It is only a courtesy, which a chat model may better."""


@dataclass(frozen=True)
class Responder:
    """Blocking, and safe to call from any thread."""

    engine: Engine
    empathy: Empathy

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
        if repeated := self.recap(recalled):
            return repeated
        done = recalled.errand.answer if recalled.errand and not is_question else ""
        if finding := recalled.finding:
            return Reply(f"{done} {finding.answer}".strip(), abstained=finding.declines)
        if done:
            return Reply(done)
        asked = [each for each in recalled.asked if is_question or not each.for_advice]
        asked = asked or [each for each in [recalled.continued] if each]
        asked = asked or [each for each in [recalled.topic] if each and is_question]
        if not asked:
            return unknown if is_question else self._chat(recalled)
        answers = [self._answer(question, recalled) for question in asked]
        if not any(answers):
            return Reply(_declined(asked[-1], query) or unknown.text, abstained=True)
        said = " ".join(dict.fromkeys(filter(None, answers)))
        return Reply(said if all(answers) else f"{said} I don't know the rest.")

    def recap(self, recalled: Recalled) -> Reply | None:
        """The reply to "what did I just say?" and its like, which need no memories."""
        said = recalled.asked and recap(recalled.asked[-1], recalled.query, self.engine.record)
        return Reply(said) if said else None

    def _answer(self, question: Asked, recalled: Recalled) -> str:
        if question.wants in ("last_said", "first_said"):
            return ""
        if question.wants == "own_name" and (name := self._own_name(recalled)):
            return f"Your name is {name}."
        return self.engine.answer(question, recalled)

    def _chat(self, recalled: Recalled) -> Reply:
        query, analysis = recalled.query, recalled.analysis
        assert analysis is not None
        idle = [question for question in analysis.questions if not question.for_advice]
        if not any(map(_wants_counsel, analysis.ending)) and (
            idle or any(sentence.act == "advice" for sentence in analysis.ending)
        ):
            return Reply(phrases("en").unknown, abstained=True, open=True)
        felt, low = self.empathy.acknowledge(query)
        greets = any(sentence.act in ("greeting", "farewell") for sentence in analysis.ending)
        name = self._own_name(recalled) if greets else None
        courtesy = manners.reply(analysis, name, felt, low, read_back(analysis, low))
        return Reply(courtesy.text, abstained=bool(analysis.questions), open=not courtesy.settled)

    def _own_name(self, recalled: Recalled) -> str | None:
        """The speaker's name, or else the latest that they gave, as in "Hi, I'm Tariq"."""
        speaker, syntax = recalled.query.speaker, self.engine.syntax
        own = [
            hit.memory
            for hit in recalled.hits
            if hit.speaker == speaker != UNKNOWN and hit.memory.status == "current"
        ]
        own.sort(key=lambda memory: memory.said_at, reverse=True)
        stated = self.engine.record.introductions(recalled.query) * (speaker != UNKNOWN)
        texts = [*(fact.text for fact in stated), *(memory.text for memory in own)]
        given = (introduced_name(text[:_MAX_CHARACTERS], syntax) for text in texts)
        return recalled.query.profile.names.given(speaker) or next(filter(None, given), None)


def _declined(question: Asked, query: Query) -> str | None:
    """Words that fit better than a bare "I don't know"."""
    if question.wants == "agenda" and not question.past:
        return f"I don't know of anything planned{' for then' * bool(question.period)}."
    # "I can't find my keys."
    asks = "?" in query.text or not lexicon.WH.isdisjoint(bare_words(query.text))
    return (
        "I don't know where that is, I'm sorry." if question.wants == "place" and not asks else None
    )


def _wants_counsel(sentence: Sentence) -> bool:
    """As against general knowledge, which is simply not known."""
    lower = grammar.lowered(sentence.words)
    impersonal = lower[0] in lexicon.WH and lexicon.FIRST_PERSON.isdisjoint(lower)
    return sentence.act == "advice" and not impersonal
