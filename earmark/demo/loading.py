"""Sends the household's words through memory as typed turns. No result is written in advance."""

from asyncio import to_thread

from pydantic import BaseModel, Field

from earmark.demo.script import Script, script
from earmark.errors import Conflict
from earmark.memory import overview
from earmark.memory.assemble import MemoryCore
from earmark.memory.conversations import Said
from earmark.memory.profiles import UserSettings
from earmark.memory.requests import RecallRequest
from earmark.memory.types import NewTurn
from earmark.memory.working.edited_context import Given
from earmark.memory.working.messages import BUILT_IN, Prompt
from earmark.memory.working.replies import recollection


class Demo(BaseModel):
    loaded: int = Field(description="How many of the household's turns this user holds.")
    turns: int = Field(description="How many there are.")
    owner: str = Field(description="Whom a question's `I` means.")
    questions: list[str]


async def progress(memory: MemoryCore, user: str) -> Demo:
    household = await _script(memory, user)
    ids = household.turn_ids
    held = await to_thread(overview.latest_turns, memory.db, user, ids, len(ids))
    return Demo(
        loaded=len(held), turns=len(ids), owner=household.owner, questions=household.questions
    )


async def load(memory: MemoryCore, user: str) -> Demo:
    """Loading again stores nothing twice, and finishes a load that was cut short."""
    household = await _script(memory, user)
    if not (await progress(memory, user)).loaded:
        if (await to_thread(overview.state, memory.db, user)).turns:
            raise Conflict(f"The user {user} has memories of their own. Use another for the demo.")
        await memory.profiles.change(user, UserSettings(name=household.owner, language="en"))
    for session, turns in household.conversations.items():
        for turn in turns:
            if await memory.conversations.turn(user, str(turn.id)) is None:
                await _say(memory, user, turn)
        await memory.conversations.close(user, session, wait=True)
    return await progress(memory, user)


async def _script(memory: MemoryCore, user: str) -> Script:
    profile = await memory.profiles.get(user)
    return script(profile.local(memory.conversations.clock()).date())


async def _say(memory: MemoryCore, user: str, turn: NewTurn) -> None:
    await memory.conversations.add(user, [Said(turn)])
    if turn.text.endswith("?"):
        await _answer(memory, user, turn)


async def _answer(memory: MemoryCore, user: str, turn: NewTurn) -> None:
    """Always by the built-in responder, as a spoken question would be without a language model."""
    asked = RecallRequest(query=turn.text, at=turn.at, speaker=turn.speaker, session=turn.session)
    recalled = await memory.recaller.recall(user, asked, turn.id)
    await memory.recaller.used(recalled)
    answer = (await to_thread(memory.responder.reply, recalled)).text
    reply = NewTurn(
        text=answer, id=f"{turn.id}_reply", role="assistant", session=turn.session, at=turn.at
    )
    prompt = Prompt(BUILT_IN, recollection(recalled), asked=turn.text, asking_turn=turn.id)
    await memory.working.record(user, str(turn.session), str(reply.id), Given(prompt, recalled.seq))
    await memory.conversations.add(user, [Said(reply)])
