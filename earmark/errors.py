"""The errors Earmark raises on purpose. Each message names the cause and is safe to show."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any


class EarmarkError(Exception):
    """Base of every error that Earmark raises on purpose."""


class InvalidInput(EarmarkError, ValueError):
    """The caller sent something that cannot be used."""


class NotFound(EarmarkError, LookupError):
    """The thing asked for does not exist for this user."""


class Conflict(EarmarkError):
    """The request is well formed, but the current state rules it out."""


class Unavailable(EarmarkError):
    """A model, a store or a service that the request needs cannot be used right now."""


def cause_of(error: BaseException) -> str:
    """Safe to show: only Earmark's own messages are known to hold none of a user's words."""
    return str(error) if isinstance(error, EarmarkError) else type(error).__name__


def describe(problems: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's findings as one line that names each field, and never repeats its value."""
    lines = []
    for problem in islice(problems, 5):
        field = ".".join(map(str, problem["loc"]))
        message = _in_plain_words(problem)
        lines.append(f"{field}: {message}" if field else message)
    return "; ".join(lines)


def _in_plain_words(problem: Mapping[str, Any]) -> str:
    is_text = isinstance(problem.get("input"), str)
    match problem["type"], problem.get("ctx"):
        case "string_too_short" | "too_short", {"min_length": 1}:
            return "must not be empty"
        case "string_too_long" | "too_long", {"max_length": most} if is_text:
            return f"must be at most {most} characters long"
    return str(problem["msg"]).removeprefix("Value error, ")
