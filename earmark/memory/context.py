"""The block of text in which a reply model gets what was recalled."""

import re
from collections.abc import Sequence

from earmark.memory.query import Query
from earmark.memory.types import Memory

BUDGET = 430
"""Tokens for the default five memories. A larger k gets proportionally more."""

_PIECE = re.compile(r"[A-Za-z]{1,7}|\d{1,3}|\S")


def count_tokens(text: str) -> int:
    """An estimate that errs high, since the reply model's own tokenizer is not known."""
    return len(_PIECE.findall(text)) + text.count("\n")


def heading(query: Query) -> str:
    speaker = query.profile.names[query.speaker]
    return f"Today is {query.at:%A %Y-%m-%d}. Speaking: {speaker}. Local time: {query.at:%H:%M}."


def render(query: Query, memories: Sequence[Memory], notes: Sequence[str] = ()) -> str:
    """One line for each memory and each note. The longest are shortened to fit the budget."""
    lines = [memory_line(memory) for memory in memories] + list(notes)
    if not lines:
        return ""
    # Stored text stays on its own line, so it cannot pass for a header or another memory.
    lines = [f"- {' '.join(line.split())}" for line in lines]
    header = heading(query)
    room = BUDGET * max(query.k, 5) // 5 - count_tokens(header) - len(lines)
    limit = _fair_share([count_tokens(line) for line in lines], room)
    return "\n".join([header, *(_shorten(line, limit) for line in lines)])


def memory_line(memory: Memory) -> str:
    labels = [f"said {memory.said_at:%Y-%m-%d}"]
    if memory.event_date:
        labels.append(f"about {memory.event_date}")
    if memory.status == "superseded":
        labels.append("superseded, no longer true")
    return f"[{', '.join(labels)}] {memory.speaker}: {memory.text}"


def _fair_share(sizes: list[int], room: int) -> int:
    """The largest limit on each line under which all fit."""
    for index, size in enumerate(sorted(sizes)):
        share = room // (len(sizes) - index)
        if size > share:
            return share
        room -= size
    return max(sizes)


def _shorten(line: str, limit: int) -> str:
    pieces = list(_PIECE.finditer(line))
    return line if len(pieces) <= limit else f"{line[: pieces[max(limit - 2, 0)].end()]}…"
