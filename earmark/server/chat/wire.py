"""A reply's events as a chat completion, whole or in chunks."""

import json
import time
from collections.abc import AsyncGenerator
from typing import Any, get_args

from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from earmark.errors import Unavailable
from earmark.memory.conversations import new_id
from earmark.models.chat import CutReason
from earmark.pipeline import events
from earmark.server.chat.request import Completion

Wire = dict[str, Any]


class Translator:
    def __init__(self, body: Completion) -> None:
        self._body = body
        self._head = {"id": new_id("chatcmpl"), "created": int(time.time()), "model": body.model}
        self._own: Wire = {"alert": None, "warnings": []}

    def note(self, event: events.Event) -> None:
        """Raises if the reply has failed, or could not be what was asked for."""
        match event:
            case events.Alert(kind):
                self._own["alert"] = kind
            case events.Degraded(message) if event.stands_in and self._body.needs_endpoint:
                raise Unavailable(message.partition(". The built-in")[0])
            case events.Degraded(message):
                self._own["warnings"].append(message)
            case events.ReplyEnded(outcome="failed", error=error):
                raise Unavailable(f"The reply failed: {error}")

    def whole(self, end: events.ReplyEnded) -> Wire:
        calls = {"tool_calls": [call.wire() for call in end.calls.values()]} if end.calls else {}
        content = end.text if end.text or not calls else None
        choice = {"index": 0, "message": {"role": "assistant", "content": content, **calls}}
        return self._head | {
            "object": "chat.completion",
            "choices": [choice | {"finish_reason": _finish_reason(end)}],
            "usage": _usage(end),
            "earmark": self._own,
        }

    async def chunks(
        self, first: events.Event, rest: AsyncGenerator[events.Event]
    ) -> AsyncGenerator[str]:
        yield self._chunk({"role": "assistant", "content": ""})
        event = first
        try:
            while not isinstance(event, events.ReplyEnded):
                if isinstance(event, events.ReplyText):
                    yield self._chunk({"content": event.text})
                self.note(event := await anext(rest))
        except Unavailable as error:
            yield _sent({"error": {"message": str(error), "type": "server_error"}})
            return
        for index, call in enumerate(event.calls.values()):
            yield self._chunk({"tool_calls": [{"index": index, **call.wire()}]})
        yield self._chunk({}, _finish_reason(event), earmark=self._own)
        if self._body.stream_options and self._body.stream_options.include_usage:
            yield self._chunk({}, choices=[], usage=_usage(event))
        yield "data: [DONE]\n\n"

    def _chunk(self, delta: Wire, finish_reason: str | None = None, **more: object) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return _sent(self._head | {"object": "chat.completion.chunk", "choices": [choice], **more})


class EventStream(StreamingResponse):
    """Closes its source even if the client leaves before the first chunk."""

    def __init__(self, chunks: AsyncGenerator[str], source: AsyncGenerator[events.Event]) -> None:
        super().__init__(chunks, media_type="text/event-stream")
        self._source = source

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            await self._source.aclose()


def _sent(data: Wire) -> str:
    return f"data: {json.dumps(data)}\n\n"


def _finish_reason(end: events.ReplyEnded) -> str:
    if end.outcome in get_args(CutReason):
        return "content_filter" if end.outcome == "content_filter" else "length"
    return "tool_calls" if end.calls else "stop"


def _usage(end: events.ReplyEnded) -> Wire:
    read, written = end.tokens_read, end.tokens_written
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
