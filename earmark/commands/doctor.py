"""`earmark doctor`."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import aclosing

from pydantic import BaseModel

from earmark.clients import devices
from earmark.clients.terminal import plain
from earmark.clock import system_clock
from earmark.doctor.findings import Finding
from earmark.doctor.models import check_models
from earmark.doctor.stores import check_stores
from earmark.errors import EarmarkError, Unavailable
from earmark.models.chat import ChatRequest, Tool, ToolCall, in_full
from earmark.models.endpoint.chat import OpenAIChatModel
from earmark.models.structured import open_structured_model
from earmark.settings import Settings

_LLM_FIX = (
    "Check EARMARK_LLM_BASE_URL, EARMARK_LLM_MODEL and EARMARK_LLM_API_KEY, and that its server "
    "runs. Unset EARMARK_LLM_MODEL to do without one."
)


def doctor(settings: Settings, fetch: bool) -> None:
    faults = 0
    for finding in _findings(settings, fetch):
        faults += finding.status == "FAULT"
        print(plain(f"{finding.status:6} {finding.subject:19} {finding.detail}"), flush=True)
        if finding.fix:
            print(plain(f"{'':26} Fix: {finding.fix}"), flush=True)
    if faults:
        raise EarmarkError(f"{faults} fault{'s' if faults > 1 else ''} found")
    print("No faults.")


def _findings(settings: Settings, fetch: bool) -> Iterator[Finding]:
    yield from check_stores(settings)
    yield (answers := asyncio.run(check_language_model(settings)))
    if settings.llm_model and answers.status != "FAULT":
        yield asyncio.run(check_tools(settings))
        yield asyncio.run(check_schema(settings))
    yield from check_devices()
    yield from check_models(settings, fetch)


async def check_language_model(settings: Settings) -> Finding:
    subject = "Language model"
    if settings.llm_model is None:
        if settings.llm_base_url or settings.llm_api_key:
            detail = "its address or key is set, but no model is named, so none is used"
            return Finding("note", subject, detail, "Set EARMARK_LLM_MODEL.")
        chats = f", and {settings.chat_model} chats" if settings.chat else ""
        return Finding("ok", subject, f"none: the built-in responder answers{chats}")
    started = time.monotonic()
    try:
        pieces = await _ask(settings, ChatRequest([{"role": "user", "content": "Say OK."}]), 1)
        if not pieces:
            raise Unavailable(f"The language model {settings.llm_model} gave an empty reply")
    except Unavailable as error:
        return Finding("FAULT", subject, in_full(error), _LLM_FIX)
    seconds = time.monotonic() - started
    detail = f"{settings.llm_model}, first word after {seconds:.1f} s"
    if seconds > settings.reply_timeout_s:
        return Finding(
            "note", subject, detail, "Raise EARMARK_LLM_REPLY_TIMEOUT_S, or callers get none."
        )
    return Finding("ok", subject, detail)


async def check_tools(settings: Settings) -> Finding:
    city = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
    tool = Tool("get_weather", "Gives the weather in a city.", city)
    asked = [{"role": "user", "content": "What is the weather in Oslo? Use the function."}]
    fix = "Without them it cannot look further into memory, or edit its context."
    try:
        pieces = await _ask(settings, ChatRequest(asked, 200, [tool], temperature=0))
    except Unavailable as error:
        return Finding("note", "Function calls", in_full(error), fix)
    if not any(isinstance(piece, ToolCall) and piece.name == tool.name for piece in pieces):
        return Finding(
            "note", "Function calls", "the model did not call the function it was given", fix
        )
    return Finding("ok", "Function calls", "the model called the function it was given")


class _Capital(BaseModel):
    capital: str


async def check_schema(settings: Settings) -> Finding:
    model = open_structured_model(settings, system_clock)
    assert model is not None
    async with aclosing(model):
        try:
            await model.ask("Name the capital of the country.", "Norway", _Capital)
        except Unavailable as error:
            detail = f"{error} (it said: {model.detail})" if model.detail else str(error)
            return Finding(
                "note", "JSON schemas", detail, "The local models draw facts in its place."
            )
    return Finding("ok", "JSON schemas", "the model's answer fitted the schema it was given")


async def _ask(settings: Settings, request: ChatRequest, most: int = 500) -> list[object]:
    pieces: list[object] = []
    async with (
        aclosing(OpenAIChatModel(str(settings.llm_model), settings)) as model,
        aclosing(model.stream(request)) as stream,
    ):
        async for piece in stream:
            pieces.append(piece)
            if len(pieces) == most:
                break
    return pieces


def check_devices() -> Iterator[Finding]:
    for kind in devices.KINDS:
        try:
            yield Finding("ok", kind.capitalize(), devices.probe(kind))
        except Unavailable as error:
            detail = "none for `earmark talk`. The console uses the browser's"
            yield Finding("note", kind.capitalize(), detail, str(error))
