"""The date and time before a chat message, as phones in other locales write them."""

import re
import unicodedata

_MORNING = (
    r"a\.? ?m\.?|vorm\.|morgens|上午|凌晨|清晨|早上|午前|오전|ص|öö|ÖÖ|π\.μ\.|in the morning"
    r"|da manhã|de la mañana|(?:da|de la) madrugada"
)
_LATER = (
    r"p\.? ?m\.?|nachm\.|mittags|abends|下午|中午|傍晚|晚上|午後|오후|م|ÖS|μ\.μ\."
    r"|in the (?:afternoon|evening)|noon|(?:da|de la) tarde|meio-dia|del mediodía"
)
# On either side of midnight.
_NIGHT = r"nachts|at night|midnight|da noite|meia-noite|de la noche"
_HALF = f"{_MORNING}|{_LATER}|{_NIGHT}"
_KOREAN_DATE = re.compile(r"^(\[?\d{4})년 (\d\d?)월 (\d\d?)일")
_STAMP = re.compile(
    r"\[?(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?(?: г\.)?[,،]? +(?:(?:klo|kl\.|um|à|às) )?"
    rf"(?:({_HALF}) ?)?(\d\d?)(?:[:.h]| h )(\d\d)(?:(?:[:.]| min )(\d\d))?"
    rf"(?: ?({_HALF})| Uhr| h| s)?(?:\] | [-–] )",
    re.IGNORECASE,
)


def respelled(line: str) -> str:
    """The line, with such a stamp written as `[25.3.2025 9:01 PM]`."""
    found = _STAMP.match(_KOREAN_DATE.sub(r"\1-\2-\3", line))
    if found is None:
        return line
    first, mark, second, third, before, hour, minute, seconds, after = found.groups()
    stamp = f"{first}{mark}{second}{mark}{third} {hour}:{minute}:{seconds or '00'}"
    stamp = "".join(str(unicodedata.digit(sign)) if sign.isdigit() else sign for sign in stamp)
    if (half := before or after) and int(hour) <= 12:
        early = f"{_MORNING}|{_NIGHT}" if int(hour) % 12 < 6 else _MORNING
        stamp += " AM" if re.fullmatch(early, half, re.IGNORECASE) else " PM"
    return f"[{stamp}] {found.string[found.end() :]}"
