"""Sends chat requests, and learns from refusals which fields this provider takes."""

import json
import re
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any

from earmark.models.chat import ModelFailure

Body = dict[str, Any]

_ADVICE = {
    401: "check EARMARK_LLM_API_KEY",
    403: "check EARMARK_LLM_API_KEY",
    404: "check EARMARK_LLM_MODEL and EARMARK_LLM_BASE_URL",
}
_OLLAMA_PORT = 11434
# The least that a provider allows is asked for, since a caller waits while the model thinks.
_EFFORTS = ("none", "minimal", "low")
_LONGEST_DETAIL = 500


class Client:
    def __init__(
        self,
        model: str,
        base_url: str | None,
        api_key: str | None,
        extra: Mapping[str, Any] | None = None,
    ) -> None:
        import openai  # Slow to import, and most installs never need it.

        self.model = model
        # The SDK insists on a key, which local servers ignore. Callers time out and retry.
        self._sdk = openai.AsyncOpenAI(
            base_url=base_url, api_key=api_key or "unused", max_retries=0, timeout=None
        )
        self._key = api_key
        self._extra = dict(extra or {})
        self._refused: set[str] = set()
        self._efforts = list(_EFFORTS)
        self.thinks = self._sdk.base_url.port == _OLLAMA_PORT
        """Once it is known to think, it is asked not to."""
        if self._sdk.base_url.host == "api.openai.com":
            self._refused.add("max_tokens")

    def takes(self, field: str) -> bool:
        return field not in self._refused

    @asynccontextmanager
    async def lines(
        self, body: Body, optional: Body | None = None
    ) -> AsyncIterator[AsyncIterator[str]]:
        """The response's lines. What is `optional` is left out once the provider refuses it."""
        import openai

        create = self._sdk.chat.completions.with_streaming_response.create
        async with AsyncExitStack() as stack:
            while True:
                sent = self._body(body, optional or {})
                try:
                    request = create(model=self.model, messages=sent["messages"], extra_body=sent)
                    response = await stack.enter_async_context(request)
                    break
                except openai.APIStatusError as error:
                    status, text = error.status_code, error.response.text
                    if status not in (400, 422, 500) or not self._learn(text, sent, optional or {}):
                        raise self._refusal(status, text, error.response.headers) from None
                except openai.APIConnectionError as error:
                    cause = f"cannot be reached at {self._sdk.base_url.host}"
                    raise self.failure(cause) from error
            yield response.iter_lines()

    def failure(self, cause: str, detail: str = "") -> ModelFailure:
        shown = " ".join(detail.replace(self._key, "***").split() if self._key else detail.split())
        return ModelFailure(f"The language model {self.model} {cause}", shown[:_LONGEST_DETAIL])

    async def aclose(self) -> None:
        await self._sdk.close()

    def _body(self, body: Body, optional: Body) -> Body:
        offered = {name: value for name, value in optional.items() if self.takes(name)}
        if self.thinks and self._efforts:
            offered["reasoning_effort"] = self._efforts[0]
        if not self.takes("reasoning_content"):
            bare = [
                {k: v for k, v in m.items() if k != "reasoning_content"} for m in body["messages"]
            ]
            body = body | {"messages": bare}
        if "tools" not in offered | body:
            offered.pop("tool_choice", None)
        return {k: v for k, v in (offered | body | self._extra).items() if v is not None}

    def _learn(self, refusal: str, sent: Body, optional: Body) -> bool:
        """Whether the refusal names a field that the next request can do differently."""

        def names(field: str) -> bool:
            return field not in self._extra and bool(re.search(rf"\b{field}\b", refusal))

        if (names("reasoning_effort") or "support thinking" in refusal) and self._efforts:
            if "reasoning_effort" in sent:
                del self._efforts[0]
            self.thinks = True
            return "reasoning_effort" not in self._extra
        replayed = any("reasoning_content" in message for message in sent["messages"])
        if names("reasoning_content") and replayed and "passed back" not in refusal:
            self._refused.add("reasoning_content")
            return True
        # In the order given, since one that refuses `max_tokens` names its successor too.
        field = next((field for field in optional if field in sent and names(field)), None)
        if field == "tools" and not re.search(r"support|enable|require|not allowed", refusal):
            return False
        self._refused.update(filter(None, [field]))
        return field is not None

    def _refusal(self, status: int, text: str, headers: Mapping[str, str]) -> ModelFailure:
        advice = _ADVICE.get(status, "run `earmark doctor` to see why")
        failure = self.failure(f"answered HTTP {status}: {advice}", message_in(text))
        wait = headers.get("retry-after", "")
        failure.status = status
        failure.retry_after_s = float(wait) if re.fullmatch(r"\d+(\.\d+)?", wait) else None
        return failure


def message_in(error: str) -> str:
    """An error's own words, out of the JSON around them."""
    found = re.search(r'"(?:message|error)"\s*:\s*("(?:[^"\\]|\\.)+")', error)
    return str(json.loads(found[1], strict=False)) if found else error
