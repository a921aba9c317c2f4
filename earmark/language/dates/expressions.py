"""Finds date expressions in text and resolves them against the day they were said."""

import calendar
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, timedelta

from earmark.language.dates import vocabulary as words
from earmark.language.dates.periods import (
    Lean,
    Period,
    around,
    choose,
    containing,
    one_day,
    season,
    shift,
)
from earmark.language.dates.vocabulary import any_of, number

COUNT = rf"(?P<count>\d{{1,3}}|{any_of(words.COUNTS)})"
UNIT = r"(?P<unit>day|weekend|week|fortnight|month|year)s?"
_WEEKDAY = rf"(?P<weekday>{any_of(words.WEEKDAYS)})"
_MONTH = rf"(?P<month>{any_of(words.MONTHS | words.SHORT_MONTHS)})"
_ORDINAL = rf"\d\d?(?:st|nd|rd|th)|{any_of(words.ORDINALS)}"
_DAY = rf"(?P<day>{_ORDINAL}|\d\d?(?![:.]\d| ?[ap]\.?m\b))"
_WHICH = r"(?P<which>last|this past|this coming|the coming|this|next)"
# Unlike "last Fri", "I last sat" and "this sun" name no day.
_SHORT_WEEKDAY = (
    rf"{_WHICH} (?P<weekday>{any_of(words.SHORT_WEEKDAYS.keys() - {'sat', 'sun', 'wed'})})"
)
_YEAR = r"(?:,? (?:of )?(?:(?P<year>(?:19|20)\d\d)|(?P<which_year>last|this|next) year))"
_ON_WEEKDAY = rf"(?:(?:{_WHICH} )?{_WEEKDAY},? )?"
_PREPOSITIONS = "in since until till by from to and of during before after between for around "
_AFTER_PREPOSITION = "|".join(
    rf"(?<=\b{word}[ -])" for word in (_PREPOSITIONS + "early late mid through a nel").split()
)
_UNOWNED = "".join(rf"(?<!\b{word} )" for word in ("the", "my", "our", "his", "their", "in her"))
_STEPS = {"last": -1, "this past": -1, "next": 1}

_RECURRING_BEFORE = re.compile(r"\b(every|each|any|on an?)( other| single| second)? $")
_RECURRING_AFTER = re.compile(
    r" ?(of )?(every|each) (week|month|year)| of the month| \w+ings\b| (nights|afternoons)"
)
_RULED_OUT = re.compile(r"\b(not|instead of|can'?t (do|make|make it))( on)? $")
_PAST = re.compile(
    r"\b(did|didn't|was|were|had|went|saw|met|took|made|came|left|ran|fell|bought|ate|said|told"
    r"|(?<!ve )(?<!'s )(?<!has )got|lost|won|began|ago|since"
    r"|(?<!is )(?<!'s )(?<!are )\w{2,}[^e\W]ed)\b"
)
_PRESENT = re.compile(
    r"\b(will|gonna|is|are|am|have|has|do|does|plan\w*|(i|we) \w+)\b|'(ll|s|re)\b|'m"
)


@dataclass(frozen=True)
class DateMention:
    start: int
    end: int
    period: Period
    # Whether the words would mean another date if they were read on another day.
    relative: bool


@dataclass(frozen=True)
class _Said:
    """The parts of one expression, and the circumstances that it is read in."""

    parts: dict[str, str]
    today: date
    tense: Lean

    @property
    def step(self) -> int:
        return _STEPS.get(self.parts.get("which", ""), 0)

    @property
    def month(self) -> int:
        name = self.parts["month"]
        return int(name) if name.isdigit() else (words.MONTHS | words.SHORT_MONTHS)[name]

    @property
    def year(self) -> int | None:
        if "which_year" in self.parts:
            return self.today.year + _STEPS.get(self.parts["which_year"], 0)
        return int(self.parts["year"]) if "year" in self.parts else None

    def choose(self, options: list[Period], not_now: bool = False) -> Period:
        lean = self.tense
        if self.step or "coming" in self.parts.get("which", ""):
            lean, not_now = "past" if self.step < 0 else "future", True
        return choose(options, self.today, lean, not_now)

    def yearly(self, in_year: Callable[[int], Period], exists: bool = True) -> Period:
        if self.year:
            return in_year(self.year)
        years = range(self.today.year - 4, self.today.year + 5)
        return self.choose([in_year(year) for year in years if exists or calendar.isleap(year)])


