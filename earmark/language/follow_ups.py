"""Rewrites a follow-up so that it stands alone: "and my son?" becomes "where does my son live?"."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from earmark.language import grammar, lexicon, pronouns
from earmark.language.dates import Lean, find_dates, query_range
from earmark.language.dates.periods import containing, shift, spell
from earmark.language.sentences import Sentence
from earmark.models.syntax import Syntax, Word
from earmark.models.words import stem, stems
from earmark.text import sentence_case, word_set

_PERSONAL = word_set("he him his she her they them their")
_POINTING = word_set("it its that those there")
_LEADING_IN = re.compile(r"(?i)^\W*(\w+\W+){0,2}?(and|(what|how) about)\b\W*")
_TRAILING = re.compile(r"(?i)(\W+(then|again|now|though|too|please|exactly))*\W*$")
# What is asked of someone or something, and so is never what a pronoun goes back to.
_ASPECTS = lexicon.EMPTY | stems("name job age living work time day date year line")
_MEASURES = word_set("much many long old often far big come")
_SAYING = stems("say tell mention")
_BESIDE = re.compile(r"(?i)\bthe (day|week|weekend|month|year) (after|before)(?: that)?$")
_IN_FULL = {"'d": "did", "'s": "is", "'re": "are", "'ve": "have"}
_LONGEST = 14


@dataclass(frozen=True)
class Said:
    """What an earlier turn asked or stated, in words that stand alone."""

    text: str
    own: bool
    wants: str | None
    """None unless it asks."""
    syntax: Syntax

    @cached_property
    def words(self) -> list[Word]:
        return self.syntax.parse(self.text)

    @cached_property
    def subjects(self) -> list[Word]:
        """The nouns that it is about, the likeliest to be taken up first."""
        nouns = [
            word
            for word in self.words
            if word.pos in ("NOUN", "PROPN")
            and word.dep not in ("compound", "intj", "npadvmod", "appos")
            and word.kind != "time"
            and word.stem not in _ASPECTS
            and word.lower not in lexicon.WH
            and not any(child.tag[0] == "W" for child in word.children)
        ]
        return sorted(nouns, key=lambda noun: noun.dep == "poss" and noun.head in nouns)


def may_follow_up(text: str, sentence: Sentence) -> bool:
    """A glance, which spares most turns a parse."""
    lower = grammar.lowered(sentence.words)
    if not (_PERSONAL | _POINTING).isdisjoint(lower):
        return True
    leads_in = bool(_LEADING_IN.match(_from_its_start(text, sentence)))
    few = len(grammar.content_stems(sentence.words)) <= 1
    return len(lower) <= _LONGEST and (leads_in or (few and _asks(text, sentence)))


def points_back(text: str, sentence: Sentence, syntax: Syntax) -> bool:
    if (_PERSONAL | _POINTING).isdisjoint(grammar.lowered(sentence.words)):
        return False
    words = syntax.parse(_TRAILING.sub("", text[sentence.words[0].start : sentence.words[-1].end]))
    return any(_unexplained(words, things=True))


def standalone(
    text: str, sentence: Sentence, earlier: Sequence[Said], today: date, syntax: Syntax
) -> str | None:
    """Words to stand in the sentence's place, if it needs any. `earlier` runs backwards."""
    said = _TRAILING.sub("", text[sentence.words[0].start : sentence.words[-1].end])
    whole = _from_its_start(text, sentence)
    last = next((turn for turn in earlier if turn.own), None)
    asks = _asks(text, sentence)
    if last and (anchored := _anchored(said, last, today)):
        return f"{anchored}?"
    if sentence.act == "agenda" and find_dates(said, today) and not _LEADING_IN.match(whole):
        return None
    fragment = _LEADING_IN.sub("", said) or said
    words = syntax.parse(fragment)
    if not words:
        return None
    # "And her husband, what does he do?"
    asking = next((word for word in words[1:] if word.lower in lexicon.WH), None)
    if asking and _is_a_phrase(words[: asking.index]) and asks:
        topic = _filled_in(fragment[: asking.start].strip(" ,"), earlier, syntax)
        said_of = next((w for w in words[asking.index :] if w.lower in pronouns.PERSONAL), None)
        if said_of and stem(topic.rpartition(" ")[2]) in lexicon.BEINGS:
            inner = _in_place(fragment, said_of, words, topic)[asking.start :]
        else:
            inner = _filled_in(fragment[asking.start :], [Said(topic, True, None, syntax)], syntax)
        if inner != fragment[asking.start :]:
            return f"{sentence_case(inner)}?"
    if last and last.wants and _is_a_phrase(words) and (asks or _LEADING_IN.match(whole)):
        swapped = _swapped(_filled_in(fragment, earlier, syntax), last, today, syntax)
        return f"{sentence_case(swapped)}?" if swapped else None
    if last and asks and (completed := _completed(syntax.parse(said), last)):
        return f"{sentence_case(completed)}?"
    filled = _filled_in(said, earlier, syntax, things=asks)
    return None if filled == said else filled + ("?" if asks else ".")


