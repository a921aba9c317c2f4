"""From one turn to the statements in it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from earmark.language import lexicon, pronouns, writing
from earmark.language.clauses import Clause, asserted_clauses
from earmark.language.pronouns import Passage
from earmark.language.repairs import opens_with_edit, repaired
from earmark.memory.left.facts.reading import answers, corrections
from earmark.memory.left.facts.reading.relevance import (
    is_concrete,
    is_verdict,
    is_worth_keeping,
    silent_subject,
    speaks_of_change,
)
from earmark.memory.left.facts.statements import Span, Statement, Utterance
from earmark.models.syntax import Syntax, Word
from earmark.models.words import stems
from earmark.text import sentence_case

_MAX_FRAGMENT_WORDS = 9
# How "there" is spelled out after these verbs.
_AT = {"live": "in", "move": "to", "work": "at", "studi": "at", "teach": "at"}
_IN_FULL = {"'re": "are", "'ll": "will", "'ve": "have"}
# "No, it's 4417" mends the earlier turn as "No, 4417" does.
_IT_IS = re.compile(r"\bit(?:['’]s| is| was) (?=\d)", re.IGNORECASE)
_TASTING = stems("love like enjoy hate adore stand bear dislike mind loathe")


class Reader:
    def __init__(self, syntax: Syntax) -> None:
        self.syntax = syntax

    def read(self, utterance: Utterance) -> list[Statement]:
        heard = self.syntax.parse(utterance.text)
        statements = self._with_another_value(heard, utterance)
        if not statements:
            found = self._statements(heard, utterance)
            if found or not 0 < sum(w.pos != "PUNCT" for w in heard) <= _MAX_FRAGMENT_WORDS:
                return found
            statements = self._as_correction(heard, utterance) or self._as_answer(heard, utterance)
        return [replace(statement, spans=[(0, len(utterance.text))]) for statement in statements]

    def _statements(self, heard: list[Word], utterance: Utterance) -> list[Statement]:
        words = repaired(heard, self.syntax)
        context = _Context(self.syntax, utterance, words)
        found: dict[str, Statement] = {}
        for clause in asserted_clauses(words):
            resolved = _referents(clause, context)
            verdict = not is_worth_keeping(clause, resolved)
            if verdict and not is_verdict(clause):
                continue
            text, day = writing.dated(_standalone(clause, resolved), utterance.today, clause.tense)
            text = sentence_case(text)
            spans = _spans(clause, words, heard)
            corrects, contrasts = corrections.offered_as(clause, heard)
            plain = clause.words[0].pos == "NOUN"
            statement = Statement(text, spans, day, corrects, contrasts, verdict, plain)
            found.setdefault(text, statement)
        return list(found.values())

    def _with_another_value(self, heard: list[Word], utterance: Utterance) -> list[Statement]:
        """Reads "I got that wrong, it's Johanna" into the speaker's previous turn."""
        own, value = _own_last_turn(utterance), corrections.right_value(heard)
        meant = corrections.with_value(self.syntax.parse(own), value) if own and value else None
        if own and answers.I_SAID.fullmatch(utterance.text):
            meant = answers.swapped(own, utterance.text)
        return self._mended(own, meant, utterance) if own and meant else []

    def _as_correction(self, heard: list[Word], utterance: Utterance) -> list[Statement]:
        """Reads "No, Friday" as the end of the speaker's previous turn."""
        own = _own_last_turn(utterance)
        if own is None or answers.given_up(heard):
            return []
        meant = answers.swapped(own, utterance.text)
        if not (meant or opens_with_edit(heard)):
            return []
        meant = meant or f"{own.rstrip('.!')}, {_IT_IS.sub('', utterance.text)}"
        return self._mended(own, meant, utterance)

    def _mended(self, own: str, meant: str, utterance: Utterance) -> list[Statement]:
        alone = replace(utterance, earlier=())
        before = [s.text for s in self._statements(self.syntax.parse(own), alone)]
        after = self._statements(self.syntax.parse(meant), alone)
        mended = [replace(s, corrects=True) for s in after if s.text not in before]
        return mended if len(after) == len(before) else []

    def _as_answer(self, heard: list[Word], utterance: Utterance) -> list[Statement]:
        parse = self.syntax.parse
        said = answers.own_name(utterance.text, heard) or answers.given_up(heard)
        said = said or answers.headline(heard)
        if not said and utterance.earlier and not utterance.earlier[-1].own:
            said = answers.full_answer(parse(utterance.earlier[-1].text), heard)
        if not said and (own := _own_last_turn(utterance)):
            said = answers.retraction(parse(own), heard)
        return self._statements(parse(said), utterance) if said else []