def _calendar_day(said: _Said) -> Period:
    month, day = said.month, number(said.parts["day"])
    return said.yearly(lambda year: one_day(date(year, month, day)), (month, day) != (2, 29))


def _holiday(said: _Said) -> Period:
    month, day = words.HOLIDAYS[said.parts["holiday"].replace("-", " ")]
    return said.yearly(lambda year: one_day(date(year, month, day)))


def _day_of_month(said: _Said) -> Period:
    day = number(said.parts["day"])
    steps = [said.step] if "of_month" in said.parts else [-2, -1, 0, 1, 2]
    months = [containing(shift(said.today, step, "month"), "month").last for step in steps]
    options = [one_day(m.replace(day=day), "weekday" in said.parts) for m in months if day <= m.day]
    if weekday := said.parts.get("weekday"):
        # A day on which the weekday does not fall would be invented.
        options = [each for each in options if each.day.weekday() == words.WEEKDAYS[weekday]]
    return choose(options, said.today, "nearest") if len(steps) == 1 else said.choose(options)


def _month(said: _Said) -> Period:
    return said.yearly(lambda year: containing(date(year, said.month, 1), "month"))


def _year(said: _Said) -> Period:
    return containing(date(int(said.parts["year"]), 1, 1), "year")


def _season(said: _Said) -> Period:
    return said.yearly(lambda year: season(said.parts["season"], year))


def _weekday(said: _Said) -> Period:
    days = (said.today + timedelta(n) for n in range(-7, 9))
    weekday = (words.WEEKDAYS | words.SHORT_WEEKDAYS)[said.parts["weekday"]]
    options = [one_day(day, True) for day in days if day.weekday() == weekday]
    if said.step > 0:
        # Nobody calls tomorrow "next Tuesday".
        options = [period for period in options if period.day != said.today + timedelta(1)]
    return said.choose(options, not_now=said.parts.get("which") != "this")


def _weekday_of_week(said: _Said) -> Period:
    monday = containing(shift(said.today, said.step, "week"), "week").first
    return one_day(monday + timedelta(words.WEEKDAYS[said.parts["weekday"]]), True)


def _weeks_from_weekday(said: _Said) -> Period:
    start = _weekday(_Said(said.parts, said.today, "future")).day
    return one_day(shift(start, number(said.parts["count"]), "week"), True)


def _named_unit(said: _Said) -> Period:
    unit = said.parts["unit"]
    if unit == "weekend" and not said.step:
        return said.choose([containing(shift(said.today, n, unit), unit) for n in (-1, 0, 1)])
    return containing(shift(said.today, said.step, unit), unit)


def _fixed(said: _Said) -> Period:
    count, unit = words.FROM_TODAY[said.parts["fixed"].replace("-", " ")]
    return containing(shift(said.today, count, unit), unit)


def _counted(said: _Said) -> Period:
    count, unit = number(said.parts["count"]), said.parts["unit"]
    if "ahead" in said.parts and said.tense == "past":
        raise ValueError('"I read it in two days" is a duration')
    origin = words.FROM_TODAY.get(said.parts.get("origin", ""), (0, ""))[0]
    day = shift(said.today + timedelta(origin), -count if "ago" in said.parts else count, unit)
    if unit in ("month", "year", "weekend"):
        period = containing(day, unit)
        rough = said.parts["count"] in words.ROUGH_COUNTS and unit != "weekend"
        return replace(period, phrase=period.phrase.replace("in", "around", 1)) if rough else period
    if unit == "day" and said.parts["count"] in words.ROUGH_COUNTS:
        return around(day, 2)
    exact = unit == "day" or said.parts.get("origin") in words.FROM_TODAY
    return one_day(day) if exact else around(day, 3)


