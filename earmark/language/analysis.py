"""One reading of a turn or a query, which everything downstream shares."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import chain, islice, pairwise
from typing import get_args

from earmark.language import bounds, follow_ups, grammar, lexicon, pronouns
from earmark.language.acts import SmallTalk, Wants
from earmark.language.clauses import Clause, asserted_clauses
from earmark.language.dates import DateMention, find_dates
from earmark.language.plans.planner import Planned, read_plan
from earmark.language.pronouns import Passage
from earmark.language.questions import Question, read_question
from earmark.language.quotations import Span, quotations
from earmark.language.repairs import repaired
from earmark.language.sentences import Sentence, sentences
from earmark.models.syntax import Syntax, Word, without_hesitations
from earmark.models.words import LITERAL, Piece, split_words

_ENDING = 600
_TURNS_FOLLOWED = 4
_OWN_SUBJECT = {*pronouns.PERSONAL, *lexicon.OWN, *lexicon.SECOND_PERSON, "the", "i", "we"}
_OF_A_DETAIL = ("time", "place", "person", "amount", "reason", "name", "thing")
_SELF_CONTAINED = ("clock", "list", "recap", "profile", "last_said", "first_said", "own_name")


@dataclass(frozen=True)
class EarlierTurn:
    text: str
    own: bool
    """Whether the same person said it."""


@dataclass(frozen=True)
class ConversationSoFar:
    today: date
    """The speaker's own calendar day."""
    earlier: Sequence[EarlierTurn] = ()
    """The turns that led up to this one, oldest first."""


@dataclass(frozen=True)
class Analyser:
    """Holds the models, and no user's words. Safe to share between threads."""

    syntax: Syntax

    def analyse(self, text: str, conversation: ConversationSoFar) -> "Analysis":
        return Analysis(text, conversation, self)


