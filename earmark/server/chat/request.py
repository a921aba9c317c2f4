"""A chat-completions request, and the reply options that it stands for."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from earmark.errors import InvalidInput
from earmark.memory.types import MAX_TEXT, Name, NewTurn
from earmark.memory.working.messages import Prompt, element, looked_up
from earmark.models.chat import Message, Tool
from earmark.pipeline.options import ReplyOptions
from earmark.server.chat_messages import ChatMessage, spoken

MODEL, ASIDE = "earmark", "earmark-aside"
"""The second recalls but remembers nothing: for a front end's own prompts, such as for a title."""

_INSTRUCTING = ("system", "developer")
# They concern OpenAI's own bookkeeping.
_NOT_PASSED_ON = ("user", "store", "metadata", "safety_identifier", "prompt_cache_key")


class Function(BaseModel):
    name: Name
    description: str | None = None
    parameters: dict[str, Any] | None = None


class FunctionTool(BaseModel):
    type: Literal["function"] = "function"
    function: Function


class SentMessage(ChatMessage, extra="allow"):
    role: Literal["system", "developer", "user", "assistant", "tool"]


class StreamOptions(BaseModel):
    include_usage: bool | None = None


class Completion(BaseModel):
    """Any other field, such as `top_p`, is passed on to the endpoint."""

    model_config = ConfigDict(extra="allow")

    model: str = MODEL
    messages: list[SentMessage] = Field(min_length=1)
    session: Name | None = Field(default=None, description="By default, found from the messages.")
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    max_tokens: int | None = Field(default=None, ge=1)
    max_completion_tokens: int | None = Field(default=None, ge=1)
    temperature: float | None = Field(default=None, ge=0, le=2)
    tools: list[FunctionTool] | None = Field(default=None, max_length=128)
    tool_choice: Literal["auto", "none", "required"] | FunctionTool | None = None
    response_format: dict[str, Any] | None = None
    # Refused, since a reply would not have them.
    n: Literal[1] | None = None
    logprobs: Literal[False] | None = None
    modalities: list[Literal["text"]] | None = None
    functions: None = None

    @property
    def needs_endpoint(self) -> str | None:
        """The field that neither the built-in responder nor the embedded model can honour."""
        if (self.response_format or {}).get("type", "text") != "text":
            return "response_format"
        return None if self.tool_choice in (None, "auto", "none") else "tool_choice"

    def turns(self) -> list[NewTurn]:
        """The model gets a message whole. Memory keeps as much as a turn can hold."""
        return spoken(
            ChatMessage(role=each.role, name=each.name, content=each.text[:MAX_TEXT])
            for each in self.messages
        )

    def options(self, default_instructions: str) -> ReplyOptions:
        tools = [Tool(**dict(tool.function)) for tool in self.tools or ()]
        choice = self.tool_choice or "auto"
        if not isinstance(choice, str) and all(choice.function.name != t.name for t in tools):
            raise InvalidInput("tool_choice: names no function in tools")
        extra = {k: v for k, v in (self.model_extra or {}).items() if k not in _NOT_PASSED_ON}
        extra |= {"response_format": self.response_format} if self.response_format else {}
        instructions = "\n\n".join(m.text for m in self.messages if m.role in _INSTRUCTING)
        return ReplyOptions(
            instructions=instructions or default_instructions,
            spoken=False,
            max_tokens=self.max_completion_tokens or self.max_tokens,
            remembered=self.model != ASIDE,
            exchange=(),
            layout=self._with_memory,
            temperature=self.temperature,
            extra=extra,
            tools=tools,
            tool_choice=choice if isinstance(choice, str) else Tool(choice.function.name),
        )

    def _with_memory(self, prompt: Prompt) -> list[Message]:
        """The profile joins the user's first message and the memories their last, as data."""
        assert prompt.preamble is not None
        sent = [m.model_dump(exclude_unset=True) for m in self.messages]
        sent = [message for message in sent if message["role"] not in _INSTRUCTING]
        if not any(message["role"] == "user" for message in sent):
            sent.insert(0, {"role": "user", "content": ""})
        own = [message for message in sent if message["role"] == "user"]
        if prompt.profile.text:
            own[0]["content"] = _joined(
                element("profile", prompt.profile.text), own[0].get("content")
            )
        own[-1]["content"] = _joined(own[-1].get("content"), element("memory", prompt.memory.text))
        system = f"{prompt.preamble.instructions}\n\n{prompt.preamble.rules}".strip()
        return [{"role": "system", "content": system}, *sent, *looked_up(prompt.lookups)]


def _joined(*contents: Any) -> str | list[Any]:
    given = [content for content in contents if content]
    if all(isinstance(content, str) for content in given):
        return "\n\n".join(given)
    parts = ({"type": "text", "text": each} if isinstance(each, str) else each for each in given)
    return [part for each in parts for part in (each if isinstance(each, list) else [each])]
