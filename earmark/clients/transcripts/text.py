"""From a file's bytes to text, whatever saved it."""

import re
import unicodedata

import chardet
import ftfy

from earmark.errors import InvalidInput

_WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
# Other code pages are for the user to name, since a line or two cannot tell them from this one.
_WESTERN = "cp1252"
_DOS_END = b"\x1a"
_BINARY = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f\ufffd]")
# What other code pages look like when they are read as Western: runs of accented letters, signs
# inside words, and bytes that Windows-1252 does not use.
_NOT_WESTERN = re.compile(r"[\xc0-\xff]{4}|[\xa1-\xff]{6}|[a-z][¹³¾¿¡£¥¯±¶¼][a-z]|[\x80-\x9f]")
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
    found = _encoding(head)
    text = head.decode(found if found in _WIDE else "latin-1", errors="replace")
    # The start counts on its own: quiet 8-bit audio looks like text after its header.
    parts = (text[:48], text.rstrip("\x00"))
    return all(len(_BINARY.findall(part)) <= 2 + len(part) // 200 for part in parts)


def decode(data: bytes, encoding: str | None) -> tuple[str, str | None]:
    """The text, with \\n ending its lines, and the name of the encoding if that was a guess."""
    found = _encoding(data)
    western = not (encoding or data.isascii()) and found in (None, _WESTERN)
    encoding = found if found in _WIDE else encoding
    try:
        errors = "strict" if encoding else "replace"
        text = _western(data) if western else data.decode(encoding or "utf-8", errors)
    except LookupError as error:
        raise InvalidInput(f"--encoding {encoding} is not an encoding that Python knows") from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InvalidInput(f"line {line} is not valid {encoding}: {error.reason}") from error
    text = _SPACES.sub(" ", _INVISIBLE.sub("", _LINE_ENDS.sub("\n", text)))
    return _FENCE.sub("", _STRAY_MARK.sub("", text)), "Windows-1252" if western else None


def tidy(words: str) -> str:
    """One spelling for text that reads the same. JSON's escapes can hold anything."""
    words = _HALF_PAIRS.sub("\ufffd", _INVISIBLE.sub("", words)).replace("\u200e", "")
    lines = (" ".join(line.split()) for line in words.splitlines())
    return unicodedata.normalize("NFC", "\n".join(filter(None, lines)))


def _encoding(data: bytes) -> str | None:
    known = ["ascii", "utf-8", "utf-8-sig", *_WIDE, _WESTERN]
    # Padding at the end would pass for wide text.
    data = data.rstrip(b"\0") if data.endswith(bytes(4)) else data
    found = chardet.detect(
        data, max_bytes=len(data) + 1, include_encodings=known, compat_names=False
    )
    return found["encoding"]


def _western(data: bytes) -> str:
    """A file that two programs wrote to can hold UTF-8 as well, which ftfy restores."""
    text = data.rstrip(_DOS_END).decode("sloppy-windows-1252")
    text = ftfy.fix_encoding(text, fix_c1_controls=False)
    if odd := _NOT_WESTERN.search(text):
        line = text.count("\n", 0, odd.start()) + 1
        raise InvalidInput(
            f"line {line} is neither UTF-8 nor Western Windows text. Name the file's encoding, "
            "as in --encoding cp1251 (or cp1250, gbk, shift_jis), or save it as UTF-8."
        )
    return text
