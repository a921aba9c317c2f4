"""Whether what a small model's sentence claims of the user is supported by what they said."""

from collections.abc import Sequence
from dataclasses import dataclass

from earmark.language import grammar, lexicon
from earmark.language.clauses import SUBJECTS, is_question
from earmark.memory.left.facts.claims import key_of
from earmark.memory.left.graph.roles import role_of
from earmark.models.syntax import Syntax, Word
from earmark.models.words import stems

# Sympathy says nothing of anyone's life: "you must be tired", "you're welcome".
_OF_THE_MOMENT = lexicon.EMPTY | stems("deserve hope enjoy share day today moment")
_OF_TALK = lexicon.REPORTING | stems("mean think talk know hear")
_MARKS = {*".,!?:", "user"}
_LIKING = stems("like love enjoy")
_SUPPOSING = (*lexicon.CONDITIONS, "when", "whenever", "once", "maybe", "perhaps", "hope")


@dataclass(frozen=True)
class Support:
    syntax: Syntax

    def holds(self, sentence: str, known: Sequence[str]) -> bool:
        """`known` are the lines of the prompt that the user, or memory, gave."""
        words = self.syntax.parse(sentence)
        lines = [{key_of(word.text) for word in grammar.spoken_words(line)} for line in known]
        theirs = set().union(*lines)
        if _parrots(words, lines) or any(_is_its_own_life(word, theirs) for word in words):
            return False
        if lexicon.SECOND_PERSON.isdisjoint(word.lower for word in words):
            words = [word for word in words if _is_of_someone(word)]
        claims = filter(None, map(_claim, words))
        return all(any(claim <= line for line in lines) for claim in claims)


def _parrots(words: Sequence[Word], lines: list[set[str]]) -> bool:
    """Whether it says the user's "I" or "my" back as its own."""
    said = {key_of(word.text) for word in words}
    own = (line - _MARKS for line in lines if line & {"i", "my"})
    return any(line <= said for line in own)


def _is_its_own_life(verb: Word, theirs: set[str]) -> bool:
    """The model took no walks, and the user's home and work are not its own."""
    own = any(word.lower in lexicon.SELF for word in verb.having(*SUBJECTS))
    # "I didn't catch that" and "I love the garden" are only manners.
    if not own or verb.stem in _OF_TALK | _LIKING or verb.child("neg"):
        return False
    if verb.tag in ("VBD", "VBN"):
        return not verb.child("auxpass", "mark")
    parts = [each for part in verb.having("dobj", "attr", "prep") for each in part.subtree()]
    if _is_supposed(verb) or verb.child("acomp") or any(w.lower == "your" for w in parts):
        return False
    return not _things(parts).isdisjoint(theirs)


def _things(words: Sequence[Word]) -> set[str]:
    named = (word for word in words if word.pos in ("NOUN", "PROPN", "NUM"))
    return {key_of(word.text) for word in named if word.stem not in _OF_THE_MOMENT}


def _is_of_someone(verb: Word) -> bool:
    """With no "you" in the sentence, only what is said of a person can be about the user's life."""
    return any(
        word.kind == "person" or word.lower in ("he", "she") for word in verb.having(*SUBJECTS)
    )


def _claim(word: Word) -> set[str]:
    """The words that must stand together in one known line, for what this word heads to hold."""
    if any(child.lower == "your" for child in word.having("poss")):
        named = [w for w in word.having("appos", "compound") if w.pos == "PROPN"]
        # "Your dog" supposes one, even in a question. "Your day" supposes nothing.
        supposed = role_of(word.text) or named or word.stem in lexicon.BEINGS
        return {key_of(w.text) for w in (word, *named)} if supposed else set()
    subject = word.child(*SUBJECTS)
    if subject is None or is_question(word) or _is_supposed(word):
        return set()
    theirs = any(w.lower in lexicon.SECOND_PERSON for w in subject.subtree())
    if not (theirs or _is_of_someone(word)):
        return set()
    parts = word.having(*SUBJECTS, "dobj", "attr", "prep", "oprd", "npadvmod", "xcomp")
    said = [word, *(each for part in parts for each in part.subtree())]
    things = _things(said)
    return things if things != _things([subject]) else set()


def _is_supposed(verb: Word) -> bool:
    """Advice, a wish or a condition: "you could take her to Paris"."""
    near = [*verb.children, *filter(None, [verb.head])]
    return any(word.tag == "MD" or word.lower in _SUPPOSING for word in near)
