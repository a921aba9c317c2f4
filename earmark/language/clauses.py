"""Finds the clauses that a speaker asserts, leaving out questions, wishes and conditions."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from earmark.language import lexicon
from earmark.language.asides import is_aside, is_filler
from earmark.language.coordination import one_for_each_object
from earmark.language.dates import Lean
from earmark.models.syntax import Word

SUBJECTS = ("nsubj", "nsubjpass", "csubj", "expl")
_AUXILIARIES = ("aux", "auxpass")
_FINITE = ("VBZ", "VBP", "VBD", "MD")
_LOOSE_OPENERS = lexicon.ASIDES | {"and", "but", ",", "yes"}
_LOOSE = ("conj", "ccomp", "advcl", "parataxis", "dep")


@dataclass(frozen=True)
class Clause:
    verb: Word
    subject: Word | None
    words: list[Word]
    """In reading order, with any subject and auxiliaries borrowed from an earlier clause."""

    @property
    def about(self) -> list[Word]:
        """The words of the subject."""
        phrase = set(self.subject.subtree()) if self.subject else set()
        if self.verb in phrase:
            phrase -= set(self.verb.subtree())
        return [word for word in self.words if word in phrase]

    @property
    def tense(self) -> Lean:
        verbs = [w for w in self.words if w.dep in _AUXILIARIES and w.head is self.verb]
        first = (verbs or [self.verb])[0]
        undated = takewhile(lambda word: word.kind != "time", self.words)
        promised = any(word.lower in ("will", "'ll") and word.tag == "MD" for word in undated)
        if promised or (first.stem in ("be", "have") and self.verb.stem in lexicon.PLANNING):
            return "future"
        if first.tag in ("VBD", "VBN") or (first.stem == "have" and self.verb.tag == "VBN"):
            return "future" if first.stem == "have" and self.verb.stem == "get" else "past"
        return "future"


def asserted_clauses(words: list[Word]) -> list[Clause]:
    clauses = [c for root in words if root.head is None for c in _Finder(words).visit(root)]
    return sorted(clauses, key=lambda clause: clause.verb.index)


def is_question(verb: Word) -> bool:
    subject = verb.child(*SUBJECTS)
    fronted = (w for child in verb.children if not _stands_alone(child) for w in child.subtree())
    asking = [w for w in fronted if w.tag[0] == "W" and w.index < verb.index]
    if any(verb in (w.head, w.head and w.head.head) and not _in_clause(w, verb) for w in asking):
        return True
    first = (verb.having(*_AUXILIARIES) or [verb])[0]
    return subject is not None and first.index < subject.index and subject.dep != "expl"


class _Finder:
    def __init__(self, words: list[Word]) -> None:
        self._words = words

    def visit(
        self, verb: Word, earlier: Clause | None = None, told: bool = False
    ) -> Iterator[Clause]:
        verbs = [verb]
        for each in verbs:
            verbs += each.having("xcomp")
        apart = [child for child in verb.children if _stands_alone(child)]
        apart += [
            w
            for each in verbs[1:]
            for w in each.children
            if _stands_alone(w) and w.child(*SUBJECTS)
        ]
        relatives = [word for word in _own_words(verb, apart) if _is_aside_clause(word)]
        clause = _borrow(
            Clause(
                verb,
                next(reversed(verb.having(*SUBJECTS)), None),
                _own_words(verb, apart + relatives),
            ),
            earlier,
        )
        asked = is_question(verb) or (not told and self._ends_in_question_mark(clause))
        imagined = self._is_governed(clause)
        unreal = imagined or _is_unreal(clause)
        if inner := _presented(clause, asked):
            yield from () if unreal else self.visit(inner, told=True)
        elif not (asked or unreal) and verb.pos in ("VERB", "AUX"):
            yield from one_for_each_object(clause)
        for child in apart:
            # "If I won I'd quit and we'd move": what follows stays inside the supposition.
            shares = child.dep == "conj" and not child.child(*SUBJECTS)
            if not ((asked or unreal) and shares) and not (
                (imagined or _supposes(clause)) and child.dep == "conj"
            ):
                yield from self.visit(child, clause if child.dep == "conj" else None)
        for relative in relatives:
            yield from _about_antecedent(relative)

    def _is_governed(self, clause: Clause) -> bool:
        """Whether it finishes the words before it, wherever the parser hung it: "I'm afraid X"."""
        own = [word for word in clause.about if word.head is clause.verb]
        before = self._words[: clause.about[0].index] if own else []
        lead = next((word for word in reversed(before[-2:]) if word.lower != "that"), None)
        if lead is None or lead in clause.words:
            return False
        copula = lead.stem == "be" and lead.pos != "PUNCT" and lead.child("nsubj") is not None
        if copula and any(word.stem in lexicon.TAKES_CLAUSE for word in lead.having("nsubj")):
            return True
        filler = lead.lower in ("like", "sure", "though", "see") and lead.dep in ("intj", "advmod")
        return lead.stem in lexicon.TAKES_CLAUSE - lexicon.PRESENTING and not (
            filler or lead.tag == "NNS"
        )

    def _ends_in_question_mark(self, clause: Clause) -> bool:
        after = self._words[max(word.index for word in clause.words) + 1 :]
        return bool(after) and "?" in after[0].text


def _in_clause(word: Word, verb: Word) -> bool:
    """Whether `word` opens a clause of its own under `verb`: "when I was ten I..."."""
    return word.head is not verb and word.head is not None and word.head.pos in ("VERB", "AUX")


def _finite(verb: Word) -> bool:
    return any(word.tag in _FINITE for word in (verb, *verb.having(*_AUXILIARIES)))


def _opener(verb: Word) -> str:
    """The conjunction that introduces a clause, if any."""
    openers = (w for w in verb.children if w.dep == "mark" or w.tag[0] == "W" or w.lower == "if")
    return next((word.lower for word in openers if word.index < verb.index), "")


def _stands_alone(word: Word) -> bool:
    head = word.head
    if head is None or word.dep not in _LOOSE or word.pos not in ("VERB", "AUX"):
        return False
    joiners = [w.lower for w in head.having("cc") if w.index < word.index]
    if word.dep == "conj" and joiners[-1:] == ["or"]:
        return False  # Neither of two alternatives is asserted.
    if _completes(word, head):
        return False
    if word.dep == "conj" or (head.pos not in ("VERB", "AUX") and word.dep != "ccomp"):
        return _opener(word) not in lexicon.CONDITIONS
    if not (_finite(word) and word.child(*SUBJECTS)):
        # "Talked to Maya today, she's well" opens with a sentence that dropped its "I".
        before = [w for w in word.subtree() if w.index < word.index and w.kind != "time"]
        opens = word.index < head.index and all(w.pos == "ADV" and w.tag[0] != "W" for w in before)
        told = word.tag in ("VBD", "VBN") and word.lower not in ("born", "given", "based")
        return word.dep == "parataxis" or (opens and told)
    if word.dep == "ccomp" and word.index > head.index:
        first = word.subtree()[0]
        if head.pos == "VERB" and first.index == head.index + 1 and first.tag in ("PRP$", "DT"):
            return False  # "I got my hair cut".
        return head.stem not in lexicon.TAKES_CLAUSE and not _opener(word) and _is_complete(head)
    return _opener(word) in lexicon.ASSERTING or not _opener(word) or word.dep == "parataxis"


def _completes(verb: Word, head: Word) -> bool:
    """Whether either clause would say something else without the other."""
    first = next(word for word in verb.subtree() if word.pos != "PUNCT")
    if verb.dep == "conj":
        # "We sell and donate our crops".
        return verb.index == head.index + 2 and first is verb and bool(head.child("cc"))
    helpers = {word.stem for word in head.having("aux")}
    modals = {word.lower for word in verb.having("aux")}
    lasts_since = _opener(verb) == "since" and "have" in helpers
    purpose = first.lower == "so" and not modals.isdisjoint(("can", "could"))
    asks = verb.dep == "ccomp" and first.tag[0] == "W" and first.index == head.index + 1
    return lasts_since or asks or (purpose and first.index > head.index)


def _is_complete(verb: Word) -> bool:
    """Unlike "my fear is", which a clause has to finish."""
    return (
        verb.stem != "be" or verb.child("attr", "acomp", "prep", "advmod", "npadvmod") is not None
    )


def _is_aside_clause(word: Word) -> bool:
    """ "My sister, who lives in Lisbon, ..." says a second thing about someone already known."""
    who, noun = word.child("nsubj", "nsubjpass"), word.head
    if word.dep != "relcl" or noun is None or who is None or who.lower != "who":
        return False
    return noun.pos == "PROPN" or bool(noun.child("poss"))


def _about_antecedent(verb: Word) -> Iterator[Clause]:
    noun, who = verb.head, verb.child(*SUBJECTS)
    assert noun is not None
    words = [word for word in _own_words(verb, []) if word is not who]
    clause = Clause(verb, noun, _own_words(noun, noun.having("relcl", "conj", "cc")) + words)
    if not _is_unreal(clause):
        yield clause


def _own_words(head: Word, apart: list[Word]) -> list[Word]:
    """The words under `head`, without other clauses, fillers and loose conjunctions."""
    asides = [
        word for word in head.children if head.pos in ("VERB", "AUX") and is_aside(word, head)
    ]
    skipped = {word for other in apart + asides for word in other.subtree()}
    words = [w for w in head.subtree() if w is head or not (w in skipped or is_filler(w))]
    # What follows a clause that was cut out is mostly the rest of that one, wrongly attached.
    later = (w.index for w in apart if w.dep in ("conj", "advcl") and w.index > head.index)
    end = min(later, default=math.inf) if head.pos in ("VERB", "AUX") else math.inf
    words = [word for word in words if word.index < end]
    # A conjunction between two words that stay must stay too.
    kept = {word.index for word in words if word.pos != "PUNCT"}
    joins = (w for w in asides if w.dep == "cc" and w.index > head.index and w.index + 1 in kept)
    words = sorted([*words, *joins], key=lambda word: word.index)
    while words[-1] is not head and (words[-1].pos == "CCONJ" or words[-1].lower == "so"):
        words.pop()
    while words[0] is not head and words[0].lower in _LOOSE_OPENERS and words[1].pos != "ADJ":
        del words[0]
    # A comma next to something that was cut has lost its purpose.
    present = {word.index for word in words}
    return [
        word
        for word in words
        if word is head
        or word.pos != "PUNCT"
        or word.text[-1].isalnum()
        or (word.text[0] not in ".!?…" and {word.index - 1, word.index + 1} <= present)
    ]


def _borrow(clause: Clause, earlier: Clause | None) -> Clause:
    """ "I live in Leeds and work at Tesco": the second verb shares the first one's subject."""
    if clause.subject or earlier is None or earlier.subject is None:
        return clause
    shared = set(earlier.subject.subtree())
    verb = clause.verb
    if verb.tag not in (earlier.verb.tag, "VB", *_FINITE) and not verb.child(*_AUXILIARIES):
        return clause  # "I had a fall, but nothing broken".
    if earlier.subject.lower == "i" and any(word.lower == "me" for word in verb.children):
        return clause  # "I bought a bike, cost me a fortune".
    if (
        not verb.child(*_AUXILIARIES)
        and verb.tag in ("VB", "VBG", "VBN")
        and verb.tag == earlier.verb.tag
    ):
        shared.update(
            w
            for w in earlier.words
            if w.dep in (*_AUXILIARIES, "neg") and w.index < earlier.verb.index
        )
    borrowed = [word for word in earlier.words if word in shared]
    return Clause(verb, earlier.subject, borrowed + clause.words)


