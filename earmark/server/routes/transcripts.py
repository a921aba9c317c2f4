"""Transcripts, chat logs and exports, sent as files."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from weakref import WeakValueDictionary

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field, ValidationError
from starlette.formparsers import MultiPartException, MultiPartParser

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
    data, given = await _upload(request)
    try:
        options = Options.model_validate(given)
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


class _FormInMemory(MultiPartParser):
    """The file is read whole in any case, and must not spill into the system's temporary folder."""

    spool_max_size = 0


async def _upload(request: Request) -> tuple[bytes, dict[str, str]]:
    """The file and its options. A form's empty fields count as not given."""
    given = dict(request.query_params)
    given.pop("wait", None)
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        return b"".join([chunk async for chunk in _body(request)]), given
    try:
        async with aclosing(_body(request)) as stream:
            form = await _FormInMemory(request.headers, stream).parse()
    except MultiPartException as error:
        raise HTTPException(400, error.message) from error
    files = [await part.read() for _, part in form.multi_items() if not isinstance(part, str)]
    await form.close()
    if len(files) != 1:
        raise InvalidInput(f"The form must hold one file, not {len(files)}")
    return files[0], given | {k: v for k, v in form.items() if isinstance(v, str) and v.strip()}


async def _body(request: Request) -> AsyncGenerator[bytes]:
    size = 0
    async for chunk in request.stream():
        if (size := size + len(chunk)) > MAX_BYTES:
            raise TooLarge(f"A transcript can be {MAX_BYTES >> 20} MB at most")
        yield chunk


async def _introduce(profiles: Profiles, user: str, name: str) -> None:
    """Give the default speaker this name, so that the turns under it are the owner's."""
    known = (await profiles.settings(user)).name
    if known and known.casefold() != name.casefold():
        raise InvalidInput(f"--me {name}: the default speaker is already named {known}")
    await profiles.change(user, UserSettings(name=known or name))
