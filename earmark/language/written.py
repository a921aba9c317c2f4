"""Writes dictated e-mail addresses, codes and times of day as people write them. English only."""

import re

from earmark.language.numbers import in_digits

_MARKS = {"dot": ".", "underscore": "_", "dash": "-", "hyphen": "-", "plus": "+"}
_MARK = re.compile(rf",? ({'|'.join(_MARKS)}),? ", re.IGNORECASE)
_PART = r"[^\W_]+(?:[._+-]\w+)*"
_JOINED = rf"{_PART}(?:{_MARK.pattern}{_PART})*"
_ADDRESS = re.compile(
    rf"\b(?P<mailbox>(?:[b-hj-z] )*{_JOINED}(?: \d+)?)(?:,? at,? | ?@ ?)"
    rf"(?=[\w-]+(?:\.|,? (?:dot|dash|hyphen),? )\w)(?P<host>{_JOINED})",
    re.IGNORECASE,
)
# A recogniser may write the "at" as one more dot.
_ALL_DOTS = re.compile(
    r"(\be-?mail(?: address)? is )([\w.+-]+?)\.([\w-]{4,}(?:\.[a-z]{2,3}){1,2})\b(?![.@]?\w)",
    re.IGNORECASE,
)
_HOST = re.compile(r"(?:[\w-]+\.)+[a-z]{2,24}")
_SPOKEN_HOST = re.compile(r"\b[\w.-]+(?: dot [\w-]+)*? dot (?:com|org|net|edu|gov|io|[a-z]{2})\b")
# What stands before an address, which tells "write to anna at example.com" from "I work at".
_BEFORE_ADDRESS = re.compile(
    r"\b(?:e-?mail|mail|address|write|send|reach|contact|login)\b[^.?!]*"
    r"(?:\b(?:is|was|to|at|on|now|as)|['’]s|[,:])\s+$|\be-?mail\s+$",
    re.IGNORECASE,
)
_NO_MAILBOX = re.compile(r"(?:me|us|him|her|them|you|it|is|was)", re.IGNORECASE)
_BEFORE_HOST = re.compile(
    r"\b(?:web ?site|site|domain|url|link|blog|page)\b[^.?!]*$", re.IGNORECASE
)

# After one of these, digits are a name and no quantity.
_CODE_WORD = re.compile(
    r"\b(?:pin|code|passcode|password|postcode|zip|combination|number|phone|mobile|extension"
    r"|account|reference|flight|plate|id)\b",
    re.IGNORECASE,
)

_DIGIT = r"(?:\d+|oh|zero|one|two|three|four|five|six|seven|eight|nine)"
_DIGITS = re.compile(
    rf"(?P<plus>\bplus )?(?<![\w.:$£€-])(?P<digits>(?:(?:double|triple) )?{_DIGIT}"
    rf"(?:(?:, | |-)(?:(?:double|triple) )?{_DIGIT})+)\b(?![.,:]\d|-\w)",
    re.IGNORECASE,
)
_REPEATED = re.compile(r"(double|triple) (\d)")
_SPELT_CODE = re.compile(r"\b(?=[A-Z-]*\d)(?=[\d-]*[A-Z])[A-Z\d](?:-[A-Z\d]){2,}\b")
_LETTERS_THEN_DIGITS = re.compile(r"\b((?:[A-Z]\.?){2,3}) (\d{2,})\b(?![.,:]\d)")
_GROUPED = re.compile(r"(?<![\d$£€,.])\d{1,3}(?:,\d{3})+\b(?![.,]\d| \w)")
_SHORTEST_TELEPHONE = 7

