"""Cuts a turn into stretches that each hold one feeling at most."""

from dataclasses import dataclass
from itertools import groupby

from earmark.language import lexicon
from earmark.language.clauses import asserted_clauses, is_question
from earmark.models.syntax import Word

_BECAUSE = ("because", "cause", "cos", "since", "as")
_FILLING = ("PUNCT", "CCONJ", "INTJ")
_HABIT = ("every", "each", "always", "usually", "often", "daily", "weekly", "twice")
_SUPPOSING = lexicon.CONDITIONS | lexicon.UNSURE


@dataclass(frozen=True)
class Stretch:
    words: list[Word]
    asserted: bool
    """False for a question or a supposition, which shows no feeling but can name a target."""
    explains: bool = False
    """Whether "because" leads into it."""

    @property
    def start(self) -> int:
        return self.words[0].start

    @property
    def end(self) -> int:
        return self.words[-1].end

    @property
    def is_dated(self) -> bool:
        """Set on one day, unlike a habit: "every morning", "on Fridays"."""
        times = [word for word in self.words if word.kind == "time"]
        recurring = any(w.lower.endswith("days") and w.lower != "days" for w in times)
        return bool(times) and not (recurring or any(w.lower in _HABIT for w in self.words))

    @property
    def is_event(self) -> bool:
        """Something that happened or will, unlike "I live in Oslo"."""
        if any(word.lower == "used" and word.child("xcomp") for word in self.words):
            return False
        return self.is_dated or any(w.tag in ("VBD", "VBN", "VBG", "MD") for w in self.words)


def stretches(words: list[Word]) -> list[Stretch]:
    """In the order said. Unlike a fact, a feeling can do without a verb: "So nervous!"."""
    clauses = [clause for clause in asserted_clauses(words) if clause.words]
    found = [
        (clause.verb.index, Stretch(part, True, _explains(clause.verb)))
        for clause in clauses
        for part in _by_adjective(clause.words)
    ]
    taken = {word for clause in clauses for word in clause.words}
    for root in (word for word in words if word.head is None):
        sentence = root.subtree()
        for is_taken, run in groupby(sentence, key=taken.__contains__):
            rest = [] if is_taken else _trimmed(list(run))
            if len(rest) > 1 or (rest and rest[0].pos == "ADJ"):
                found.append((rest[0].index, Stretch(rest, _is_meant(rest, sentence))))
    return [stretch for _, stretch in sorted(found, key=lambda each: each[0])]


def _by_adjective(words: list[Word]) -> list[list[Word]]:
    """ "I'm proud of Ana but worried about Tom" holds two feelings."""
    first = next((word for word in words if word.dep == "acomp"), None)
    joined = (word for word in words if word.dep == "conj" and word.pos in ("ADJ", "VERB"))
    second = next((word for word in joined if word.tag != "VBG" and word.child("prep")), None)
    if first is None or second is None or second.index < first.index:
        return [words]
    subject = [w for w in words if w.index < first.index and w.dep not in ("neg", "advmod")]
    own = [word for word in words if word in second.subtree()]
    rest = _trimmed([word for word in words if word not in own])
    if not any(word.dep == "pobj" for word in rest):
        # In "I'm sad and worried about Tom" both are about Tom.
        return [subject + own] if rest[-1].pos == "ADP" else [words]
    return [rest, subject + own]


def _explains(verb: Word) -> bool:
    return any(mark.lower in _BECAUSE for mark in verb.having("mark"))


def _trimmed(run: list[Word]) -> list[Word]:
    said = [at for at, word in enumerate(run) if word.pos not in _FILLING]
    return run[said[0] : said[-1] + 1] if said else []


def _is_meant(rest: list[Word], sentence: list[Word]) -> bool:
    """Of the modal sentences that give no fact, "I couldn't be happier" is meant."""
    if "?" in sentence[-1].text or any(word.lower in _SUPPOSING for word in sentence):
        return False
    verbs = [word for word in rest if word.pos in ("VERB", "AUX")]
    if any(is_question(verb) or verb.stem in lexicon.IMAGINING for verb in verbs):
        return False
    lower = {word.lower for word in rest}
    return not lower & lexicon.UNREAL_MODALS or bool(lower & lexicon.NEGATIONS)
