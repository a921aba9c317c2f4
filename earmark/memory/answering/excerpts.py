"""Chooses how much of the selected passages to say."""

from datetime import datetime

from earmark.language import grammar, lexicon
from earmark.language.dates import find_dates
from earmark.language.dates.expressions import guess_tense
from earmark.memory.answering import signals
from earmark.memory.answering.odds import Evidence
from earmark.memory.answering.passages import Passage
from earmark.memory.answering.question import Asked
from earmark.memory.answering.rewording import quote, reword
from earmark.memory.query import Query
from earmark.models.syntax import Syntax
from earmark.models.words import stem, stems

# About twenty seconds of speech, and the share of it that one quotation may take.
MAX_WORDS, QUOTED_WORDS = 50, 39
UNSURE = "I'm not sure."
_POINTING = lexicon.THIRD_PERSON | {"it", "that", "this", "these", "those"}


def items(question: Asked, evidence: list[Evidence]) -> list[Evidence]:
    """The best answer, and any others that add to it: a second allergy, but not an echo."""
    if not evidence[0].sure:
        return evidence[:1]
    best = min(evidence, key=lambda found: _unmet(question, found))
    if question.wants in ("name", "yesno") and not (wants_several(question) or question.period):
        return [best]
    allowed = set(signals.missing_words(question, best.passage))
    alike = (
        found
        for found in evidence
        if set(signals.missing_words(question, found.passage)) <= allowed
        and found.passage.hit.memory.status == best.passage.hit.memory.status
    )
    return _distinct([best, *alike])


def said(question: Asked, found: list[Evidence], query: Query, syntax: Syntax) -> str:
    """As many of them as fit."""
    text = ""
    for each in found:
        # A time is in one clause, and the date that it means takes room.
        part = telling(question, each, QUOTED_WORDS * (not found[1:] and question.wants != "time"))
        if each.sure:
            more = reword(part.text, part.hit, query, syntax)
        else:
            more = quote(part.text, part.hit, query)
            more = hedged(more) if each.doubtful else more
        if question.wants == "time" and more.endswith('"') and part.hit.memory.kind != "fact":
            more += _when(part, each.answer)
        if not text or len(f"{text} {more}".split()) <= MAX_WORDS:
            text = f"{text} {more}".strip()
    return text


def hedged(answer: str) -> str:
    return f"{UNSURE} {answer}"


def _when(part: Passage, answer: frozenset[str]) -> str:
    """The date that a quotation's "last Friday" meant when it was said."""
    # The tense of a long turn is that of the clause with the answer.
    clauses = [each for each in part.text.split(", ") if answer & stems(each.rstrip(".!"))]
    tense = guess_tense(clauses[-1]) if clauses else "nearest"
    lean = None if tense == "nearest" else tense
    named = find_dates(part.text, part.hit.memory.said_at.date(), lean)
    meant = [each for each in named if answer & stems(part.text[each.start : each.end])]
    chosen = (meant or named * (len(named) == 1))[:1]
    return "".join(f" That means {each.period.phrase}." for each in chosen if each.relative)


def latest_first(passages: list[Passage], query: Query) -> str:
    """Quotations, as many as fit."""
    last, *earlier = sorted(passages, key=lambda each: place_in_time(each, query), reverse=True)
    text = quote(last.text, last.hit, query)
    for each in earlier:
        more = f"{text} {quote(each.text, each.hit, query, 'before that, ')}"
        if len(more.split()) > MAX_WORDS:
            break
        text = more
    return text


def place_in_time(passage: Passage, query: Query) -> tuple[bool, datetime, int]:
    """Later is greater. A turn that is dated after now loses to any other."""
    said_at = passage.hit.memory.said_at
    return said_at <= query.at, said_at, passage.hit.key


def telling(question: Asked, found: Evidence, room: int = 0) -> Passage:
    """The clauses that hold the answer and the question's words, without the chat around them.

    Where the answer's place is in doubt, the clauses beside it follow, up to `room` words.
    """
    clauses, asked = found.passage.clauses, set(grammar.content_stems(question.words))
    if found.passage.hit.memory.kind == "fact":
        return found.passage

    def size(taken: set[int]) -> int:
        return sum(word.text[0].isalnum() for at in taken for word in clauses[at].words)

    def worth(at: int) -> tuple[int, int]:
        return len(found.answer & clauses[at].stems), len(asked & clauses[at].stems)

    first, *others = sorted(range(len(clauses)), key=worth, reverse=True)
    taken = {first}
    for at in sorted(others, key=lambda at: (-sum(worth(at)), abs(at - first - 0.5))):
        covered = frozenset().union(*(clauses[each].stems for each in taken))
        needed = (found.answer | asked) & clauses[at].stems - covered
        # "She is strict" needs the clause that says who she is.
        explains = at + 1 in taken and clauses[at + 1].words[0].text.lower() in _POINTING
        # "They were in the attic. Now I keep them in the hall."
        goes_on = at - 1 in taken and "now" in grammar.lowered(clauses[at].words)
        wanted = needed or explains or goes_on or (not found.sure and size(taken | {at}) <= room)
        if wanted and size(taken | {at}) <= QUOTED_WORDS:
            taken.add(at)
    return Passage(found.passage.hit, [clauses[at] for at in sorted(taken)])


def _distinct(evidence: list[Evidence]) -> list[Evidence]:
    kept: list[Evidence] = []
    for found in evidence:
        heard = frozenset().union(*(each.passage.stems for each in kept))
        kinds = {
            e.passage.hit.memory.kind
            for e in (found, *kept)
            if e.passage.turn == found.passage.turn
        }
        retold = "episode" in kinds and any(e.passage.turn == found.passage.turn for e in kept)
        if not kept or (found.passage.stems - heard and not retold):
            kept.append(found)
    return kept


def wants_several(question: Asked) -> bool:
    """ "What pets do I have?", "Where has she camped?", "Are there any?"."""
    lower = grammar.lowered(question.words)
    verb = next((at for at, word in enumerate(lower) if word in lexicon.AUXILIARIES), 0)
    plural = any(word.endswith("s") and stem(word) in question.stems for word in lower[:verb])
    several = not {"any", "anything", "names"}.isdisjoint(lower)
    return plural or several or lower[verb] in ("are", "were", "have", "has")


def _unmet(question: Asked, found: Evidence) -> int:
    """How many of the question's words it lacks. "My wife Ola" names her better than "Ola"."""
    asked = {stem(question.words[r.last].text) for r in question.references if r.person.role}
    unnamed = not question.stems and not asked <= found.passage.stems
    return len(signals.missing_words(question, found.passage)) + unnamed
