"""WebVTT, SRT and SubStation Alpha. pysubs2 finds the cues, and this module who speaks in them."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

import pysubs2

from earmark.clients.transcripts import placeholders
from earmark.clients.transcripts.entry import Entry, Notes
from earmark.clients.transcripts.labels import Labels, bracketed, spelled
from earmark.clients.transcripts.times import since_start
from earmark.errors import InvalidInput

_TIME = r"(?:(\d+):)?(\d\d?):(\d\d?)(?:[.,:](\d+))?"
_ARROW = r"[ \t]*(?:-+>|[–—]>|→)[ \t]*"
# In brackets, and with the words beside it, is how Whisper prints a cue.
_TIMING = re.compile(rf"^[ \t]*\[?{_TIME}{_ARROW}{_TIME}(?:\](.*)|.*)$", re.MULTILINE)
_SUBSTATION = re.compile(r"\s*\[Script Info\]")
_COMMENT = re.compile(r"\n\n(?:NOTE|STYLE|REGION|WEBVTT)\b(?:.|\n(?!\n|.*-->))*")
_NEXT_CUES_NAME = re.compile(r"\n\n.+\n\Z|\n\d+\n\Z|(?<=\S)\n\n\d+\n\n\Z")
# pysubs2 takes any two times on a line for a timing, and anything in braces for a style.
_MISREAD = re.compile(r"(?<=\d):(?=\d)|\{(?!\\)")

_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>", re.IGNORECASE)
_MARKUP = re.compile(r"</?[a-z][^<>]*>|<\d[\d:.&#;]+>", re.IGNORECASE)
_NEW_VOICE = re.compile(r"^(?:>>+|[-–—](?![\d-]))\s*")
_NO_NAME = re.compile(r"^[-–—\[(♪a-z]|[:：]|[.,…。，！？]$")
_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]*$")

_Line = tuple[str | None, str]
"""The name in its voice tag, and its words."""


def is_captions(text: str) -> bool:
    return bool(_SUBSTATION.match(text) or _TIMING.search(text))


def read_captions(text: str, notes: Notes) -> list[Entry]:
    cues = list(_unrolled(_with_names_above(_cues(text, notes))))
    labels = Labels(_NEW_VOICE.sub("", lines[0][1]) for _, lines in cues)
    entries = [entry for cue, lines in cues for entry in _entries(cue, lines, labels)]
    if not any(voice for _, lines in cues for voice, _ in lines):
        _carry_names(entries, notes)
    for entry in entries:
        if placeholders.is_sound(entry.text) or placeholders.is_notice(entry.text):
            notes.skip(
                placeholders.SOUND if placeholders.is_sound(entry.text) else placeholders.NOTICE
            )
            entry.text = ""
    return [entry for entry in entries if entry.text]


def _cues(text: str, notes: Notes) -> list[pysubs2.SSAEvent]:
    kind, text = ("ass", text) if _SUBSTATION.match(text) else ("srt", _as_srt(text, notes))
    try:
        cues = pysubs2.SSAFile.from_string(text, kind, keep_html_tags=True)
    except (pysubs2.Pysubs2Error, ValueError, LookupError) as error:
        raise InvalidInput(f"the captions cannot be read: {error}") from error
    return [cue for cue in cues if not (cue.is_comment or cue.is_drawing)]


def _as_srt(text: str, notes: Notes) -> str:
    """pysubs2 knows one spelling of a timing, and reads WebVTT's names and comments as speech."""
    text = "\n".join(line.strip() for line in text.split("\n"))
    if not re.search(r"\S\n\S", text):  # Saved with every line break doubled.
        text = text.replace("\n\n", "\n")
    text = _COMMENT.sub("", re.sub(r"\n{3,}", "\n\n", text))
    above, *parts = _TIMING.split(text)
    title = re.sub(r"(?m)^\s*(WEBVTT.*|(Kind|Language):.*|X-TIME.*)|.*\n\Z", "", above)
    notes.skip("line above the first turn", len(re.findall(r"(?m)^.*[^\W\d]", title)))
    srt = []
    for start in range(0, len(parts), 10):
        *times, beside, body = parts[start : start + 10]
        if start + 10 < len(parts):
            body = _NEXT_CUES_NAME.sub("", body)
        words = _MISREAD.sub(lambda found: f"&#{ord(found[0])};", f"{beside or ''}{body}")
        # The last number is the next cue's, which pysubs2 drops.
        srt.append(f"{_spelled(*times[:4])} --> {_spelled(*times[4:])}\n{words.strip()}\n\n0\n")
    return "".join(srt)


