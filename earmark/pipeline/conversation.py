"""One live conversation: turns come in, spoken or typed, and replies go out."""

import asyncio
import logging
from collections import OrderedDict, deque
from dataclasses import replace
from time import monotonic

from earmark.errors import Conflict, NotFound, cause_of
from earmark.memory.conversations import Said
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
from earmark.pipeline.reply.delivery import Delivery
from earmark.pipeline.reply.output import ReplyOutput
from earmark.pipeline.reply.replier import Replier, Writers
from earmark.pipeline.turn_memory import TurnMemory
from earmark.pipeline.utterance import Understood

log = logging.getLogger(__name__)

# Of so many replies it is remembered which words went with which audio.
_TRUNCATABLE = 1000
# Only audio that is sent faster than it is spoken gets this far ahead of its replies.
_MOST_UNANSWERED = 32


class Conversation:
    """Calls must not overlap. Only replies, and work done ahead, run between them."""

    def __init__(
        self,
        memory: TurnMemory,
        context: WorkingContext,
        forgetting: ForgetDialogue,
        perception: Perception,
        writers: Writers,
        options: Options,
        emit: events.Emit,
    ) -> None:
        self.id = memory.session
        self._user = memory.user
        self._memory = memory
        self._context = context
        self._replier = Replier(writers, memory, forgetting, emit)
        self._send = emit
        self._playback = Playback(monotonic)
        self._listener = Listener(memory, perception, self._playback, emit, self)
        self._decoder = StreamDecoder(options.input)
        self._recalled: Recalled | None = None
        self._opening = True
        self._reply: Delivery | None = None
        self._outputs: OrderedDict[str, ReplyOutput] = OrderedDict()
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

    async def add_text(
        self, turn: NewTurn, stored: Turn | None = None, *, latest: bool = True
    ) -> None:
        """With `stored`, the turn repeats that one, and is not stored again.

        Unless it is the `latest`, the next reply does not answer it.
        """
        is_new = stored is None
        said = stored or turn
        recalled = (
            await self._memory.recall(said.text, said.id, turn.speaker)
            if turn.role == "user"
            else None
        )
        if stored is None:
            (stored,) = await self._memory.conversations.add(self._user, [Said(turn, live=True)])
        if recalled and recalled.failure:
            await self._emit(events.Degraded(recalled.failure))
        recall = recalled.recall if recalled else None
        shown = stored.model_copy(update={"id": turn.id})
        await self._emit(events.TurnCommitted(shown, recall, spoken=False))
        if recalled and is_new:
            await self._memory.raise_alert(recalled, self._emit)
        if recalled and latest:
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
        if not options.answers_a_turn:
            await self._deliver(
                options, await self._memory.recall(options.prompt) if options.prompt else None
            )
            return
        if to:
            self._recalled = await self._memory.recall(to.text, to.id, to.speaker)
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
            if self._reply and self._reply.item == item:
                await self._stop(self._reply, "client_cancelled")
        if item not in self._outputs:
            raise NotFound("This conversation has no reply with that id")
        heard = self._outputs[item].heard(played_ms)
        await self._memory.conversations.shorten(self._user, item, heard)

    async def silence(self) -> str | None:
        """The client has dropped the audio that it held. Gives the id of the reply that it was."""
        async with self._starting:
            if reply := self._reply:
                await self._stop(reply, "client_cancelled")
        return reply.id if reply else None

    async def move(self, id: str, after: str | None) -> None:
        await self._context.move(self._user, self.id, id, after)

    async def delete(self, id: str) -> None:
        """Take a turn out of what the reply model sees. Long-term memory keeps it."""
        await self._context.remove(self._user, self.id, id)

    async def hang_up(self) -> None:
        """Stop replying, and store speech that was cut short. Follow with `close`."""
        await self._stop_all("client_cancelled")
        await self._listener.close()
        self._replier.close()

    async def close(self) -> None:
        await self._memory.conversations.close(self._user, self.id)

    def get_ready(self) -> None:
        """Do now what the next reply would otherwise wait for."""
        self._replier.get_ready(self._options.reply)

    async def speech_started(self) -> None:
        self.get_ready()
        if self._options.interruptible:
            await self._stop_all("turn_detected")

    def anticipate(self, speculation: asyncio.Task[Understood | None] | None) -> None:
        self._replier.anticipate(
            speculation if self._options.auto_reply else None, self._options.reply
        )

    async def went_idle(self) -> None:
        if self._options.auto_reply and not self._replying:
            self._recalled, self._opening = None, False
            await self._deliver(self._options.reply, None, idle=True)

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

    async def _deliver(
        self, options: ReplyOptions, recalled: Recalled | None, idle: bool = False
    ) -> None:
        audio = self._listener.last_audio.get(recalled.query.asking_turn) if recalled else None
        greets = self._opening and self._reply is None and recalled is None
        request, maker = await self._replier.choose(
            options, recalled, opening=self._opening, greets=greets, idle=idle, audio=audio
        )
        conversations = self._memory.conversations
        reply = self._reply = Delivery(request, conversations, self._context, maker, self._emit)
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
        if isinstance(event, events.ReplyEnded) and self._reply:
            self._outputs[self._reply.item] = self._reply.output
            if len(self._outputs) > _TRUNCATABLE:
                self._outputs.popitem(last=False)
            self.get_ready()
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
