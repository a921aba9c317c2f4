"""Dates and times in any usual spelling. One that can be read two ways is refused."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

from dateutil import parser

from earmark.clients.transcripts.entry import Stamp
from earmark.errors import InvalidInput

DateOrder = Literal["dmy", "mdy", "ymd"]

CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d+)?(?: ?[ap]\.? ?m\b\.?)?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
DATE = (
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6}\.?,? +)?"
    rf"(?:\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d{{4}}年\d\d?月\d\d?日"
    rf"|{_DAY}(?: of |[-/. ]+){_MONTH}[-/, ]+\d{{2,4}}|{_MONTH} +{_DAY},? +\d{{4}})"
)
_ZONES = {"UTC": 0, "GMT": 0, "Z": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3}
_ZONES |= {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "JST": 9}
_ZONE = rf"(?: ?(?:{'|'.join(_ZONES)})\b)?(?: ?[+-]\d\d:?\d\d)?"
MOMENT = rf"(?:{DATE}(?:(?:T|,? +(?:at +)?){CLOCK}{_ZONE})?|{CLOCK}(?:,? +{DATE})?)"
"""Patterns for finding a stamp in a line, in any letter case."""

_NUMERIC = re.compile(r"(?<![\d:./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_EPOCH = re.compile(r"\d{9,10}(\.\d+)?|\d{12,13}(\.\d+)?|\d{15,16}|\d{18,19}")
_COMPACT = re.compile(r"(19|20)\d{6}(\d{4}|\d{6})?")
_YEAR_2200_S = 7.3e9


def read_time(value: str, order: DateOrder | None) -> datetime:
    """The value of `--at`."""
    return Calendar([], order).read(Stamp(value.strip(), "--at"))


def since_start(seconds: float) -> Stamp:
    clock = f"{seconds // 3600:.0f}:{seconds // 60 % 60:02.0f}:{seconds % 60:06.3f}"
    return Stamp(clock, f"the segment at {clock}")


def is_clock(stamp: Stamp) -> bool:
    return re.fullmatch(CLOCK, stamp.value, re.IGNORECASE) is not None


def after(start: datetime, stamp: Stamp) -> datetime:
    """A time with no date: the time of day if `start` is a bare date, else the time since then."""
    if stamp.value[-1].lower() in "m.":
        return datetime.combine(start.date(), _parse(stamp.value, stamp, 2000).time(), start.tzinfo)
    parts = [float(part) for part in stamp.value.replace(",", ".").split(":")]
    if len(parts) == 2:
        of_day = start.time() == time() and parts[0] < 24 and stamp.value[-3] == ":"
        parts = [*parts, 0] if of_day else [0, *parts]
    return start + timedelta(hours=parts[0], minutes=parts[1], seconds=parts[2])


class Calendar:
    """Reads one file's dates. A date such as 25/03/2024 settles the order of all the others."""

    def __init__(self, stamps: Iterable[Stamp], order: DateOrder | None) -> None:
        self._order = order or _evident_order(stamps)

    def read(self, stamp: Stamp) -> datetime:
        value = stamp.value
        if _EPOCH.fullmatch(value) and not _COMPACT.fullmatch(value):
            seconds = float(value)
            while seconds > _YEAR_2200_S:
                seconds /= 1000
            return datetime.fromtimestamp(seconds, UTC)
        value = _NUMERIC.sub(lambda found: self._day(found, stamp).isoformat(), value, count=1)
        moment = _parse_whole(re.sub("[年月]", "-", value).replace("日", " "), stamp)
        if not 1900 <= moment.year <= 2200:
            raise _unreadable(stamp)
        return moment

    def _day(self, found: re.Match[str], stamp: Stamp) -> date:
        readings = _readings(found)
        if self._order:
            if self._order not in readings:
                raise _unreadable(stamp, f" in the order {self._order}")
            return readings[self._order]
        # Where dates are written with dots, the day comes first.
        orders = ("dmy",) if found[2] == "." and "dmy" in readings else ("dmy", "mdy")
        days = [readings[order] for order in orders if order in readings]
        if not days:
            raise _unreadable(stamp)
        if days[0] != days[-1]:
            first, second = (f"{day.day} {day:%B %Y}" for day in days)
            raise InvalidInput(
                f"{stamp.where}: the date {found[0]} is ambiguous. Pass --date-order dmy if it is "
                f"{first}, or --date-order mdy if it is {second}."
            )
        return days[0]


def _readings(found: re.Match[str]) -> dict[str, date]:
    readings = {}
    for order in ("dmy", "mdy", "ymd"):
        parts = dict(zip(order, map(int, found.group(1, 3, 4)), strict=True))
        century = 0 if parts["y"] > 99 else 2000 if parts["y"] < 70 else 1900
        with suppress(ValueError):  # Not a date in this order.
            readings[order] = date(century + parts["y"], parts["m"], parts["d"])
    return readings


def _evident_order(stamps: Iterable[Stamp]) -> str | None:
    evidence: dict[str, Stamp] = {}
    for stamp in stamps:
        found = _NUMERIC.search(stamp.value)
        if found and len(orders := _readings(found).keys() - {"ymd"}) == 1:
            evidence.setdefault(orders.pop(), stamp)
    if len(evidence) > 1:
        day, month = evidence["dmy"], evidence["mdy"]
        raise InvalidInput(
            f"{day.where} has the day first ({day.value}), but {month.where} has the month first "
            f"({month.value}). Write all dates in one order."
        )
    return next(iter(evidence), None)


def _parse_whole(value: str, stamp: Stamp) -> datetime:
    with suppress(ValueError):  # Not ISO 8601, which is the quick and usual case.
        return datetime.fromisoformat(value)
    # dateutil fills in what is missing, so two defaults show whether anything was.
    moment = _parse(value, stamp, 2000)
    if moment != _parse(value, stamp, 2004, 3, 2):
        raise _unreadable(stamp, " with a day, a month and a year")
    return moment


def _parse(value: str, stamp: Stamp, year: int, month: int = 1, day: int = 1) -> datetime:
    def zone(name: str | None, offset: int | None) -> int | None:
        if offset is None and name and name not in _ZONES:
            raise _unreadable(stamp, f" in a known time zone (give {name} as an offset)")
        return _ZONES[name] * 3600 if offset is None and name else offset

    # dateutil reads "GMT+1" as POSIX does, an hour behind. People mean an hour ahead.
    value = re.sub(r"(GMT|UTC) ?(?=[+-]\d)|\(.*\)$", "", value.upper())
    value = re.sub(r"\b([AP])\. ?M\b\.?", r"\1M", value)
    default = datetime.combine(date(year, month, day), time())
    try:
        moment: datetime = parser.parse(value, default=default, tzinfos=zone)
    except InvalidInput:
        raise
    except (ValueError, OverflowError) as error:
        raise _unreadable(stamp) from error
    return moment


def _unreadable(stamp: Stamp, how: str = "") -> InvalidInput:
    return InvalidInput(
        f"{stamp.where}: {stamp.value[:60]!r} is not a date{how}. Write it like 2024-03-25 14:30."
    )
