"""Delivers one reply: has it written and spoken, then stores it with what it was written from."""

import asyncio
import logging
from contextlib import aclosing
from dataclasses import dataclass, replace

from earmark.errors import EarmarkError, Unavailable
from earmark.memory.context import count_tokens
from earmark.memory.conversations import INTERRUPTED, Conversations, Said, new_id
from earmark.memory.types import MAX_TEXT, NewTurn
from earmark.memory.working.document import call_block
from earmark.memory.working.edited_context import Given, WorkingContext
from earmark.memory.working.messages import compose
from earmark.models.chat import CutShort, Speech, ToolCall, in_full
from earmark.models.voice import Voice
from earmark.pipeline import events
from earmark.pipeline.reply.output import ReplyOutput
from earmark.pipeline.reply.request import ReplyRequest, Writer

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ReplyMaker:
    writer: Writer
    fallback: Writer | None
    """Answers when the writer fails before its first word."""
    voice: Voice | None


class Delivery:
    """Nothing that is sent to the client waits for a write, until the reply's end."""

    def __init__(
        self,
        request: ReplyRequest,
        conversations: Conversations,
        context: WorkingContext,
        maker: ReplyMaker,
        emit: events.Emit,
    ) -> None:
        self.id = new_id("resp")
        self.item = request.item
        self._request = request
        self._conversations = conversations
        self._context = context
        self._maker = maker
        self._emit = emit
        self._output = ReplyOutput(request.options, request.language, maker.voice, emit)
        self._given: Given | None = None
        self._calls: dict[str, ToolCall] = {}
        self._outcome: events.Outcome = "completed"
        self._recording: tuple[Given, asyncio.Task[None]] | None = None
        self._speaking: asyncio.Task[None] | None = None
        self._task: asyncio.Task[None] | None = None

    @property
    def active(self) -> bool:
        return self._task is not None and not self._task.done()

    async def start(self) -> None:
        await self._emit(events.ReplyStarted(self.id, self.item, self._request.options))
        self._speaking = asyncio.create_task(self._speak())
        self._task = asyncio.create_task(self._conclude(self._speaking))

    async def finished(self) -> None:
        if self._task:
            await asyncio.shield(self._task)

    async def cancel(self, reason: events.Outcome) -> None:
        if self._speaking and self._speaking.cancel():
            self._outcome = reason
        await self.finished()

    @property
    def output(self) -> ReplyOutput:
        return self._output

    async def _speak(self) -> None:
        try:
            await self._follow(self._maker.writer)
        except Unavailable as error:
            await self._output.finish()
            if isinstance(error, CutShort) and self._output.text.strip():
                self._outcome = error.reason
                return
            if self._output.text.strip() or self._maker.fallback is None:
                raise
            log.warning("%s. The built-in responder answers instead.", error)
            await self._emit(
                events.Degraded(f"{in_full(error)}. The built-in responder answers instead.", True)
            )
            self._output = ReplyOutput(
                self._request.options, self._request.language, self._maker.voice, self._emit
            )
            self._calls.clear()
            # What was prepared in the silence was for the writer that has failed.
            self._request = replace(self._request, prepared=None)
            await self._follow(self._maker.fallback)

    async def _follow(self, writer: Writer) -> None:
        self._output.awaits_speech = writer.speaks
        async with aclosing(writer.write(self._request)) as pieces:
            async for piece in pieces:
                match piece:
                    case str():
                        await self._output.say(piece)
                    case Speech():
                        await self._output.play(piece)
                    case ToolCall():
                        self._calls[new_id("item")] = piece
                    case Given():
                        self._given = piece
                        # While the model thinks, before a careful transcript changes the document.
                        if piece.draft and not self._recording:
                            self._recording = piece, asyncio.create_task(self._record(piece))
        await self._output.finish()

    async def _conclude(self, speaking: asyncio.Task[None]) -> None:
        await asyncio.wait([speaking])
        whole = not speaking.cancelled() and speaking.exception() is None
        text, calls, error = self._output.text, self._calls if whole else {}, None
        try:
            await self._store(text, calls)
            if not speaking.cancelled():
                speaking.result()
        except Exception as failure:
            log.exception("A reply failed")
            self._outcome, calls = "failed", {}
            error = (
                in_full(failure) if isinstance(failure, EarmarkError) else "See the server's log"
            )
        if self._request.head_start:
            self._request.head_start.drop()
        layout = (
            self._request.options.layout if self._given and self._given.prompt.preamble else None
        )
        messages = (layout or compose)(self._given.prompt) if self._given else []
        read = sum(count_tokens(str(message.get("content"))) for message in messages)
        await self._emit(events.ReplyEnded(text, self._outcome, error, calls, read))

    async def _store(self, text: str, calls: dict[str, ToolCall]) -> None:
        request, given, context = self._request, self._given, self._context
        recorded, recording = self._recording or (None, None)
        if recording:
            await recording
        if given and given.seq is not None and await context.erased_since(request.user, given.seq):
            log.info("A reply is not stored, since it may quote what was erased meanwhile")
            return
        if text.strip() and request.options.remembered:
            turn = NewTurn(
                text=text[:MAX_TEXT], id=request.item, role="assistant", session=request.session
            )
            turn.metadata = None if self._outcome == "completed" else INTERRUPTED
            await self._conversations.add(request.user, [Said(turn, live=True)])
        if given and given is not recorded:
            await self._record(given)
        if request.options.remembered:
            for item, call in calls.items():
                await context.add(request.user, request.session, call_block(item, call))
            if given and given.draft:
                context.tend(request.user, request.session)

    async def _record(self, given: Given) -> None:
        request = self._request
        await self._context.record(request.user, request.session, request.item, given)
