"""Calendar arithmetic: days, weeks, months and the rest as ranges of days."""

import calendar
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

# Which way an open date such as "Friday" or "in March" points.
Lean = Literal["past", "future", "nearest"]

# Spelled out because the standard library's names follow the process's locale.
MONTHS = "January February March April May June July August September October November December"
MONTH_NAMES = MONTHS.split()
WEEKDAY_NAMES = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
_SEASON_STARTS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}


@dataclass(frozen=True)
class Period:
    """A range of days, both ends included."""

    first: date
    last: date
    # The one day that stands for it, as in `event_date`.
    day: date
    # Words for it that stay true, such as "on 2 March 2025".
    phrase: str = ""

    def __contains__(self, day: date) -> bool:
        return self.first <= day <= self.last


def spell(day: date) -> str:
    return f"{day.day} {MONTH_NAMES[day.month - 1]} {day.year}"


def one_day(day: date, with_weekday: bool = False) -> Period:
    weekday = f"{WEEKDAY_NAMES[day.weekday()]} " if with_weekday else ""
    return Period(day, day, day, f"on {weekday}{spell(day)}")


def around(day: date, slack_days: int) -> Period:
    slack = timedelta(slack_days)
    return Period(day - slack, day + slack, day, f"around {spell(day)}")


def containing(day: date, unit: str) -> Period:
    """The day, week, weekend, month or year that `day` belongs to."""
    monday = day - timedelta(day.weekday())
    if unit == "week":
        return Period(monday, monday + timedelta(6), day, f"in the week of {spell(monday)}")
    if unit == "weekend":
        saturday = monday + timedelta(5)
        phrase = f"on the weekend of {spell(saturday)}"
        return Period(saturday, saturday + timedelta(1), saturday, phrase)
    if unit == "month":
        last = day.replace(day=calendar.monthrange(day.year, day.month)[1])
        return Period(day.replace(day=1), last, day, f"in {MONTH_NAMES[day.month - 1]} {day.year}")
    if unit == "year":
        return Period(date(day.year, 1, 1), date(day.year, 12, 31), day, f"in {day.year}")
    return one_day(day)


def season(name: str, year: int) -> Period:
    """A northern-hemisphere season, by the year in which it starts."""
    first = date(year, _SEASON_STARTS[name], 1)
    last = shift(first, 3, "month") - timedelta(1)
    return Period(first, last, first, f"in {name} {year}")


def shift(day: date, count: int, unit: str) -> date:
    if unit in ("month", "year"):
        year, month = divmod(
            day.year * 12 + day.month - 1 + count * (1 if unit == "month" else 12), 12
        )
        return date(year, month + 1, min(day.day, calendar.monthrange(year, month + 1)[1]))
    return day + timedelta(count * {"day": 1, "week": 7, "weekend": 7, "fortnight": 14}[unit])


def choose(options: Iterable[Period], today: date, lean: Lean, not_now: bool = False) -> Period:
    """The occurrence closest to today on the side that `lean` names. ValueError if none is."""
    return min(
        (
            period
            for period in options
            if not (lean == "past" and period.first > today)
            and not (lean == "future" and period.last < today)
            and not (not_now and today in period)
        ),
        key=lambda period: max(period.first - today, today - period.last),
    )
