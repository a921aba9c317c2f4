"""Sends the household's words through memory as typed turns. No result is written in advance."""

from asyncio import to_thread
from dataclasses import dataclass

from pydantic import BaseModel, Field

from earmark.demo.script import Script, script
from earmark.errors import Conflict
from earmark.memory import overview
from earmark.memory.answering.responder import Responder
from earmark.memory.conversations import Conversations, Said
from earmark.memory.profiles import Profiles, UserSettings
from earmark.memory.recall import Recaller
from earmark.memory.requests import RecallRequest
from earmark.memory.store.database import Database
from earmark.memory.types import NewTurn
from earmark.memory.working.edited_context import Given, WorkingContext
from earmark.memory.working.messages import BUILT_IN, Prompt
from earmark.memory.working.replies import recollection


class Demo(BaseModel):
    loaded: int = Field(description="How many of the household's turns this user holds.")
    turns: int = Field(description="How many there are.")
    owner: str = Field(description="Whom a question's `I` means.")
    questions: list[str]


@dataclass(frozen=True)
class DemoLoader:
    db: Database
    profiles: Profiles
    conversations: Conversations
    recaller: Recaller
    responder: Responder
    working: WorkingContext

    async def progress(self, user: str) -> Demo:
        household = await self._script(user)
        ids = household.turn_ids
        held = await to_thread(overview.held, self.db, user, ids)
        return Demo(
            loaded=held, turns=len(ids), owner=household.owner, questions=household.questions
        )

    async def load(self, user: str) -> Demo:
        """Loading again stores nothing twice, and finishes a load that was cut short."""
        household = await self._script(user)
        if not (await self.progress(user)).loaded:
            if (await to_thread(overview.state, self.db, user)).turns:
                raise Conflict(
                    f"The user {user} has memories of their own. Use another for the demo."
                )
            await self.profiles.change(user, UserSettings(name=household.owner, language="en"))
        for session, turns in household.conversations.items():
            for turn in turns:
                if await self.conversations.turn(user, str(turn.id)) is None:
                    await self._say(user, turn)
            await self.conversations.close(user, session, wait=True)
        return await self.progress(user)

    async def _script(self, user: str) -> Script:
        profile = await self.profiles.get(user)
        return script(profile.local(self.conversations.clock()).date())

    async def _say(self, user: str, turn: NewTurn) -> None:
        await self.conversations.add(user, [Said(turn)])
        if turn.text.endswith("?"):
            await self._answer(user, turn)

    async def _answer(self, user: str, turn: NewTurn) -> None:
        """By the built-in responder, as a spoken question is without a language model."""
        asked = RecallRequest(
            query=turn.text, at=turn.at, speaker=turn.speaker, session=turn.session
        )
        recalled = await self.recaller.recall(user, asked, turn.id)
        await self.recaller.used(recalled)
        answer = (await to_thread(self.responder.reply, recalled)).text
        reply = NewTurn(
            text=answer, id=f"{turn.id}_reply", role="assistant", session=turn.session, at=turn.at
        )
        prompt = Prompt(BUILT_IN, recollection(recalled), asked=turn.text, asking_turn=turn.id)
        await self.working.record(
            user, str(turn.session), str(reply.id), Given(prompt, recalled.seq)
        )
        await self.conversations.add(user, [Said(reply)])
