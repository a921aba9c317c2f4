"""Answers yes or no by putting the question as a statement, and comparing it as an update would.

"I live in Paris" would replace "I live in Rome", so the answer is no. "I have a cat" would stand
beside "I have a dog", so memory cannot tell.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from earmark.language import grammar, lexicon
from earmark.language.grammar import Words
from earmark.language.writing import dated
from earmark.memory.answering.question import Question
from earmark.memory.answering.record import Record, told
from earmark.memory.answering.signals import missing_words
from earmark.memory.answering.sufficiency import Evidence
from earmark.memory.left.facts import neighbours
from earmark.memory.left.facts.claims import Claim, ClaimReader, Told
from earmark.memory.left.facts.statements import Statement
from earmark.memory.left.facts.updates import Updater
from earmark.memory.query import Hit, Query
from earmark.memory.store.facts import StoredFact
from earmark.models.words import stem
from earmark.text import sentence_case, word_set

_PRESENT = word_set("am is are do does have has")
_AFTER_SUBJECT = word_set("a an the my our on at in from called named still really")
_UNSAID = word_set("still currently now really actually")
_OPEN = lexicon.NEGATIONS | word_set("or any anything anyone ever always only")
_MAX_WORDS = 16


@dataclass(frozen=True)
class Verdict:
    holds: bool | None
    """None where the fact may be another way to say it, as Italy is for Rome."""
    fact: StoredFact


@dataclass(frozen=True)
class Checker:
    record: Record
    claims: ClaimReader
    updater: Updater

    def check(self, question: Question, query: Query, hits: Sequence[Hit]) -> Verdict | None:
        stated = _as_statement(question, query)
        if stated is None:
            return None
        speaker, text = stated
        text, day = dated(sentence_case(text), query.at.date(), "future")
        claim = self.claims.read(Statement(text, [], day), query.at.date())
        found = [fact for fact in self.record.behind(hits) if fact.speaker == speaker]
        near = {fact.key: fact for fact in (*self.record.near(query, speaker, claim), *found)}
        claim = neighbours.identified(claim, [told(fact).claim for fact in near.values()])
        asked = Told(text, claim)
        actions = [(fact, self.updater.decide(told(fact), asked)) for fact in near.values()]
        actions.sort(key=lambda pair: pair[0].status != "current")
        says_so = (
            f for f, action in actions if action == "KEEP" or _says_more(told(f).claim, claim)
        )
        for fact in says_so:
            now = self.record.since(fact)[-1]
            if now.status == "current":
                return Verdict(now is fact, now)
        for fact, action in actions:
            if fact.status == "current" and (action != "ADD" or _has_another_name(fact, asked)):
                return Verdict(False if self._rules_out(told(fact), asked) else None, fact)
        current = (fact for fact in near.values() if fact.status == "current")
        return next((Verdict(None, f) for f in current if _overlaps(told(f).claim, claim)), None)

    def bearing_on(self, question: Question, query: Query, found: list[Evidence]) -> list[Evidence]:
        """The reader will take "Sam is a teacher" as an answer to "do I live with Sam?"."""
        stated = _as_statement(question, query)
        silent = self.updater.meaning.is_silent_on
        return [
            each
            for each in found
            if not (stated and missing_words(question, each.passage))
            or not silent(each.passage.hit.memory.text, sentence_case(stated[1]))
        ]

    def _rules_out(self, fact: Told, asked: Told) -> bool:
        may_be_the_same = fact.claim.slot in ("home", "work") and not fact.claim.stopped
        return not may_be_the_same or self.updater.meaning.exclude_each_other(fact, asked)


def _overlaps(fact: Claim, asked: Claim) -> bool:
    """Two places to live, or two trades, of which the updater thinks that both may hold."""
    same = (fact.attribute, fact.role, fact.name) == (asked.attribute, asked.role, asked.name)
    places = fact.attribute == "home" and bool(fact.names and asked.names)
    return same and not fact.stopped and (places or fact.attribute == "job")


def _says_more(fact: Claim, asked: Claim) -> bool:
    """ "My flight to Berlin is on Friday" says that my flight is on Friday."""
    frames = [(c.role, c.stopped, c.mode) for c in (fact, asked)]
    same_verb = fact.verb == asked.verb or {fact.verb, asked.verb} <= {"be", "have", "get"}
    on_time = asked.day in (None, fact.day) and asked.clock in ("", fact.clock)
    timed = bool(asked.words and (asked.day or asked.clock)) and asked.name in ("", fact.name)
    return frames[0] == frames[1] and same_verb and timed and on_time and asked.words <= fact.words


def _has_another_name(fact: StoredFact, asked: Told) -> bool:
    """ "Is my dog called Rex?" supposes one dog, unlike "Do I have a dog called Rex?"."""
    known, given = told(fact).claim.introduces, asked.claim.introduces
    return bool(known and given and asked.claim.role and known[0] == given[0] and known != given)


def _as_statement(question: Question, query: Query) -> tuple[str, str] | None:
    """Whose facts would tell, and the words in which they would."""
    words = [word for word in question.words if word.text[0].isalnum() or word.text[0] == "'"]
    lower = grammar.lowered(words)
    if question.form != "yesno" or question.past or not 2 < len(words) <= _MAX_WORDS:
        return None
    if lower[0] not in _PRESENT | {"if", "whether", "that"} or _OPEN & set(lower):
        return None
    speaker, said = query.speaker, [word.text for word in words[1:]]
    end = _subject_length(question, words[1:]) if lower[0] in _PRESENT else 0
    helper = [] if lower[0] in ("do", "does") or not end else [lower[0]]
    first = question.references[0] if question.references else None
    if first and first.first == 1 and first.person.speaker not in (None, speaker):
        # Ben's facts are in his own first person.
        speaker, owns = first.person.speaker or speaker, "'s" in said[1:2]
        cut = first.last + owns
        said, end = ["my" if owns else "I", *said[cut:]], end - cut + 1
        helper = helper if owns else [{"is": "am", "has": "have"}.get(w, w) for w in helper]
    rest = [word for word in said[end:] if word.lower() not in _UNSAID]
    if lower[0] == "does" and rest and said[0] != "I":
        rest[0] = grammar.third_person(rest[0])
    return (speaker, grammar.join([*said[:end], *helper, *rest])) if rest else None


def _subject_length(question: Question, words: Words) -> int:
    """How many of the words after the auxiliary are its subject."""
    lower = [*grammar.lowered(words), ""]
    if lower[0] in lexicon.SELF:
        return 1
    people = [r for r in question.references if not r.owns_next and r.first <= 3]
    if people and lower[people[0].last - 1] not in lexicon.OWN:
        end = people[0].last
        is_whole = lower[end] != "'s" and stem(lower[end]) not in lexicon.VISITS
        if is_whole and not (lower[end - 1] in ("with", "to") or _AFTER_SUBJECT & {*lower[1:end]}):
            return min(end, len(words) - 1)
    if question.words[0].text.lower() in ("do", "does"):
        return 2 if lower[0] in lexicon.DETERMINERS else 1
    return next((at for at in range(1, len(words)) if lower[at] in _AFTER_SUBJECT), len(words) - 1)


def without_tag(question: Question) -> Question:
    """ "I live in Paris, don't I?" asks whether I live in Paris."""
    lower = grammar.lowered(question.words)
    tagged = lower[-3:-2] and lower[-3] in _PRESENT and lower[-2] == "n't"
    size = 3 if tagged else int(lower[-1:] in (["right"], ["correct"]) and "," in lower[-2:])
    if not size or question.form != "topic":
        return question
    opener = question.words[0]._replace(text="whether")
    shifted = [replace(r, first=r.first + 1, last=r.last + 1) for r in question.references]
    words = [opener, *question.words[:-size]]
    return replace(question, words=words, form="yesno", references=shifted)
