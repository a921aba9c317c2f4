"""The date and time before a chat message, as phones in other locales write them."""

import re
import unicodedata

_MORNING = r"a\.? ?m\.?|vorm\.|morgens|nachts|上午|凌晨|清晨|早上|午前|오전|ص|öö|ÖÖ|π\.μ\."
_LATER = r"p\.? ?m\.?|nachm\.|mittags|abends|下午|中午|傍晚|晚上|午後|오후|م|ÖS|μ\.μ\."
_HALF = f"{_MORNING}|{_LATER}"
_STAMP = re.compile(
    r"\[?(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?(?: г\.)?[,،]? (?:(?:klo|kl\.|um|à|às) )?"
    rf"(?:({_HALF}) ?)?(\d\d?)[:.h](\d\d)(?:[:.](\d\d))?(?: ?({_HALF})| Uhr| h)?(?:\] | [-–] )",
    re.IGNORECASE,
)


def respelled(line: str) -> str:
    """The line, with such a stamp written as `[25.3.2025 9:01 PM]`."""
    found = _STAMP.match(line)
    if found is None:
        return line
    first, mark, second, third, before, hour, minute, seconds, after = found.groups()
    stamp = f"{first}{mark}{second}{mark}{third} {hour}:{minute}:{seconds or '00'}"
    stamp = "".join(str(unicodedata.digit(sign)) if sign.isdigit() else sign for sign in stamp)
    if (half := before or after) and int(hour) <= 12:
        stamp += " AM" if re.fullmatch(_MORNING, half, re.IGNORECASE) else " PM"
    return f"[{stamp}] {line[found.end() :]}"
