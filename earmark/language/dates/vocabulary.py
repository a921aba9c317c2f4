"""The words that dates are made of."""

from collections.abc import Iterable

from earmark.language.dates.periods import MONTH_NAMES, WEEKDAY_NAMES

_ONES = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_ITALIAN_MONTHS = (
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre"
)

COUNTS = {word: n for n, word in enumerate(_ONES + _TEENS.split(), 1)}
for _tens, _word in enumerate(_TENS.split(), 2):
    COUNTS[_word] = 10 * _tens
    COUNTS |= {f"{_word} {one}": 10 * _tens + n for n, one in enumerate(_ONES, 1)}
ROUGH_COUNTS = {"a couple": 2, "a couple of": 2, "a few": 3, "few": 3, "several": 4, "some": 3}
COUNTS |= {"a": 1, "an": 1} | ROUGH_COUNTS

ORDINALS = {word: n for n, word in enumerate(_ORDINALS.split(), 1)}
ORDINALS |= {f"twenty {word}": 20 + n for word, n in ORDINALS.items() if n < 10}
ORDINALS |= {"thirtieth": 30, "thirty first": 31}

MONTHS = {name.lower(): n for n, name in enumerate(MONTH_NAMES, 1)}
MONTHS |= {name: n for n, name in enumerate(_ITALIAN_MONTHS.split(), 1)}
SHORT_MONTHS = {name[:3].lower(): n for n, name in enumerate(MONTH_NAMES, 1)} | {"sept": 9}
WEEKDAYS = {name.lower(): n for n, name in enumerate(WEEKDAY_NAMES)}
SHORT_WEEKDAYS = {name[:size]: n for name, n in WEEKDAYS.items() for size in (3, 4, 5)}
HOLIDAYS = {
    "christmas eve": (12, 24),
    "christmas day": (12, 25),
    "christmas": (12, 25),
    "new year's eve": (12, 31),
    "new year's day": (1, 1),
    "halloween": (10, 31),
    "valentine's day": (2, 14),
}

# Fixed expressions in English, Italian, Vietnamese and Chinese: (count, unit) from today.
_FROM_TODAY = {
    (-2, "day"): "the day before yesterday|day before yesterday|the night before last|l'altro ieri"
    "|altroieri|hôm kia|前天",
    (-1, "day"): "yesterday|last night|last evening|ieri|hôm qua|tối qua|昨天|昨晚",
    (0, "day"): "today|earlier today|later today|tonight|this morning|this afternoon|this evening"
    "|oggi|stasera|stamattina|hôm nay|sáng nay|tối nay|今天|今晚",
    (1, "day"): "tomorrow|domani|ngày mai|明天",
    (2, "day"): "the day after tomorrow|day after tomorrow|dopodomani|ngày kia|后天",
    (-2, "week"): "the week before last",
    (-1, "week"): "settimana scorsa|scorsa settimana|tuần trước|上周|上个星期",
    (0, "week"): "questa settimana|tuần này|这周|本周|这个星期",
    (1, "week"): "settimana prossima|prossima settimana|tuần sau|tuần tới|下周|下个星期",
    (2, "week"): "the week after next",
    (-1, "month"): "mese scorso|scorso mese|tháng trước|上个月",
    (0, "month"): "questo mese|tháng này|这个月",
    (1, "month"): "mese prossimo|prossimo mese|tháng sau|tháng tới|下个月",
    (-2, "year"): "the year before last|前年",
    (-1, "year"): "anno scorso|scorso anno|năm ngoái|năm trước|去年",
    (0, "year"): "quest'anno|năm nay|今年",
    (1, "year"): "anno prossimo|prossimo anno|năm sau|năm tới|明年",
}
FROM_TODAY = {
    phrase: step for step, phrases in _FROM_TODAY.items() for phrase in phrases.split("|")
}


def any_of(words: Iterable[str]) -> str:
    """A pattern for any of `words`, longest first, written with spaces or hyphens."""
    return "|".join(word.replace(" ", "[ -]") for word in sorted(words, key=len, reverse=True))


def number(text: str) -> int:
    """The value of "3", "3rd", "three", "third" or "a few"."""
    if text[0].isdigit():
        return int(text.rstrip("stndrh"))
    return (COUNTS | ORDINALS)[text.replace("-", " ")]
