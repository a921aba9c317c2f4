"""Short-term attribution with the local models: the emotion in a turn, its target and its cause."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from earmark.language import pronouns
from earmark.language.pronouns import Passage
from earmark.language.repairs import repaired
from earmark.memory.right import phrases
from earmark.memory.right.clauses import Stretch, stretches
from earmark.memory.right.shortlist import shortlist
from earmark.memory.store.turns import Heard, StoredTurn
from earmark.models.appraisal import VALENCES, Appraisal, Appraiser
from earmark.models.hearing.feeling import NEUTRAL, SUBDUED
from earmark.models.hearing.word_emotion import WordEmotion
from earmark.models.syntax import Syntax, Word
from earmark.models.tone import Tone
from earmark.models.words import split_words

# Set on the tuning cases of `bench persona`.
_SURE = 0.45

_POINTING = (*pronouns.PERSONAL, "it", "that", "this", "they", "them", "which", "there")
# States that people are in for no reason, whatever they happened to say just before.
_MOODS = ("tired", "lonely")
_CLAUSES_BACK, _PEOPLE_BACK = 3, 12
_SPEAKER = {"i", "it", "everything"}
_ALL_WELL = {"fine", "okay", "ok", "alright", "good"}
_SHORT_ANSWER, _READ = 10, 300


@dataclass(frozen=True)
class Attribution:
    emotion: str
    confidence: float
    target: str | None
    """A phrase in the speaker's first person: "my boss". None for a mood."""
    cause: str | None
    quote: str
    """The turn's words that show the feeling."""
    antecedent: int | None = None
    """The key of the earlier turn that named the target, if this one only points at it."""


@dataclass
class _Clause:
    """Appraised only when that is needed."""

    stretch: Stretch
    turn: StoredTurn
    own: bool
    appraiser: Appraiser

    @cached_property
    def appraisal(self) -> Appraisal:
        return self.appraiser.appraise(self.stretch.words, _SURE)

    @property
    def valence(self) -> float:
        return VALENCES[self.appraisal.emotion]

    @property
    def text(self) -> str:
        return self.turn.text[self.stretch.start : self.stretch.end]

    @cached_property
    def topics(self) -> list[str]:
        topic, words = self.appraisal.topic, self.stretch.words
        if not self.stretch.asserted and (topic is None or topic.lower == "you"):
            # "Are you ready for the move?" asks about the move.
            topic = next((w for w in reversed(words) if w.dep in ("dobj", "pobj")), None)
        if topic is None:
            return []
        told = self.appraisal.emotion == NEUTRAL
        return phrases.around(phrases.placed(topic, words, told), words, self.own)


@dataclass(frozen=True)
class Attributor:
    syntax: Syntax
    appraiser: Appraiser
    word_emotion: WordEmotion
    tone: Tone

    def read(self, turn: StoredTurn, earlier: Sequence[StoredTurn] = ()) -> list[Attribution]:
        """The speaker's own present feelings, in the order said. `earlier` is oldest first."""
        clauses = self._clauses(turn, turn)
        said = [clause.stretch for clause in clauses]
        unasked = bool(earlier) and _is_remark(earlier[-1], turn)
        found: list[Attribution] = []
        for at in shortlist(said, turn.text, self.word_emotion, unasked):
            clause = clauses[at]
            # In "I'm upset because Tom lied" the second clause is the cause of the first.
            is_cause = clause.stretch.explains and found and found[-1].cause == clause.text
            if not is_cause and self.appraiser.may_feel(clause.stretch.words) and clause.valence:
                found += self._attribute(clause, clauses[:at], clauses[at + 1 :], earlier)
        # To say it twice in one breath is not twice the evidence.
        return [*{(each.target, VALENCES[each.emotion] > 0): each for each in found}.values()]

    def _clauses(self, turn: StoredTurn, present: StoredTurn) -> list[_Clause]:
        words = repaired(self.syntax.parse(turn.text), self.syntax)
        own = turn.speaker == present.speaker
        return [_Clause(stretch, turn, own, self.appraiser) for stretch in stretches(words)]

    def _attribute(
        self,
        clause: _Clause,
        before: list[_Clause],
        after: list[_Clause],
        earlier: Sequence[StoredTurn],
    ) -> list[Attribution]:
        reason = next((each for each in after[:1] if each.stretch.explains), None)
        cause = reason.text if reason else phrases.reason(clause.stretch.words, clause.turn.text)
        source, targets, topic = clause, clause.topics, clause.appraisal.topic
        if not targets and not (topic and _is_empty_it(topic)):
            backwards = self._backwards(clause.turn, before, earlier)
            if topic and topic.lower in _POINTING:
                source, targets = _referent(topic, clause, backwards, self.syntax)
            else:
                source, targets = _occasion(clause, reason, backwards)
        here = source.turn is clause.turn
        if here and source is not clause and source.stretch.is_event and not cause:
            cause = source.text
        appraisal, antecedent = clause.appraisal, None if here else source.turn.key
        emotion = appraisal.emotion
        # Only its turn shows that "I can't stand seeing her like this" is no annoyance.
        if emotion in ("angry", "averse") and (
            mood := self.tone.distress(clause.turn.text[:_READ])
        ):
            emotion = "sad" if mood == "grief" else "anxious"
        return [
            Attribution(emotion, appraisal.confidence, target, cause, clause.text, antecedent)
            for target in (*targets,) or (None,)
        ]

    def _backwards(
        self, turn: StoredTurn, before: list[_Clause], earlier: Sequence[StoredTurn]
    ) -> Iterator[_Clause]:
        yield from reversed(before)
        for other in reversed(earlier):
            yield from reversed(self._clauses(other, turn))


