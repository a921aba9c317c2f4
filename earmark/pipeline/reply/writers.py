"""Who writes a reply: the built-in responder, or a language model. Writing stores nothing."""

import asyncio
import base64
from collections.abc import AsyncGenerator, Awaitable
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Protocol

from earmark.errors import Unavailable
from earmark.memory.answering.responder import Responder
from earmark.memory.briefing import Opening
from earmark.memory.prompts import prompt
from earmark.memory.recall import Recalled
from earmark.memory.working.edited_context import Given, WorkingContext
from earmark.memory.working.messages import BUILT_IN, Preamble, Prompt, Recollection, compose
from earmark.memory.working.replies import recollection
from earmark.models.audio import RATE, Audio
from earmark.models.chat import ChatModel, ChatRequest, Speech, ToolCall
from earmark.pipeline.formats import as_wav
from earmark.pipeline.options import ReplyOptions

ReplyPart = Given | str | Speech | ToolCall


@dataclass(frozen=True)
class ReplyRequest:
    """Everything that a reply is written from."""

    user: str
    session: str
    item: str
    """The id of the turn that the reply becomes."""
    options: ReplyOptions
    language: str
    recalled: Recalled | None
    """For the turn to answer. None before any turn, or if the last audio held no words."""
    opening: bool
    audio: Audio | None = None
    """Of the turn to answer, if it was spoken."""
    briefing: Opening | None = None
    prepared: Awaitable[str] | None = None
    """The built-in reply, if it was begun during the silence."""


class Writer(Protocol):
    @property
    def speaks(self) -> bool:
        """Whether it is asked for audio of its own."""

    @property
    def listens(self) -> bool:
        """Whether it is given the turn's audio."""

    def write(self, request: ReplyRequest) -> AsyncGenerator[ReplyPart]:
        """First what the reply is written from, then the reply."""


class BuiltInWriter:
    speaks = listens = False

    def __init__(self, responder: Responder) -> None:
        self._responder = responder

    def answer(self, recalled: Recalled) -> str:
        return self._responder.reply(recalled).text

    async def write(self, request: ReplyRequest) -> AsyncGenerator[ReplyPart]:
        given = Prompt(BUILT_IN, _memory(request))
        if recalled := request.recalled:
            query = recalled.query
            yield Given(
                replace(given, asked=query.text, asking_turn=query.asking_turn), recalled.seq
            )
            yield await (request.prepared or asyncio.to_thread(self.answer, recalled))
            return
        yield Given(given, None)
        if request.briefing and request.briefing.greeting:
            yield request.briefing.greeting
        else:
            yield "Hello. I'm listening." if request.opening else "Sorry, I didn't catch that."


class ModelWriter:
    def __init__(
        self, context: WorkingContext, model: ChatModel, *, listens: bool, speaks: bool
    ) -> None:
        self.speaks = speaks
        self.listens = listens
        self._context = context
        self._model = model
        self._rules = prompt("reply_rules")

    async def write(self, request: ReplyRequest) -> AsyncGenerator[ReplyPart]:
        options, given = request.options, await self._given(request)
        yield given
        wav = (
            _wav_base64(request.audio) if given.prompt.audio_s and request.audio is not None else ""
        )
        chat = ChatRequest(
            compose(given.prompt, wav),
            options.max_tokens,
            options.tools,
            options.tool_choice,
            spoken=options.spoken,
        )
        declared, empty = {tool.name for tool in options.tools}, True
        async with aclosing(self._model.stream(chat)) as pieces:
            async for piece in pieces:
                if isinstance(piece, ToolCall) and piece.name not in declared:
                    raise Unavailable(
                        f"The language model {self._model.name} called an undeclared function"
                    )
                empty = False
                yield piece
        if empty:
            raise Unavailable(f"The language model {self._model.name} gave an empty reply")

    async def _given(self, request: ReplyRequest) -> Given:
        options, recalled = request.options, request.recalled
        preamble = Preamble(options.instructions, self._rules, options.tools)
        given = Prompt(self._model.name, _memory(request), preamble)
        if options.prompt is not None:
            return Given(replace(given, asked=options.prompt), recalled.seq if recalled else None)
        draft = await self._context.read(request.user, request.session)
        given = replace(given, document=draft.document)
        last = [block.item for block in draft.document.blocks[-1:]]
        if self.listens and recalled and request.audio is not None:
            heard = last == [recalled.query.asking_turn]
            given = replace(given, audio_s=len(request.audio) / RATE if heard else None)
        return Given(given, recalled.seq if recalled else draft.seq, draft)


def _memory(request: ReplyRequest) -> Recollection:
    if request.recalled:
        return recollection(request.recalled)
    if briefing := request.briefing:
        lines = briefing.context.split("\n")
        return Recollection(briefing.context, line_turns=[briefing.turn_ids] * len(lines))
    return Recollection()


def _wav_base64(audio: Audio) -> str:
    return base64.b64encode(as_wav(audio)).decode()
