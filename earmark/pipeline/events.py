"""What a conversation reports. The server puts these on the wire."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from earmark.memory.context import count_tokens
from earmark.memory.types import Recall, Turn
from earmark.models.chat import CutReason, ToolCall
from earmark.pipeline.options import ReplyOptions
from earmark.pipeline.turn_machine import Phase
from earmark.results import AlertKind


@dataclass(frozen=True)
class SpeechStarted:
    item: str
    at_ms: int


@dataclass(frozen=True)
class SpeechStopped:
    item: str
    at_ms: int


@dataclass(frozen=True)
class PhaseChanged:
    phase: Phase


@dataclass(frozen=True)
class Partial:
    item: str
    text: str


@dataclass(frozen=True)
class TurnCommitted:
    """The turn is stored. Only the user's turns have a recall."""

    turn: Turn
    recall: Recall | None
    spoken: bool


@dataclass(frozen=True)
class NothingHeard:
    """Audio that the client committed held no words, so nothing is stored."""

    item: str


@dataclass(frozen=True)
class ReplyStarted:
    id: str
    item: str
    options: ReplyOptions


@dataclass(frozen=True)
class ReplyText:
    text: str


@dataclass(frozen=True)
class ReplyAudio:
    audio: bytes


Outcome = Literal["completed", "client_cancelled", "turn_detected", "failed", CutReason]


@dataclass(frozen=True)
class ReplyEnded:
    text: str
    outcome: Outcome
    error: str | None = None
    calls: Mapping[str, ToolCall] = field(default_factory=dict)
    """The client's functions that the model called, by item."""
    tokens_read: int = 0
    """An estimate."""

    @property
    def tokens_written(self) -> int:
        return count_tokens(" ".join([self.text, *(c.arguments for c in self.calls.values())]))


@dataclass(frozen=True)
class Alert:
    kind: AlertKind
    item: str


@dataclass(frozen=True)
class WentIdle:
    item: str
    start_ms: int
    end_ms: int


@dataclass(frozen=True)
class Degraded:
    """Something failed, and the conversation goes on without it."""

    message: str
    stands_in: bool = False
    """The model has failed, so the reply is not its own."""


ReplyEvent = ReplyStarted | ReplyText | ReplyAudio | ReplyEnded
Event = (
    SpeechStarted
    | SpeechStopped
    | PhaseChanged
    | Partial
    | TurnCommitted
    | NothingHeard
    | Degraded
    | Alert
    | WentIdle
    | ReplyEvent
)
Emit = Callable[[Event], Awaitable[None]]
