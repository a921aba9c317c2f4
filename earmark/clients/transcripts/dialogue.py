"""Plain transcripts: "Name: text", with or without times, as people and chat programs write it."""

import re

from earmark.clients.transcripts import placeholders
from earmark.clients.transcripts.entry import Entry, Notes, Stamp
from earmark.clients.transcripts.labels import Labels, bracketed, spelled
from earmark.clients.transcripts.local_stamps import respelled
from earmark.clients.transcripts.times import CLOCK, DATE, MOMENT, is_clock
from earmark.errors import InvalidInput

_FLAGS = re.IGNORECASE
_STAMPED = re.compile(rf"[\[(]?({MOMENT})(?:[\])]|:?(?=\s)|$)\s*(?:[-–—|]\s+)?(.*)", _FLAGS)
_BRACKETED = re.compile(r"\[(\d[^\]]{5,40})\]\s*(.*)")
_DATE_HEADING = re.compile(rf"[-=#*_\[(\s]*(?:date\W+)?({DATE}.{{0,20}}?)[-=#*_\])\s]*", _FLAGS)
_DATED = re.compile(rf"(?={DATE}){MOMENT}", _FLAGS)
# How meeting recorders write it: the name and the time, and the words underneath.
_NAME_ABOVE = re.compile(rf"\[?([^:\s][^:]{{0,79}}?)(\]\s+|\s+)\(?({CLOCK})\)?", _FLAGS)
_ZOOM_STAMP = re.compile(r"\d\d:|\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\s+From ")
_ZOOM_CHAT = re.compile(r"^From +(.+?)(?: +to +[^:]+?)? ?:", _FLAGS)
# What heads each message in a chat copied from ChatGPT's page.
_PAGE_HEADING = re.compile(r"^(?:#+ )?(You|ChatGPT) said:$")
_IRC = re.compile(r"<([^\s<>]{1,40})>\s+(.*)")
_BULLET = re.compile(r"^(?:[-*•]|>+)\s+")
_RULE = re.compile(r"[-=_*#~\s]*")
# A label at the top that holds one of these words describes the file, and is nobody's name.
_FRONT_MATTER = re.compile(
    r"\b(title|subject|topic|date|time|duration|location|participants|attendees|present|speakers"
    r"|source|language|file|transcript|meeting|notes|minutes|chat|call|interview|conversation"
    r"|session|episode|recording|recorded|export|exported|report|generated|created)\b",
    _FLAGS,
)
_TABLE_HEADER = re.compile(
    r'^(?:"?\w[\w ]*"?[,;\t])+"?(?:text|content|message)"?(?:[,;\t]"?\w[\w ]*"?)*$',
    _FLAGS | re.MULTILINE,
)
_MAX_HEADING_LINES = 15


def read_dialogue(text: str, notes: Notes, *, one_voice: bool = False) -> list[Entry]:
    """`one_voice`: the sender has said who spoke, so a text with no names or times is speech."""
    lines = [
        (f"line {number}", *_unstamped(_PAGE_HEADING.sub(r"\1:", line.strip())))
        for number, line in enumerate(text.split("\n"), 1)
        if not _RULE.fullmatch(line)
    ]
    if 2 * sum(bool(bracketed(line)) for _, stamp, _, line in lines if not stamp) > len(lines):
        return _segments([line for *_, line in lines], notes)
    reader = _Reader([(stamp, _BULLET.sub("", rest)) for _, stamp, rest, _ in lines], notes)
    for where, stamp, rest, line in lines:
        reader.read(where, stamp, rest, line)
    if not reader.entries and _TABLE_HEADER.search(text):
        raise InvalidInput(
            'this is a table, which cannot be read. Save it as JSON, SRT or "Name: text" lines.'
        )
    if not reader.entries and one_voice:
        # The reader has counted the notices.
        return _segments([line for *_, line in lines if not placeholders.is_notice(line)], notes)
    if not reader.entries:
        raise InvalidInput(
            'no line reads "Name: text", and the file is not JSON, WebVTT, SRT or audio either. '
            "If it is all one person's words, say whose with --speaker NAME or --speaker me."
        )
    if reader.skipped > _MAX_HEADING_LINES:
        raise InvalidInput(
            f"the first {reader.skipped} lines name no speaker, which is too many for a title. "
            'Begin them with "Name:", or remove them.'
        )
    notes.skip("line above the first turn", reader.skipped)
    return [entry for entry in reader.entries if entry.text]


def _segments(lines: list[str], notes: Notes) -> list[Entry]:
    """A recogniser writes one segment a line, and no name where it could not tell who spoke."""
    entries = []
    for line in lines:
        name, words = bracketed(line) or (None, line)
        if placeholders.is_sound(words):
            notes.skip(placeholders.SOUND)
        elif placeholders.is_notice(words):
            notes.skip(placeholders.NOTICE)
        else:
            entries.append(Entry(words, name, segment=True))
    return entries


def _unstamped(line: str) -> tuple[str | None, str, str]:
    """The stamp that a line begins with, the rest of it, and the whole."""
    if not line.startswith("["):  # Not from an iPhone, so the mark only sets a direction.
        line = line.replace(placeholders.LEFT_TO_RIGHT, "")
    match = _STAMPED.fullmatch(respelled(line)) or _BRACKETED.fullmatch(line)
    if match is None:
        return None, line, line
    zoom = _ZOOM_STAMP.match(line)
    return match[1], _ZOOM_CHAT.sub(r"\1:", match[2]) if zoom else match[2], line