def _the_other_day(said: _Said) -> Period:
    return around(said.today - timedelta(3), 3)


_RULES: list[tuple[str, Callable[[_Said], Period]]] = [
    (r"(?P<year>\d{4})[-/年](?P<month>\d\d?)[-/月](?P<day>\d\d?)[日号]?", _calendar_day),
    (r"(?P<month>\d\d?)月(?P<day>\d\d?)[日号]", _calendar_day),
    (r"(?P<day>\d\d?) tháng (?P<month>\d\d?)(?: năm (?P<year>\d{4}))?", _calendar_day),
    # 3/4/2025 means different days in different countries, so only the plain cases are read.
    (r"(?P<day>1[3-9]|[23]\d)[./](?P<month>\d\d?)[./](?P<year>\d{4})", _calendar_day),
    (r"(?P<month>\d\d?)/(?P<day>1[3-9]|[23]\d)/(?P<year>\d{4})", _calendar_day),
    (rf"{_ON_WEEKDAY}(?:the )?{_DAY} (?:of )?{_MONTH}{_YEAR}?", _calendar_day),
    (rf"{_ON_WEEKDAY}(?<!\bi ){_MONTH}\.? (?:the )?{_DAY}{_YEAR}?", _calendar_day),
    (rf"(?:{_WHICH} )?(?P<holiday>{any_of(words.HOLIDAYS)})(?! [a-z]{{5}}){_YEAR}?", _holiday),
    (rf"the (?P<day>{_ORDINAL}) of {_WHICH} (?P<of_month>month)", _day_of_month),
    (
        rf"(?:{_WEEKDAY},? )?the (?P<day>{_ORDINAL})"
        r"(?<!the first)(?<!the second)"
        r"(?=$|[,.!?]| (?:at|and|but|so|to|in|for|i|we|now|instead)\b)",
        _day_of_month,
    ),
    (r"(?<=\bon )the (?P<day>first|second)(?=$|[,.!?]| at\b)", _day_of_month),
    (rf"{_MONTH}{_YEAR}", _month),
    (rf"(?!this may\b){_WHICH} (?P<month>{any_of(words.MONTHS)})", _month),
    (
        rf"(?:{_AFTER_PREPOSITION})(?!(?<=and )may|(?<=to )march|(?<=a )ma[yr](?!zo))"
        rf"(?P<month>{any_of(words.MONTHS)})(?!'s)",
        _month,
    ),
    (r"(?:(?P<year>\d{4})年)?(?P<month>\d\d?)月", _month),
    (r"tháng (?P<month>\d\d?)(?: năm (?P<year>\d{4}))?", _month),
    (
        rf"(?:{_AFTER_PREPOSITION})(?P<year>(?:19|20)\d\d)(?! (?:dollars|euros|pounds|a month))",
        _year,
    ),
    (rf"{_WHICH} (?P<season>spring|summer|autumn|fall|winter)", _season),
    (rf"(?:the )?(?P<season>spring|summer|autumn|fall|winter){_YEAR}", _season),
    (rf"{_WEEKDAY},? (?:of )?{_WHICH} week", _weekday_of_week),
    (rf"{_WHICH} week,? (?:on )?{_WEEKDAY}", _weekday_of_week),
    (rf"{COUNT} weeks? (?:from|on) {_WEEKDAY}(?<!twice a week on)", _weeks_from_weekday),
    (rf"(?:{_WHICH} )?{_WEEKDAY}", _weekday),
    (_SHORT_WEEKDAY, _weekday),
    (
        rf"(?:(?:earlier|later) )?{_UNOWNED}{_WHICH} (?P<unit>weekend|week|month|year)",
        _named_unit,
    ),
    (r"(?:(?<=over )|(?<=at )|(?<=on ))the (?P<unit>weekend)", _named_unit),
    (r"the rest of (?:the|my|our) (?P<unit>week|month)", _named_unit),
    (rf"(?P<fixed>{any_of(words.FROM_TODAY)})", _fixed),
    (rf"(?:about |around )?{COUNT} {UNIT} (?P<ago>ago|back)(?: (?P<origin>today))?", _counted),
    (rf"(?P<ahead>in) (?:about )?{COUNT} {UNIT}(?:'?s?'? time)?", _counted),
    (rf"(?:in )?{COUNT} {UNIT} from (?P<origin>now|today|tomorrow)", _counted),
    (r"the other day", _the_other_day),
]
# Chinese has no spaces, so a word ends at any character that is not Latin.
_LETTER = r"[0-9a-zà-ỹ]"
_PATTERNS = [
    (
        re.compile(
            rf"(?:(?<!{_LETTER})|(?!{_LETTER}))(?:{pattern})(?:(?!{_LETTER})|(?<!{_LETTER}))"
        ),
        read,
    )
    for pattern, read in _RULES
]