def _supposes(clause: Clause) -> bool:
    verb = clause.verb
    inner = ("advcl",) if verb.stem in ("ask", "check") else ("advcl", "ccomp")
    conditions = (_opener(word) for word in (verb, *verb.having(*inner)))
    suggested = verb.stem in ("say", "let") and verb.tag == "VB" and not clause.subject
    aspires = verb.stem in ("hope", "dream") and not verb.child("ccomp")
    imagines = verb.stem in lexicon.IMAGINING and not aspires
    return suggested or imagines or not lexicon.CONDITIONS.isdisjoint(conditions)


def _is_unreal(clause: Clause) -> bool:
    verb = clause.verb
    modals = {word.lower for word in verb.having("aux") if word.tag == "MD"}
    wants = verb.stem in ("like", "love", "prefer") and modals <= {"would", "'d"}
    polite = verb.stem in lexicon.PRESENTING
    return (
        _supposes(clause)
        or bool(modals & lexicon.UNREAL_MODALS and not (wants or polite))
        or any(word.lower in lexicon.UNSURE for word in clause.words)
    )


def _presented(clause: Clause, asked: bool) -> Word | None:
    """The verb of X in "I think X", "did I tell you X" or "Maya says she X"."""
    verb = clause.verb
    if verb.stem in ("forget", "want", "need", "mean") and (to_say := verb.child("xcomp")):
        verb = to_say
    inner = next((w for w in verb.having("ccomp") if w.index > verb.index), None)
    if inner is None or verb.stem not in lexicon.PRESENTING | lexicon.REPORTING:
        return None
    if _opener(inner) not in ("", "that") or not _finite(inner):
        return None
    who = clause.subject.lower if clause.subject else "you"
    if asked:
        return (
            inner if verb.stem in ("tell", "mention", "know", "rememb", "note", "remind") else None
        )
    if clause.verb.child("neg") and verb.stem != "forget":
        return None
    if who in ("i", "we", "you", "it"):
        doubted = verb.tag == "VBD" and verb.stem in ("think", "believ", "say")
        return None if doubted else inner
    reported = inner.child(*SUBJECTS)
    about_self = reported is not None and reported.lower in ("he", "she", "they")
    return inner if about_self and verb.stem in lexicon.REPORTING else None
