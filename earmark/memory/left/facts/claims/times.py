"""Times of day, and setting a statement's times apart from what it says."""

import re
from datetime import date, datetime, time

from earmark.language.dates import find_dates
from earmark.language.numbers import in_digits
from earmark.language.quotations import Span
from earmark.memory.left.facts.claims.terms import key_of
from earmark.models.syntax import Word
from earmark.models.words import Piece

_SPELLED = "noon|midnight|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_HOUR = rf"\d\d?(?:[:.]\d\d)?|{_SPELLED}"
_FIVES = r"twenty[- ]five|twenty|ten|five"
# "From ten to four" may be a change or a span of hours, unlike "at ten to four".
_OFFSET = rf"half(?: past)?|(?:a )?quarter (?:past|to)|(?:{_FIVES}) past|(?<=at )(?:{_FIVES}) to"
_MINUTES = r"(?:twenty|thirty|forty|fifty)(?:[- ]five)?|fifteen|ten"
_TIME = rf"(?P<time>(?:(?P<offset>{_OFFSET}) )?(?P<hour>{_HOUR})(?: (?P<minutes>{_MINUTES}))?)"
_MARKED = r" ?[ap]\.?m\b\.?| o'clock"
# "At six" is a time only where no noun follows, unlike "at six schools".
_ENDS_PHRASE = (
    r"(?=$|[,.!](?!\d)| (?:now|on|in|instead|not|with|every|to|these|each|tomorrow|next|this"
    r"|\w+day|so|but|then|rather|from)\b)"
)
_CLOCK = re.compile(
    rf"\b(?P<link>(?:at|to|for|until|from) )?{_TIME}"
    rf"(?:{_MARKED}|(?<=:\d\d)|(?(link){_ENDS_PHRASE}|(?(offset){_ENDS_PHRASE}|(?!))))",
    re.IGNORECASE,
)
_UP_FROM = 7
_AROUND_DATES = re.compile(r"week(end)? of (?=\d)|(?<=\d{4} )(in the (\w+ing|afternoon)|at night)")


def time_spans(text: str, today: date) -> list[Span]:
    spans = [(mention.start, mention.end) for mention in find_dates(text, today)]
    return spans + [
        match.span() for match in (*_CLOCK.finditer(text), *_AROUND_DATES.finditer(text))
    ]


def hour_spans(text: str) -> list[Span]:
    """The times of day, without the "at"."""
    return [(match.start("time"), match.end()) for match in _CLOCK.finditer(text)]


def with_plain_days(words: list[Word], text: str, today: date) -> list[Piece]:
    """With one word for each date, since the parser can take "6 March 2025" for a clause."""
    pieces = [Piece(word.text, word.start, word.end) for word in words]
    for day in find_dates(text, today):
        pieces = [piece for piece in pieces if not day.start <= piece.start < day.end]
        pieces.append(Piece("Friday", day.start, day.end))
    return sorted(pieces, key=lambda piece: piece.start)


def clock(text: str) -> str:
    """The time of day, without the words that vary: "3" for "at three" and "at 3:00 pm"."""
    # Of "from three to four", the new time.
    times = sorted(_CLOCK.finditer(text), key=lambda match: match["link"] != "to ")
    return " ".join(map(key_of, times[0]["time"].removesuffix(":00").split())) if times else ""


def time_of_day(text: str, after: datetime | None = None) -> time | None:
    """With no "am" or "pm" it is the hour at which people are about, or the next `after`."""
    match = max(_CLOCK.finditer(text), key=lambda match: match["link"] == "to ", default=None)
    if match is None:
        return None
    said = match["hour"].lower().replace("noon", "12").replace("midnight", "0")
    hour, minute, *_ = [*map(int, re.findall(r"\d+", in_digits(said))), 0]
    offset = (match["offset"] or "").lower()
    minutes = hour * 60 + minute + _minutes(match["minutes"] or "")
    minutes += _minutes(offset) * (-1 if offset.endswith("to") else 1)
    half = text[match.end("time") : match.end()].lower().replace(".", "").strip()
    early = half == "am" or "morning" in text.lower()
    late = half == "pm" or re.search(r"(?i)afternoon|evening|night", text)
    passed = after is not None and minutes < after.hour * 60 + after.minute < minutes + 720
    if 0 < hour < 12 and not early and (late or hour < _UP_FROM or passed):
        minutes += 720
    return time(minutes // 60 % 24, minutes % 60)


def _minutes(words: str) -> int:
    said = in_digits(words.replace("half", "30").replace("quarter", "15"))
    return sum(map(int, re.findall(r"\d+", said)))