def _anchored(said: str, last: Said, today: date) -> str | None:
    """The last question, of the days that "and the week after?" counts from its own."""
    beside, dated = _BESIDE.search(said), find_dates(last.text, today)
    ahead: Lean | None = "future" if last.wants == "agenda" else None
    period = query_range(last.text, today, ahead) if beside and last.wants else None
    if not (beside and dated and period) or len(said[: beside.start()].split()) > 2:
        return None
    unit, later = beside[1].lower(), beside[2].lower() == "after"
    if not date.min < period.first <= period.last < date.max:
        return None
    moved = containing(shift(period.last if later else period.first, 2 * later - 1, unit), unit)
    days = f"from {spell(moved.first)} to {spell(moved.last)}"
    lead = re.sub(r"(?i) (in|for)$", "", last.text[: dated[0].start].rstrip())
    return f"{lead} {days}{last.text[dated[-1].end :].rstrip(' ?.')}"


def _from_its_start(text: str, sentence: Sentence) -> str:
    """With the "and" that a sentence's words leave out."""
    start = max(text.rfind(mark, 0, sentence.words[0].start) for mark in ".!?") + 1
    return text[start : sentence.words[-1].end]


def _asks(text: str, sentence: Sentence) -> bool:
    return sentence.asks or text[sentence.words[-1].end :].lstrip().startswith("?")


def _is_a_phrase(words: Sequence[Word]) -> bool:
    """With no verb and no question word, and something named."""
    lower = [word.lower for word in words if word.pos != "PUNCT"]
    verbal = (lexicon.AUXILIARIES | lexicon.WH | lexicon.SUBJECTS).intersection(lower[:-1])
    finite = any(word.tag in ("VBZ", "VBP", "VBD") and word.child("nsubj") for word in words[:-1])
    named = any(word not in lexicon.FUNCTION_WORDS or word in ("me", "mine") for word in lower)
    return named and not (verbal - {"'s"} or finite) and lower[-1] not in lexicon.WH


def _filled_in(text: str, earlier: Sequence[Said], syntax: Syntax, things: bool = True) -> str:
    """With a name or a phrase for the first pronoun that the text itself does not explain."""
    words = syntax.parse(text)
    for word, sort in _unexplained(words, things):
        if phrase := _referent(word, sort, words, earlier, syntax):
            return _in_place(text, word, words, phrase)
    return text


def _in_place(text: str, pronoun: Word, words: Sequence[Word], phrase: str) -> str:
    owns = pronouns.owns(pronoun)
    phrase = f"{phrase}'s" if owns else f"in {phrase}" if pronoun.lower == "there" else phrase
    rest = text[pronoun.end :]
    following = next(iter(words[pronoun.index + 1 :]), None)
    if following and following.lower == "'s":
        rest = f" is{text[following.end :]}"
    return f"{text[: pronoun.start]}{phrase}{rest}"


def _unexplained(words: list[Word], things: bool) -> Iterator[tuple[Word, str]]:
    """Each pronoun that no noun before it fits, with its sort."""
    for word in words:
        if word.lower in _PERSONAL or (things and _points(word)):
            sort = "thing" if word.lower in ("that", "those") else pronouns.sort_of(word)
            nouns = filter(_is_named, words[: word.index])
            if not any(sort in pronouns.sorts(noun) for noun in nouns):
                yield word, sort


def _is_named(noun: Word) -> bool:
    asked_for = any(child.tag[0] == "W" for child in noun.children)
    return noun.pos in ("NOUN", "PROPN") and not asked_for and noun.stem not in _ASPECTS


