"""One live conversation: turns come in, spoken or typed, and replies go out."""

import asyncio
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from time import monotonic

from earmark.errors import Conflict, NotFound
from earmark.memory.assemble import MemoryCore
from earmark.memory.conversations import Said, new_id
from earmark.memory.forgetting.dialogue import ForgetDialogue
from earmark.memory.recall import Recalled
from earmark.memory.requests import RecallRequest, checked
from earmark.memory.types import NewTurn, Role, Turn
from earmark.memory.working.document import Block
from earmark.pipeline import events
from earmark.pipeline.formats import StreamDecoder
from earmark.pipeline.listener import Listener
from earmark.pipeline.options import Options, ReplyOptions
from earmark.pipeline.playback import Playback
from earmark.pipeline.replay import Answered, Replay
from earmark.pipeline.reply.delivery import Delivery, ReplyMaker
from earmark.pipeline.reply.fixed import FixedWriter
from earmark.pipeline.reply.speculation import SpeculativeReply
from earmark.pipeline.reply.writers import BuiltInWriter, ReplyRequest
from earmark.pipeline.senses import Senses
from earmark.pipeline.utterance import Understood

# A client may still be playing one reply when the next begins, as around a function call.
_TRUNCATABLE = 8


class Conversation:
    """Calls must not overlap. Only a reply, and work done ahead, run between them."""

    def __init__(
        self,
        user: str,
        memory: MemoryCore,
        senses: Senses,
        maker: ReplyMaker,
        options: Options,
        emit: events.Emit,
    ) -> None:
        self.id = new_id("sess")
        self._user = user
        self._memory = memory
        self._maker = maker
        self._senses = senses
        self._send = emit
        self._playback = Playback(monotonic)
        self._listener = Listener(user, self.id, memory, senses, self._playback, emit, self)
        self._speculative: SpeculativeReply | None = None
        self._decoder = StreamDecoder(options.input)
        self._recalled: Recalled | None = None
        self._opening = True
        self._forgetting = ForgetDialogue(memory.topics)
        self._replay = Replay(user, self.id, memory)
        self._answered: Answered | None = None
        self._echoed = False
        """The client has sent back an exchange that this socket has just had."""
        self._reply: Delivery | None = None
        self._replies: deque[Delivery] = deque(maxlen=_TRUNCATABLE)
        self.configure(options)

    def configure(self, options: Options) -> None:
        if options.input != self._decoder.format:
            self._decoder = StreamDecoder(options.input)
        self._listener.configure(options.rules, options.partials)
        self._options = options

    async def append(self, chunk: bytes) -> None:
        with self._playback.hearing():
            await self._listener.hear(self._decoder.decode(chunk))

    async def commit(self) -> None:
        await self._take(await self._listener.commit())

    async def clear(self) -> None:
        # Half a sample left behind would turn all later audio into noise.
        self._decoder = StreamDecoder(self._decoder.format)
        await self._listener.clear()

    async def add_text(self, text: str, role: Role, item: str | None) -> None:
        fields = {"text": text, "id": item or new_id("item"), "role": role, "session": self.id}
        turn = checked(NewTurn, fields)
        stored = await self._replay.recognise(turn)
        said, answered, now = stored or turn, self._answered, self._memory.conversations.clock
        self._echoed = answered is not None and answered.is_echo(turn, stored, now())
        recalled = await self._recall(said.text, said.id) if role == "user" else None
        if stored is None:
            (stored,) = await self._memory.conversations.add(self._user, [Said(turn, live=True)])
        elif role == "assistant" and stored.id == item and stored.session == self.id:
            # How LiveKit truncates a reply that has no audio.
            await self._memory.conversations.shorten(self._user, item, turn.text)
        recall = recalled.recall if recalled else None
        shown = stored.model_copy(update={"id": turn.id})
        await self._emit(events.TurnCommitted(shown, recall, spoken=False))
        if recalled:
            await self._take(recalled)

    async def restore(self, history: Sequence[NewTurn]) -> None:
        """A saved conversation to go on from. If it ends with the user, a reply answers that."""
        last, answered = await self._replay.restore(history), self._answered
        self._echoed = bool(last and answered and last.id in (answered.turn, answered.reply))
        if last and last.role == "user":
            await self._take(await self._recall(last.text, last.id))

    async def turn(self, item: str) -> Turn | None:
        return await self._memory.conversations.turn(self._user, self._replay.turn_id(item))

    async def add_block(self, block: Block) -> None:
        """A function's call or result. The reply model sees it, and memory learns nothing."""
        await self._memory.working.add(self._user, self.id, block)

    async def respond(self, options: ReplyOptions) -> None:
        echoed, self._echoed = self._echoed, False
        if self._reply and self._reply.active:
            raise Conflict(f"The response {self._reply.id} is still in progress")
        if echoed and options.prompt is None:
            # Pipecat asks for a reply to the first turn, which has had one. It waits for an end.
            await self._send(events.ReplyStarted(new_id("resp"), new_id("item"), options))
            await self._send(events.ReplyEnded("", "completed"))
            return
        if options.prompt is not None:
            recalled: Recalled | None = await self._recall(options.prompt, None)
        else:
            if asked := await self._replay.end(asked=True):
                self._recalled = await self._recall(asked.text, asked.id)
            recalled = self._recalled
            if recalled and await self._memory.working.erased_since(self._user, recalled.seq):
                recalled = self._recalled = await self._recall_again(recalled)
        await self._deliver(options, recalled)

    async def _deliver(self, options: ReplyOptions, recalled: Recalled | None) -> Delivery:
        audio = self._listener.last_audio.get(recalled.query.asking_turn) if recalled else None
        request = ReplyRequest(
            self._user, self.id, new_id("item"), options, recalled, self._opening, audio
        )
        if self._opening and self._reply is None and recalled is None:
            request = replace(request, briefing=await self._memory.briefings.open_with(self._user))
        maker, speculative = self._maker, self._speculative
        answering = recalled if options.prompt is None else None
        if answering and (text := await self._forgetting.reply(answering.query, request.item)):
            maker = replace(maker, writer=FixedWriter(text))
        elif speculative and recalled and (ready := speculative.text_for(recalled)):
            request, maker = (
                replace(request, prepared=ready),
                replace(maker, voice=speculative.voice),
            )
            self._speculative = None
        self.anticipate(None)
        reply = self._reply = Delivery(request, self._memory, maker, self._emit)
        self._replies.append(reply)
        await reply.start()
        return reply

    async def cancel(self, reply_id: str | None) -> None:
        reply = self._reply
        if reply is None or not reply.active or reply_id not in (None, reply.id):
            # LiveKit knows this error by its first words.
            raise NotFound("Cancellation failed: there is no such response in progress")
        await reply.cancel("client_cancelled")
        self._playback.stop()

    async def truncate(self, item: str, played_ms: int) -> None:
        """Keep only as much of a reply as the client played."""
        reply = next((reply for reply in self._replies if reply.item == item), None)
        if reply is None:
            raise NotFound(f"A reply can be truncated only among the latest {_TRUNCATABLE}")
        if reply is self._reply:
            await reply.cancel("client_cancelled")
            self._playback.stop()
        await self._memory.conversations.shorten(self._user, item, reply.heard(played_ms))

    async def delete(self, item: str) -> None:
        """Take a turn out of what the reply model sees. Long-term memory keeps it."""
        await self._memory.working.remove(self._user, self.id, self._replay.turn_id(item))

    async def close(self) -> None:
        try:
            if self._reply:
                await self._reply.cancel("client_cancelled")
            await self._listener.close()
            await self._replay.end(asked=False)
        finally:
            await self._memory.conversations.close(self._user, self.id)

    async def _emit(self, event: events.Event) -> None:
        self._playback.follow(event)
        await self._send(event)

    async def _recall(self, text: str, item: str | None) -> Recalled:
        request = checked(RecallRequest, {"query": text, "session": self.id})
        return await self._memory.recaller.recall(self._user, request, item)

    async def _recall_again(self, recalled: Recalled) -> Recalled | None:
        """After an erasure, which may have reached the asking turn too."""
        self._listener.last_audio.clear()
        turn = await self._memory.conversations.turn(self._user, recalled.query.asking_turn or "")
        if turn is None:
            return None
        query = replace(recalled.query, text=turn.text)
        return await self._memory.recaller.refreshed(replace(recalled, query=query))

    async def _take(self, recalled: Recalled | None) -> None:
        self._recalled, self._opening = recalled, False
        if recalled:
            await self._memory.recaller.used(recalled)

    async def speech_started(self) -> None:
        if self._reply and self._options.interruptible:
            await self._reply.cancel("turn_detected")
            self._playback.stop()

    def anticipate(self, speculation: asyncio.Task[Understood | None] | None) -> None:
        if self._speculative:
            self._speculative.drop()
        self._speculative, writer = None, self._maker.writer
        if speculation and self._options.auto_reply and isinstance(writer, BuiltInWriter):
            voice, scheduler = self._maker.voice, self._senses.scheduler
            self._speculative = SpeculativeReply(
                speculation, writer.answer, voice, self._options.reply, scheduler
            )

    async def turn_ended(self, recalled: Recalled) -> None:
        self._recalled, self._opening, self._echoed = recalled, False, False
        if self._options.auto_reply:
            if self._reply:
                await self._reply.finished()
            reply = await self._deliver(self._options.reply, recalled)
            at = self._memory.conversations.clock()
            self._answered = Answered(recalled.query.asking_turn, reply.item, at)
        await self._memory.recaller.used(recalled)