class _Reader:
    def __init__(self, lines: list[tuple[str | None, str]], notes: Notes) -> None:
        self.entries: list[Entry] = []
        self.skipped = 0
        self._notes = notes
        self._labels = Labels(rest for _, rest in lines)
        self._timed_labels = Labels(rest for stamp, rest in lines if stamp and rest)
        above = sum(bool(_NAME_ABOVE.fullmatch(rest)) for stamp, rest in lines if not stamp)
        labelled = sum(bool(self._labels.split(rest)) for _, rest in lines)
        self._names_above = above > max(1, labelled)
        dated = (rest for stamp, rest in lines if stamp and _DATED.fullmatch(stamp))
        found = (self._labels.split(rest, expected=True) for rest in dated)
        self._senders = {each[0].casefold() for each in found if each}
        self._heading: Stamp | None = None
        self._stamp_above: str | None = None
        self._bulleted = False
        self._named_above = False

    def read(self, where: str, stamp: str | None, rest: str, line: str) -> None:
        heading = _DATE_HEADING.fullmatch(line)
        dated = bool(stamp and _DATED.fullmatch(stamp))
        last = self.entries[-1] if self.entries else None
        if heading and _DATED.fullmatch(heading[1]):
            self._heading = Stamp(heading[1], where)
        elif stamp and not rest:
            self._stamp_above = stamp
        elif placeholders.is_notice(line):
            self._notes.skip(placeholders.NOTICE)
        elif last and last.stamp and not last.text and placeholders.is_reaction(line):
            self._notes.skip(placeholders.REACTION)
        elif last and self._named_above and not last.text and not self._name_above(line):
            last.text = line
        elif said := self._said(stamp, rest, dated):
            self._begin(where, *said)
        elif clock := self._clock(stamp, line):
            self._begin(where, None, clock, rest if clock == stamp else line)
        elif last is None:
            self.skipped += 1
            if found := _DATED.search(line):
                self._heading = self._heading or Stamp(found[0], where)
        # A dated line with no name, in a dated log, is the chat program's own notice.
        elif dated and last.stamp and (":" in str(stamp) or line[0] in "[("):
            self._notes.skip(placeholders.NOTICE)
        elif _is_chat(last):
            last.text = f"{last.text}\n{placeholders.typed(line, self._notes)}".strip()
        else:
            last.text = f"{last.text} {line}".strip()

    def _begin(self, where: str, name: str | None, stamp: str | None, words: str) -> None:
        stamp, self._stamp_above = stamp or self._stamp_above, None
        at = Stamp(stamp, where) if stamp else None
        entry = Entry(words, name, stamp=at, heading=self._heading)
        entry.segment = name is None or self._named_above
        if at and placeholders.is_reaction(words):
            self._notes.skip(placeholders.REACTION)
            entry.text = ""
        elif _is_chat(entry):
            entry.text = placeholders.typed(words, self._notes)
        self.entries.append(entry)

    def _clock(self, stamp: str | None, line: str) -> str | None:
        """The time at which words with no name begin, where a time begins each turn."""
        if self._stamp_above and not _DATED.fullmatch(self._stamp_above):
            return self._stamp_above
        last = self.entries[-1] if self.entries else None
        timed = last is None or (last.stamp and is_clock(last.stamp) and not self._named_above)
        return stamp if timed and stamp and is_clock(Stamp(stamp, line)) else None

    def _name_above(self, line: str) -> tuple[str, str] | None:
        above = _NAME_ABOVE.fullmatch(line)
        if above is None:
            return None
        # One space also stands before the time in "We meet at 10:30".
        named = self._labels.is_name(above[1]) and not above[1].islower()
        apart = above[2] != " " and (named or not re.search(r"[.!?] ", above[1]))
        return (spelled(above[1]), above[3]) if apart or (self._names_above and named) else None

    def _said(
        self, stamp: str | None, rest: str, dated: bool
    ) -> tuple[str, str | None, str] | None:
        rest, bulleted = _BULLET.subn("", rest)
        if irc := _IRC.fullmatch(rest):
            return irc[1], stamp, irc[2]
        if not dated and (above := self._name_above(rest)):
            self._named_above = True
            return *above, ""
        expected = dated or bool(stamp and self._timed_labels.usual)
        labelled = self._labels.split(rest, expected=expected)
        if labelled is None:
            return None
        name, beside, words = labelled
        stamp = stamp or beside
        if not self.entries and not stamp and _FRONT_MATTER.search(name):
            return None
        if not self.entries:
            self._bulleted = bool(bulleted)
            return name, stamp, words
        # A label on a line unlike those that began turns so far is part of a message.
        untimed = self.entries[-1].stamp and not (stamp or self._stamp_above)
        unlike = untimed or (bulleted and not self._bulleted)
        # Where people's messages are dated, a label that never has a date is an item in a list.
        item = untimed and len(self._senders) > 1 and name.casefold() not in self._senders
        return None if item or (unlike and not self._labels.recurs(name)) else (name, stamp, words)


def _is_chat(entry: Entry) -> bool:
    return entry.stamp is not None and not is_clock(entry.stamp)
