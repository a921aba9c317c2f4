"""Replies from a configured language model, which may look things up in memory on its way."""

import asyncio
import base64
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, replace

from earmark.errors import Unavailable
from earmark.memory import context
from earmark.memory.findings.profile import ProfileWriter
from earmark.memory.prompts import prompt
from earmark.memory.store import speakers
from earmark.memory.tools import MemoryTools, Result
from earmark.memory.working.arrivals import live_block
from earmark.memory.working.edited_context import Given, WorkingContext
from earmark.memory.working.messages import Lookup, Preamble, Prompt, Recollection, compose
from earmark.models.audio import RATE
from earmark.models.chat import ChatModel, ChatRequest, Tool, ToolCall
from earmark.pipeline.formats import as_wav
from earmark.pipeline.reply.head_start import HeadStart
from earmark.pipeline.reply.patience import Patience
from earmark.pipeline.reply.request import ReplyPart, ReplyRequest

ROUNDS = 3
"""In which a model may call memory's tools, before it has to answer."""
_CALLS_A_ROUND = 4
_TEMPERATURE = 0.7
_RULES = prompt("reply_rules")


def profile_of(profiles: ProfileWriter, request: ReplyRequest) -> Recollection:
    """Blocking. That of the voice that is speaking, if it has a name, or else of the owner."""
    query = request.query
    speaker = query.speaker if query.profile.names.given(query.speaker) else speakers.DEFAULT
    lines = profiles.lines(query.profile, speaker, query.at)
    return Recollection(
        "\n".join(line.text for line in lines), line_turns=[line.turn_ids for line in lines]
    )


@dataclass(frozen=True)
class ModelWriter:
    context: WorkingContext
    profiles: ProfileWriter
    tools: MemoryTools | None
    model: ChatModel
    patience: Patience
    readers_patience: Patience
    """For a chat client, which will wait longer than someone who is listening."""
    listens: bool
    speaks: bool

    async def write(self, request: ReplyRequest) -> AsyncGenerator[ReplyPart]:
        since = asyncio.get_running_loop().time()
        given, head_start = await self._given(request), request.head_start or HeadStart()
        own = {tool.name for tool in self._memory_tools(request)}
        declared, empty = {tool.name for tool in request.options.tools}, True
        for round in range(ROUNDS + 1):
            yield given
            chat = self._chat(request, given.prompt, last=round == ROUNDS)
            patience = self.readers_patience if request.options.layout else self.patience
            pieces = patience.watch(head_start.stream(self.model, chat), since, chat.max_tokens)
            calls, clients = [], False
            async with aclosing(pieces):
                async for piece in pieces:
                    if isinstance(piece, ToolCall) and piece.name in own:
                        calls.append(piece)
                        continue
                    if isinstance(piece, ToolCall) and piece.name not in declared:
                        raise self._fault("called an undeclared function")
                    empty, clients = False, clients or isinstance(piece, ToolCall)
                    yield piece
                    since = asyncio.get_running_loop().time()
            if not calls or round == ROUNDS:
                break
            given, offer = await self._looked_up(calls[:_CALLS_A_ROUND], round, given, request)
            if offer or clients:
                yield given
                yield f"{' ' * (not empty)}{offer}" if offer else ""
                return
            yield " " * (not empty)
        if empty:
            raise self._fault("gave an empty reply")

    async def begin(self, request: ReplyRequest, head_start: HeadStart) -> None:
        """Start on the reply to a turn that has not ended, and is not stored."""
        if self.listens or self.patience.resting:
            return
        given, query = (await self._given(request)).prompt, request.query
        assert given.document is not None
        document = given.document.plus(live_block(query.text, query.speaker, query.profile.names))
        head_start.begin(self.model, self._chat(request, replace(given, document=document)))

    def _fault(self, what: str) -> Unavailable:
        return Unavailable(f"The language model {self.model.name} {what}")

    def _memory_tools(self, request: ReplyRequest) -> list[Tool]:
        options = request.options
        if self.tools is None or options.tool_choice != "auto":
            return []
        offered = self.tools.offered(writes=request.propose_erasure is not None)
        return [tool for tool in offered if all(tool.name != own.name for own in options.tools)]

    def _chat(self, request: ReplyRequest, given: Prompt, last: bool = False) -> ChatRequest:
        options, audio = request.options, request.audio
        wav = (
            base64.b64encode(as_wav(audio)).decode() if given.audio_s and audio is not None else ""
        )
        return ChatRequest(
            options.layout(given) if options.layout else compose(given, wav),
            options.max_tokens,
            [*options.tools, *self._memory_tools(request)],
            "none" if last and not options.tools else options.tool_choice,
            spoken=options.spoken,
            temperature=_TEMPERATURE if options.temperature is None else options.temperature,
            tools_optional=not options.tools,
            conversation=request.user,
            extra=options.extra,
        )

    async def _looked_up(
        self, calls: Sequence[ToolCall], round: int, given: Given, request: ReplyRequest
    ) -> tuple[Given, str | None]:
        assert self.tools is not None
        results: list[Result] = []
        for call in calls:
            results.append(await self.tools.run(call, request.query, request.propose_erasure))
            if results[-1].offer:
                break
        made = [Lookup(round, c, r.text) for c, r in zip(calls, results, strict=False)]
        memory = given.prompt.memory.resting_on([id for r in results for id in r.turn_ids])
        further = replace(given.prompt, memory=memory, lookups=[*given.prompt.lookups, *made])
        return replace(given, prompt=further), results[-1].offer

    async def _given(self, request: ReplyRequest) -> Given:
        options, recalled, memory = request.options, request.recalled, request.memory
        if not memory.text.startswith(context.heading(request.query)):
            memory = Recollection(context.heading(request.query), line_turns=[[]]).then(memory)
        preamble = Preamble(options.instructions, _RULES, options.tools)
        profile = await asyncio.to_thread(profile_of, self.profiles, request)
        given = Prompt(self.model.name, memory, preamble, profile=profile)
        if options.prompt is not None or options.exchange is not None:
            exchange = Recollection.of_exchange(options.exchange or ())
            asking = request.query.asking_turn
            asked = (request.query.text or None) if options.layout else options.prompt
            given = replace(given, exchange=exchange, asked=asked, asking_turn=asking)
            return Given(given, recalled.seq if recalled else None)
        draft = await self.context.read(request.user, request.session)
        given = replace(given, document=draft.document)
        last = [block.item for block in draft.document.blocks[-1:]]
        if self.listens and recalled and request.audio is not None:
            heard = last == [recalled.query.asking_turn]
            given = replace(given, audio_s=len(request.audio) / RATE if heard else None)
        return Given(given, recalled.seq if recalled else draft.seq, draft)
