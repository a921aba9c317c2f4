"""The built-in responder. Whatever it says about the user is a memory, reworded or quoted."""

from dataclasses import dataclass

from earmark.language import grammar
from earmark.language.acts import Act
from earmark.language.analysis import Analyser
from earmark.memory.answering.engine import Engine
from earmark.memory.answering.languages import asks, phrases
from earmark.memory.answering.question import Asked
from earmark.memory.answering.read_back import read_back
from earmark.memory.answering.recap import recap
from earmark.memory.answering.sufficiency import closest
from earmark.memory.recall import Recalled
from earmark.memory.right.empathy import Empathy
from earmark.memory.store.speakers import UNKNOWN
from earmark.memory.voices.introductions import introduced_name

_FIXED: dict[Act, str] = {
    # "Got it" to "set a timer" would be a promise that is not kept.
    "order": "I can't do that. I can remember what you tell me, and answer questions about it.",
    "greeting": "Hello! Tell me something to remember, or ask me about it.",
    "thanks": "You're welcome.",
    "farewell": "Goodbye.",
    "how_are_you": "I'm fine, thanks for asking.",
    "who_are_you": "I'm Earmark. I remember what you tell me, and answer questions about it.",
}
_MAX_CHARACTERS = 600


@dataclass(frozen=True)
class Reply:
    text: str
    abstained: bool = False
    """It was asked something, and memory did not hold the answer."""


@dataclass(frozen=True)
class Responder:
    """Blocking, and safe to call from any thread."""

    engine: Engine
    empathy: Empathy
    analyser: Analyser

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
        asked = recalled.asked or [each for each in [recalled.topic] if each and is_question]
        if not asked:
            return unknown if is_question else self._chat(recalled)
        answers = [self._answer(question, recalled) for question in asked]
        if not any(answers):
            return unknown
        said = " ".join(dict.fromkeys(filter(None, answers)))
        return Reply(said if all(answers) else f"{said} I don't know the rest.")

    def recap(self, recalled: Recalled) -> Reply | None:
        """The reply to "what did I just say?" and its like, which need no memories."""
        said = recalled.asked and recap(recalled.asked[-1], recalled.query, self.engine.record)
        return Reply(said) if said else None

    def _answer(self, question: Asked, recalled: Recalled) -> str:
        query = recalled.query
        if question.wants in ("last_said", "first_said"):
            return ""
        if question.wants == "own_name" and (name := self._own_name(recalled)):
            return f"Your name is {name}."
        is_last = bool(recalled.asked) and question is recalled.asked[-1]
        felt = self.empathy.answer(query, recalled.meaning) if is_last else None
        if felt and question.wants != "yesno":
            return felt
        forms = filter(None, (recalled.bridged, question))
        answers = (self.engine.answer(form, query, recalled.hits) for form in forms)
        return next(filter(None, answers), felt or "")

    def _chat(self, recalled: Recalled) -> Reply:
        query, analysis = recalled.query, recalled.analysis
        assert analysis is not None
        acts = [sentence.act for sentence in analysis.ending]
        if analysis.questions:
            return Reply(phrases("en").unknown, abstained=True)
        stated = (each for each in analysis.ending if each.act == "statement")
        tells = any(grammar.content_stems(each.words)[1:] for each in stated)
        fixed = [act for act in acts if act == "order" or (act in _FIXED and not tells)]
        if fixed:
            return Reply(_FIXED[fixed[-1]])
        said = [self.empathy.acknowledge(query), read_back(analysis)]
        return Reply(" ".join(filter(None, said)) or phrases("en").noted)

    def _own_name(self, recalled: Recalled) -> str | None:
        """The speaker's name, or else the latest that they gave, as in "Hi, I'm Tariq"."""
        speaker, syntax = recalled.query.speaker, self.analyser.syntax
        own = [
            hit.memory
            for hit in recalled.hits
            if hit.speaker == speaker != UNKNOWN and hit.memory.status == "current"
        ]
        own.sort(key=lambda memory: memory.said_at, reverse=True)
        given = (introduced_name(memory.text[:_MAX_CHARACTERS], syntax) for memory in own)
        return recalled.query.profile.names.given(speaker) or next(filter(None, given), None)
