"""Transcripts, chat logs and exports, sent as files."""

import asyncio
from weakref import WeakValueDictionary

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, ValidationError

from earmark.clients.transcripts import Hints, read_time, read_transcript
from earmark.clients.transcripts.reading import MAX_BYTES
from earmark.clients.transcripts.report import Report
from earmark.clients.transcripts.times import DateOrder
from earmark.errors import InvalidInput, describe
from earmark.memory.conversations import Conversations
from earmark.memory.left.facts.writing import FactWriter
from earmark.memory.profiles import Profiles, UserSettings
from earmark.memory.types import Name
from earmark.server.dependencies import User, Uses, Wait
from earmark.server.errors import TooLarge
from earmark.server.ingesting import Ingester, validated
from earmark.server.uploads import uploaded_form

router = APIRouter(tags=["turns"])

# One file at a time for each user, so that two copies do not both count as new.
_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()


class Options(BaseModel, extra="forbid"):
    me: Name | None = Field(default=None, description="The speaker who owns the memory.")
    speaker: Name | None = Field(default=None, description='Of unlabelled words: a name or "me".')
    at: Name | None = Field(default=None, description="When it began, if the file does not say.")
    session: Name | None = None
    date_order: DateOrder | None = None
    encoding: Name | None = None
    mem0_user: Name | None = Field(default=None, description="The user_id to take from an export.")

    def hints(self) -> Hints:
        at = read_time(self.at, self.date_order) if self.at else None
        return Hints(at, **self.model_dump(exclude={"me", "at"}))


_FIELDS = {"file": {"type": "string", "format": "binary"}}
_FIELDS |= Options.model_json_schema()["properties"]
_FORM = {"schema": {"type": "object", "properties": _FIELDS, "required": ["file"]}}


@router.post(
    "/transcripts",
    openapi_extra={"requestBody": {"required": True, "content": {"multipart/form-data": _FORM}}},
)
async def add_transcript(
    user: User,
    request: Request,
    conversations: Uses[Conversations],
    writer: Uses[FactWriter],
    profiles: Uses[Profiles],
    wait: Wait = False,
) -> Report:
    """Store what is new in a transcript, a chat log or a Mem0 export."""
    async with uploaded_form(request) as (file, fields):
        data = await asyncio.to_thread(file.read, MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise TooLarge(f"A transcript can be {MAX_BYTES >> 20} MB at most")
    given = {name: value for name, value in request.query_params.items() if name != "wait"}
    try:
        options = Options.model_validate(given | fields)
        transcript = await asyncio.to_thread(read_transcript, data, options.hints())
        said, memories = await asyncio.to_thread(validated, transcript)
    except ValidationError as error:
        raise InvalidInput(describe(error.errors())) from error
    async with _locks.setdefault(user, asyncio.Lock()):
        if options.me:
            await _introduce(profiles, user, options.me)
        report = await Ingester(conversations, writer, user).store(transcript, said, memories)
    if wait:
        for session in {turn.session for turn in said if turn.session}:
            await conversations.close(user, session, wait=True)
    return report


async def _introduce(profiles: Profiles, user: str, name: str) -> None:
    """Give the default speaker this name, so that the turns under it are the owner's."""
    known = (await profiles.settings(user)).name
    if known and known.casefold() != name.casefold():
        raise InvalidInput(f"--me {name}: the default speaker is already named {known}")
    await profiles.change(user, UserSettings(name=known or name))
