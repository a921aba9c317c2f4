"""The one conversation that a household's speakers share.

Home Assistant has a turn transcribed over one connection, and answered over another. The words are
all that joins the two, so a turn that was just heard is known by them.
"""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta

from earmark.errors import Unavailable
from earmark.memory.conversations import new_id
from earmark.memory.requests import checked
from earmark.memory.types import NewTurn, Turn
from earmark.pipeline import events
from earmark.pipeline.assemble import Pipeline
from earmark.pipeline.formats import STORED
from earmark.pipeline.held import Held, HeldConversations
from earmark.pipeline.options import Options, ReplyOptions
from earmark.pipeline.turn_machine import TurnRules

# As long as Home Assistant keeps a conversation of its own.
_NEW_CONVERSATION_AFTER = timedelta(minutes=5)
_ANSWERED_WITHIN = timedelta(seconds=30)


class Household:
    def __init__(self, user: str, instructions: str, pipeline: Pipeline) -> None:
        self.user = user
        self._conversations = pipeline.memory.conversations
        self._held = HeldConversations(pipeline)
        reply = ReplyOptions(instructions, spoken=False)
        self._options = Options(reply, STORED, TurnRules(silence_ms=None), auto_reply=False)
        self._session = ""
        self._last_used: datetime | None = None
        self._unanswered: list[Turn] = []
        self._latest: Turn | None = None

    async def transcribe(self, audio: AsyncIterator[bytes]) -> str:
        """Hears a turn while it is spoken, and stores it with its speaker."""
        async with self._taken() as held:
            try:
                heard = False
                async for chunk in audio:
                    heard = heard or len(chunk) > 0
                    await held.conversation.append(chunk)
                if heard:
                    await held.conversation.commit()
            finally:
                await held.conversation.clear()
            turns = [e.turn for e in held.reported() if isinstance(e, events.TurnCommitted)]
        text = " ".join(turn.text for turn in turns)
        for turn in turns[-1:]:
            self._latest = turn.model_copy(update={"text": text})
            self._unanswered = [*self._recent(), self._latest]
        return text

    async def answer(self, text: str) -> str:
        async with self._taken() as held:
            heard = next((t for t in self._recent()[::-1] if t.text == text.strip()), None)
            if heard:
                self._unanswered.remove(heard)
            else:
                typed = {"text": text, "id": new_id("item"), "session": self._session}
                await held.conversation.add_text(checked(NewTurn, typed))
            # Another room may have spoken in between.
            earlier, self._latest = None if heard is self._latest else heard, None
            *_, end = [event async for event in held.reply(self._options.reply, earlier)]
        assert isinstance(end, events.ReplyEnded)
        if end.error:
            raise Unavailable(f"The reply failed: {end.error}")
        return end.text.strip()

    async def aclose(self) -> None:
        await self._held.aclose()

    def _recent(self) -> list[Turn]:
        since = self._conversations.clock() - _ANSWERED_WITHIN
        return [turn for turn in self._unanswered if turn.at >= since]

    @asynccontextmanager
    async def _taken(self) -> AsyncIterator[Held]:
        now, last = self._conversations.clock(), self._last_used
        self._last_used = now
        if last is None or now - last > _NEW_CONVERSATION_AFTER:
            self._session = new_id("sess")
        async with self._held.take(self.user, self._session, self._options) as held:
            yield held
