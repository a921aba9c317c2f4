"""Lets the language model edit its own context, through tool calls."""

import logging
import secrets
from contextlib import aclosing
from dataclasses import replace
from typing import Protocol, get_args

from pydantic import ValidationError

from earmark.errors import InvalidInput, Unavailable, describe
from earmark.memory.prompts import prompt
from earmark.memory.working import edits
from earmark.memory.working.document import Document
from earmark.memory.working.messages import inert
from earmark.models.chat import ChatModel, ChatRequest, Message, Tool, ToolCall

log = logging.getLogger(__name__)

# Shares of the budget. The model starts early, so that it is done before the budget is.
STARTS = 0.75
_AIM = 0.5
_ROUNDS = 4
_CALLS_A_ROUND = 100

_OPERATIONS: dict[str, type[edits.Operation]] = {
    shape.__name__.lower(): shape for shape in get_args(edits.Operation)
}


class Editor(Protocol):
    async def edit(self, document: Document) -> Document:
        """A smaller document, made by `edits.apply`. Raises Unavailable, naming the cause."""


class ModelEditor:
    def __init__(self, model: ChatModel, strategy: str | None) -> None:
        self._model = model
        self._instructions = "\n\n".join(filter(None, [prompt("edit_context"), strategy]))

    async def edit(self, document: Document) -> Document:
        locked = ", ".join(block.id for block in document.exchange)
        task = f"{_gauge(document)} These blocks cannot be edited: {locked}."
        messages: list[Message] = [
            {"role": "system", "content": self._instructions},
            {"role": "user", "content": f"<document>\n{inert(document.text)}</document>\n{task}"},
        ]
        draft, scope = document, secrets.token_hex(8)
        for _ in range(_ROUNDS):
            calls = await self._calls(messages, document.budget, scope)
            if not calls:
                break
            messages.append({"role": "assistant", "tool_calls": [call.wire() for call in calls]})
            refused = False
            for call in calls:
                try:
                    draft = edits.apply(draft, [_operation(call)], document)
                    outcome = f"Done. {_gauge(draft)}"
                except InvalidInput as error:
                    log.info("The model's edit of its context was refused")
                    refused, outcome = True, f"Refused: {error}."
                messages.append({"role": "tool", "tool_call_id": call.id, "content": outcome})
            if not refused and not draft.fuller_than(_AIM):
                break
        if not any(message["role"] == "tool" for message in messages):
            raise Unavailable("The language model called no tool to edit its context")
        if draft.fuller_than(STARTS):
            raise Unavailable("The language model's edit left its context too full")
        return _with_quotes_pinned(draft, document)

    async def _calls(self, messages: list[Message], budget: int, scope: str) -> list[ToolCall]:
        tools = [
            Tool(name, shape.__doc__, shape.model_json_schema())
            for name, shape in _OPERATIONS.items()
        ]
        request = ChatRequest(
            messages, max_tokens=budget // 2, tools=tools, temperature=0, conversation=scope
        )
        async with aclosing(self._model.stream(request)) as pieces:
            return [piece async for piece in pieces if isinstance(piece, ToolCall)][:_CALLS_A_ROUND]


def _gauge(document: Document) -> str:
    aim = int(document.budget * _AIM)
    return f"The document takes {document.tokens} of {document.budget} tokens. Aim for {aim}."


def _operation(call: ToolCall) -> edits.Operation:
    if call.name not in _OPERATIONS:
        raise InvalidInput(f"The tools are {', '.join(_OPERATIONS)}")
    try:
        return _OPERATIONS[call.name].model_validate_json(call.arguments)
    except ValidationError as error:
        raise InvalidInput(inert(describe(error.errors()))) from error


def _with_quotes_pinned(draft: Document, seen: Document) -> Document:
    blocks = (b if b in seen.blocks else b.changed(b.text, pinned=True) for b in draft.blocks)
    return replace(draft, blocks=tuple(blocks))
