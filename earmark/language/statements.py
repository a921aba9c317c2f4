"""The statements in a turn: the speaker's own words, cut at clauses, able to stand alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import dropwhile, islice, pairwise, takewhile, zip_longest
from typing import get_args

from earmark.language import corrections, lexicon, pronouns, short_answers, wholeness, writing
from earmark.language.acts import Errand
from earmark.language.analysis import Analysis, ConversationSoFar
from earmark.language.clauses import Clause
from earmark.language.errands import errands
from earmark.language.filling_in import filled_in, is_perfect
from earmark.language.quotations import Span
from earmark.models.syntax import Word
from earmark.text import bare_words, sentence_case

_MAX_FRAGMENT_WORDS = 12
# Each costs another parse of the turn.
_MAX_FALSE_STOPS = 3
# Nobody gives these as orders, so without a subject they are about the speaker.
_STATES = ("love", "hate", "prefer", "need", "live", "own", "adore")


@dataclass(frozen=True)
class Statement:
    """A fact before it has met its neighbours."""

    text: str
    """One sentence in the speaker's first person."""
    spans: Sequence[Span]
    """Where the turn says it."""
    event_date: date | None = None
    corrects: bool = False
    """Whether it was offered as a correction: "Sorry, I meant..."."""
    contrasts: bool = False
    """Whether it was set against something, which may be no more than a habit: "Actually..."."""
    follows_on: bool = False
    """Whether its "it" is the thing that the speaker has just asked about."""
    capitalised: bool = False
    """Whether its first word is no name, and has its capital only for coming first."""
    mends: str = ""
    """The earlier statement that it puts right, if it was made by changing that one."""
    begun: Sequence[tuple[int, Span]] = ()
    """For a sentence that earlier turns began: how many turns back, and where."""
    doubts: frozenset[str] = frozenset()
    """The ways in which it departs from a plain copy of a sentence."""
    sureness: float = 1.0
    """Of the parser's least sure choice in it."""

    @property
    def plain(self) -> str:
        """The text without a capital that would pass for a name's."""
        return self.text[:1].lower() + self.text[1:] if self.capitalised else self.text


def statements(analysis: Analysis) -> list[Statement]:
    """All that the turn asserts. Which of them are worth keeping is for the caller to say."""
    analysis = _without_false_stops(analysis)
    if across := _across_turns(analysis):
        return across
    whole_turn = [(0, len(analysis.text))]
    if mended := _mended(analysis):
        return [replace(statement, spans=whole_turn) for statement in mended]
    found = _asserted(analysis)
    if found or sum(word.pos != "PUNCT" for word in analysis.heard) > _MAX_FRAGMENT_WORDS:
        return found
    answered = _answered(analysis)
    return [replace(s, spans=whole_turn, doubts=s.doubts | {"answer"}) for s in answered]


def _without_false_stops(analysis: Analysis) -> Analysis:
    """A recogniser writes a stop at a pause: "It's in. The tin". Every word keeps its place."""
    text, words = analysis.text, analysis.heard
    stops = (at for at, word in enumerate(words[:-1]) if not word.text.strip(".…"))
    for at in islice((at for at in stops if wholeness.is_unfinished(words[:at])), _MAX_FALSE_STOPS):
        stop, following = words[at : at + 2]
        halves = analysis.text[: stop.start], analysis.text[following.start :]
        first, second = (analysis.analyser.analyse(t, analysis.conversation) for t in halves)
        if _goes_on(first, second, interrupted=False) and not _opens_a_clause(second):
            gap = " " * (following.start - stop.start)
            text = text[: stop.start] + gap + _as_a_sequel(text[following.start :], second)
    if text == analysis.text:
        return analysis
    return analysis.analyser.analyse(text, analysis.conversation)


def _opens_a_clause(analysis: Analysis) -> bool:
    return bool(_root(analysis.heard[0]).child("nsubj", "nsubjpass", "expl"))


def _root(word: Word) -> Word:
    while word.head:
        word = word.head
    return word


def _as_a_sequel(text: str, read: Analysis) -> str:
    """Without the capital that it had for coming first."""
    opening = next(word for word in read.heard if word.pos != "PUNCT")
    is_common = opening.text.istitle() and opening.pos != "PROPN" and opening.text != "I"
    return text[:1].lower() + text[1:] if is_common else text


def _reworded(analysis: Analysis, text: str) -> list[Statement]:
    return _asserted(analysis.analyser.analyse(text, analysis.conversation))


def _mended(analysis: Analysis) -> list[Statement]:
    if not (amendment := corrections.amended(analysis)):
        return []
    before, after = (_reworded(analysis, text) for text in amendment)
    if len(before) != len(after):
        return []
    # A value that took no word's place was only left hanging on the end.
    return [
        replace(new, corrects=True, mends=old.text)
        for old, new in zip(before, after, strict=True)
        if set(bare_words(old.text)) - set(bare_words(new.text))
    ]


