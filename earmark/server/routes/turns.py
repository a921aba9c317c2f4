"""Turns, typed or recorded, and the conversations they form."""

from typing import Annotated

from fastapi import APIRouter, Path, Query, Request
from pydantic import BaseModel, Field

from earmark.memory.conversations import Conversations, Said
from earmark.memory.types import (
    MAX_TURNS,
    Filters,
    Moment,
    Name,
    NewTurn,
    Page,
    Session,
    Style,
    Turn,
)
from earmark.server.dependencies import (
    Audio,
    Cursor,
    Limit,
    Tagged,
    User,
    Uses,
    Wait,
    wanted_metadata,
)
from earmark.server.uploads import FILE_BODY, uploaded_file

router = APIRouter(tags=["turns"])


class NewTurns(BaseModel, extra="forbid"):
    turns: list[NewTurn] = Field(max_length=MAX_TURNS)


class Turns(BaseModel):
    turns: list[Turn]


class Closed(BaseModel):
    id: str
    closed: bool = True


@router.post("/turns")
async def add_turns(
    user: User, body: NewTurns, conversations: Uses[Conversations], wait: Wait = False
) -> Turns:
    """Store turns, all or none."""
    said = [Said(turn) for turn in body.turns]
    return Turns(turns=await conversations.add(user, said, wait=wait))


@router.post("/audio", openapi_extra=FILE_BODY)
async def add_recording(
    user: User,
    request: Request,
    pipeline: Audio,
    session: Annotated[Name | None, Query()] = None,
    at: Annotated[Moment | None, Query(description="When the recording began.")] = None,
    wait: Wait = False,
) -> Turns:
    """Split a recording into turns and store them."""
    async with uploaded_file(request) as file:
        return Turns(turns=await pipeline.recordings.ingest(user, file, session, at, wait))


@router.get("/turns")
async def list_turns(
    user: User,
    conversations: Uses[Conversations],
    session: Annotated[Name | None, Query()] = None,
    limit: Limit = 100,
    cursor: Cursor = None,
    speaker: Annotated[Name | None, Query(description="A name or an id.")] = None,
    emotion: Annotated[Name | None, Query()] = None,
    style: Annotated[Style | None, Query()] = None,
    sound: Annotated[Name | None, Query()] = None,
    since: Annotated[Moment | None, Query(description="Said at this time or later.")] = None,
    until: Annotated[Moment | None, Query(description="Said before this time.")] = None,
    metadata: Tagged = None,
) -> Page[Turn]:
    """Oldest first. A turn must pass every filter that is given."""
    filters = Filters(
        speaker=speaker,
        emotion=emotion,
        style=style,
        sound=sound,
        since=since,
        until=until,
        metadata=wanted_metadata(metadata),
    )
    return await conversations.turns(user, session, limit, cursor, filters)


@router.get("/sessions")
async def list_sessions(
    user: User, conversations: Uses[Conversations], limit: Limit = 100, cursor: Cursor = None
) -> Page[Session]:
    """Conversations, oldest first."""
    return await conversations.sessions(user, limit, cursor)


@router.post("/sessions/{session:path}/close")
async def close_session(
    user: User, session: Annotated[Name, Path()], conversations: Uses[Conversations]
) -> Closed:
    """Finish a conversation's background work and consolidate it."""
    await conversations.close(user, session, wait=True)
    return Closed(id=session)
