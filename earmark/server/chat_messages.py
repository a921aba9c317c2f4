"""Messages in the chat-completions shape, which is how other people's clients send history."""

from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel

from earmark.memory.requests import checked
from earmark.memory.types import NewTurn

# Pipecat's memory service can put what it recalled into the history as the user's own words.
_RECALLED = "Based on previous conversations, I recall:"


class Part(BaseModel, extra="allow"):
    text: str | None = None


class ChatMessage(BaseModel):
    role: str = "user"
    content: str | Part | list[Part] | None = None
    name: str | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, str | None):
            return (self.content or "").strip()
        parts = self.content if isinstance(self.content, list) else [self.content]
        return "\n".join(part.text for part in parts if part.text).strip()


def spoken(messages: Iterable[ChatMessage], **fields: Any) -> list[NewTurn]:
    """The turns among them. Instructions, tool traffic and pictures are left out."""
    return [
        checked(NewTurn, {"text": m.text, "role": m.role, "speaker": _speaker(m), **fields})
        for m in messages
        if m.role in ("user", "assistant") and m.text and not m.text.startswith(_RECALLED)
    ]


def _speaker(message: ChatMessage) -> str | None:
    return message.name or None if message.role == "user" else None
