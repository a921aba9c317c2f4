"""One live conversation: turns come in, spoken or typed, and replies go out."""

import asyncio
import logging
from collections import deque
from dataclasses import replace
from time import monotonic

from earmark.errors import Conflict, NotFound, cause_of
from earmark.memory.briefing import Briefings
from earmark.memory.conversations import Said, new_id
from earmark.memory.forgetting.dialogue import ForgetDialogue
from earmark.memory.recall import Recalled
from earmark.memory.types import NewTurn, Turn
from earmark.memory.working.document import Block
from earmark.memory.working.edited_context import WorkingContext
from earmark.pipeline import events
from earmark.pipeline.formats import StreamDecoder
from earmark.pipeline.listener import Listener
from earmark.pipeline.options import Options, ReplyOptions
from earmark.pipeline.perception import Perception
from earmark.pipeline.playback import Playback
from earmark.pipeline.reply.delivery import Delivery, ReplyMaker
from earmark.pipeline.reply.fixed import FixedWriter, say_again
from earmark.pipeline.reply.speculation import SpeculativeReply
from earmark.pipeline.reply.writers import BuiltInWriter, ReplyRequest
from earmark.pipeline.turn_memory import TurnMemory
from earmark.pipeline.utterance import Understood

log = logging.getLogger(__name__)

# A client may still be playing one reply when the next begins, as around a function call.
_TRUNCATABLE = 8
# Only audio that is sent faster than it is spoken gets this far ahead of its replies.
_MOST_UNANSWERED = 32
# Below this confidence, a short turn that memory makes nothing of is misheard three times in four
# (`earmark bench spoken`).
_UNSURE, _SHORT_TURN_WORDS = 0.66, 8
_APOLOGY = "Sorry, I can't search my memory just now. I have kept what you said."


