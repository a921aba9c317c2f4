"""Optional parts of the install."""

from collections.abc import Iterator
from contextlib import contextmanager

from earmark.errors import Unavailable


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Around the import of a module that needs this extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise Unavailable(
            f"This needs the `{extra}` extra, since {error.name} is not installed: "
            f"pip install 'earmark[{extra}]'"
        ) from error
