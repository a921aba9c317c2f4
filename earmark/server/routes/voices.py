"""Speakers and their voiceprints, and the sounds that a user teaches."""

from asyncio import to_thread
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request
from pydantic import BaseModel, Field

from earmark import runtime
from earmark.memory.conversations import Conversations
from earmark.memory.types import Name, Page
from earmark.memory.voices.roster import Roster, Speaker
from earmark.memory.voices.sounds import TaughtSound, TaughtSounds
from earmark.results import Erasure
from earmark.server.dependencies import Audio, Cursor, Limit, User, Uses, Wait
from earmark.server.erasing import Erasing
from earmark.server.routes.users import Erased
from earmark.server.uploads import FILE_BODY, uploaded_files

router = APIRouter(tags=["voices"])

SpeakerLabel = Annotated[Name, Path(description="A speaker's id or name.")]


class Renaming(BaseModel, extra="forbid"):
    name: Name | None


class Merging(BaseModel, extra="forbid"):
    into: Name = Field(description="The id or name of the speaker who stays.")


@router.get("/speakers")
async def list_speakers(
    user: User, roster: Uses[Roster], limit: Limit = 100, cursor: Cursor = None
) -> Page[Speaker]:
    """Oldest first."""
    return await to_thread(roster.page, user, limit, cursor)


@router.post("/speakers", openapi_extra=FILE_BODY)
async def enrol_speaker(
    user: User,
    name: Annotated[Name, Query(description="A new name, or a speaker's name or id.")],
    request: Request,
    pipeline: Audio,
) -> Speaker:
    """Make or extend a voiceprint from recordings of one person. Needs consent to voiceprints."""
    async with uploaded_files(request) as files:
        return await runtime.WRITES.run(user, pipeline.teacher.enrol, user, name, files)


@router.patch("/speakers/{speaker:path}")
async def rename_speaker(
    user: User,
    speaker: SpeakerLabel,
    body: Renaming,
    roster: Uses[Roster],
    conversations: Uses[Conversations],
    wait: Wait = False,
) -> Speaker:
    """What a voice said before it had a name is then read for facts and feelings."""
    renamed = await runtime.WRITES.run(user, roster.rename, user, speaker, body.name)
    await _read_their_turns(conversations, user, wait)
    return renamed


@router.post("/speakers/{speaker:path}/merge")
async def merge_speaker(
    user: User,
    speaker: SpeakerLabel,
    body: Merging,
    roster: Uses[Roster],
    conversations: Uses[Conversations],
    wait: Wait = False,
) -> Speaker:
    """Give this speaker's voice, turns, facts and feelings to another, who is the same person."""
    merged = await runtime.WRITES.run(user, roster.merge, user, speaker, body.into)
    await _read_their_turns(conversations, user, wait)
    return merged


async def _read_their_turns(conversations: Conversations, user: str, wait: bool) -> None:
    conversations.worker.wake(user)
    if wait:
        await conversations.settled(user, [])


@router.delete("/speakers/{speaker:path}")
async def delete_speaker(
    user: User, speaker: SpeakerLabel, roster: Uses[Roster], asked: Erasing
) -> Erased | Erasure:
    """Erase a speaker's voiceprint, name and feelings. Their words stay, as `unknown`'s."""
    done = await runtime.WRITES.run(user, roster.delete, user, speaker, preview=asked.preview)
    return asked.answer(done, Erased(id=speaker))


@router.get("/sounds")
async def list_sounds(
    user: User, sounds: Uses[TaughtSounds], limit: Limit = 100, cursor: Cursor = None
) -> Page[TaughtSound]:
    """The sounds that this user has taught, oldest first."""
    return await to_thread(sounds.page, user, limit, cursor)


@router.post("/sounds", openapi_extra=FILE_BODY)
async def teach_sound(
    user: User, label: Annotated[Name, Query()], request: Request, pipeline: Audio
) -> TaughtSound:
    """Teach a sound from a few clips, or add clips to one."""
    async with uploaded_files(request) as files:
        return await runtime.WRITES.run(user, pipeline.teacher.teach, user, label, files)


@router.delete("/sounds/{label:path}")
async def delete_sound(
    user: User, label: Annotated[Name, Path()], sounds: Uses[TaughtSounds], asked: Erasing
) -> Erased | Erasure:
    """Stop listening for a taught sound. Turns keep the tags they have."""
    done = await runtime.WRITES.run(user, sounds.delete, user, label, preview=asked.preview)
    return asked.answer(done, Erased(id=label))
