"""Chat logs in JSON or JSON Lines, under the field names that chat programs and models use."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from earmark.clients.transcripts import placeholders
from earmark.clients.transcripts.entry import Entry, Notes, Stamp
from earmark.clients.transcripts.json_values import Fields
from earmark.clients.transcripts.times import since_start
from earmark.errors import InvalidInput

# Field names, the most telling first.
_TEXT = "text content message body utterance value msg parts transcript"
_NAMED = "speaker speakername speakerlabel speakerid"
_SPEAKER = (
    f"forwardedfrom {_NAMED} name sendername sender from author userprofile username user "
    "participant who"
)
_TIME = (
    "at timestamp datetime createdat createtime created sentat saidat timestampms ts date time "
    "dateunixtime"
)
_SESSION = "session sessionid conversationid threadid chatid"
_LISTS = (
    "turns messages chatmessages conversation conversations sessions segments utterances "
    "transcript transcription chunks dialogue history chats items list"
)
_NAMES = "name realname displayname nickname username role"

_SPOKEN_CONTENT = (None, "text", "multimodal_text")
_NOT_SPEECH = ("tool", "function", "thinking", "reasoning")
_STYLES = (
    "plain",
    "bold",
    "italic",
    "underline",
    "link",
    "text_link",
    "mention",
    "email",
    "phone",
    "hashtag",
    "code",
    "pre",
    "spoiler",
    "strikethrough",
    "blockquote",
    "mention_name",
    "custom_emoji",
    "cashtag",
    "bot_command",
    "bank_card",
)
_EVENTS = ("join", "leave", "topic", "purpose", "pinned")
# No segment lasts this many seconds, so its times are in milliseconds.
_MAX_SEGMENT_S = 120
_MAX_MILLISECONDS = 1e8


def read_chat_log(documents: Iterable[tuple[str, Any]], notes: Notes) -> list[Entry]:
    walk = _Walk(notes)
    for where, value in documents:
        walk.visit(value, where, _Place())
    spans = [entry.seconds for entry in walk.entries if entry.seconds]
    lengths = sorted(end - start for start, end in spans)
    unit = 1000 if lengths and lengths[len(lengths) // 2] > _MAX_SEGMENT_S else 1
    for entry in walk.entries:
        if entry.seconds:
            entry.seconds = entry.seconds[0] / unit, entry.seconds[1] / unit
            entry.stamp = entry.stamp or since_start(entry.seconds[0])
    return walk.entries


@dataclass(frozen=True)
class _Place:
    """What the objects around a message say about it."""

    heading: Stamp | None = None
    session: str | None = None
    part: int = 0


@dataclass
class _Walk:
    notes: Notes
    entries: list[Entry] = field(default_factory=list)
    parts: int = 0

    def visit(self, value: Any, where: str, place: _Place) -> None:
        if isinstance(value, list):
            for number, item in enumerate(value, 1):
                self.visit(item, f"item {number} of {where}", place)
        elif not isinstance(value, Fields):
            if value is not None:
                raise InvalidInput(f'{where}: a message must be an object such as {{"text": "Hi"}}')
        elif "earmarkexport" in value:
            raise InvalidInput("this is an Earmark export: use `earmark import`")
        elif (inside := _messages(value, self.notes)) is not None:
            self.parts += 1
            heading, session = _stamp(value, where) or place.heading, _name(value.first(_SESSION))
            self.visit(inside, where, _Place(heading, session or place.session, self.parts))
        elif isinstance(value.get("message"), Fields) and _is_message(value["message"]):
            self.visit(
                Fields([*value.items(), ("message", None), *value["message"].items()]),
                where,
                place,
            )
        elif _is_message(value):
            entry = _entry(value, where, place)
            if reason := _unspoken(value, entry):
                self.notes.skip(reason)
            else:
                self.entries.append(entry)
        elif value.first(_SPEAKER) and not value.first("title") and _has_prose(value):
            raise InvalidInput(
                f"{where}: no field holds the words. Name it text, content or message "
                f"(found: {', '.join(value)[:200]})."
            )
        elif value.first(_SPEAKER):
            self.notes.skip("message with no text")


def _unspoken(message: Fields, entry: Entry) -> str | None:
    """Why this is nobody's words, if it is not."""
    content, about = message.get("content"), message.get("metadata")
    kind = content.get("contenttype") if isinstance(content, Fields) else None
    hidden = isinstance(about, Fields) and about.get("isvisuallyhiddenfromconversation")
    # ChatGPT addresses a call to the tool, and what the user sees to "all".
    to_tool = entry.role == "assistant" and message.get("recipient") not in (None, "all", "user")
    event = f"{message.get('type')} {message.get('subtype')}".lower()
    calls = message.get("toolcalls") and not entry.text
    if kind not in _SPOKEN_CONTENT or hidden or to_tool or calls or _is_machinery(message):
        return placeholders.TOOL
    if event.startswith("service ") or any(word in event for word in _EVENTS):
        return placeholders.NOTICE
    if entry.segment and placeholders.is_sound(entry.text):
        return placeholders.SOUND
    return placeholders.NOTICE if entry.segment and placeholders.is_notice(entry.text) else None


