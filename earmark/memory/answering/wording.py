"""Chooses which of the passages that answer a question to say, and how much of each."""

from itertools import pairwise

from earmark.language import grammar, lexicon
from earmark.language.grammar import Words
from earmark.memory.answering import implied, signals
from earmark.memory.answering.question import Question
from earmark.memory.answering.rewording import reword
from earmark.memory.answering.sufficiency import Evidence
from earmark.memory.query import Query
from earmark.models.syntax import Syntax
from earmark.models.words import split_words, stem, stems

_MAX_ITEMS = 5
# A further item of a list is about as sure as the first.
_AS_SURE = 0.25
_FUNCTION_STEMS = stems(" ".join(lexicon.FUNCTION_WORDS))
_LIKING = stems("like love enjoy favourite favorite")
_HATING = stems("hate dislike")
_OPENS_A_CLAUSE = lexicon.SUBJECTS | lexicon.OWN


def answer(question: Question, evidence: list[Evidence], query: Query, syntax: Syntax) -> str:
    items = _items(question, evidence)
    said = [
        reword(hit.memory.text[words[0].start : words[-1].end], hit, query, syntax)
        for item in items
        for hit in [item.passage.hit]
        for words in _telling(question, item)
    ]
    verdict = _yes_or_no(question, items[0], " ".join(said)) if items else ""
    return " ".join(dict.fromkeys(filter(None, [verdict, *said])))


def _items(question: Question, evidence: list[Evidence]) -> list[Evidence]:
    """The best answer, and any others that add to it: a second allergy, but not an echo."""
    evidence = [found for found in evidence if not _is_about_another(question, found)]
    if not evidence:
        return []
    sure = [found for found in evidence if found.chance >= evidence[0].chance - _AS_SURE]
    best, items = min(sure, key=lambda found: _unmet(question, found)), list[Evidence]()
    if _wants_one(question):
        return [best]
    allowed = set(signals.missing_words(question, best.passage))
    heard: set[str] = set()
    for found in [best, *(other for other in evidence if other is not best)]:
        new = set(grammar.content_stems(found.passage.words)) - heard
        missing = set(signals.missing_words(question, found.passage))
        as_close = missing <= allowed and (question.form == "topic" or found in sure)
        same_time = found.passage.hit.memory.status == best.passage.hit.memory.status
        retold = any(
            item.passage.turn == found.passage.turn
            and "episode" in (item.passage.hit.memory.kind, found.passage.hit.memory.kind)
            for item in items
        )
        if found is best or (new and as_close and same_time and not retold):
            items.append(found)
            heard |= new
    return items[:_MAX_ITEMS]


def _wants_one(question: Question) -> bool:
    lower = grammar.lowered(question.words)
    plural = not {"any", "are", "were", "anything", "names"}.isdisjoint(lower)
    of_one = question.form == "name" or (question.form == "yesno" and not question.period)
    return of_one and not plural and "have" not in lower


def _unmet(question: Question, found: Evidence) -> int:
    """How many of the question's words it lacks. "My wife Ola" names her better than "Ola"."""
    asked = {stem(question.words[r.last].text) for r in question.references if r.person.role}
    unnamed = not question.stems and not asked <= set(grammar.content_stems(found.passage.words))
    return len(signals.missing_words(question, found.passage)) + unnamed


def _is_about_another(question: Question, found: Evidence) -> bool:
    """Lunch where breakfast was asked about, or a liking where a dislike was."""
    said = set(grammar.content_stems(found.passage.words))
    if implied.contrasts(set(question.stems), said):
        return True
    if question.form != "thing" or not (_LIKING | _HATING) & set(question.stems):
        return False
    negated = not lexicon.NEGATIONS.isdisjoint(grammar.lowered(question.words))
    wants_dislikes = negated == bool(_LIKING & set(question.stems))
    denied = not lexicon.NEGATIONS.isdisjoint(grammar.lowered(found.passage.words))
    attribute = found.passage.hit.attribute
    if attribute in ("likes", "dislikes"):
        return wants_dislikes != (attribute == "dislikes")
    return bool(said & _LIKING) and not said & _HATING and wants_dislikes and not denied


def _telling(question: Question, found: Evidence) -> list[Words]:
    """The clauses that hold the answer or the question's words, without the chat around them."""
    answer = stems(found.answer.strip(".,")) - _FUNCTION_STEMS
    asked = set(question.stems) - _FUNCTION_STEMS
    clauses = [part for clause in found.passage.clauses for part in _at_commas(clause.words)]
    held = [(words, set(grammar.content_stems(words))) for words in clauses]
    whole = [words for words, said in held if answer and answer <= said and asked & said]
    telling = whole or [words for words, said in held if (answer | asked) & said] or clauses
    # "She is strict" needs the clause that says who she is.
    first = clauses.index(telling[0])
    needs_more = first and telling[0][0].text.lower() in lexicon.THIRD_PERSON | {"it"}
    return clauses[first - 1 : first] * bool(needs_more) + telling


def _at_commas(words: Words) -> list[Words]:
    """Speech runs its sentences together: "I play the cello, my teacher is Ingrid"."""
    lower = grammar.lowered(words)
    if lower[0] in ("if", "when", "because") or not {"sorry", "no", "mean"}.isdisjoint(lower):
        return [words]
    cuts = [0]
    for at in range(len(words) - 3):
        has_subject = not _OPENS_A_CLAUSE.isdisjoint(lower[cuts[-1] : at]) and at - cuts[-1] > 3
        if lower[at] == "," and lower[at + 1] in lexicon.SUBJECTS | {"my"} and has_subject:
            listed = lower[at + 1] == "my" and lexicon.AUXILIARIES.isdisjoint(lower[at : at + 5])
            cuts += [] if listed else [at + 1]
    return [words[start : end - 1] for start, end in pairwise([*cuts, len(words) + 1])]


def _yes_or_no(question: Question, found: Evidence, said: str) -> str:
    """Only where the memory says the very thing that was asked. Else it speaks for itself."""
    passage, asked = found.passage, grammar.lowered(question.words)
    if question.form != "yesno" or {"or", "always", "only", *lexicon.NEGATIONS} & set(asked):
        return ""
    if passage.hit.memory.status != "current" or signals.missing_words(question, passage):
        return ""
    shared = set(grammar.content_stems(question.words))
    told = set(grammar.content_stems(split_words(said)))
    # The rewording leaves out the Tuesday of "on Tuesday, no, Wednesday".
    taken_back = shared & passage.stems - told
    if taken_back or not signals.fits_date(question, passage):
        return ""
    # A word of its own before the last shared one may turn it round: "I quit smoking".
    matched = [at for at, word in enumerate(passage.words) if stems(word.text) & shared]
    if not matched or not set(grammar.content_stems(passage.words[: matched[-1]])) <= shared:
        return ""
    if {stem(word.text) for word in passage.words[matched[-1] :]} & lexicon.ENDING - shared:
        return "No." if "still" in asked else ""  # "The meeting got cancelled".
    lead = set(grammar.lowered(passage.words[: matched[-1]]))
    if lead & {"was", "were", "had", "did", "will", "'ll", *signals.UNREAL} - set(asked):
        return ""
    return "No." if lead & lexicon.NEGATIONS else "Yes."
