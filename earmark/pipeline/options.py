"""What a client can choose for its conversation."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from earmark.memory.types import Eagerness, Role
from earmark.memory.working.messages import Prompt
from earmark.models.chat import Message, Tool
from earmark.pipeline.formats import AudioFormat
from earmark.pipeline.turn_machine import TurnRules


@dataclass(frozen=True)
class ReplyOptions:
    instructions: str
    spoken: bool = True
    format: AudioFormat = field(default_factory=AudioFormat)
    speed: float = 1.0
    max_tokens: int | None = None
    remembered: bool = True
    """False for a reply on the side, which joins neither the conversation nor memory."""
    prompt: str | None = None
    """What to answer, in place of the conversation's last turn."""
    exchange: Sequence[tuple[Role, str]] | None = None
    """What led up to `prompt`, in place of the conversation."""
    layout: Callable[[Prompt], list[Message]] | None = None
    """For a client that keeps the conversation itself: its messages, with memory put in."""
    voice: str | None = None
    temperature: float | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    metadata: Mapping[str, str] | None = None
    tools: Sequence[Tool] = ()
    tool_choice: str | Tool = "auto"

    @property
    def answers_a_turn(self) -> bool:
        return self.prompt is None and (self.layout is not None or self.exchange is None)


@dataclass(frozen=True)
class Options:
    reply: ReplyOptions
    input: AudioFormat = field(default_factory=AudioFormat)
    rules: TurnRules = field(default_factory=TurnRules)
    eagerness: Eagerness | Literal["auto"] | None = None
    """With one, a turn ends when it seems finished. `auto` is the user's own setting."""
    auto_reply: bool = True
    interruptible: bool = True
    partials: bool = False
    idle_timeout_ms: int | None = None
    """After so much silence, a reply comes unasked."""
