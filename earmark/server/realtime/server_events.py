"""A conversation's events in the words of the protocol."""

import base64
from collections import OrderedDict
from collections.abc import Callable, Generator, Iterator
from typing import Any, get_args

from earmark.errors import NotFound
from earmark.memory.types import Turn
from earmark.models.chat import CutReason, ToolCall
from earmark.pipeline import events

Wire = dict[str, Any]

ROOT = "root"
_BUFFER = "input_audio_buffer"
_TRANSCRIPTION = "conversation.item.input_audio_transcription"
_ITEMS_KEPT = 1000


def message(item: str, role: str, content: list[Wire], status: str = "completed") -> Wire:
    kind = {"object": "realtime.item", "type": "message"}
    return {"id": item, **kind, "role": role, "status": status, "content": content}


def text_content(role: str, text: str, spoken: bool = False) -> list[Wire]:
    side = "output" if role == "assistant" else "input"
    if spoken:
        return [{"type": f"{side}_audio", "transcript": text}]
    return [{"type": f"{side}_text", "text": text}]


class Translator:
    """Remembers what the protocol repeats: the order of items, and the response in progress."""

    def __init__(self, session: str) -> None:
        self._session = session
        self._spoken: OrderedDict[str, bool] = OrderedDict()
        self._inserting_after: str | None = None
        self._response: _Response | None = None

    def translate(self, event: events.Event) -> Iterator[Wire]:
        match event:
            case events.SpeechStarted(item, at_ms):
                yield {
                    "type": f"{_BUFFER}.speech_started",
                    "item_id": item,
                    "audio_start_ms": at_ms,
                }
            case events.SpeechStopped(item, at_ms):
                yield {"type": f"{_BUFFER}.speech_stopped", "item_id": item, "audio_end_ms": at_ms}
            case events.PhaseChanged(phase):
                yield {"type": "earmark.phase", "phase": phase}
            case events.Partial(item, text):
                yield {"type": "earmark.partial", "item_id": item, "text": text}
            case events.Degraded(text):
                yield {"type": "earmark.warning", "message": text}
            case events.Alert(kind, item):
                yield {"type": "earmark.alert", "kind": kind, "item_id": item}
            case events.WentIdle(item, start_ms, end_ms):
                span = {"audio_start_ms": start_ms, "audio_end_ms": end_ms}
                yield {"type": f"{_BUFFER}.timeout_triggered", "item_id": item, **span}
                yield from self._heard(item, "", 0)
            case events.TurnCommitted():
                yield from self._committed(event)
            case events.NothingHeard(item):
                yield from self._heard(item, "", 0)
            case events.ReplyStarted():
                self._response = _Response(event, self._session, self._append)
                yield from self._response.started()
            case _ if self._response:
                yield from self._response.translate(event)

    def place(self, after: str | None) -> bool:
        """Whether the next item goes behind this one, or with "root" first, and not at the end."""
        known = after == ROOT or after in self._spoken
        inserts = known and bool(self._spoken) and after != next(reversed(self._spoken))
        self._inserting_after = after if inserts else None
        return inserts

    @property
    def last(self) -> str:
        return next(reversed(self._spoken), "")

    def knows(self, item: str) -> bool:
        return item in self._spoken

    def added(self, item: Wire) -> Iterator[Wire]:
        previous = self._append(item["id"], spoken=False)
        if after := self._inserting_after:
            order = [id for id in self._spoken if id != item["id"]]
            for later in order[0 if after == ROOT else order.index(after) + 1 :]:
                self._spoken.move_to_end(later)
            previous, self._inserting_after = None if after == ROOT else after, None
        for stage in ("added", "done"):
            yield {"type": f"conversation.item.{stage}", "previous_item_id": previous, "item": item}

    def deleted(self, item: str) -> Wire:
        self._spoken.pop(item, None)
        return {"type": "conversation.item.deleted", "item_id": item}

    def retrieved(self, item: str, turn: Turn | None) -> Wire:
        if turn is None or item not in self._spoken:
            raise NotFound("This conversation has no such item")
        content = text_content(turn.role, turn.text, self._spoken[item])
        return {"type": "conversation.item.retrieved", "item": message(item, turn.role, content)}

    def _append(self, item: str, spoken: bool, in_conversation: bool = True) -> str | None:
        previous = next((id for id in reversed(self._spoken) if id != item), None)
        if in_conversation:
            self._spoken[item] = spoken
            if len(self._spoken) > _ITEMS_KEPT:
                self._spoken.popitem(last=False)
        return previous

    def _committed(self, event: events.TurnCommitted) -> Iterator[Wire]:
        turn = event.turn
        if event.spoken:
            yield from self._heard(turn.id, turn.text, (turn.end_s or 0) - (turn.start_s or 0))
        else:
            yield from self.added(message(turn.id, turn.role, text_content(turn.role, turn.text)))
        if event.recall:
            recall = event.recall.model_dump(mode="json")
            yield {"type": "earmark.recall", "turn": turn.model_dump(mode="json"), **recall}

    def _heard(self, item: str, text: str, seconds: float) -> Iterator[Wire]:
        after = {"previous_item_id": self._append(item, spoken=True)}
        whole = message(item, "user", text_content("user", text, spoken=True))
        part = {"item_id": item, "content_index": 0}
        usage = {"type": "duration", "seconds": round(seconds, 3)}
        yield {"type": f"{_BUFFER}.committed", "item_id": item, **after}
        # With no transcript yet: LiveKit appends the one below to whatever the item holds.
        bare = message(item, "user", [{"type": "input_audio", "transcript": None}])
        yield {"type": "conversation.item.added", "item": bare, **after}
        yield {"type": f"{_TRANSCRIPTION}.delta", **part, "delta": text}
        yield {"type": f"{_TRANSCRIPTION}.completed", **part, "transcript": text, "usage": usage}
        yield {"type": "conversation.item.done", "item": whole, **after}


