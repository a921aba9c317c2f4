"""The protocol's session object, and the pipeline's options that it stands for.

Fields that Earmark has no use for are accepted and dropped: stock clients send many.
"""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field

from earmark.errors import InvalidInput
from earmark.memory.requests import checked
from earmark.memory.types import Name, Speed
from earmark.models.chat import Tool
from earmark.pipeline.audio_buffer import MAX_PRE_ROLL_MS
from earmark.pipeline.formats import AudioFormat, Encoding
from earmark.pipeline.options import Options, ReplyOptions
from earmark.pipeline.turn_machine import TurnRules
from earmark.server.limits import MAX_INSTRUCTIONS
from earmark.server.realtime import beta

_ENCODINGS: dict[str, Encoding] = {"audio/pcm": "pcm", "audio/pcmu": "pcmu", "audio/pcma": "pcma"}
_TELEPHONE_RATE = 8000
_MAX_TOOLS = 128

Modalities = Annotated[list[Literal["text", "audio"]], Field(min_length=1)]
MaxTokens = Annotated[int, Field(ge=1)] | Literal["inf"]


def _voice_name(voice: object) -> object:
    """One of OpenAI's custom voices is an object."""
    return voice.get("id") if isinstance(voice, dict) else voice


VoiceName = Annotated[Name | None, BeforeValidator(_voice_name)]


class Format(BaseModel):
    type: Literal["audio/pcm", "audio/pcmu", "audio/pcma"] = "audio/pcm"
    rate: int = Field(default=24_000, ge=8000, le=48_000)

    def audio_format(self) -> AudioFormat:
        encoding = _ENCODINGS[self.type]
        return AudioFormat(encoding, self.rate if encoding == "pcm" else _TELEPHONE_RATE)


class TurnDetection(BaseModel):
    type: Literal["server_vad", "semantic_vad"] = "server_vad"
    threshold: float = Field(default=0.5, ge=0, le=1)
    prefix_padding_ms: int = Field(default=300, ge=0, le=MAX_PRE_ROLL_MS)
    silence_duration_ms: int = Field(default=500, ge=0, le=30_000)
    eagerness: Literal["low", "medium", "high", "auto"] = "auto"
    create_response: bool = True
    interrupt_response: bool = True
    idle_timeout_ms: int | None = Field(default=None, ge=1000, le=600_000)

    def rules(self) -> TurnRules:
        return TurnRules(self.silence_duration_ms, self.prefix_padding_ms, self.threshold)


class Input(BaseModel):
    format: Format = Format()
    turn_detection: TurnDetection | None = TurnDetection()


class Output(BaseModel):
    format: Format = Format()
    speed: Speed = 1.0
    voice: VoiceName = None


class AudioSettings(BaseModel):
    input: Input = Input()
    output: Output = Output()


class Extension(BaseModel):
    events: bool = False


class Function(BaseModel):
    """A tool of any other type, such as `mcp`, is accepted and never offered to the model."""

    type: str = "function"
    name: Name | None = None
    description: str | None = None
    parameters: dict[str, Any] | None = None


class Session(BaseModel):
    type: Literal["realtime", "transcription"] = "realtime"
    model: str = "earmark"
    instructions: str = Field(max_length=MAX_INSTRUCTIONS)
    output_modalities: Modalities = ["audio"]
    max_output_tokens: MaxTokens = "inf"
    tools: list[Function] = Field(default=[], max_length=_MAX_TOOLS)
    tool_choice: Literal["auto", "none", "required"] | Function = "auto"
    audio: AudioSettings = AudioSettings()
    earmark: Extension = Extension()

    def updated(self, changes: dict[str, Any], can_speak: bool) -> "Session":
        try:
            session = checked(
                Session, _merged(self.model_dump(), _merged(beta.translated(changes), changes))
            )
        except InvalidInput as error:
            raise InvalidInput(f"session.{error}") from error
        session._functions()
        spoken = can_speak and "audio" in session.output_modalities
        return session.model_copy(update={"output_modalities": ["audio" if spoken else "text"]})

    def wire(self, session_id: str) -> dict[str, Any]:
        return {"object": "realtime.session", "id": session_id, **self.model_dump()}

    def options(self) -> Options:
        detection, output = self.audio.input.turn_detection, self.audio.output
        tools, choice = self._functions()
        reply = ReplyOptions(
            instructions=self.instructions,
            spoken="audio" in self.output_modalities,
            format=output.format.audio_format(),
            speed=output.speed,
            voice=output.voice,
            max_tokens=None if self.max_output_tokens == "inf" else self.max_output_tokens,
            tools=tools,
            tool_choice=choice,
        )
        return Options(
            reply=reply,
            input=self.audio.input.format.audio_format(),
            rules=detection.rules() if detection else TurnRules(silence_ms=None),
            eagerness=detection.eagerness
            if detection and detection.type == "semantic_vad"
            else None,
            auto_reply=bool(detection and detection.create_response and self.type == "realtime"),
            interruptible=bool(detection and detection.interrupt_response),
            partials=self.earmark.events,
            idle_timeout_ms=detection.idle_timeout_ms if detection else None,
        )

    def _functions(self) -> tuple[list[Tool], str | Tool]:
        declared = [tool for tool in self.tools if tool.type == "function"]
        tools = [Tool(t.name, t.description, t.parameters) for t in declared if t.name]
        if len({tool.name for tool in tools}) < len(declared):
            raise InvalidInput("session.tools: each function needs a name of its own")
        choice = self.tool_choice
        if isinstance(choice, str):
            return tools, choice
        if choice.type != "function" or not tools:
            return tools, "auto"
        if choice.name not in {tool.name for tool in tools}:
            raise InvalidInput("session.tool_choice: names no function in tools")
        return tools, Tool(choice.name or "")


def _merged(current: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Null leaves a field as it is, except that it switches turn detection or the time-out off."""
    merged = dict(current)
    for name, value in changes.items():
        if isinstance(value, dict):
            present = current.get(name)
            merged[name] = _merged(present if isinstance(present, dict) else {}, value)
        elif value is not None or name in ("turn_detection", "idle_timeout_ms"):
            merged[name] = value
    return merged