def _spelled(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> str:
    return f"{hours or 0}:{minutes}:{seconds},{(fraction or '0')[:3]}"


def _with_names_above(cues: list[pysubs2.SSAEvent]) -> list[pysubs2.SSAEvent]:
    """Teams' documents give the first line of every cue to the speaker's name."""
    parts = [cue.plaintext.partition("\n") for cue in cues]
    names, labels = {name for name, _, _ in parts}, Labels([])
    named = all(labels.is_name(name) and not _NO_NAME.search(name) for name in names)
    # One who speaks again shows that these are names, and not short lines.
    if named and len(names) < len(parts) and all(words for _, _, words in parts):
        for cue, (name, _, words) in zip(cues, parts, strict=True):
            cue.name, cue.plaintext = cue.name or spelled(name), words
    return cues


def _unrolled(cues: list[pysubs2.SSAEvent]) -> Iterator[tuple[pysubs2.SSAEvent, list[_Line]]]:
    """Rolling captions show each line again above the next."""
    last, ended = None, 0
    for cue in cues:
        lines = list(_lines(cue))
        at_once = cue.start <= ended + 50
        rolled = at_once and lines and lines[0] == last and not _SENTENCE_END.search(lines[0][1])
        last, ended = lines[-1] if lines else last, cue.end
        if lines := lines[1:] if rolled else lines:
            yield cue, lines


def _lines(cue: pysubs2.SSAEvent) -> Iterator[_Line]:
    voice = cue.name or None
    # Two voices can share a line.
    for line in re.split(r"\n|(?=<[vV][ .])|(?<= )(?=>>|&gt;&gt;)", cue.plaintext):
        if tagged := _VOICE.search(line):
            voice = spelled(html.unescape(tagged[1]))
        if words := html.unescape(_MARKUP.sub("", line)).strip():
            yield voice, words


def _entries(cue: pysubs2.SSAEvent, lines: list[_Line], labels: Labels) -> list[Entry]:
    """One for each voice in a cue."""
    entries: list[Entry] = []
    for voice, line in lines:
        words, dashed = _NEW_VOICE.subn("", line)
        name, words = (voice, words) if voice else _named(words, labels, first=not entries)
        if entries and not dashed and name in (None, entries[-1].speaker):
            if not placeholders.is_sound(words):
                before = "" if placeholders.is_sound(entries[-1].text) else entries[-1].text
                entries[-1].text = f"{before} {words}".strip()
            continue
        seconds = cue.start / 1000, cue.end / 1000
        stamp = since_start(seconds[0])
        entries.append(
            Entry(words, name, stamp=stamp, segment=True, seconds=seconds, new_voice=bool(dashed))
        )
    return entries


def _named(words: str, labels: Labels, *, first: bool) -> tuple[str | None, str]:
    if named := bracketed(words):
        return named
    labelled = labels.split(words, expected=first and labels.usual)
    return (labelled[0], labelled[2]) if labelled else (None, words)


def _carry_names(entries: list[Entry], notes: Notes) -> None:
    """Subtitles name a speaker only at a change. Meeting programs name everyone whom they know."""
    names = [entry.speaker for entry in entries if entry.speaker]
    if 2 * len(names) > len(entries) or any(a == b for a, b in pairwise(names)):
        return
    carried = 0
    for before, entry in pairwise(entries):
        if before.speaker and not (entry.speaker or entry.new_voice):
            entry.speaker = before.speaker
            carried += bool(_SENTENCE_END.search(before.text))
    if carried:
        notes.warnings.append(
            "The captions name a speaker only now and then, so each cue with no name went to "
            "the speaker before it."
        )
