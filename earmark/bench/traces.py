"""The byte scan that erasure has to pass."""

from collections.abc import Collection
from pathlib import Path


def count(data: Path, words: Collection[str]) -> int:
    """How often these words stand in the record's files, in any letter case."""
    contents = (path.read_bytes().lower() for path in data.glob("earmark.db*"))
    return sum(held.count(word.lower().encode()) for held in contents for word in words)