def _points(word: Word) -> bool:
    """Unlike the "it" of "what is it he does" and the "there" of "is there any"."""
    verb = word.head
    if word.lower not in _POINTING or word.dep in ("expl", "mark", "det") or word.tag == "WDT":
        return False
    if word.lower == "there":
        return verb is not None and verb.stem != "be"
    return not (verb and verb.stem == "be" and verb.child("ccomp", "relcl")) and not word.children


def _referent(
    pronoun: Word, sort: str, words: list[Word], earlier: Sequence[Said], syntax: Syntax
) -> str | None:
    """A question's own subject comes before its answer's, unless it asked who."""
    turns = list(earlier)
    if pronoun.lower in pronouns.PERSONAL:
        before = (pronouns.Passage(turn.words, turn.own) for turn in turns)
        found = pronouns.antecedent(pronoun, words, before, syntax)
        return (pronouns.phrase(*found) or "").removesuffix("'s") if found else None
    if turns[1:] and not turns[0].own and turns[1].wants not in (None, "person", "name"):
        turns[:2] = turns[1], turns[0]
    for turn in turns[:2]:
        fitting = [noun for noun in turn.subjects if _may_be(noun, sort)]
        if pronoun.lower == "they" and pronoun.dep == "nsubj":
            # Any other "they" is whoever it may be: "how much did they want?"
            fitting = [noun for noun in fitting if "people" in pronouns.sorts(noun)]
        for noun in fitting:
            if phrase := pronouns.phrase(noun, turn.own):
                return phrase.removesuffix("'s")
    return None


def _may_be(noun: Word, sort: str) -> bool:
    found = pronouns.sorts(noun)
    # A recogniser's "imogen" has no capital, and no article either.
    bare = noun.dep in ("nsubj", "poss") and not noun.child("det", "poss", "nummod", "amod")
    if sort in ("female", "male"):
        return sort in found or (bare and found in ({"thing"}, {"place"}))
    return sort in found or (sort == "thing" and "place" in found)


def _swapped(phrase: str, last: Said, today: date, syntax: Syntax) -> str | None:
    """The last question, with the phrase in the place of one like it."""
    asked = last.text.rstrip(" ?.")
    owners = [word for word in last.words if word.dep == "poss" and word.head]
    if phrase.endswith("'s") and owners:
        # "Who's my doctor? And Wyatt's?"
        return _replaced(asked, owners[-1].subtree(), phrase)
    phrase = phrase.removesuffix("'s")
    words = syntax.parse(phrase)
    # A bare month or year is known for a date only after a preposition, and the question has one.
    dated = next(iter(find_dates(asked, today)), None)
    if dated and not find_dates(phrase, today):
        swapped = f"{asked[: dated.start]}{phrase}{asked[dated.end :]}"
        if any(each.end == dated.start + len(phrase) for each in find_dates(swapped, today)):
            return swapped
    times = find_dates(phrase, today)
    if times and not grammar.content_stems(grammar.spoken_words(phrase[: times[0].start])):
        start, end = next(((t.start, t.end) for t in find_dates(asked, today)), (len(asked),) * 2)
        lead = re.sub(r"(?i)\b(on|in) $", "", asked[:start])
        return " ".join(f"{lead} {phrase} {asked[end:]}".split())
    if words[0].pos == "ADP":
        same = [word for word in last.words if word.pos == "ADP" and word.child("pobj")]
        alike = [word for word in same if word.lower == words[0].lower] or same[-1:]
        return _replaced(asked, alike[-1].subtree(), phrase) if alike else f"{asked} {phrase}"
    head = next(word for word in words if word.head is None)
    people = [noun for noun in last.subjects if _may_be(noun, "female") or _may_be(noun, "male")]
    things = [noun for noun in last.subjects if noun not in people]
    is_being = head.stem in lexicon.BEINGS or head.kind == "person" or head.lower == "me"
    # "The dentist" may be an appointment.
    is_visit = head.stem in lexicon.CARERS and last.wants in ("time", "place") and not people
    if is_being and not is_visit:
        me = [word for word in last.words if word.lower in ("i", "my")]
        if not people and me:
            before = last.words[max(me[0].index - 1, 0)]
            if me[0].lower == "i" and before.lower in ("am", "do", "have") and head.lower != "me":
                verb = before.lower if head.tag == "NNS" else grammar.third_person(before.lower)
                return _replaced(asked, [before, me[0]], f"{verb} {phrase}")
            return _replaced(asked, me[:1], phrase + "'s" * (me[0].lower == "my"))
        chosen = people
    elif head.child("poss") and (owned := owners and owners[-1].head):
        chosen = [owned]
    else:
        chosen = people if people and not head.child("det") else things or people
    return _replaced(asked, _noun_phrase(chosen[0]), phrase) if chosen else None


