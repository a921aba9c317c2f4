"""Reads requests about reminders and lists: what to put on or take off, and which list."""

import re
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import islice, takewhile
from typing import cast, get_args

from earmark.language import acts, corrections, grammar, lexicon
from earmark.language.analysis import Analysis
from earmark.language.dates import find_dates
from earmark.language.grammar import Words
from earmark.language.numbers import in_digits
from earmark.language.quotations import Span
from earmark.language.sentences import Sentence
from earmark.language.writing import as_said
from earmark.models.syntax import Word
from earmark.models.words import stem, stems
from earmark.text import word_set

TO_DO, SHOPPING = "to-do", "shopping"

_CALLED = {
    SHOPPING: stems("shopping grocery shop store supermarket buy"),
    TO_DO: stems("to-do todo do task job chore errand reminder remind remember forget suppose"),
}
_POINTING = word_set("it that them those these this one")
_OPENING = re.compile(r"(?i)^\W*((oh|um|uh|ok|okay)\W+)*(and|also|plus)\b\W*")
_GOES_ON = re.compile(rf"{_OPENING.pattern}|\b(too|as well)\W*$")
_ALSO = re.compile(r"(?i)\W+(too|also|as well|please)$")
_COMMA, _BETWEEN_ITEMS = re.compile(r",\s*(?:and )?"), re.compile(r",\s*(?:and )?| and ")
_SOON = re.compile(r"(?i)\bin (?:(half an)|an?|(\d+)) (minute|hour)s?\b")
_ONE_FOR_ANOTHER = re.compile(
    r"(?i)(?:\w+ you )?(?P<verb>\w+) (?P<old>.+?) (?:for|with|to) (?P<new>.+?)"
    r"(?P<list> on .* list)?"
)
_TIME_FIRST = re.compile(
    r"(?is)(?P<when>.+?),? (?:(?:please )?remind me )?(?P<not>(?:not|never) )?to (?P<deed>.+)"
)
_ASKING = stems("me us remind reminder forget")
_LONGEST_ITEM = 6


@dataclass(frozen=True)
class Errand:
    act: acts.Errand
    items: list[str]
    """In the speaker's words. None of them, for "take that off"."""
    list_name: str
    """Empty if it was not said."""
    span: Span


def errands(analysis: Analysis) -> list[Errand]:
    own = [each for each in analysis.ending if not analysis.is_quoted(each.words[0])]
    found: list[Errand] = []
    for sentence in own:
        if sentence.act in get_args(acts.Errand):
            found += _swapped(sentence, analysis) or [_read(sentence, analysis)]
        elif found and _awaits_items(found[-1]) and _is_a_row(sentence, analysis):
            found[-1] = _with_more(found[-1], sentence, analysis)
        elif found and _is_a_retraction(found[-1]) and sentence.act == "statement":
            found.pop()  # "Scratch that, it's Tuesday" goes on to say what was meant.
    return found or _amended(analysis) or _continued(own, analysis)


def list_named(words: Words) -> str:
    """ "Packing" of "my packing list", or the list that "buy" or "remind" implies."""
    lower = grammar.lowered(words)
    before = words[lower.index("list") - 1] if "list" in lower[1:] else None
    if before and (grammar.is_content(before) or before.text.lower() == "do"):
        words = [before]
    elif before:
        return ""
    said = {stem(word.text) for word in words if word.text.lower() != "do" or words[:1] == [word]}
    if "to do" in " ".join(lower):
        said.add("do")
    implied = (name for name, words in _CALLED.items() if words & said)
    return next(implied, before.text.lower() if before else "")


def with_its_hour(item: str, now: datetime) -> str:
    """ "In ten minutes" as the time that it will then be."""
    soon = _SOON.search(in_digits(item))
    if soon is None:
        return item
    count = 0.5 if soon[1] else min(int(soon[2] or 1), 10_000)
    then = now + timedelta(**{f"{soon[3].lower()}s": count})
    day = "today" if then.date() == now.date() else f"on {then.day} {then:%B %Y}"
    hour = f"{then.hour % 12 or 12}:{then:%M} {'am' if then.hour < 12 else 'pm'}"
    return f"{soon.string[: soon.start()]}{day} at {hour}{soon.string[soon.end() :]}"


