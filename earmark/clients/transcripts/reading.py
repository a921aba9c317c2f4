"""From a transcript's bytes to turns for `POST /turns`, with ids that depend on the words alone."""

import hashlib
import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

from earmark.clients.transcripts import times
from earmark.clients.transcripts.captions import TIMING, read_captions
from earmark.clients.transcripts.chatlog import json_start, read_chat_log
from earmark.clients.transcripts.dialogue import read_dialogue
from earmark.clients.transcripts.entry import Entry
from earmark.clients.transcripts.text import decode, tidy
from earmark.errors import InvalidInput

_USER = frozenset({"user", "human", "me", "you"})
_ASSISTANT = frozenset({"assistant", "ai", "bot", "model", "gpt", "chatgpt", "earmark"})
_MACHINERY = frozenset({"system", "developer", "tool", "function"})
# Half of what the server takes, so that a longer text is split and not refused.
_MAX_TEXT = 10_000
_NEW_CONVERSATION_AFTER = timedelta(hours=6)
# Enough of a conversation's opening to tell it from others that also begin with "Hello".
_OPENING_CHARACTERS = 80


@dataclass(frozen=True)
class Hints:
    """What the file does not say itself."""

    at: datetime | None = None
    session: str | None = None
    date_order: times.DateOrder | None = None
    encoding: str | None = None
    speaker: str | None = None
    """Who said the words that the file gives to nobody."""
    mem0_user: str | None = None
    """Whose memories to take from a Mem0 export."""


@dataclass(frozen=True)
class Transcript:
    turns: list[dict[str, str]]
    skipped: Counter[str]
    """How many things were left out, by reason."""
    warnings: list[str]


@dataclass(frozen=True)
class _Said:
    text: str
    role: str
    speaker: str | None
    at: datetime | None
    dated: bool
    """Whether the file itself gives this turn's date and time."""
    conversation: tuple[int, str | None]


def read_transcript(data: bytes, hints: Hints) -> Transcript:
    text, guessed_encoding = decode(data, hints.encoding)
    if not text.strip():
        raise InvalidInput("the file is empty")
    said = list(_said(_entries(text), hints))
    if not said:
        raise InvalidInput(
            "the file holds no messages. In JSON, each needs a text, content or message field."
        )
    turns = [turn for run in _conversations(said) for turn in _turns(run, hints.session)]
    guessed = [f"Read as {guessed_encoding}. --encoding names another."] if guessed_encoding else []
    return Transcript(turns, Counter(), guessed)


def _entries(text: str) -> list[Entry]:
    start = json_start(text)
    if start is not None and not text[:start].strip():
        return read_chat_log(text, start)
    if TIMING.search(text):
        return read_captions(text)
    if start is not None and text.rstrip()[-1] in "]}" and text[:start].count(": ") < 2:
        return read_chat_log(text, start)
    return read_dialogue(text)


def _said(entries: list[Entry], hints: Hints) -> Iterator[_Said]:
    stamps = (stamp for entry in entries for stamp in (entry.heading, entry.stamp) if stamp)
    calendar = times.Calendar(stamps, hints.date_order)
    at, above = hints.at, None
    for entry in entries:
        dated = entry.stamp is not None and not times.is_clock(entry.stamp)
        if entry.stamp and dated:
            at = calendar.read(entry.stamp)
        elif entry.stamp or (entry.heading, entry.part) != above:
            at = calendar.read(entry.heading) if entry.heading else hints.at
            at = times.after(at, entry.stamp) if at and entry.stamp else at
        above = (entry.heading, entry.part)
        if who := _who(entry):
            for text in textwrap.wrap(tidy(entry.text), _MAX_TEXT, replace_whitespace=False):
                yield _Said(text, *who, at, dated, (entry.part, entry.session))


def _who(entry: Entry) -> tuple[str, str | None] | None:
    """The role and the speaker. None for prompts and tool output, which nobody said."""
    labels = [" ".join(tidy(label or "").split()) for label in (entry.speaker, entry.role)]
    kinds = set(map(_bare, labels))
    if kinds & _MACHINERY:
        return None
    names = (label for label in labels if label and _bare(label) not in _USER | _ASSISTANT)
    return "assistant" if kinds & _ASSISTANT else "user", next(names, None)


def _conversations(said: list[_Said]) -> Iterator[list[_Said]]:
    """A log that runs for months is many conversations."""
    for (_, session), group in groupby(said, lambda item: item.conversation):
        run: list[_Said] = []
        for item in group:
            if run and session is None and _apart(run[-1].at, item.at):
                yield run
                run = []
            run.append(item)
        yield run


def _apart(one: datetime | None, other: datetime | None) -> bool:
    if one is None or other is None:
        return False
    return abs(one.replace(tzinfo=None) - other.replace(tzinfo=None)) > _NEW_CONVERSATION_AFTER


def _turns(run: list[_Said], session: str | None) -> Iterator[dict[str, str]]:
    """A log that has grown keeps the ids of its earlier turns, so that only the new are stored."""
    opening, length = [], 0
    for item in run:
        opening.append(_identity(item))
        length += len(item.text)
        if item.dated or length >= _OPENING_CHARACTERS:
            break
    chain = _digest(*opening)
    session = session or run[0].conversation[1] or f"file_{chain}"
    repeats: Counter[str] = Counter()
    for item in run:
        identity = _identity(item)
        repeats[identity] += 1
        # A turn is known by its time, or else by everything before it.
        chain = _digest(identity, str(repeats[identity]) if item.dated else chain)
        turn = {"id": f"line_{chain}", "session": session, "role": item.role, "text": item.text}
        known = {"speaker": item.speaker, "at": item.at and item.at.isoformat()}
        yield turn | {name: value for name, value in known.items() if value}


def _identity(item: _Said) -> str:
    at = item.at.timestamp() if item.at and item.at.tzinfo else item.at
    words = _bare(item.text) or item.text
    return f"{item.conversation[1]}|{at}|{item.role}|{_bare(item.speaker or '')}|{words}"


def _bare(text: str) -> str:
    """Without what an editor changes on its own: letter case, quotation marks, dashes, spaces."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:20]
