"""Keeps a past intention with what came of it: "I was going to fly, but I took the train"."""

from earmark.language import grammar
from earmark.language.analysis import Analyser
from earmark.memory.answering.as_meant import as_meant
from earmark.memory.answering.excerpts import QUOTED_WORDS
from earmark.memory.answering.passages import Passage, statements
from earmark.memory.answering.question import Asked
from earmark.memory.answering.record import Record
from earmark.memory.query import Query
from earmark.models.syntax import Syntax, Word
from earmark.text import bare_words


def with_outcome(
    question: Asked, told: Passage, query: Query, record: Record, syntax: Syntax
) -> Passage | None:
    """If the answer is a past intention, and its turn goes on: the turn from there."""
    intending = [word for word in syntax.parse(told.text) if _intends(word)]
    if not intending or any(map(_intends, syntax.parse_pieces(question.words))):
        return None
    turn = record.episode(query, told.turn)
    if turn is None:
        return None
    hit = as_meant(turn, record, Analyser(syntax))
    whole = statements(hit, question.cast, record.outdated([turn]))
    verbs = {word.lower for word in intending}
    starts = (at for at, c in enumerate(whole.clauses) if verbs & {*grammar.lowered(c.words)})
    first = max(starts, key=lambda at: len(whole.clauses[at].stems & told.stems), default=None)
    if first is None:
        return None
    clauses = whole.clauses[first:]
    while clauses[1:] and sum(len(clause.words) for clause in clauses) > QUOTED_WORDS:
        clauses.pop()
    rest = Passage(whole.hit, clauses)
    # "I wanted to" may well have come true, while "I was going to" hints that it did not.
    sentence = rest.text.partition(". ")[0]
    in_doubt = "but" in bare_words(sentence) or any(map(_past_helper, intending))
    return rest if in_doubt and rest.stems - told.stems else None


def _intends(word: Word) -> bool:
    """A past verb whose object is a deed: "wanted to go", "was thinking of going"."""
    deeds = [each for each in word.having("xcomp") if "TO" in (c.tag for c in each.children)]
    if word.tag == "VBG":
        deeds += [each for prep in word.having("prep") for each in prep.having("pcomp")]
    return bool(deeds) and (word.tag == "VBD" or _past_helper(word))


def _past_helper(word: Word) -> bool:
    be = [word.head] if word.head and word.dep == "acomp" else []
    return any(each.tag == "VBD" for each in word.having("aux", "auxpass") or be)
