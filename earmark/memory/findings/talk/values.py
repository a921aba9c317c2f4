"""Days, amounts, colours and places in a sentence: the things that tell two turns apart."""

import re
from collections.abc import Sequence

from earmark.language import numbers
from earmark.language.dates.vocabulary import MONTHS, WEEKDAYS
from earmark.models.words import stem, stems

_DIGITS = re.compile(r"(?<=\d)(?:,(?=\d{3})|[.:]00\b|(?:st|nd|rd|th)\b)")
_DAYS = stems(" ".join({*WEEKDAYS, *MONTHS} - {"may"}))
_TIMES = _DAYS | stems("today tomorrow tonight yesterday noon midnight weekend")
_COLOURS = stems(
    "red orange yellow green blue purple violet pink brown black white grey gray silver gold beige "
    "navy teal turquoise cream maroon"
)
_PLACE = re.compile(
    r"\b(?:in|on|at|under|into|onto|to|behind|inside|by|near|beside|next to) "
    r"(?:(?:the|my|our|your|his|her|a) (\w+(?: \w+)?)|([A-Z]\w+))"
)
_MONEY = re.compile(r"([$€£])(\d+(?:\.\d+)?)|(\d+(?:\.\d+)?) (dollar|euro|pound)", re.IGNORECASE)
_CURRENCIES = {"$": "dollar", "€": "euro", "£": "pound"}
_SORTS = {
    "time": stems("when day date time month deadline weekday hour"),
    "amount": stems("much many price cost amount number figure budget quantity fee rent size"),
    "colour": stems("colour color shade"),
    "place": stems("where place location spot room address city"),
}


def in_digits(text: str) -> str:
    """A recogniser writes "forty", "40" and "$40.00" for the same word."""
    # "One" is as often a pronoun, and "a" belongs to "a hundred".
    text = numbers.in_digits(re.sub(r"\ba (?=hundred|thousand)", "", text), least=2)
    return _DIGITS.sub("", text)


def is_value(key: str) -> bool:
    """Whether a word with this stem has no synonym, only rivals."""
    return key[0].isdigit() or key in _DAYS or key in _COLOURS


def sort_of(attribute: str) -> str | None:
    asked = stems(attribute)
    return next((sort for sort, words in _SORTS.items() if asked & words), None)


def changing_sort(texts: Sequence[str]) -> str | None:
    """The sort of value that differs most between these, if any does."""
    variety = {sort: len({values(text, sort) for text in texts} - {frozenset()}) for sort in _SORTS}
    sort = max(variety, key=variety.__getitem__)
    return sort if variety[sort] > 1 else None


def amount(text: str) -> tuple[float, str] | None:
    """The one sum of money in it with its currency, or else its one number."""
    text = in_digits(text)
    sums = [(m[2] or m[3], _CURRENCIES.get(m[1], m[4])) for m in _MONEY.finditer(text)]
    found = sums or [(number, "") for number in re.findall(r"\d+(?:\.\d+)?", text)]
    return (float(found[0][0]), found[0][1].lower()) if len(found) == 1 else None


def values(text: str, sort: str) -> frozenset[str]:
    keys = [stem(word) for word in re.findall(r"\d+(?:[.:]\d+)?|[^\W\d]+", in_digits(text))]
    if sort == "place":
        named = ((common or proper).split()[0] for common, proper in _PLACE.findall(text))
        return frozenset(map(stem, named)) - _TIMES
    words = {"time": _TIMES, "colour": _COLOURS}.get(sort, frozenset())
    return frozenset(key for key in keys if key in words or (sort != "colour" and key[0].isdigit()))