_HOUR = r"(?:1[0-2]|[1-9]|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"
_MINUTE = r"(?:[0-5]\d|oh? \w+|ten|eleven|twelve|\w+teen|(?:twen|thir|for|fif)ty(?:[ -]\w{3,5})??)"
_CLOCK = rf"(?P<hour>{_HOUR})(?:[ .:-]|(?<=\d))(?P<minute>{_MINUTE})"
_DAY = r"(?:tomorrow|today|tonight|(?:in the|this) (?:morning|afternoon|evening)|on \w+day)"
_TIMES = [
    re.compile(rf"(?<![\w.:$£€]){_CLOCK} ?(?P<half>[ap])[. ]?m\b(?:\.(?! (?-i:[A-Z])|$))?", re.I),
    re.compile(rf"(?<=\bat ){_CLOCK}(?P<half>)(?= {_DAY}\b)", re.IGNORECASE),
]


def written(text: str) -> str:
    """Whatever is none of these stays exactly as it is."""
    for pattern in _TIMES:
        text = pattern.sub(_time, text)
    text = _ADDRESS.sub(_address, _ALL_DOTS.sub(r"\1\2@\3", _ADDRESS.sub(_address, text)))
    text = _SPOKEN_HOST.sub(_host, text)
    text = _SPELT_CODE.sub(lambda code: code[0].replace("-", ""), text)
    text = _DIGITS.sub(_digits, text)
    for pattern in (_LETTERS_THEN_DIGITS, _GROUPED):
        text = pattern.sub(
            lambda m: re.sub(r"[ .,]", "", m[0]) if follows_code_word(m) else m[0], text
        )
    return text


def follows_code_word(match: re.Match[str]) -> bool:
    """Whether the same clause has just called it a code."""
    clause = re.split(r"[.?!;]\s|\b(?:and|but|of)\b", match.string[: match.start()])[-1]
    return bool(_CODE_WORD.search(" ".join(clause.split()[-5:])))


def _joined(words: str) -> str:
    return _MARK.sub(lambda mark: _MARKS[mark[1].lower()], words).replace(" ", "").lower()


def _address(match: re.Match[str]) -> str:
    mailbox, host = _joined(match["mailbox"]), _joined(match["host"])
    announced = _BEFORE_ADDRESS.search(match.string, 0, match.start())
    certain = "@" in match[0] or re.search(r"[._+]\w", mailbox)
    if not _HOST.fullmatch(host) or not (certain or announced) or _NO_MAILBOX.fullmatch(mailbox):
        return match[0]
    if mailbox.isalpha():
        # A recogniser that takes the whole for one name writes the dot out.
        mailbox = re.sub(r"(?<=\w\w)dot(?=\w\w\w)", ".", mailbox, count=1)
    return f"{mailbox}@{host}"


def _host(match: re.Match[str]) -> str:
    announced = _BEFORE_HOST.search(match.string, 0, match.start())
    return _joined(match[0]) if announced or match[0].endswith(" dot com") else match[0]


def _digits(match: re.Match[str]) -> str:
    words = re.findall(r"\w+", match["digits"].lower())
    said = " ".join("0" if word == "oh" else in_digits(word) for word in words)
    groups = _REPEATED.sub(lambda m: m[2] * (2 if m[1] == "double" else 3), said).split()
    digits = "".join(groups)
    if match["plus"]:
        return f"+{digits}" if len(digits) >= _SHORTEST_TELEPHONE else match[0]
    one_by_one = all(len(word) == 1 or not word.isdigit() for word in words)
    # With no word for a code before them, digits may be a list or a count.
    evident = (
        len(digits) >= _SHORTEST_TELEPHONE and "," not in match[0] and digits not in "0123456789"
    )
    is_code = len(digits) >= 3 and (evident or follows_code_word(match))
    return digits if one_by_one and is_code else match[0]


def _time(match: re.Match[str]) -> str:
    hour, minute = in_digits(match["hour"]), in_digits(re.sub(r"(?i)^oh? ", "", match["minute"]))
    if not minute.isdigit():
        return match[0]
    return f"{hour}:{minute:0>2}" + (f" {match['half'].lower()}m" if match["half"] else "")