def _noun_phrase(noun: Word) -> list[Word]:
    parts = noun.having("poss", "compound", "amod", "det", "nummod", "appos")
    return [noun, *(word for part in parts for word in part.subtree())]


def _replaced(text: str, words: Sequence[Word], phrase: str) -> str:
    start, end = min(word.start for word in words), max(word.end for word in words)
    return f"{text[:start]}{phrase}{text[end:]}"


def _completed(words: Sequence[Word], last: Said) -> str | None:
    """ "When was that?" and "who with?", with what the last turn said of something."""
    lower = [word.lower for word in words if word.pos != "PUNCT"]
    wh = next((at for at, word in enumerate(lower[:2]) if word in lexicon.WH), None)
    if wh is None or not _PERSONAL.isdisjoint(lower):
        return None
    if lower[wh : wh + 3] == ["how", "long", "ago"]:
        lower[wh : wh + 3] = ["when"]
    end = wh + 1
    if lower[end:] and _goes_with(lower[wh], lower[end]):
        end += 1
    known = {word.stem for word in last.words} | _SAYING | {"happen"}
    rest = [word for word in lower[end:] if word not in lexicon.FUNCTION_WORDS]
    pointed = not _POINTING.isdisjoint(lower) or set(lower[end:]) <= lexicon.PREPOSITIONS
    if not ({stem(word) for word in rest} <= known and (pointed or _is_left_open(words, last))):
        return None
    stranded = [word for word in lower[end:][-1:] if word in lexicon.PREPOSITIONS]
    body = _body(last, "was" if "was" in lower else "is")
    return " ".join([*lower[wh:end], body, *stranded]) if body else None


def _goes_with(wh: str, following: str) -> bool:
    return (
        following in _MEASURES
        if wh == "how"
        else (wh in ("what", "which") and following not in lexicon.FUNCTION_WORDS)
    )


def _is_left_open(words: Sequence[Word], last: Said) -> bool:
    """ "When did we go?" repeats the verb, and leaves out what followed it."""
    verbs = {word.stem for word in words if word.pos == "VERB"} - lexicon.LASTING - {"do"}
    return any(word.stem in verbs and word.child("dobj", "prep") for word in last.words)


def _body(last: Said, be: str) -> str:
    """What follows a question's "where", or the whole of a statement, as "did I go to Rome"."""
    said = [word for word in last.words if word.pos not in ("PUNCT", "INTJ")]
    lower = [word.lower for word in said]
    helper = next((at for at, word in enumerate(lower[:5]) if word in lexicon.AUXILIARIES), None)
    verbs = [word for word in said if word.pos == "VERB" and word.stem not in _SAYING]
    eventful = any(verb.child("dobj", "prep", "xcomp", "ccomp") for verb in verbs)
    subject = next((word for word in said if word.dep in ("nsubj", "nsubjpass")), None)
    about_me = subject is not None and (subject.lower in lexicon.SELF or subject.tag[0] == "W")
    eventful = eventful and (about_me or last.wants is None)
    # "Has the boiler been serviced?" tells of an event as well.
    eventful = eventful or (last.wants == "yesno" and any(v.child("auxpass") for v in verbs))
    if last.wants == "topic" or not eventful:
        things = [pronouns.phrase(noun, own=True) for noun in last.subjects]
        if not verbs or not any(map(_is_someone, last.subjects[:1])):
            return f"{be} {things[0]}" if things and things[0] else ""
    if last.wants and helper is not None:
        said = said[helper:]
    elif last.wants:
        # "Who found her?" goes on as "when somebody found her".
        return f"somebody{last.text[said[0].end : said[-1].end]}"
    if said[-1].pos == "ADP" and not said[-1].children:
        said = said[:-1]
    first = said[0].text if said[0].pos == "PROPN" or said[0].text == "I" else said[0].lower
    return _IN_FULL.get(first, first) + last.text[said[0].end : said[-1].end]


def _is_someone(noun: Word) -> bool:
    return noun.kind == "person" or (
        noun.stem in lexicon.BEINGS and noun.stem not in lexicon.CARERS
    )