def _read(sentence: Sentence, analysis: Analysis) -> Errand:
    act, point = cast(acts.Errand, sentence.act), sentence.point
    frame = [word for word in sentence.words if word not in point]
    span = sentence.words[0].start, sentence.words[-1].end
    said = analysis.text[point[0].start : point[-1].end]
    if act == "list_clear":
        return Errand(act, [], list_named(sentence.words), span)
    if act == "remind":
        return Errand(act, [_to_do(said, sentence, analysis)], TO_DO, span)
    name = list_named(frame) if "list" in grammar.lowered(frame) else ""
    if act == "list_add" and point == sentence.words and "list" in grammar.lowered(point):
        return Errand(act, [], list_named(point), span)  # "Start a packing list."
    if set(grammar.lowered(point)) <= _POINTING | lexicon.FUNCTION_WORDS:
        return Errand(act, _just_named(sentence, analysis) if act == "list_add" else [], name, span)
    if not name and act == "list_add" and find_dates(said, analysis.conversation.today):
        return Errand(act, [said], TO_DO, span)
    return Errand(act, _items(said, name, analysis), name, span)


def _swapped(sentence: Sentence, analysis: Analysis) -> list[Errand]:
    """ "Swap the milk for cream" takes one thing off, and puts another on."""
    span = sentence.words[0].start, sentence.words[-1].end
    parts = _ONE_FOR_ANOTHER.fullmatch(analysis.text[slice(*span)])
    if sentence.act != "list_remove" or not parts or stem(parts["verb"]) not in lexicon.REPLACING:
        return []
    name = list_named(grammar.spoken_words(parts["list"] or ""))
    return [
        Errand("list_remove", [parts["old"]], name, span),
        Errand("list_add", [parts["new"]], name, span),
    ]


def _amended(analysis: Analysis) -> list[Errand]:
    """ "Make that nine" takes the speaker's last errand back, and gives it again."""
    last = next((turn for turn, own in islice(analysis.earlier(), 2) if own), None)
    if not (last and corrections.may_hold_one(analysis.text)):
        return []
    before = [each for each in errands(last) if each.act in ("remind", "list_add")]
    if len(before) != 1 or not (amendment := corrections.amended(analysis)):
        return []
    meant = analysis.analyser.analyse(amendment[1], last.conversation)
    after = errands(analysis.analyser.analyse(as_said(meant.words, {}), last.conversation))
    if meant.words is meant.heard and "no sorry" in meant.text:
        return []  # The value took no word's place.
    span = 0, len(analysis.text)
    taken_back = replace(before[0], act="list_remove", span=span)
    return [taken_back, replace(after[0], span=span)] if len(after) == 1 else []


def _continued(own: list[Sentence], analysis: Analysis) -> list[Errand]:
    """ "And eggs" goes on with the speaker's last errand."""
    if len(own) != 1 or not _is_a_row(own[0], analysis):
        return []
    goes_on = _GOES_ON.search(analysis.text)
    last = next((turn for turn, own in analysis.earlier() if own), None)
    if last is None or not (goes_on or any(each.act == "list_add" for each in last.ending)):
        return []
    before = errands(last)[-1:]
    fitting = (e for e in before if _awaits_items(e) or (goes_on and e.act != "list_clear"))
    return [_with_more(errand, own[0], analysis) for errand in fitting]


def _awaits_items(errand: Errand) -> bool:
    return errand.act == "list_add" and not errand.items


def _is_a_retraction(errand: Errand) -> bool:
    return errand.act == "list_remove" and not (errand.items or errand.list_name)


def _is_a_row(sentence: Sentence, analysis: Analysis) -> bool:
    """Of things to buy or do, and no clause."""
    lower = grammar.lowered(sentence.words)
    clausal = not (lexicon.SUBJECTS - {"it"} | lexicon.WH | lexicon.BE).isdisjoint(lower)
    parts = _BETWEEN_ITEMS.split(analysis.text[sentence.words[0].start : sentence.words[-1].end])
    short = all(len(_ALSO.sub("", part).split()) <= _LONGEST_ITEM for part in parts)
    named = bool(grammar.content_stems(sentence.words))
    return sentence.act in ("statement", "order", "topic") and named and short and not clausal