class Conversation:
    """Calls must not overlap. Only replies, and work done ahead, run between them."""

    def __init__(
        self,
        memory: TurnMemory,
        context: WorkingContext,
        briefings: Briefings,
        forgetting: ForgetDialogue,
        perception: Perception,
        maker: ReplyMaker,
        options: Options,
        emit: events.Emit,
    ) -> None:
        self.id = memory.session
        self._user = memory.user
        self._memory = memory
        self._context = context
        self._briefings = briefings
        self._forgetting = forgetting
        self._maker = maker
        self._perception = perception
        self._send = emit
        self._playback = Playback(monotonic)
        self._listener = Listener(memory, perception, self._playback, emit, self)
        self._speculative: SpeculativeReply | None = None
        self._decoder = StreamDecoder(options.input)
        self._recalled: Recalled | None = None
        self._opening = True
        self._asked_again = False
        self._reply: Delivery | None = None
        self._replies: deque[Delivery] = deque(maxlen=_TRUNCATABLE)
        self._unanswered: deque[Recalled] = deque()
        """Turns that ended during a reply."""
        self._catching_up: asyncio.Task[None] | None = None
        self._starting = asyncio.Lock()
        """Held while the reply to one of those turns starts, so that nothing cancels half of it."""
        self.configure(options)

    def configure(self, options: Options) -> None:
        if options.input != self._decoder.format:
            self._decoder = StreamDecoder(options.input)
        self._listener.configure(options)
        self._options = options

    async def append(self, chunk: bytes) -> None:
        with self._playback.hearing():
            await self._listener.hear(self._decoder.decode(chunk))

    @property
    def held_for_s(self) -> float | None:
        """If the client sends nothing for this long, call `stop_waiting`."""
        return self._listener.held_for_s

    async def stop_waiting(self) -> None:
        await self._listener.stop_waiting()

    async def commit(self) -> None:
        await self._take(await self._listener.commit())

    async def clear(self) -> None:
        # Half a sample left behind would turn all later audio into noise.
        self._decoder = StreamDecoder(self._decoder.format)
        await self._listener.clear()

    async def add_text(self, turn: NewTurn, stored: Turn | None = None) -> None:
        """With `stored`, the turn repeats that one, and is not stored again."""
        said = stored or turn
        recalled = await self._memory.recall(said.text, said.id) if turn.role == "user" else None
        if stored is None:
            (stored,) = await self._memory.conversations.add(self._user, [Said(turn, live=True)])
        if recalled and recalled.failure:
            await self._emit(events.Degraded(recalled.failure))
        recall = recalled.recall if recalled else None
        shown = stored.model_copy(update={"id": turn.id})
        await self._emit(events.TurnCommitted(shown, recall, spoken=False))
        if recalled:
            await self._take(recalled)

    async def resume_from(self, turn: Turn) -> None:
        """Make a stored turn the one that the next reply answers."""
        await self._take(await self._memory.recall(turn.text, turn.id))

    async def turn(self, id: str) -> Turn | None:
        return await self._memory.conversations.turn(self._user, id)

    async def add_block(self, block: Block) -> None:
        """A function's call or result. The reply model sees it, and memory learns nothing."""
        await self._context.add(self._user, self.id, block)

    def require_no_reply(self) -> None:
        if self._reply and self._replying:
            raise Conflict(f"The response {self._reply.id} is still in progress")

    async def respond(self, options: ReplyOptions, to: Turn | None = None) -> None:
        """Reply to the prompt in `options`, or else to the turn `to`, or else to the latest."""
        self.require_no_reply()
        if options.prompt is not None:
            await self._deliver(options, await self._memory.recall(options.prompt))
            return
        if to:
            self._recalled = await self._memory.recall(to.text, to.id)
        self._recalled = await self._current(self._recalled)
        await self._deliver(options, self._recalled)

    async def cancel(self, reply_id: str | None) -> None:
        async with self._starting:
            reply = self._reply
            if reply is None or not reply.active or reply_id not in (None, reply.id):
                # LiveKit knows this error by its first words.
                raise NotFound("Cancellation failed: there is no such response in progress")
            await self._stop(reply, "client_cancelled")

    async def truncate(self, item: str, played_ms: int) -> None:
        """Keep only as much of a reply as the client played."""
        async with self._starting:
            reply = next((reply for reply in self._replies if reply.item == item), None)
            if reply is None:
                raise NotFound(f"A reply can be truncated only among the latest {_TRUNCATABLE}")
            if reply is self._reply:
                await self._stop(reply, "client_cancelled")
        await self._memory.conversations.shorten(self._user, item, reply.heard(played_ms))

    async def delete(self, id: str) -> None:
        """Take a turn out of what the reply model sees. Long-term memory keeps it."""
        await self._context.remove(self._user, self.id, id)

    async def hang_up(self) -> None:
        """Stop replying, and store speech that was cut short. Follow with `close`."""
        await self._stop_all("client_cancelled")
        await self._listener.close()

    async def close(self) -> None:
        await self._memory.conversations.close(self._user, self.id)

    async def speech_started(self) -> None:
        if self._options.interruptible:
            await self._stop_all("turn_detected")

    def anticipate(self, speculation: asyncio.Task[Understood | None] | None) -> None:
        if self._speculative:
            self._speculative.drop()
        self._speculative, writer = None, self._maker.writer
        if speculation and self._options.auto_reply and isinstance(writer, BuiltInWriter):
            voice, scheduler = self._maker.voice, self._perception.scheduler
            self._speculative = SpeculativeReply(
                speculation, writer.answer, voice, self._options.reply, scheduler
            )

    async def turn_ended(self, recalled: Recalled) -> None:
        """Does not wait for a reply in progress, which the client must stay able to cancel."""
        self._recalled, self._opening = recalled, False
        if self._options.auto_reply:
            if self._catching_up and len(self._unanswered) >= _MOST_UNANSWERED:
                await self._catching_up
            if self._replying:
                self._unanswered.append(recalled)
                self._catching_up = self._catching_up or asyncio.create_task(self._catch_up())
            else:
                await self._deliver(self._options.reply, recalled)
        await self._memory.recaller.used(recalled)

    @property
    def _replying(self) -> bool:
        return bool(self._catching_up or (self._reply and self._reply.active))

    async def _catch_up(self) -> None:
        """Answer the turns that ended during a reply, one after another."""
        try:
            while self._reply and self._unanswered:
                await self._reply.finished()
                async with self._starting:
                    if self._unanswered:
                        await self._answer_late(self._unanswered.popleft())
        finally:
            self._catching_up = None

    async def _answer_late(self, recalled: Recalled) -> None:
        try:
            if current := await self._current(recalled):
                await self._deliver(self._options.reply, current)
        except Exception as error:
            log.exception("A reply could not be started")
            await self._emit(events.Degraded(f"A turn got no reply: {cause_of(error)}"))

    async def _deliver(self, options: ReplyOptions, recalled: Recalled | None) -> None:
        audio = self._listener.last_audio.get(recalled.query.asking_turn) if recalled else None
        language = (recalled.query.profile if recalled else await self._memory.profile()).language
        request = ReplyRequest(
            self._user, self.id, new_id("item"), options, language, recalled, self._opening, audio
        )
        if self._opening and self._reply is None and recalled is None:
            request = replace(request, briefing=await self._briefings.open_with(self._user))
        maker, speculative = self._maker, self._speculative
        answering = recalled if options.prompt is None else None
        # Never twice in a row: someone who is always hard to hear would get no further.
        asks_again = self._asked_again = bool(
            answering and _misheard(answering) and not (self._asked_again or maker.writer.listens)
        )
        tools = bool(request.options.tools)
        if answering and (
            text := await self._forgetting.reply(answering.query, request.item, tools)
        ):
            maker = replace(maker, writer=FixedWriter(text))
        elif asks_again:
            maker = replace(maker, writer=FixedWriter(say_again(language)))
        elif answering and answering.failure:
            # A model that was given no memories would deny what it has been told.
            maker = replace(maker, writer=FixedWriter(_APOLOGY))
        elif recalled and recalled.failure:
            await self._emit(events.Degraded(recalled.failure))
        elif speculative and recalled and (ready := speculative.text_for(recalled)):
            request = replace(request, prepared=ready)
            maker, self._speculative = replace(maker, voice=speculative.voice), None
        self.anticipate(None)
        conversations = self._memory.conversations
        reply = self._reply = Delivery(request, conversations, self._context, maker, self._emit)
        self._replies.append(reply)
        await reply.start()

    async def _stop(self, reply: Delivery, reason: events.Outcome) -> None:
        await reply.cancel(reason)
        self._playback.stop()

    async def _stop_all(self, reason: events.Outcome) -> None:
        self._unanswered.clear()
        async with self._starting:
            if self._reply:
                await self._stop(self._reply, reason)
        if self._catching_up:
            await self._catching_up

    async def _emit(self, event: events.Event) -> None:
        self._playback.follow(event)
        await self._send(event)

    async def _current(self, recalled: Recalled | None) -> Recalled | None:
        """Recall again after a failure, or an erasure, which may have reached the turn itself."""
        if recalled is None:
            return None
        if not recalled.failure and not await self._context.erased_since(self._user, recalled.seq):
            return recalled
        self._listener.last_audio.clear()
        turn = await self.turn(recalled.query.asking_turn or "")
        if turn is None:
            return None
        query = replace(recalled.query, text=turn.text)
        return await self._memory.refreshed(replace(recalled, query=query))

    async def _take(self, recalled: Recalled | None) -> None:
        self._recalled, self._opening = recalled, False
        if recalled:
            await self._memory.recaller.used(recalled)


def _misheard(recalled: Recalled) -> bool:
    if (heard := recalled.query.heard) is None:
        return False
    short = len(recalled.query.text.split()) <= _SHORT_TURN_WORDS
    unsure = heard.confidence is not None and heard.confidence < _UNSURE
    return heard.doubtful or (short and unsure and not recalled.recall.sufficient)