class _Response:
    def __init__(
        self,
        reply: events.ReplyStarted,
        session: str,
        append: Callable[[str, bool, bool], str | None],
    ) -> None:
        self._reply = reply
        self._session = session
        self._append = append
        self._previous: str | None = None
        self._items = 0
        self._spoken = reply.options.spoken
        self._words = "response.output_audio_transcript" if self._spoken else "response.output_text"
        self._part = {
            "response_id": reply.id,
            "output_index": 0,
            "item_id": reply.item,
            "content_index": 0,
        }

    def started(self) -> Iterator[Wire]:
        yield {"type": "response.created", "response": self._object("in_progress", None, [])}
        # A response that may be only a function call has no message until it has words.
        if not self._reply.options.tools:
            yield from self._open_message()

    def translate(self, event: events.ReplyEvent) -> Iterator[Wire]:
        if not self._items and not (isinstance(event, events.ReplyEnded) and event.calls):
            yield from self._open_message()
        match event:
            case events.ReplyText(text):
                yield {"type": f"{self._words}.delta", **self._part, "delta": text}
            case events.ReplyAudio(audio):
                delta = base64.b64encode(audio).decode()
                yield {"type": "response.output_audio.delta", **self._part, "delta": delta}
            case events.ReplyEnded():
                yield from self._ended(event)

    def _open_message(self) -> Iterator[Wire]:
        yield from self._add(message(self._reply.item, "assistant", [], "in_progress"))
        yield {"type": "response.content_part.added", **self._part, "part": self._content("")}

    def _ended(self, end: events.ReplyEnded) -> Iterator[Wire]:
        output = [(yield from self._close_message(end))] if self._items else []
        for item, call in end.calls.items():
            output.append((yield from self._call(item, call)))
        details: Wire | None = None
        if end.outcome == "failed":
            details = {"type": "failed", "error": {"type": "server_error", "message": end.error}}
        elif end.outcome in get_args(CutReason):
            details = {"type": "incomplete", "reason": end.outcome}
        elif end.outcome != "completed":
            details = {"type": "cancelled", "reason": end.outcome}
        response = self._object(details["type"] if details else "completed", details, output)
        yield {"type": "response.done", "response": response | {"usage": _usage(end)}}

    def _close_message(self, end: events.ReplyEnded) -> Generator[Wire, None, Wire]:
        content = self._content(end.text)
        if self._spoken:
            yield {"type": "response.output_audio.done", **self._part}
        yield {**content, "type": f"{self._words}.done", **self._part}
        yield {"type": "response.content_part.done", **self._part, "part": content}
        status = "completed" if end.outcome == "completed" else "incomplete"
        said = text_content("assistant", end.text, self._spoken)
        item = message(self._reply.item, "assistant", said, status)
        yield from self._item("done", item)
        return item

    def _call(self, id: str, call: ToolCall) -> Generator[Wire, None, Wire]:
        kind = {"object": "realtime.item", "type": "function_call"}
        item = {"id": id, **kind, "call_id": call.id, "name": call.name}
        yield from self._add({**item, "status": "in_progress", "arguments": ""})
        part = {**self._output, "item_id": id, "call_id": call.id}
        stream = "response.function_call_arguments"
        yield {"type": f"{stream}.delta", **part, "delta": call.arguments}
        yield {"type": f"{stream}.done", **part, "name": call.name, "arguments": call.arguments}
        item |= {"status": "completed", "arguments": call.arguments}
        yield from self._item("done", item)
        return item

    @property
    def _output(self) -> Wire:
        return {"response_id": self._reply.id, "output_index": self._items - 1}

    def _add(self, item: Wire) -> Iterator[Wire]:
        self._items += 1
        self._previous = self._append(item["id"], self._spoken, self._reply.options.remembered)
        yield from self._item("added", item)

    def _item(self, stage: str, item: Wire) -> Iterator[Wire]:
        yield {"type": f"response.output_item.{stage}", **self._output, "item": item}
        if self._reply.options.remembered:
            after = {"previous_item_id": self._previous}
            yield {"type": f"conversation.item.{stage}", "item": item, **after}

    def _content(self, text: str) -> Wire:
        if self._spoken:
            return {"type": "audio", "transcript": text}
        return {"type": "text", "text": text}

    def _object(self, status: str, details: Wire | None, output: list[Wire]) -> Wire:
        options = self._reply.options
        return {
            "object": "realtime.response",
            "id": self._reply.id,
            "conversation_id": self._session if options.remembered else None,
            "status": status,
            "status_details": details,
            "output": output,
            "output_modalities": ["audio" if self._spoken else "text"],
            "max_output_tokens": options.max_tokens or "inf",
            "metadata": options.metadata,
        }


def _usage(end: events.ReplyEnded) -> Wire:
    """Estimates. Audio is heard and spoken locally, so it takes no tokens."""
    read, written = end.tokens_read, end.tokens_written
    cached = {"text_tokens": 0, "audio_tokens": 0}
    return {
        "total_tokens": read + written,
        "input_tokens": read,
        "output_tokens": written,
        "input_token_details": {
            "text_tokens": read,
            "audio_tokens": 0,
            "cached_tokens": 0,
            "cached_tokens_details": cached,
        },
        "output_token_details": {"text_tokens": written, "audio_tokens": 0},
    }
