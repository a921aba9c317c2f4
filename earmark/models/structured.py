"""Validated structured output from an OpenAI-compatible endpoint, or from any chat model."""

import asyncio
import json
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from datetime import datetime, timedelta
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from earmark.clock import Clock, system_clock
from earmark.errors import Unavailable
from earmark.models.chat import ChatModel, ChatRequest
from earmark.settings import Settings

log = logging.getLogger(__name__)

Answer = TypeVar("Answer", bound=BaseModel)

_ATTEMPTS = 3
_FIRST_PAUSE_S = 0.25
# A model that is down would otherwise cost every waiting turn three time-outs.
_FAILURES_BEFORE_REST = 3
_REST = timedelta(seconds=30)
_PASSING_STATUSES = {408, 409, 429}


class StructuredModel(Protocol):
    async def ask(
        self,
        instructions: str,
        data: str,
        shape: type[Answer],
        check: Callable[[Answer], None] | None = None,
    ) -> Answer:
        """The model's answer about `data`, as a `shape`.

        `check` rejects an answer by raising ValueError, whose message may be logged. Raises
        Unavailable, naming the cause, when no attempt gives an acceptable answer.
        """


class _FailedAttempt(Exception):
    def __init__(self, cause: str, worth_retrying: bool = True) -> None:
        super().__init__(cause)
        self.worth_retrying = worth_retrying


class RetryingModel(ABC):
    """Asks until an answer is valid, and leaves a model alone for a while if none is."""

    def __init__(self, name: str, timeout_s: float, first_pause_s: float, clock: Clock) -> None:
        self.name = name
        self.failure: str | None = None
        """Why the latest question got no answer. None while all is well."""
        self._failures_in_a_row = 0
        self._resting_until: datetime | None = None
        self._clock = clock
        self._timeout_s = timeout_s
        self._first_pause_s = first_pause_s

    async def ask(
        self,
        instructions: str,
        data: str,
        shape: type[Answer],
        check: Callable[[Answer], None] | None = None,
    ) -> Answer:
        if self._resting_until and self._clock() < self._resting_until:
            raise Unavailable(f"{self.failure}; it will be asked again shortly")
        attempt = 0
        while True:
            attempt += 1
            try:
                answer = _validate(await self._complete(instructions, data, shape), shape, check)
                self.failure, self._failures_in_a_row = None, 0
                return answer
            except _FailedAttempt as failure:
                log.warning("Attempt %d at %s failed: %s", attempt, shape.__name__, failure)
                if attempt == _ATTEMPTS or not failure.worth_retrying:
                    raise self._give_up(failure) from None
            await asyncio.sleep(self._first_pause_s * 4 ** (attempt - 1))

    def _give_up(self, cause: _FailedAttempt) -> Unavailable:
        self.failure = f"The language model {self.name} gave no usable answer: {cause}"
        self._failures_in_a_row += 1
        if self._failures_in_a_row >= _FAILURES_BEFORE_REST:
            self._resting_until = self._clock() + _REST
        return Unavailable(self.failure)

    @abstractmethod
    async def _complete(self, instructions: str, data: str, shape: type[BaseModel]) -> str:
        """One reply. Raises _FailedAttempt."""


class ChatStructuredModel(RetryingModel):
    """The schema is only asked for in the prompt, since a chat model cannot be held to it."""

    def __init__(self, chat: ChatModel, timeout_s: float, clock: Clock) -> None:
        super().__init__(chat.name, timeout_s, _FIRST_PAUSE_S, clock)
        self._chat = chat

    async def _complete(self, instructions: str, data: str, shape: type[BaseModel]) -> str:
        request = ChatRequest(_messages(instructions, data, _strict(shape.model_json_schema())))
        try:
            async with asyncio.timeout(self._timeout_s):
                pieces = [piece async for piece in self._chat.stream(request)]
        except TimeoutError:
            raise _FailedAttempt(f"no reply within {self._timeout_s:g} s") from None
        except Unavailable as error:
            raise _FailedAttempt(str(error)) from None
        return "".join(piece for piece in pieces if isinstance(piece, str))


