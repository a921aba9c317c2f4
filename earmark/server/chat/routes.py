"""Chat completions, and the list of models."""

from contextlib import AsyncExitStack, aclosing
from typing import Any

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse

from earmark.errors import InvalidInput
from earmark.pipeline import events
from earmark.pipeline.held import HeldConversations
from earmark.server.chat.exchange import exchange
from earmark.server.chat.request import ASIDE, MODEL, Completion
from earmark.server.chat.wire import EventStream, Translator
from earmark.server.dependencies import Audio, Caller, Uses
from earmark.settings import Settings

router = APIRouter(tags=["chat"])


@router.post("/chat/completions")
async def complete(
    user: Caller,
    body: Completion,
    pipeline: Audio,
    held: Uses[HeldConversations],
    settings: Uses[Settings],
) -> Response:
    """The reply, with memory recalled and the exchange remembered."""
    memory = pipeline.memory
    if body.needs_endpoint and not memory.chat:
        raise InvalidInput(f"{body.needs_endpoint} needs a language model: set EARMARK_LLM_MODEL")
    # The default asks for a sentence or two, which suits speech but not an endpoint's chat.
    wanted = "instructions" in settings.model_fields_set or not memory.chat
    options = body.options(settings.instructions if wanted else "")
    translator = Translator(body)
    source = exchange(user, body, options, held, memory.conversations)
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(aclosing(source))
        while True:
            translator.note(event := await anext(source))
            # A failure before the first word can still have a status of its own.
            if body.stream and isinstance(event, events.ReplyText | events.ReplyEnded):
                stack.pop_all()
                return EventStream(translator.chunks(event, source), source)
            if isinstance(event, events.ReplyEnded):
                return JSONResponse(translator.whole(event))


@router.get("/models")
async def list_models(_: Caller) -> dict[str, Any]:
    """Any other name is taken for the first."""
    about = {"object": "model", "created": 0, "owned_by": "earmark"}
    return {"object": "list", "data": [{"id": name, **about} for name in (MODEL, ASIDE)]}