@dataclass(frozen=True)
class Analysis:
    """Each part is worked out when first read, so a query pays for no parse that it ignores."""

    text: str
    conversation: ConversationSoFar
    analyser: Analyser

    @cached_property
    def sentences(self) -> list[Sentence]:
        return sentences(self.text)

    @cached_property
    def ending(self) -> list[Sentence]:
        """The last sentences, which a reply is to. Reading them takes a bounded time."""
        return sentences(self.text, _ENDING) if len(self.text) > _ENDING else self.sentences

    @cached_property
    def questions(self) -> list[Question]:
        asking = (each for each in self.ending if each.act in ("advice", *get_args(Wants)))
        return [read_question(each, self.text, self.conversation.today) for each in asking]

    @cached_property
    def plan(self) -> Planned | None:
        """If it asks about the talk itself: who spoke, how, how often or in what order."""
        planned = read_plan(self.text, self.conversation.today, self.analyser.syntax)
        earlier = (turn.plan for turn, _ in islice(self.earlier(), 2))
        return planned and planned.after(self.text, next(filter(None, earlier), None))

    @cached_property
    def topic(self) -> Question | None:
        """Its last statement, such as "sister's job", read as if it asked."""
        stated = [each for each in self.ending if each.act in ("statement", "order")]
        return read_question(stated[-1], self.text, self.conversation.today) if stated else None

    @cached_property
    def dates(self) -> list[DateMention]:
        return find_dates(self.text, self.conversation.today)

    @cached_property
    def literals(self) -> list[Piece]:
        """Numbers, codes, addresses and links."""
        return [piece for piece in split_words(self.text) if LITERAL.fullmatch(piece.text)]

    @cached_property
    def quotations(self) -> list[Span]:
        return quotations(self.text)

    @cached_property
    def unasserted(self) -> list[Span]:
        """The quotations, and what is retold or supposed with no mark to show it."""
        return sorted([*self.quotations, *self.analyser.syntax.borrowed.spans(self.text)])

    @cached_property
    def heard(self) -> list[Word]:
        """The parse of all that was said."""
        return self.analyser.syntax.parse_pieces(without_hesitations(grammar.with_stops(self.text)))

    @cached_property
    def words(self) -> list[Word]:
        """The parse of what was meant, without whatever the speaker took back."""
        return repaired(self.heard, self.analyser.syntax)

    @cached_property
    def clauses(self) -> list[Clause]:
        """What the speaker asserts in their own voice."""
        # "I can't find my glasses" asks where they are, and is no news of them.
        seeking = {w.start for each in self.ending if each.act == "place" for w in each.words}
        found = bounds.mended(asserted_clauses(self.words), self.words)
        return [c for c in found if self.is_asserted(c.verb) and c.verb.start not in seeking]

    @cached_property
    def previous(self) -> "Analysis | None":
        """The turn before, as its own speaker meant it."""
        if not self.conversation.earlier:
            return None
        *before, last = self.conversation.earlier
        # If someone else said it, the turns by others are taken for theirs.
        theirs = [EarlierTurn(turn.text, turn.own == last.own) for turn in before]
        return self.analyser.analyse(last.text, ConversationSoFar(self.conversation.today, theirs))

    @cached_property
    def standalone(self) -> "Analysis":
        """The same turn, with its last sentence in words that need no conversation."""
        last = self._last_sentence
        if not (last and self.conversation.earlier and follow_ups.may_follow_up(self.text, last)):
            return self
        if last.act not in ("statement", "advice", *get_args(Wants)) or last.act in _SELF_CONTAINED:
            return self
        syntax, start = self.analyser.syntax, last.words[0].start
        told = (turn._as_said(own) for turn, own in self.earlier())
        earlier = list(
            islice(filter(None, chain([self._said_before(start)], told)), _TURNS_FOLLOWED)
        )
        said = follow_ups.standalone(self.text, last, earlier, self.conversation.today, syntax)
        if said is None:
            return self
        kept = self.text[: max(self.text.rfind(mark, 0, start) for mark in ".!?") + 1]
        return self.analyser.analyse(f"{kept} {said}".strip(), self.conversation)

    @cached_property
    def goes_on_from(self) -> "Analysis | None":
        """The speaker's last turn, if that asked and this one points back or names no subject."""
        lower = [word for each in self.questions for word in grammar.lowered(each.words)]
        names = any(word.text.istitle() for each in self.questions for word in each.words[1:])
        has_own = not (_OWN_SUBJECT.isdisjoint(lower) or self.points_back)
        if len(self.questions) != 1 or has_own or names:
            return None
        before = next((turn.standalone for turn, own in self.earlier() if own), None)
        asks = self.questions[0].wants in _OF_A_DETAIL and not self.questions[0].for_advice
        return before if asks and before and before.questions else None

    @cached_property
    def follows_an_answer(self) -> bool:
        """Whether the speaker has just asked something, and been told."""
        turns = list(islice(self.earlier(), 2))
        return [own for _, own in turns] == [False, True] and bool(turns[1][0].questions)

    @cached_property
    def points_back(self) -> bool:
        """Whether it asks about a "she" or an "it" from before."""
        last = self._last_sentence
        if not (last and last.asks and self.conversation.earlier):
            return False
        return follow_ups.points_back(self.text, last, self.analyser.syntax)

    def earlier(self) -> Iterator[tuple["Analysis", bool]]:
        """The turns before, the latest first, and whether the same person said each."""
        turn = self.previous
        for said in reversed(self.conversation.earlier):
            assert turn is not None
            yield turn, said.own
            turn = turn.previous

    @property
    def _last_sentence(self) -> Sentence | None:
        """A question comes before a remark that follows it."""
        return max(reversed(self.ending), key=lambda each: each.asks, default=None)

    def _said_before(self, end: int) -> follow_ups.Said | None:
        """The sentence before that place, read after no more than two others, to bound the work."""
        starts = [each.words[0].start for each in self.ending if each.words[0].start < end][-3:]
        *before, last = [self.text[a:b] for a, b in pairwise([*starts, end])] or [""]
        so_far = ConversationSoFar(self.conversation.today, [EarlierTurn(t, True) for t in before])
        return self.analyser.analyse(last, so_far)._as_said(own=True)

    def _as_said(self, own: bool) -> follow_ups.Said | None:
        """None for small talk, which a follow-up reaches past."""
        meant = self.standalone if own else self
        last = meant._last_sentence if own else next(iter(self.ending), None)
        if last is None or last.act in get_args(SmallTalk):
            return None
        text = meant.text[last.point[0].start : last.point[-1].end]
        said = follow_ups.Said(text, own, last.act if last.asks else None, self.analyser.syntax)
        return said if grammar.content_stems(last.point) and (last.asks or said.subjects) else None

    def is_quoted(self, word: Word | Piece) -> bool:
        return any(start <= word.start < end for start, end in self.quotations)

    def is_asserted(self, word: Word | Piece) -> bool:
        return not any(start <= word.start < end for start, end in self.unasserted)

    def referent(self, pronoun: Word, sort: str | None = None) -> str | None:
        """What one of `words` stands for, in the speaker's first person: "my sister Maya".

        `sort` is what it must be, where the pronoun itself does not say.
        """
        if pronoun.lower == "there" or sort in ("female", "male"):
            own = Passage([w for w in self.words[: pronoun.index] if w is not pronoun.head], True)
            found = pronouns.most_salient(sort or "place", chain([own], self.earlier_words()))
        else:
            syntax = self.analyser.syntax
            found = pronouns.antecedent(pronoun, self.words, self.earlier_words(), syntax)
            found = found or self._same_subject(pronoun)
        if found is None or (sort and sort not in pronouns.sorts(found[0])):
            return None
        return pronouns.in_place_of(pronoun, *found)

    def _same_subject(self, pronoun: Word) -> tuple[Word, bool] | None:
        """A "they" goes on with the people just told of, or with the things just asked about."""
        if pronoun.lower != "they":
            return None
        last = next((turn.words for turn, own in islice(self.earlier(), 2) if own), [])
        for words in (self.words[: pronoun.index], last):
            asked = words is last and self.follows_an_answer
            roles = ("nsubj", "nsubjpass", *["attr"] * asked)
            if subjects := [word for word in words if word.dep in roles and word.tag[0] != "W"]:
                wanted, noun = "plural" if asked else "people", subjects[-1]
                fits = noun.pos in ("NOUN", "PROPN") and wanted in pronouns.sorts(noun)
                return (noun, True) if fits else None
        return None

    def earlier_words(self) -> Iterator[Passage]:
        return (Passage(turn.words, own) for turn, own in self.earlier())