# Every rule needs one of these. Most sentences have none, and are spared the rules.
_MAY_BE_DATED = re.compile(
    r"\d|day|week|fortnight|month|year|spring|summer|autumn|fall|winter"
    rf"|\bthe (?:{any_of(words.ORDINALS)})|\b(?:{any_of(words.MONTHS | words.SHORT_MONTHS)})\b"
    rf"|\b(?:{any_of(words.SHORT_WEEKDAYS)})\b"
    rf"|{any_of([*words.HOLIDAYS, *words.FROM_TODAY])}"
)


def guess_tense(text: str) -> Lean:
    """For text that has not been parsed."""
    return "past" if _PAST.search(text) else "future" if _PRESENT.search(text) else "nearest"


def plain(text: str) -> str:
    """Lower case, with every offset kept."""
    return text.replace("İ", "I").replace("’", "'").lower()


def find_dates(text: str, today: date, tense: Lean | None = None) -> list[DateMention]:
    """Every date in `text`, in order. Habits ("every Friday") and impossible days are no dates."""
    text = plain(text)
    if not _MAY_BE_DATED.search(text):
        return []
    tense = tense or guess_tense(text)
    matches = [(match, read) for pattern, read in _PATTERNS for match in pattern.finditer(text)]
    matches.sort(key=lambda found: (found[0].start(), -found[0].end()))
    mentions, reached = [], 0
    for match, read in matches:
        start, end = match.span()
        if start < reached:
            continue
        reached = end
        if _RECURRING_BEFORE.search(text, max(0, start - 20), start) or _RECURRING_AFTER.match(
            text, end
        ):
            continue
        parts = {name: part for name, part in match.groupdict().items() if part}
        try:
            period = read(
                _Said(parts, today, "past" if text.endswith("since ", 0, start) else tense)
            )
        except (ValueError, OverflowError):
            continue
        named = parts.keys() & {"month", "year", "holiday"}
        relative = not named or bool(parts.keys() & {"which", "which_year"})
        mentions.append(DateMention(start, end, period, relative))
    return mentions


def event_date(text: str, today: date, tense: Lean | None = None) -> date | None:
    """The day that `text` is about. In a change of plan, the new one."""
    mentions = find_dates(text, today, tense)
    if not mentions:
        return None
    text = plain(text)
    moved = re.search(r"\b(mov|push|reschedul|postpon|chang|shift|switch|bump|brought)", text)
    for mention in mentions:
        before = text[: mention.start]
        if moved and before.endswith((" to ", " until ", " till ", " for ")):
            return mention.period.day
    wanted = (m for m in mentions if not _RULED_OUT.search(text[: m.start]))
    return next(wanted, mentions[0]).period.day