def _own_last_turn(utterance: Utterance) -> str | None:
    return next((turn.text for turn in reversed(utterance.earlier[-2:]) if turn.own), None)


class _Context:
    """What was said before a word. Earlier turns are parsed only if a pronoun needs them."""

    def __init__(self, syntax: Syntax, utterance: Utterance, words: list[Word]) -> None:
        self._syntax = syntax
        self._earlier = utterance.earlier[::-1]
        self._words = words
        self._parsed: list[Passage] = []

    def resolve(self, pronoun: Word) -> str | None:
        return pronouns.resolve(pronoun, self._passages(pronoun))

    def _passages(self, pronoun: Word) -> Iterator[Passage]:
        verb = pronoun.head
        yield Passage([w for w in self._words[: pronoun.index] if w is not verb], own=True)
        for distance, turn in enumerate(self._earlier):
            if distance == len(self._parsed):
                words = repaired(self._syntax.parse(turn.text), self._syntax)
                self._parsed.append(Passage(words, turn.own))
            yield self._parsed[distance]


def _referents(clause: Clause, context: _Context) -> dict[Word, str]:
    return {
        word: phrase
        for word in clause.words
        if _needs_referent(word, clause) and (phrase := context.resolve(word))
    }


def _standalone(clause: Clause, resolved: dict[Word, str]) -> str:
    """The clause as a sentence of its own."""
    texts = [] if clause.subject else [silent_subject(clause) or "I"]
    previous = None
    for word in clause.words:
        if word in resolved:
            texts += [
                _AT.get(clause.verb.stem, "") if word.lower == "there" else "",
                resolved[word],
            ]
        elif word.lower == "'s" and word.stem == "be" and previous in resolved:
            texts.append("has" if _is_perfect(word, clause) else "is")
        elif word.lower in _IN_FULL and previous in resolved:
            texts.append(_IN_FULL[word.lower])
        else:
            lowered = word is clause.words[0] and not clause.subject
            texts.append(word.lower if lowered else writing.spelled(word))
        previous = word
    return writing.join(filter(None, texts))


def _is_perfect(contraction: Word, clause: Clause) -> bool:
    """Whether "she's" is "she has": "she's moved", "she's adopted a cat"."""
    verb = clause.verb
    if any(word.lower in ("been", "got") for word in clause.words):
        return True
    if verb is contraction or any(w.lower.endswith("ing") for w in (verb, *verb.having("auxpass"))):
        return False
    if verb.lower in ("called", "named", "spelled", "spelt", "based", "married"):
        return False
    return (
        contraction.dep == "aux"
        or verb.lower in ("gone", "come", "become")
        or verb.child("dobj") is not None
    )


def _needs_referent(word: Word, clause: Clause) -> bool:
    if not pronouns.is_pronoun(word):
        return False
    subject = clause.subject
    if word in clause.about:
        return word.lower != "it" or is_concrete(clause)
    if word.lower in ("it", "them"):
        # "I love it" is small talk. "I love it now" is news.
        new_taste = clause.verb.stem in _TASTING and speaks_of_change(clause)
        hired = clause.verb.lower in ("took", "accepted") and len(clause.words) == 3
        handled = new_taste or hired or clause.verb.stem in lexicon.HANDLING
        return word.head is clause.verb and handled
    if word.lower == "there":
        return word.head is clause.verb and clause.verb.stem in _AT
    # In "Maya walks her dog" the sentence explains itself.
    return word.lower not in ("its", "their") and (subject is None or subject.lower in ("i", "we"))


def _spans(clause: Clause, words: list[Word], heard: Sequence[Word]) -> list[Span]:
    """The stretches of the turn that say this, with whatever was taken back inside or before."""
    mine = {word.start for word in clause.words}
    others = {word.start for word in words if word.pos != "PUNCT" and word.dep != "intj"} - mine
    runs: list[list[Word]] = [[]]
    for word in heard:
        if word.start in others:
            runs.append([])
        elif word.pos != "PUNCT" or word.start in mine:
            runs[-1].append(word)
    return [(run[0].start, run[-1].end) for run in runs if any(w.start in mine for w in run)]
