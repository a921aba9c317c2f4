"""Rewrites what an English voice would misread: signs, money, units, dates, codes and addresses.

Plain quantities stay in digits, which every voice reads well.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date

from earmark.language.dates.periods import MONTH_NAMES
from earmark.language.written import follows_code_word

_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_MARKS = {".": "dot", "@": "at", "_": "underscore", "-": "dash", "+": "plus", "/": "slash"}
_MONEY = {"$": ("dollar", "cent"), "£": ("pound", "penny"), "€": ("euro", "cent")}
_MULTIPLES = {"k": "thousand", "m": "million", "bn": "billion"}
_UNITS = {
    **{"mcg": "microgram", "µg": "microgram", "mg": "milligram", "g": "gram", "kg": "kilogram"},
    **{"ml": "millilitre", "mL": "millilitre", "oz": "ounce", "lb": "pound", "lbs": "pound"},
    **{"mm": "millimetre", "cm": "centimetre", "km": "kilometre", "ft": "foot"},
    **{"min": "minute", "mins": "minute", "hr": "hour", "hrs": "hour"},
    **{"km/h": "kilometre per hour", "mph": "mile per hour", "kWh": "kilowatt-hour"},
    **{"°C": "degree Celsius", "°F": "degree Fahrenheit", "°": "degree"},
    **{"MB": "megabyte", "GB": "gigabyte", "TB": "terabyte", "kcal": "kilocalorie"},
}
_PLURALS = {"penny": "pence", "foot": "feet"}
_FRACTIONS = {"1/2": "a half", "1/4": "a quarter", "3/4": "3 quarters", "1/3": "a third"}
_MONTH = "|".join(MONTH_NAMES)


def spoken(text: str) -> str:
    for pattern, say in _RULES:
        text = re.sub(pattern, say, text)
    return text


def _counted(number: str, unit: str) -> str:
    noun, space, rest = unit.partition(" ")
    return f"{number} {noun if number == '1' else _PLURALS.get(noun, noun + 's')}{space}{rest}"


def _address(match: re.Match[str]) -> str:
    address = re.sub(r"^https?://", "", match[0])
    address = re.sub(r"\d{3,}", lambda digits: f" {' '.join(digits[0])} ", address)
    return " ".join(re.sub(r"[.@_+/-]", lambda mark: f" {_MARKS[mark[0]]} ", address).split())


def _iso_date(match: re.Match[str]) -> str:
    with suppress(ValueError):  # Not a date, then, and read as the code that it is.
        day = date.fromisoformat(match[0])
        return f"{day.day} {MONTH_NAMES[day.month - 1]} {day.year}"
    return match[0]


def _ordinal(day: str) -> str:
    last = 0 if int(day) in (11, 12, 13) else int(day) % 10
    return f"{int(day)}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(last, 'th') }"


def _year(match: re.Match[str]) -> str:
    century, year = match["year"][:2], int(match["year"][2:])
    if century == "20" and year < 10:
        return match[0]
    return f"{match['before']}{century} {year if year > 9 else f'oh {year}' if year else 'hundred'}"


def _time(match: re.Match[str]) -> str:
    hour, minute, half = int(match["hour"]), int(match["minute"]), match["half"]
    on_the_hour = "" if half else "o'clock" if 0 < hour <= 12 else "hundred"
    minutes = str(minute) if minute > 9 else f"oh {minute}" if minute else on_the_hour
    return " ".join(filter(None, [str(hour), minutes, half and f"{half.upper()}M"]))


def _money(match: re.Match[str]) -> str:
    (unit, small), amount, times = _MONEY[match["sign"]], match["amount"], match["times"]
    if times:
        return _counted(f"{amount} {_MULTIPLES.get(times.strip(), times.strip())}", unit)
    whole, _, cents = amount.partition(".")
    if len(cents) != 2:
        return _counted(amount, unit)
    parts = [(whole, unit), (str(int(cents)), small)]
    return " and ".join(_counted(*part) for part in parts if part[0] != "0") or _counted("0", unit)


def _spelt(code: str) -> str:
    groups = re.findall(r"[^\W_]+", code)
    # A voice reads a lone "A" as the article.
    return ", ".join(" ".join(group) for group in groups).replace("A ", "A-")


def _digits(match: re.Match[str]) -> str:
    text, digits = match[0], re.sub(r"\D", "", match[0])
    is_name = text[0] in "+0" or (len(digits) >= 7 and not digits.endswith("000"))
    if len(digits) >= 3 and (follows_code_word(match) or (is_name and len(digits) >= 5)):
        return ("plus " if text[0] == "+" else "") + _spelt(text)
    return text


_RULES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    (r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|(?:https?://|www\.)\S*\w", _address),
    (r"\b\d{4}-\d\d-\d\d\b", _iso_date),
    (r"(?<![\w.,)])[-−](?=[$£€]?\d)|(?<=[$£€])[-−](?=\d)", "minus "),
    (r"([$£€])minus ", r"minus \1"),
    (
        rf"(?P<sign>[$£€])(?P<amount>{_NUMBER})(?P<times>k|m|bn| thousand| [mb]illion)?\b",
        _money,
    ),
    (
        r"\b(?P<hour>[012]?\d):(?P<minute>[0-5]\d)(?: ?(?i:(?P<half>[ap])\.?m\b))?(?![\d:])",
        _time,
    ),
    (
        r"(?<![\w/])(\d+ )?([13]/[234])(?![\w/])",
        lambda m: f"{m[1] + 'and ' if m[1] else ''}{_FRACTIONS.get(m[2], m[2])}",
    ),
    (
        rf"(?<![\w.])({_NUMBER}) ?({'|'.join(sorted(_UNITS, key=len, reverse=True))})(?![\w/])",
        lambda m: _counted(m[1], _UNITS[m[2]]),
    ),
    (r"(?<![\w.,-])\+?\d+(?:[ -]\d+)*(?![\w-]|[.,]\d)", _digits),
    (r"\b(?=\d*[A-Z])(?=[A-Z]*\d)[A-Z\d]{3,}\b", lambda m: _spelt(m[0])),
    (rf"\b([0-3]?\d) ({_MONTH})\b", lambda m: f"the {_ordinal(m[1])} of {m[2]}"),
    (r"\b([Tt]he) the (?=\d)", r"\1 "),
    (rf"\b({_MONTH}) ([0-3]?\d)\b(?! \d\d\b)", lambda m: f"{m[1]} {_ordinal(m[2])}"),
    (
        rf"(?P<before>\b(?:{_MONTH}|[Ii]n|[Ss]ince|until|year|\d+(?:st|nd|rd|th),?) )"
        r"(?P<year>(?:1[5-9]|20)\d\d)\b(?![.,]\d)",
        _year,
    ),
    (r"(?<![\w-])(\d+) ?[-–] ?(\d+)\b(?!-)", r"\1 to \2"),
    # Piper reads the verb as the plural of "life".
    (
        r"(?<!\bour )(?<!\byour )(?<!\btheir )(?<!\bthe )(?<!'s )\blives"
        r"(?= (?:in|at|on|with|near|by|next|alone|abroad|t?here)\b)",
        "livs",
    ),
]
