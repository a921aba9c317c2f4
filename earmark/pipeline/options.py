"""What a client can choose for its conversation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from earmark.memory.types import Eagerness
from earmark.models.chat import Tool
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
    metadata: Mapping[str, str] | None = None
    tools: Sequence[Tool] = ()
    tool_choice: str | Tool = "auto"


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
