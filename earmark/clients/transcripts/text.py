"""From a file's bytes to text, whatever saved it."""

import json
import re
import unicodedata

from earmark.errors import InvalidInput

# With no byte order mark, UTF-16 shows only from its first Latin letters on.
_BEFORE_LATIN = re.compile(
    rb"\A(?!\xff\xfe|\xfe\xff)(?:[^\0]{2})+(?=[^\0]\0[^\0]\0|\0[^\0]\0[^\0])"
)
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")
_NOT_UTF8 = re.compile("[\udc80-\udcff]")
# What other code pages look like when they are read as Western: runs of accented letters, signs
# inside words, and bytes that Windows-1252 does not use.
_NOT_WESTERN = re.compile(r"[\xc0-\xff]{4}|[\xa1-\xff]{6}|[a-z][¹³¾¿¡£¥¯±¶¼][a-z]|\ufffd")
_COLOUR_CODE = r"\x1b\[[\d;]*[a-zA-Z]"
_INVISIBLE = re.compile(
    rf"{_COLOUR_CODE}|[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)
# The left-to-right mark means something before a chat message's words, so it stays there for now.
_STRAY_MARK = re.compile(r"(?<! )\u200e+|\u200e(?![^\n:]*$|<)(?<!: \u200e)", re.MULTILINE)
_SPACES = re.compile(r"[\xa0\u2007\u2009\u202f]")
_LINE_ENDS = re.compile(r"\r+\n|[\r\x0b\x0c]")
_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
_HALF_PAIRS = re.compile("[\ud800-\udfff]")


def is_text(head: bytes) -> bool:
    """Whether a file that begins with these bytes holds text, and so is no recording."""
    text = head.decode(_unicode_form(head) or "latin-1", errors="replace")
    # The start counts on its own: quiet 8-bit audio looks like text after its header.
    parts = (text[:48], text.rstrip("\x00"))
    return all(len(_BINARY.findall(part)) <= 2 + len(part) // 200 for part in parts)


def decode(data: bytes, encoding: str | None) -> tuple[str, str | None]:
    """The text, with \\n ending its lines, and the name of the encoding if that was a guess."""
    encoding = _unicode_form(data) or encoding
    try:
        text = data.decode(encoding or "utf-8", "strict" if encoding else "surrogateescape")
    except LookupError as error:
        raise InvalidInput(f"--encoding {encoding} is not an encoding that Python knows") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"line {line} is not valid {encoding}: {error.reason}") from error
    # Byte by byte, since a file that two programs wrote to can hold UTF-8 as well.
    text, strays = _NOT_UTF8.subn(_western, text)
    if strays and (odd := _NOT_WESTERN.search(text)):
        line = text.count("\n", 0, odd.start()) + 1
        raise InvalidInput(
            f"line {line} is neither UTF-8 nor Western Windows text. Name the file's encoding, "
            "as in --encoding cp1251 (or cp1250, gbk, shift_jis), or save it as UTF-8."
        )
    text = _SPACES.sub(" ", _INVISIBLE.sub("", _LINE_ENDS.sub("\n", text)))
    return _FENCE.sub("", _STRAY_MARK.sub("", text)), "Windows-1252" if strays else None


def tidy(words: str) -> str:
    """One spelling for text that reads the same. JSON's escapes can hold anything."""
    words = _HALF_PAIRS.sub("\ufffd", _INVISIBLE.sub("", words)).replace("\u200e", "")
    lines = (" ".join(line.split()) for line in words.splitlines())
    return unicodedata.normalize("NFC", "\n".join(filter(None, lines)))


def _unicode_form(data: bytes) -> str | None:
    """None unless the bytes show it. JSON's detection serves for any text."""
    form = json.detect_encoding(_BEFORE_LATIN.sub(b"", data[:64]))
    return None if form == "utf-8" else form


def _western(stray: re.Match[str]) -> str:
    return stray[0].encode(errors="surrogateescape").decode("cp1252", errors="replace")