def _with_more(errand: Errand, sentence: Sentence, analysis: Analysis) -> Errand:
    span = sentence.words[0].start, sentence.words[-1].end
    said = _OPENING.sub("", _ALSO.sub("", analysis.text[slice(*span)])).removeprefix("to ")
    items = [said] if errand.act == "remind" else _items(said, errand.list_name, analysis)
    return Errand(errand.act, items, errand.list_name, span)


def _items(said: str, list_name: str, analysis: Analysis) -> list[str]:
    if list_name == TO_DO:
        parts = [each for part in _COMMA.split(said) for each in _chores(part, analysis)]
    else:
        parts = _BETWEEN_ITEMS.split(_ALSO.sub("", said))
    return [part.strip() for part in parts if grammar.content_stems(grammar.spoken_words(part))]


def _chores(said: str, analysis: Analysis) -> list[str]:
    """One thing to do may well hold an "and", unless each side has a verb and its own object."""
    halves = said.split(" and ")
    if halves[1:]:
        parsed = (analysis.analyser.syntax.parse(f"I will {half}.")[2:] for half in halves)
        if all(_is_a_chore(words) for words in parsed):
            return halves
    return [said]


def _is_a_chore(words: list[Word]) -> bool:
    thing = words[0].child("dobj") if words and words[0].pos == "VERB" else None
    return thing is not None and thing.pos != "PRON"


def _to_do(said: str, sentence: Sentence, analysis: Analysis) -> str:
    """As it follows "I need to". What is no deed, or is not to be done, is to be remembered."""
    start, end = sentence.point[0].start, sentence.point[-1].end
    before = [word for word in reversed(sentence.words) if word.start < start]
    lead = list(takewhile(lambda word: stem(word.text) not in _ASKING, before))
    lower = grammar.lowered(lead)
    # The point alone would lose the "not" of "not to eat", or the "I" of "I must rest".
    if not (lexicon.NEGATIONS.isdisjoint(lower) and lexicon.SUBJECTS.isdisjoint(lower[:1])):
        said = _action_first(analysis.text[lead[-1].start : end], analysis)
        return f"remember {said}"
    action = _action_first(said, analysis)
    first = next((word for word in analysis.heard if word.start >= start), None)
    named_only = first and first.pos not in ("VERB", "AUX", "ADV") and first.kind != "time"
    is_thing = named_only and action == said and "to" not in (*lower[:1], said.split()[0])
    forbids = action.lower().startswith(("not to ", "never to "))
    return f"remember {action}" if is_thing or forbids else action.removeprefix("to ")


def _action_first(said: str, analysis: Analysis) -> str:
    """ "At four to ring Doreen" as "ring Doreen at four"."""
    found = _TIME_FIRST.fullmatch(said)
    if found is None:
        return said
    when, deed = found["when"], f"{found['not'] + 'to ' if found['not'] else ''}{found['deed']}"
    timed = said.lower().startswith(("at ", "in ", "later")) or any(
        not grammar.content_stems(grammar.spoken_words(said[: day.start]))
        for day in find_dates(when, analysis.conversation.today)
    )
    return f"{deed} {when[0].lower()}{when[1:]}" if timed else said


def _just_named(sentence: Sentence, analysis: Analysis) -> list[str]:
    """What "them" is in "we need leeks and flour, put them on the list"."""
    before = [word for word in analysis.heard if word.end <= sentence.words[0].start]
    source = analysis
    if not any(word.pos == "NOUN" for word in before):
        source = next((turn for turn, own in analysis.earlier() if own), analysis)
        before = source.heard if source is not analysis else []
    things = [word for word in before if word.dep in ("dobj", "pobj") and word.kind != "time"]
    named = [w for thing in things[-1:] for w in before if w.index >= thing.subtree()[0].index]
    return (
        _items(source.text[named[0].start : named[-1].end].rstrip(".,!?"), "", analysis)
        if named
        else []
    )