def _is_remark(last: StoredTurn, turn: StoredTurn) -> bool:
    """Whether someone else has just told something, and asked nothing."""
    return last.speaker != turn.speaker and "?" not in last.text


def belies(text: str, heard: Heard) -> bool:
    """Whether it is a flat "I'm fine": words that say all is well, in a voice that does not."""
    words = {word.text.lower() for word in split_words(text)}
    all_well = words & _SPEAKER and words & _ALL_WELL and len(words) <= _SHORT_ANSWER
    return bool(all_well and heard.voice_emotion and heard.voice_emotion.label == SUBDUED)


def _referent(
    pronoun: Word, clause: _Clause, backwards: Iterator[_Clause], syntax: Syntax
) -> tuple[_Clause, list[str]]:
    """What "she" or "it" stands for, and the clause that named it."""
    if pronoun.lower not in pronouns.PERSONAL:
        near = islice(backwards, _CLAUSES_BACK)
        other = next((each for each in near if each.topics and _agrees(pronoun, each)), None)
        return (other, other.topics) if other else (clause, [])
    said = [clause, *islice(backwards, _PEOPLE_BACK)]
    earlier = (Passage(each.stretch.words, each.own) for each in said[1:])
    found = pronouns.antecedent(pronoun, clause.stretch.words, earlier, syntax)
    if not (found and (phrase := pronouns.phrase(*found))):
        return clause, []
    source = next((each for each in said if found[0] in each.stretch.words), clause)
    return source, [phrase.removesuffix("'s")]


def _is_empty_it(word: Word) -> bool:
    """The "it" of "it's good to be back" points at nothing earlier."""
    verb = word.head
    is_subject = word.lower == "it" and word.dep == "nsubj"
    return bool(is_subject and verb and verb.stem == "be" and verb.child("xcomp"))


def _agrees(pronoun: Word, other: _Clause) -> bool:
    """ "They" is not one thing. "It" is a person only as all that they just did."""
    topic = other.appraisal.topic
    if topic is None:
        return not other.stretch.asserted
    if pronoun.lower in ("they", "them"):
        return topic.tag in ("NNS", "NNPS") or topic.kind == "org" or len(other.topics) > 1
    return topic.kind != "person" or other.stretch.is_event


def _occasion(
    clause: _Clause, reason: _Clause | None, backwards: Iterator[_Clause]
) -> tuple[_Clause, list[str]]:
    """What a bare "I'm terrified" is about: its stated reason, or what was just told or asked."""
    if reason and reason.topics:
        return reason, reason.topics
    other = None if clause.appraisal.emotion in _MOODS else next(backwards, None)
    if other is None:
        return clause, []
    if not other.own:
        fits = not other.stretch.asserted
    elif other.appraisal.emotion != NEUTRAL:
        fits = other.turn is clause.turn and other.valence * clause.valence > 0
    elif other.turn is clause.turn:
        fits = other.stretch.is_event
    else:
        fits = other.stretch.is_dated
    return (other, other.topics) if fits and other.topics else (clause, [])
