"""JSON as people save it: one document or many, perhaps under a title."""

import json
import re
from collections.abc import Iterator
from typing import Any

from earmark.errors import InvalidInput

_START = re.compile(r'^[ \t]*(?:\{\s*(?:["\'}]|\Z)|\[\s*(?:[{\["\]]|\Z))', re.MULTILINE)
_BETWEEN = re.compile(r"(?:[\s,]+|(?:#|//).*)*")
_TITLE_LINES = 5


class Fields(dict[str, Any]):
    """A JSON object whose keys ignore letter case and separators."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__((re.sub(r"[\W_]", "", key).lower(), value) for key, value in pairs)
        self.pairs = pairs

    def first(self, keys: str) -> Any:
        values = map(self.get, keys.split())
        return next((value for value in values if value not in (None, "", [])), None)


def as_written(value: Any) -> Any:
    """With the file's own keys."""
    if isinstance(value, Fields):
        return {key: as_written(item) for key, item in value.pairs}
    return [as_written(item) for item in value] if isinstance(value, list) else value


def json_start(text: str) -> int | None:
    """Where the JSON begins, if this is JSON."""
    found = _START.search(text)
    if found is None:
        return None
    above = text[: found.start()].strip()
    return found.start() if len(above.split("\n")) <= _TITLE_LINES else None


def documents(text: str, position: int) -> Iterator[tuple[str, Any]]:
    """Each with the line on which it begins."""
    decoder = json.JSONDecoder(object_pairs_hook=Fields, strict=False)
    line, counted = 1, 0
    while (position := _skip(text, position)) < len(text):
        line, counted = line + text.count("\n", counted, position), position
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InvalidInput(
                f"line {error.lineno}, column {error.colno}: not valid JSON ({error.msg})"
            ) from error
        yield f"line {line}", value


def _skip(text: str, position: int) -> int:
    between = _BETWEEN.match(text, position)
    return between.end() if between else position
