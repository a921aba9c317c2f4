"""Streamed replies from an endpoint: text, function calls and speech."""

import asyncio
import json
from collections import OrderedDict
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AsyncExitStack, aclosing
from dataclasses import asdict
from typing import Any, NamedTuple

from earmark.errors import Unavailable
from earmark.models.chat import ChatRequest, CutShort, Message, Speech, Tool, ToolCall
from earmark.models.endpoint.client import Body, Client, message_in
from earmark.models.endpoint.deltas import Deltas
from earmark.settings import Settings, revealed

_CALLS_KEPT = 512


class _Echo(NamedTuple):
    """What a provider wants back with a call that it made. It is never stored."""

    reasoning: str | None
    signature: dict[str, Any] | None


class OpenAIChatModel:
    def __init__(self, name: str, settings: Settings) -> None:
        self.name = name
        self._settings = settings
        key = revealed(settings.llm_api_key)
        self._client = Client(name, settings.llm_base_url, key, settings.llm_extra)
        self._echoes: OrderedDict[tuple[str, str, str], _Echo] = OrderedDict()
        self._thinks_first = False
        self._wants_reasoning = False

    async def stream(self, request: ChatRequest) -> AsyncGenerator[str | Speech | ToolCall]:
        reader, finish, client = Deltas(self._thinks_first), None, self._client
        try:
            async with aclosing(self._choices(request)) as choices:
                async for choice in choices:
                    finish = choice.get("finish_reason") or finish
                    for piece in reader.read(choice.get("delta") or {}):
                        yield piece
        except TimeoutError:
            raise client.failure(f"was silent for {self._settings.llm_timeout_s:g} s") from None
        except Unavailable:
            raise
        except Exception as error:
            raise client.failure(f"broke off its reply ({type(error).__name__})") from error
        finally:
            client.thinks |= reader.reasons_apart or reader.thoughts.found
            self._thinks_first |= reader.thoughts.unopened
            self._wants_reasoning |= reader.reasoning is not None
        if rest := reader.thoughts.flush(complete=finish != "length"):
            yield rest
        if finish in ("length", "content_filter"):
            raise CutShort(self.name, "max_output_tokens" if finish == "length" else finish)
        for call in reader.calls():
            if reader.reasoning or reader.signature:
                echo = _Echo(reader.reasoning, reader.signature)
                self._echoes[request.conversation, call.id, call.name] = echo
                if len(self._echoes) > _CALLS_KEPT:
                    self._echoes.popitem(last=False)
            if request.tool_choice != "none":
                yield call

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _choices(self, request: ChatRequest) -> AsyncGenerator[dict[str, Any]]:
        """Raises TimeoutError if all that comes for a while is keep-alives."""
        loop, patience = asyncio.get_running_loop(), self._settings.llm_timeout_s
        deadline, ended = loop.time() + patience, False
        async with AsyncExitStack() as stack:
            async with asyncio.timeout_at(deadline):
                lines = await stack.enter_async_context(self._client.lines(*self._body(request)))
            while (data := await _next_data(lines, deadline)) not in (None, "[DONE]"):
                chunk = json.loads(str(data))
                if chunk.get("error"):
                    raise self._client.failure("failed during its reply", message_in(str(data)))
                for choice in (chunk.get("choices") or ())[:1]:
                    ended = ended or bool(choice.get("finish_reason"))
                    if any(v for name, v in (choice.get("delta") or {}).items() if name != "role"):
                        deadline = loop.time() + patience
                    yield choice
        if data is None and not ended:
            raise self._client.failure("broke off its reply")

    def _body(self, request: ChatRequest) -> tuple[Body, Body]:
        """What must be sent, and what a provider may refuse."""
        messages = [self._echoed(message, request.conversation) for message in request.messages]
        body: Body = {**request.extra, "messages": messages, "stream": True}
        # Ollama and Mistral know only the first, and OpenAI's reasoning models only the second.
        optional: Body = dict.fromkeys(("max_tokens", "max_completion_tokens"), request.max_tokens)
        optional["temperature"] = request.temperature
        if request.tools:
            choice, tools = request.tool_choice, request.tools
            # Ollama ignores the choice.
            tools = (
                tools if isinstance(choice, str) else [t for t in tools if t.name == choice.name]
            )
            offered = optional if request.tools_optional else body
            offered["tools"] = [_function(tool) for tool in tools]
            optional["tool_choice"] = choice if isinstance(choice, str) else _function(choice)
        if request.spoken and (voice := self._settings.llm_voice):
            body["modalities"] = ["text", "audio"]
            body["audio"] = {"voice": voice, "format": self._settings.llm_voice_format}
        return body, optional

    def _echoed(self, message: Message, conversation: str) -> Message:
        if message["role"] != "assistant":
            return message
        message = {**message, **({"reasoning_content": ""} if self._wants_reasoning else {})}
        calls = [dict(call) for call in message.get("tool_calls") or ()]
        for call in calls:
            if echo := self._echoes.get((conversation, call["id"], call["function"]["name"])):
                message |= {"reasoning_content": echo.reasoning} if echo.reasoning else {}
                call.update({"extra_content": echo.signature} if echo.signature else {})
        return message | {"tool_calls": calls} if calls else message


async def _next_data(lines: AsyncIterator[str], deadline: float) -> str | None:
    """Of a stream of server-sent events. None at its end."""
    async with asyncio.timeout_at(deadline):
        async for line in lines:
            if line.startswith("data:") and (data := line.removeprefix("data:").strip()):
                return data
    return None


def _function(tool: Tool) -> dict[str, Any]:
    fields = {name: value for name, value in asdict(tool).items() if value is not None}
    return {"type": "function", "function": fields}