def _is_machinery(value: Fields) -> bool:
    return value.get("thought") is True or any(k in str(value.get("type")) for k in _NOT_SPEECH)


def _is_message(value: Fields) -> bool:
    return any(key in value for key in _TEXT.split())


def _has_prose(value: Fields) -> bool:
    """Unlike an event (someone joined, a call began), which is passed over."""
    others = (item for key, item in value.items() if key not in f"{_SPEAKER} {_TIME}".split())
    return any(isinstance(item, str) and len(item.split()) > 3 for item in others)


def _messages(value: Fields, notes: Notes) -> Any:
    """What a conversation, or a wrapper around conversations, holds. None for a message."""
    if isinstance(value.get("mapping"), Fields):
        return _branch(value, notes)
    listed = next(
        (value[key] for key in _LISTS.split() if isinstance(value.get(key), list | Fields)), None
    )
    if listed is not None or _is_message(value):
        return listed
    nested = [item for item in value.values() if isinstance(item, Fields) or _holds_objects(item)]
    return nested if nested and not value.first(_NAMED) else None


def _holds_objects(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(item, Fields) for item in value)


def _branch(conversation: Fields, notes: Notes) -> list[Any]:
    """ChatGPT keeps every edit as a tree. The branch that was on the screen is the conversation."""
    nodes = [node for node in conversation["mapping"].values() if isinstance(node, Fields)]
    by_id = {str(node.get("id")): node for node in nodes}
    branch, node = [], by_id.pop(str(conversation.get("currentnode")), None)
    while node:
        branch.append(node)
        node = by_id.pop(str(node.get("parent")), None)
    left = sum(bool(node.get("message")) for node in by_id.values()) if branch else 0
    notes.skip("message that was edited or regenerated", left)
    return [node.get("message") for node in branch[::-1] or nodes]


def _entry(message: Fields, where: str, place: _Place) -> Entry:
    # Words forwarded from an account that has no name are still not the sender's.
    nameless = message.get("forwardedfrom", "") is None and "fromid" in message
    author = None if nameless else message.first(_SPEAKER)
    role = message.get("role") or (author.get("role") if isinstance(author, Fields) else None)
    speaker, kind = _name(author), _name(message.get("type"))
    if isinstance(message.get("speaker"), int):
        speaker = f"Speaker {message['speaker']}"
    seconds = _seconds(message)
    return Entry(
        text=_words(message.first(_TEXT)).strip(),
        speaker=speaker,
        role=_name(role) or (kind if kind in ("human", "ai", "assistant", "system") else None),
        stamp=_stamp(message, where),
        heading=place.heading,
        session=_name(message.first(_SESSION)) or place.session,
        part=place.part,
        segment=seconds is not None,
        seconds=seconds,
    )


def _seconds(segment: Fields) -> tuple[float, float] | None:
    """When it begins and ends, under the names that speech recognisers use."""
    span = segment.first("offsets timestamp")
    if isinstance(span, Fields | list):
        given = list(span.values()) if isinstance(span, Fields) else span
    else:
        given = [segment.first("start starttime"), segment.first("end endtime duration")]
    try:
        start, end = (float(given[0] if number is None else number) for number in given)
    except (TypeError, ValueError):
        return None  # A message, which has no such times.
    end += start if "duration" in segment and not segment.first("end endtime") else 0
    return (start, end) if 0 <= start <= end < _MAX_MILLISECONDS else None


def _words(content: Any) -> str:
    """Text comes as a string, or in parts among images and tool calls."""
    if isinstance(content, list):
        # Telegram cuts a message at each link or change of style, spaces included.
        styled = any(isinstance(p, Fields) and p.get("type") in _STYLES for p in content)
        return ("" if styled else " ").join(map(_words, content))
    if isinstance(content, Fields):
        return "" if _is_machinery(content) else _words(content.first(_TEXT))
    return "" if content is None else str(content)


def _name(value: Any) -> str | None:
    if isinstance(value, Fields):
        value = value.first(_NAMES)
    return str(value).strip() or None if isinstance(value, str | int) else None


def _stamp(value: Fields, where: str) -> Stamp | None:
    when = value.first(_TIME)
    if isinstance(when, list):  # A segment's start and end.
        return None
    if when is not None and when == value.get("date") and ":" in str(value.get("time")):
        when = f"{when} {value['time']}"
    return Stamp(str(when).strip(), where) if when and str(when).strip() else None