def _answered(analysis: Analysis) -> list[Statement]:
    last, turns = analysis.previous, analysis.conversation.earlier
    if last is None:
        return []
    said = None if turns[-1].own else short_answers.full_answer(last.heard, analysis.heard)
    own = last if turns[-1].own else last.previous if turns[-2:][0].own else None
    if not said and own:
        said = short_answers.retraction(own.heard, analysis.heard)
    return _reworded(analysis, said) if said else []


def _across_turns(analysis: Analysis) -> list[Statement]:
    """The turn read on from the speaker's last, if a pause cut one sentence in two."""
    joined, earlier, back = analysis, list(analysis.conversation.earlier), 0
    offsets: list[tuple[int, int]] = []
    """For each turn taken in: how many turns back, and how far from the end its text starts."""
    lead = len(analysis.text) - len(analysis.text.lstrip(" .…,-"))
    while earlier:
        # A reply may have come in the pause.
        step = 1 if earlier[-1].own else 2
        if len(earlier) < step or not earlier[-step].own:
            break
        so_far = ConversationSoFar(analysis.conversation.today, earlier[:-step])
        first = analysis.analyser.analyse(earlier[-step].text, so_far)
        if not _goes_on(first, joined, interrupted=step > 1 and "?" in earlier[-1].text):
            break
        rest = _as_a_sequel(joined.text[lead if joined is analysis else 0 :], joined)
        joined = analysis.analyser.analyse(f"{first.text.rstrip(' .…,!?-')} {rest}", so_far)
        earlier, back = earlier[:-step], back + step
        offsets.append((back, len(joined.text)))
    if joined is analysis:
        return []
    total = len(joined.text)
    starts = [(0, total - len(analysis.text) + lead), *((n, total - size) for n, size in offsets)]
    found = [_shared_out(statement, starts, lead) for statement in _asserted(joined)]
    found = [statement for statement in found if statement.spans]
    return found if any(statement.begun for statement in found) else []


def _goes_on(first: Analysis, second: Analysis, interrupted: bool) -> bool:
    opening_words = dropwhile(lambda word: word.pos == "PUNCT", second.heard)
    sentence = takewhile(lambda word: word.text not in (".", "!", "?"), opening_words)
    said = [word for word in sentence if word.pos != "PUNCT"]
    before = [word for word in first.heard if word.pos != "PUNCT"]
    if not said or not before or first.quotations or not first.sentences:
        return False
    if any(each.act in get_args(Errand) for each in second.sentences) or errands(first):
        return False
    if first.sentences[-1].asks or (
        second.sentences and second.sentences[0].asks and len(said) > 8
    ):
        return False
    opening = _root(said[0])
    finite = opening.tag not in ("VBG", "VBN") or bool(opening.child("nsubj", "nsubjpass"))
    has_verb = opening.pos in ("VERB", "AUX") and finite
    if said[0].lower in lexicon.OPENERS - lexicon.CONJUNCTIONS - {"like"} or said[0].pos == "INTJ":
        return False
    if wholeness.is_unfinished(before):
        return not (has_verb and said[0].lower in lexicon.SELF)  # Or else they began again.
    if interrupted:
        return False
    if has_verb:
        no_verb_yet = before[-1].pos in ("NOUN", "PROPN") and all(
            w.pos not in ("VERB", "AUX") for w in before
        )
        return no_verb_yet and said[0].pos in ("VERB", "AUX")
    if all(word.stem in lexicon.EMPTY or word.pos not in ("NOUN", "PROPN", "NUM") for word in said):
        return False
    continues = said[0].pos in ("ADP", "CCONJ") or said[0].pos == before[-1].pos == "NUM"
    return continues or before[-1].pos in ("VERB", "ADP") or before[-1].dep == "amod"


def _shared_out(statement: Statement, starts: list[tuple[int, int]], lead: int) -> Statement:
    """With each part of its spans given to the turn that said it. `starts` runs latest first."""
    parts = []
    for start, end in statement.spans:
        for back, begins in starts:
            if end > begins:
                shift = begins - (0 if back else lead)
                parts.append((back, (max(start, begins) - shift, end - shift)))
                end = begins - 1
            if end <= start:
                break
    spans = [span for back, span in parts if not back]
    return replace(statement, spans=spans, begun=[part for part in parts if part[0]])


def _asserted(analysis: Analysis) -> list[Statement]:
    found: dict[str, Statement] = {}
    for clause, following in zip_longest(analysis.clauses, analysis.clauses[1:]):
        if statement := _statement(clause, analysis):
            if following and _gives_its_value(clause, following, analysis):
                said = f"{statement.text}, {writing.as_said(following.words, {})}"
                spans = [*statement.spans, *_spans(following, analysis.words, analysis.heard)]
                statement = replace(statement, text=said, spans=spans)
            found.setdefault(statement.text, statement)
    return list(found.values())


