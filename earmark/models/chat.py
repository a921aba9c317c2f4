"""What a chat model is asked, and what it gives: text, function calls and speech."""

from collections.abc import AsyncGenerator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from earmark.errors import Unavailable

Message = dict[str, Any]
CutReason = Literal["max_output_tokens", "content_filter"]


class ModelFailure(Unavailable):
    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail
        """The provider's own words. They can quote the prompt, so they stay out of the log."""
        self.status: int | None = None
        self.retry_after_s: float | None = None


class CutShort(Unavailable):
    """What came before it stands, but the reply is not whole."""

    def __init__(self, model: str, reason: CutReason) -> None:
        limit = "its content filter" if reason == "content_filter" else "the limit on its length"
        super().__init__(f"The language model {model} was stopped by {limit}")
        self.reason = reason


def in_full(error: Exception) -> str:
    """For the operator, or for the caller whose prompt it was."""
    detail = error.detail if isinstance(error, ModelFailure) else ""
    return f"{error} (it said: {detail})" if detail else str(error)


@dataclass(frozen=True)
class Tool:
    name: str
    description: str | None = None
    parameters: dict[str, Any] | None = None


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    arguments: str

    def wire(self) -> dict[str, Any]:
        function = {"name": self.name, "arguments": self.arguments}
        return {"id": self.id, "type": "function", "function": function}


@dataclass(frozen=True)
class Speech:
    """The model's own voice, as mono 16-bit PCM."""

    pcm: bytes
    rate: int


@dataclass(frozen=True)
class ChatRequest:
    messages: Sequence[Message]
    max_tokens: int | None = None
    tools: Sequence[Tool] = ()
    tool_choice: str | Tool = "auto"
    """auto, none, required, or the one to call."""
    spoken: bool = False
    """Ask for speech too, if the model has a voice."""
    temperature: float | None = None
    tools_optional: bool = False
    """Leave them out if the model takes none."""
    conversation: str = ""
    """Calls belong to the requests that share it."""
    stable_through: str = ""
    """The prompt rarely changes up to the end of this text, so that much is worth caching."""
    extra: Mapping[str, Any] = field(default_factory=dict)
    """More fields of OpenAI's request, which a client sent."""


class ChatModel(Protocol):
    @property
    def name(self) -> str: ...

    def stream(self, request: ChatRequest) -> AsyncGenerator[str | Speech | ToolCall]:
        """The reply as it is made, with its calls last. Raises Unavailable, naming the cause."""
