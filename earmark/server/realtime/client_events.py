"""The events that a client sends."""

import base64
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Discriminator, Field, Tag

from earmark.errors import InvalidInput
from earmark.memory.requests import checked
from earmark.memory.types import Name


def _from_base64(value: object) -> bytes:
    if not isinstance(value, str):
        raise ValueError("must be a base64 string")
    try:
        return base64.b64decode(value, validate=True)
    except ValueError as error:
        raise ValueError("is not valid base64") from error


Base64 = Annotated[bytes, BeforeValidator(_from_base64)]
# May be empty or very long, unlike a turn. The working context keeps as much as it has room for.
_Payload = Annotated[str, Field(min_length=0), AfterValidator(lambda text: text.replace("\0", ""))]


class Content(BaseModel):
    type: Literal[
        "input_text", "output_text", "text", "input_audio", "output_audio", "audio", "input_image"
    ]
    text: str | None = None
    transcript: str | None = None


class Message(BaseModel):
    type: Literal["message"] = "message"
    id: Name | None = None
    role: Literal["user", "assistant", "system"]
    content: list[Content]

    @property
    def pictures(self) -> bool:
        """Clients send them whenever a camera is on."""
        return any(part.type == "input_image" for part in self.content)

    def text(self) -> str:
        text = "\n".join(part.text or part.transcript or "" for part in self.content).strip()
        if not text and not self.pictures:
            raise InvalidInput("The item holds no text. Send audio with input_audio_buffer.append.")
        return text


class FunctionCall(BaseModel):
    """A call from an earlier connection, replayed as history."""

    type: Literal["function_call"]
    id: Name | None = None
    call_id: Name
    name: Name
    arguments: _Payload


class FunctionOutput(BaseModel):
    type: Literal["function_call_output"]
    id: Name | None = None
    call_id: Name
    output: _Payload


def _item_type(item: object) -> str:
    return str(item.get("type") or "message") if isinstance(item, dict) else "message"


class SessionUpdate(BaseModel):
    session: dict[str, Any]


class Append(BaseModel):
    audio: Base64


class Commit(BaseModel):
    pass


class Clear(BaseModel):
    pass


class ItemCreate(BaseModel):
    item: Annotated[
        Annotated[Message, Tag("message")]
        | Annotated[FunctionCall, Tag("function_call")]
        | Annotated[FunctionOutput, Tag("function_call_output")],
        Discriminator(_item_type),
    ]
    previous_item_id: Name | None = None


class ItemReference(BaseModel):
    type: Literal["item_reference"]
    id: Name


class OutputClear(BaseModel):
    pass


class ItemDelete(BaseModel):
    item_id: Name


class ItemRetrieve(BaseModel):
    item_id: Name


class ItemTruncate(BaseModel):
    item_id: Name
    audio_end_ms: int = Field(ge=0, lt=2**31)


_Input = Annotated[
    Annotated[Message, Tag("message")] | Annotated[ItemReference, Tag("item_reference")],
    Discriminator(_item_type),
]


class ResponseParameters(BaseModel, extra="allow"):
    """The extra fields override those of the session, for this response."""

    conversation: str | None = None
    input: list[_Input] | None = None
    metadata: dict[str, str] | None = None


class ResponseCreate(BaseModel):
    response: ResponseParameters | None = None


class ResponseCancel(BaseModel):
    response_id: str | None = None


_EVENTS: dict[str, type[BaseModel]] = {
    "session.update": SessionUpdate,
    "input_audio_buffer.append": Append,
    "input_audio_buffer.commit": Commit,
    "input_audio_buffer.clear": Clear,
    "output_audio_buffer.clear": OutputClear,
    "conversation.item.create": ItemCreate,
    "conversation.item.delete": ItemDelete,
    "conversation.item.retrieve": ItemRetrieve,
    "conversation.item.truncate": ItemTruncate,
    "response.create": ResponseCreate,
    "response.cancel": ResponseCancel,
}


def parse(event: dict[str, Any]) -> BaseModel:
    kind = event.get("type")
    if not isinstance(kind, str) or kind not in _EVENTS:
        raise InvalidInput(f"type: {kind!r:.80} is not one of {', '.join(_EVENTS)}")
    return checked(_EVENTS[kind], event)