class OpenAIStructuredModel(RetryingModel):
    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        api_key: str | None = None,
        timeout_s: float = 30,
        first_pause_s: float = _FIRST_PAUSE_S,
        clock: Clock = system_clock,
    ) -> None:
        super().__init__(model, timeout_s, first_pause_s, clock)
        import openai  # Slow to import, and most installs never need it.

        # The SDK insists on a key, which local servers ignore. Its own retries would not cover a
        # well-formed response with a broken answer inside.
        self._client = openai.AsyncOpenAI(
            base_url=base_url, api_key=api_key or "unused", max_retries=0, timeout=None
        )
        self._response_format = "json_schema"

    async def aclose(self) -> None:
        await self._client.close()

    async def _complete(self, instructions: str, data: str, shape: type[BaseModel]) -> str:
        import openai

        schema = _strict(shape.model_json_schema())
        response_format: Any = {"type": self._response_format}
        if self._response_format == "json_schema":
            response_format["json_schema"] = {
                "name": shape.__name__,
                "schema": schema,
                "strict": True,
            }
        try:
            async with asyncio.timeout(self._timeout_s):
                completion = await self._client.chat.completions.create(
                    model=self.name,
                    messages=_messages(instructions, data, schema),
                    response_format=response_format,
                )
        except TimeoutError:
            raise _FailedAttempt(f"no reply within {self._timeout_s:g} s") from None
        except openai.APIStatusError as error:
            raise self._refused(error.status_code, error.message) from None
        except (openai.APIError, json.JSONDecodeError) as error:
            raise _FailedAttempt(f"the request failed ({type(error).__name__})") from None
        choices = getattr(completion, "choices", None)
        if not choices or not choices[0].message or not choices[0].message.content:
            raise _FailedAttempt("the reply was empty")
        if choices[0].finish_reason == "length":
            raise _FailedAttempt("the reply was cut short")
        return str(choices[0].message.content)

    def _refused(self, status: int, body: str) -> _FailedAttempt:
        # The body can quote the prompt, so only the status is reported.
        if status in (400, 422) and re.search("response_format|json_schema", body):
            self._response_format = "json_object"
            return _FailedAttempt("the server refused the response format")
        return _FailedAttempt(f"HTTP {status}", status >= 500 or status in _PASSING_STATUSES)


def open_structured_model(settings: Settings, clock: Clock) -> OpenAIStructuredModel | None:
    """None unless the settings name a language model."""
    if settings.llm_model is None:
        return None
    key = settings.llm_api_key.get_secret_value() if settings.llm_api_key else None
    return OpenAIStructuredModel(
        settings.llm_model, settings.llm_base_url, key, settings.llm_timeout_s, clock=clock
    )


def _messages(instructions: str, data: str, schema: dict[str, Any]) -> list[Any]:
    system = f"{instructions}\n\nReply with JSON alone, in this schema: {json.dumps(schema)}"
    return [{"role": "system", "content": system}, {"role": "user", "content": data}]


def _validate(reply: str, shape: type[Answer], check: Callable[[Answer], None] | None) -> Answer:
    # Servers that do not enforce the schema let models think aloud or add a code fence.
    reply = reply.rpartition("</think>")[2]
    try:
        answer = shape.model_validate_json(reply[reply.find("{") : reply.rfind("}") + 1])
        if check:
            check(answer)
    except ValidationError as error:
        problems = ", ".join(sorted({problem["type"] for problem in error.errors()}))
        raise _FailedAttempt(f"the reply did not fit the schema ({problems})") from None
    except ValueError as error:
        raise _FailedAttempt(str(error)) from None
    return answer


def _strict(schema: dict[str, Any]) -> dict[str, Any]:
    """The schema as OpenAI's strict mode wants it: every field required, and no others."""
    for part in (schema, *schema.get("$defs", {}).values()):
        if "properties" in part:
            part["required"] = list(part["properties"])
            part["additionalProperties"] = False
            for field in part["properties"].values():
                # llama.cpp drops the whole grammar over a large bound. Validation still has it.
                for keyword in ("default", "title", "maxLength"):
                    field.pop(keyword, None)
    return schema