def _gives_its_value(clause: Clause, following: Clause, analysis: Analysis) -> bool:
    """ "They changed the code, it's 4817": the first half alone would tell nothing."""
    between = analysis.text[clause.words[-1].end : following.words[0].start]
    value = [word for word in following.words[2:] if word.pos != "ADV"]
    pointed = following.words[0].lower in ("it", "that") and following.verb.stem == "be"
    figures = value and all(w.pos == "NUM" or any(map(str.isdigit, w.text)) for w in value)
    return bool(between == ", " and pointed and figures and not _statement(following, analysis))


def _statement(clause: Clause, analysis: Analysis) -> Statement | None:
    silent = None if clause.subject else _silent_subject(clause, analysis.words)
    if not (silent or (clause.subject and wholeness.has_tense(clause))):
        return None
    if any(map(analysis.is_quoted, clause.words)) and _reports_speech(clause, analysis):
        return None
    corrects, contrasts = corrections.offered_as(clause, analysis)
    instead, doubts = filled_in(clause, analysis, corrects)
    if not wholeness.is_whole(clause, instead):
        return None
    for word, following in pairwise(clause.words):
        if following.lower == "'s" and following.stem == "be" and word.child("poss") in instead:
            instead[following] = "has" if is_perfect(following, clause) else "is"
    if silent:
        instead[clause.words[0]] = f"{silent} {clause.words[0].lower}"
    today = analysis.conversation.today
    text, day = writing.dated_words(clause.words, instead, today, clause.tense)
    places = [word.index for word in clause.words]
    skipped = [w for w in analysis.words[min(places) : max(places)] if w not in clause.words]
    departures = {
        "silent": silent,
        "gap": any(word.pos not in ("PUNCT", "INTJ", "ADV") for word in skipped),
        "filler": any(word.pos == "INTJ" for word in skipped),
        "repaired": analysis.words is not analysis.heard,
        "cut short": _runs_on(analysis.words, max(places)),
        "embedded": clause.verb.head is not None and clause.verb.dep != "conj",
        "pause": any(
            b.text == "," and writing.is_a_pause(a, c)
            for a, b, c in zip(clause.words, clause.words[1:], clause.words[2:], strict=False)
        ),
        "odd": any(word.dep in ("dep", "reparandum", "edit") for word in clause.words),
    }
    return Statement(
        sentence_case(text),
        _spans(clause, analysis.words, analysis.heard),
        day,
        corrects,
        contrasts,
        follows_on=any(each.startswith("thing") for each in doubts) and analysis.follows_an_answer,
        capitalised=clause.words[0].pos == "NOUN",
        doubts=frozenset(doubts | {name for name, found in departures.items() if found}),
        sureness=min(
            word.sureness for word in clause.words if word.pos != "PUNCT" or word is clause.verb
        ),
    )


def _reports_speech(clause: Clause, analysis: Analysis) -> bool:
    """A clause may hold a quoted title, but no quoted "I", who would be taken for the speaker."""
    quoted = [word for word in clause.words if analysis.is_quoted(word)]
    return clause.verb.stem in lexicon.REPORTING or any(
        w.lower in lexicon.FIRST_PERSON for w in quoted
    )


def _runs_on(words: list[Word], last: int) -> bool:
    following = words[last + 1 : last + 2]
    return bool(following) and following[0].pos not in ("PUNCT", "CCONJ", "SCONJ")


def _silent_subject(clause: Clause, words: list[Word]) -> str | None:
    """The "I" of "Moved to Oslo" or "can't stand olives". None for a request or a comment."""
    verb = clause.verb
    before = [w for w in clause.words if w.index < verb.index and w.pos != "ADV"]
    lead = [word.lower for word in before if word.dep != "neg"]
    past = verb.tag == "VBD" or (verb.tag == "VBN" and verb.lower.endswith("ed"))
    subjects = [word for word in words[: verb.index] if word.dep in ("nsubj", "nsubjpass")]
    if any(word.lower in pronouns.PERSONAL for word in subjects[-1:]):
        return None  # "She's called Jo, used to run a bank."
    if verb.stem == "be" or any(word.lower == "me" for word in clause.words):
        return None
    if verb.dep == "conj" and verb.head and verb.head.head is None and not subjects:
        # "Sold the van and got a bike."
        opens = verb.head.index == 0 and verb.head.tag == "VBD"
        return "I" if opens and past and not before else None
    if verb.head is not None and not (verb.index < verb.head.index and past):
        return None
    if lead == ["been"]:
        return "I've"
    if lead in (["ca"], ["have"], ["did"], ["wo"]) and len(before) == 2:
        return "I"
    return (
        "I" if (lead in ([], ["do"]) and verb.lower in _STATES) or (past and not before) else None
    )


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
