"""Validated structured output from an OpenAI-compatible endpoint, or from any chat model."""

import asyncio
import json
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import Any, Protocol, TypeVar

from pydantic import BaseModel, ValidationError

from earmark.clock import Clock, system_clock
from earmark.errors import Unavailable
from earmark.models.chat import ChatModel, ChatRequest, ModelFailure
from earmark.models.endpoint.client import Client
from earmark.models.endpoint.deltas import Deltas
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
    def __init__(self, cause: str, worth_retrying: bool = True, wait_s: float = 0) -> None:
        super().__init__(cause)
        self.worth_retrying = worth_retrying
        self.wait_s = wait_s


class RetryingModel(ABC):
    """Asks until an answer is valid, and leaves a model alone for a while if none is."""

    def __init__(self, name: str, timeout_s: float, first_pause_s: float, clock: Clock) -> None:
        self.name = name
        self.failure: str | None = None
        """Why the latest question got no answer. None while all is well."""
        self.detail = ""
        """The provider's own words for its latest refusal."""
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
                pause_s = max(self._first_pause_s * 4 ** (attempt - 1), failure.wait_s)
            await asyncio.sleep(pause_s)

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
        messages = _messages(instructions, data, _strict(shape.model_json_schema()))
        request = ChatRequest(messages, temperature=0)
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
        extra: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(model, timeout_s, first_pause_s, clock)
        self._client = Client(model, base_url, api_key, extra)
        self._response_format = "json_schema"

    async def aclose(self) -> None:
        await self._client.aclose()

    async def _complete(self, instructions: str, data: str, shape: type[BaseModel]) -> str:
        schema = _strict(shape.model_json_schema())
        response_format: Any = {"type": self._response_format}
        if self._response_format == "json_schema":
            response_format["json_schema"] = {
                "name": shape.__name__,
                "schema": schema,
                "strict": True,
            }
        body = {
            "messages": _messages(instructions, data, schema),
            "response_format": response_format,
        }
        try:
            async with (
                asyncio.timeout(self._timeout_s),
                self._client.lines(body, {"temperature": 0}) as lines,
            ):
                choice = json.loads("".join([line async for line in lines]))["choices"][0]
        except TimeoutError:
            raise _FailedAttempt(f"no reply within {self._timeout_s:g} s") from None
        except ModelFailure as error:
            raise self._refused(error) from None
        except Exception as error:
            raise _FailedAttempt(f"the request failed ({type(error).__name__})") from error
        reader = Deltas(thinks_first=False)
        text = "".join(map(str, reader.read(choice.get("message") or {})))
        self._client.thinks |= reader.reasons_apart or reader.thoughts.found
        if choice.get("finish_reason") == "length":
            raise _FailedAttempt("the reply was cut short")
        if not text:
            raise _FailedAttempt("the reply was empty")
        return text

    def _refused(self, error: ModelFailure) -> _FailedAttempt:
        status, self.detail = error.status, error.detail
        if status is None:
            return _FailedAttempt("the request failed (APIConnectionError)")
        if status in (400, 422) and re.search("response_format|json_schema", error.detail):
            self._response_format = "json_object"
            return _FailedAttempt("the server refused the response format")
        passing = status >= 500 or status in _PASSING_STATUSES
        if (wait_s := error.retry_after_s or 0) > self._timeout_s:
            self._resting_until, passing = (
                self._clock() + timedelta(seconds=min(wait_s, 600)),
                False,
            )
        return _FailedAttempt(f"HTTP {status}", passing, wait_s)


def open_structured_model(settings: Settings, clock: Clock) -> OpenAIStructuredModel | None:
    """None unless the settings name a language model."""
    if settings.llm_model is None:
        return None
    key = settings.llm_api_key.get_secret_value() if settings.llm_api_key else None
    return OpenAIStructuredModel(
        settings.llm_model,
        settings.llm_base_url,
        key,
        settings.llm_timeout_s,
        clock=clock,
        extra=settings.llm_extra,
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
