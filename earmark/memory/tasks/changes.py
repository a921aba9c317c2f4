"""What a turn does to the lists. It knows no store, so a reply and the record agree."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from earmark.language import grammar, lexicon
from earmark.language.analysis import Analysis
from earmark.language.errands import SHOPPING, TO_DO, Errand, errands, with_its_hour
from earmark.language.quotations import Span
from earmark.language.writing import dated
from earmark.memory.left.facts.claims import times
from earmark.memory.store.facts import StoredFact
from earmark.models.syntax import Word
from earmark.models.words import stems

_AS_A_FACT = re.compile(r"I need to (.+)\.|I have (.+) on my [\w-]+ list\.", re.DOTALL)
_IS_DONE = re.compile(r"(?P<thing>.+) ('s|is|are)( all| now)? (done|sorted|finished|paid)( now)?")
_GETTING = stems("buy get pick find order do")
_SAME_LIST_FOR = timedelta(minutes=30)


@dataclass(frozen=True)
class Item:
    text: str
    """Its fact's."""
    list_name: str
    said_at: datetime
    due: date | None = None
    span: Span = (0, 0)
    fact: StoredFact | None = None
    """None until its turn has been through the background work."""

    @classmethod
    def of(cls, fact: StoredFact) -> "Item":
        return cls(fact.text, fact.claim["listed"], fact.said_at, fact.event_date, fact=fact)

    @property
    def words(self) -> str:
        """Only the thing to buy or do."""
        found = _AS_A_FACT.fullmatch(self.text)
        return found[1] or found[2] if found else self.text.rstrip(".")

    @property
    def is_reminder(self) -> bool:
        return self.text.startswith("I need to ")

    @property
    def gist(self) -> frozenset[str]:
        return _gist(self.words, self.said_at.date())


@dataclass
class Changes:
    errands: list[Errand]
    added: list[Item] = field(default_factory=list)
    done: list[Item] = field(default_factory=list)
    already: list[Item] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    """What was to be taken off, and is on no list."""

    def applied_to(self, items: Sequence[Item]) -> list[Item]:
        return [item for item in (*items, *self.added) if item not in self.done]


def changes(analysis: Analysis, items: Sequence[Item], now: datetime) -> Changes:
    """`items` are those that are open, oldest first."""
    found = Changes(errands(analysis))
    found.done += [item for item in items if _reports_done(analysis, item)]
    found.done += _pointed_at(analysis, items) if not (found.done or found.errands) else []
    for errand in found.errands:
        still = found.applied_to(items)
        listed = [item for item in still if errand.list_name in ("", item.list_name)]
        if errand.act == "list_clear":
            name = errand.list_name or (still[-1].list_name if still else "")
            found.done += [item for item in still if item.list_name == name]
        elif errand.act == "list_remove":
            _remove(errand, listed, analysis, found)
        else:
            for new in (_item(words, errand, still, analysis, now) for words in errand.items):
                same = (new.gist, new.due, new.list_name)
                twin = next((i for i in still if (i.gist, i.due, i.list_name) == same), None)
                (found.already if twin else found.added).append(twin or new)
    return found


def _gist(words: str, today: date) -> frozenset[str]:
    when = times.time_spans(words, today)
    said = grammar.spoken_words(words)
    timeless = [word for word in said if not any(a <= word.start < b for a, b in when)]
    return frozenset(grammar.content_stems(timeless))


def _item(
    words: str, errand: Errand, still: Sequence[Item], analysis: Analysis, now: datetime
) -> Item:
    if errand.act == "remind":
        words = with_its_hour(words, now)
        text, due = dated(f"I need to {words}", now.date(), "future")
        if due is None and (hour := times.time_of_day(words, now)):
            day = "today" if hour > now.time() else "tomorrow"
            text, due = dated(f"I need to {words} {day}", now.date(), "future")
        return Item(f"{text}.", TO_DO, now, due, errand.span)
    lately = [item.list_name for item in still if abs(now - item.said_at) < _SAME_LIST_FOR]
    name = errand.list_name or next(reversed(lately), "")
    if not name:
        first, *rest = analysis.analyser.syntax.parse(words)
        name = TO_DO if first.pos == "VERB" and rest else SHOPPING
    words, due = dated(words, now.date(), "future")
    return Item(f"I have {words} on my {name} list.", name, now, due, errand.span)


def _remove(errand: Errand, listed: Sequence[Item], analysis: Analysis, found: Changes) -> None:
    today = analysis.conversation.today
    if not errand.items and not found.done:
        said = _gist(analysis.text, today)
        named = [item for item in listed if item.gist & said]
        found.done += sorted(named, key=lambda item: len(item.gist & said))[-1:] or listed[-1:]
        found.missing += ["that"] * (not listed)
    for words in errand.items:
        wanted = _gist(words, today)
        fitting = [item for item in listed if wanted <= item.gist or item.gist <= wanted]
        if fitting:
            found.done.append(min(fitting, key=lambda item: len(item.gist ^ wanted)))
        elif not any(wanted & item.gist for item in found.done):
            found.missing.append(words)


def _pointed_at(analysis: Analysis, items: Sequence[Item]) -> list[Item]:
    """ "I've phoned them", of the one reminder with that verb, if it has just been spoken of."""
    if not (items and analysis.follows_an_answer):
        return []
    told = set(grammar.content_stems(grammar.spoken_words(analysis.conversation.earlier[-1].text)))
    just_told = [item for item in items if item.gist and item.gist <= told]
    verbs = {
        clause.verb.stem
        for clause in (analysis.clauses if just_told else [])
        if _is_over(clause.verb) and any(w.pos == "PRON" for w in clause.verb.having("dobj"))
    }
    fitting = [item for item in just_told if stems(item.words.split()[0]) <= verbs]
    return fitting * (len(fitting) == 1)


def _is_over(verb: Word) -> bool:
    """Whether the speaker has done it."""
    mine = all(word.lower in lexicon.SELF for word in verb.having("nsubj"))
    past = any(word.stem == "have" for word in verb.having("aux")) or verb.tag in ("VBD", "VBN")
    return mine and past and not verb.child("neg", "xcomp", "auxpass")


def _reports_done(analysis: Analysis, item: Item) -> bool:
    """ "I've rung Doreen", "I got the milk", "the oven's done"."""
    stated = [each for each in analysis.ending if not each.asks and each.act != "remind"]
    for each in stated:
        if done := _IS_DONE.fullmatch(" ".join(grammar.lowered(each.words))):
            about = _gist(done["thing"], analysis.conversation.today)
            if about and about <= item.gist and item.list_name == TO_DO:
                return True
    if not any(item.gist and item.gist <= set(grammar.content_stems(s.words)) for s in stated):
        return False
    for clause in analysis.clauses:
        verb, said = clause.verb, {word.stem for word in clause.words}
        does_it = verb.stem in item.gist or (verb.stem in _GETTING and not item.is_reminder)
        if _is_over(verb) and does_it and item.gist <= said:
            return True
    return False
