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
from typing import Any

from earmark.clients.transcripts import placeholders, times
from earmark.clients.transcripts.captions import is_captions, read_captions
from earmark.clients.transcripts.chatlog import read_chat_log
from earmark.clients.transcripts.dialogue import read_dialogue
from earmark.clients.transcripts.entry import Entry, Notes
from earmark.clients.transcripts.hints import Hints
from earmark.clients.transcripts.joining import joined
from earmark.clients.transcripts.json_values import documents, json_start
from earmark.clients.transcripts.mem0 import find_memories, read_memories
from earmark.clients.transcripts.text import decode, is_text, tidy
from earmark.errors import InvalidInput

MAX_BYTES = 512 << 20
ARCHIVES = (b"PK\x03\x04", b"\x1f\x8b")
"""How ZIP and gzip files begin."""
HEAD = 4096
"""Enough bytes to tell text from a recording."""
UNKNOWN = "unknown"
"""The server's speaker for words that give nobody facts."""

_NOBODY = re.compile(r"(unknown|unidentified)(speaker|user|voice)?|speaker(unknown)?")
_USER = frozenset({"user", "human", "me", "you"})
_ASSISTANT = frozenset({"assistant", "ai", "bot", "model", "gpt", "chatgpt", "earmark"})
_MACHINERY = frozenset({"system", "developer", "tool", "function"})
# Half of what the server takes, so that a longer text is split and not refused.
_MAX_TEXT = 10_000
_NEW_CONVERSATION_AFTER = timedelta(hours=6)
# Enough of a conversation's opening to tell it from others that also begin with "Hello".
_OPENING_CHARACTERS = 80


@dataclass(frozen=True)
class Transcript:
    turns: list[dict[str, str]]
    memories: list[dict[str, Any]]
    """Facts to store as they are, from an export."""
    notes: Notes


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
    if len(data) > MAX_BYTES:
        raise InvalidInput(f"a transcript can be {MAX_BYTES >> 20} MB at most")
    if data.startswith(ARCHIVES):
        raise InvalidInput("this is an archive or a Word file: unpack it, or save it as text")
    if not is_text(data[:HEAD]) and not hints.encoding:
        raise InvalidInput("the file is not text. A recording goes to /audio.")
    text, guessed = decode(data, hints.encoding)
    if not text.strip():
        raise InvalidInput("the file is empty")
    notes = Notes(warnings=[f"Read as {guessed}. --encoding names another."] if guessed else [])
    try:
        return _read(text, hints, notes)
    except RecursionError as error:
        raise InvalidInput("the JSON is nested too deeply to be a chat log") from error


def _read(text: str, hints: Hints, notes: Notes) -> Transcript:
    start = json_start(text)
    title = text[:start].strip()
    captions = bool(title) and is_captions(text)
    is_json = not title or (not captions and text.rstrip()[-1] in "]}" and title.count(": ") < 2)
    if start is not None and is_json:
        notes.skip("line above the first turn", len(title.splitlines()))
        values = list(documents(text, start))
        if found := list(find_memories([value for _, value in values], notes)):
            return Transcript([], read_memories(found, hints, notes), notes)
        entries = read_chat_log(values, notes)
    elif captions:
        entries = read_captions(text, notes)
    else:
        entries = read_dialogue(text, notes, one_voice=bool(hints.speaker))
    said = list(_said(joined(entries), hints, notes))
    if not said:
        skipped = "; ".join(f"{reason}: {count}" for reason, count in notes.skipped.items())
        advice = "In JSON, each needs a text, content or message field."
        raise InvalidInput(
            f"the file holds no messages. {f'Skipped {skipped}.' if skipped else advice}"
        )
    turns = [turn for run in _conversations(said) for turn in _turns(run, hints)]
    if unknown := sum(turn.get("speaker") == UNKNOWN for turn in turns):
        notes.warnings.append(
            f"The file does not say who spoke in {unknown} of {len(turns)} turns. Those can be "
            "recalled, but give nobody facts. To give them a speaker, import it again with "
            "--speaker NAME or --speaker me."
        )
    return Transcript(turns, [], notes)


def _said(entries: list[Entry], hints: Hints, notes: Notes) -> Iterator[_Said]:
    stamps = (stamp for entry in entries for stamp in (entry.heading, entry.stamp) if stamp)
    calendar = times.Calendar(stamps, hints.date_order)
    at, above = hints.at, None
    # Among people, "Developer" is somebody.
    with_model = any(entry.role or _bare(entry.speaker or "") in _ASSISTANT for entry in entries)
    machinery = _MACHINERY if with_model else frozenset({"system"})
    for entry in entries:
        dated = entry.stamp is not None and not times.is_clock(entry.stamp)
        if entry.stamp and dated:
            at = calendar.read(entry.stamp)
        elif entry.stamp or (entry.heading, entry.part) != above:
            at = calendar.read(entry.heading) if entry.heading else hints.at
            at = times.after(at, entry.stamp) if at and entry.stamp else at
        above = (entry.heading, entry.part)
        who = _who(entry, machinery)
        words = tidy(
            placeholders.shown(entry.text) if who and who[0] == "assistant" else entry.text
        )
        if who is None or not words:
            notes.skip("message with no text" if who else placeholders.TOOL)
            continue
        for text in textwrap.wrap(words, _MAX_TEXT, replace_whitespace=False):
            yield _Said(text, *who, at, dated, (entry.part, entry.session))


def _who(entry: Entry, machinery: frozenset[str]) -> tuple[str, str | None] | None:
    """The role and the speaker. None for prompts and tool output, which nobody said."""
    labels = [" ".join(tidy(label or "").split()) for label in (entry.speaker, entry.role)]
    kinds = set(map(_bare, labels))
    if kinds & machinery:
        return None
    if not any(labels) or _NOBODY.fullmatch(_bare(labels[0])):
        return "user", UNKNOWN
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


def _turns(run: list[_Said], hints: Hints) -> Iterator[dict[str, str]]:
    """A log that has grown keeps the ids of its earlier turns, so that only the new are stored."""
    opening, length = [], 0
    for item in run:
        opening.append(_identity(item))
        length += len(item.text)
        if item.dated or length >= _OPENING_CHARACTERS:
            break
    chain = _digest(*opening)
    session = hints.session or run[0].conversation[1] or f"file_{chain}"
    repeats: Counter[str] = Counter()
    for item in run:
        identity = _identity(item)
        repeats[identity] += 1
        # A turn is known by its time, or else by everything before it.
        chain = _digest(identity, str(repeats[identity]) if item.dated else chain)
        turn = {"id": f"line_{chain}", "session": session, "role": item.role, "text": item.text}
        speaker = item.speaker
        if speaker == UNKNOWN and hints.speaker:
            speaker = None if _bare(hints.speaker) in _USER else hints.speaker
        known = {"speaker": speaker, "at": item.at and item.at.isoformat()}
        yield turn | {name: value for name, value in known.items() if value}


def _identity(item: _Said) -> str:
    at = item.at.timestamp() if item.at and item.at.tzinfo else item.at
    words = _bare(item.text) or item.text
    # Unknown words keep their id when they are given a speaker, so that they are not doubled.
    speaker = "" if item.speaker == UNKNOWN else _bare(item.speaker or "")
    return f"{item.conversation[1]}|{at}|{item.role}|{speaker}|{words}"


def _bare(text: str) -> str:
    """Without what an editor changes on its own: letter case, quotation marks, dashes, spaces."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())


def _digest(*parts: str) -> str:
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()[:20]
