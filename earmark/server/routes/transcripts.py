"""Transcripts, chat logs and exports, sent as files."""

import asyncio
from collections import Counter
from contextlib import aclosing
from itertools import groupby
from weakref import WeakValueDictionary

from fastapi import APIRouter, HTTPException, Request
from pydantic import BaseModel, Field, ValidationError
from starlette.formparsers import MultiPartException, MultiPartParser

from earmark.clients.transcripts import Hints, read_time, read_transcript
from earmark.clients.transcripts.times import DateOrder
from earmark.errors import InvalidInput, describe
from earmark.memory.conversations import Conversations, Said
from earmark.memory.profiles import Profiles, UserSettings
from earmark.memory.store import speakers, turns
from earmark.memory.store.turns import StoredTurn
from earmark.memory.types import Name, NewTurn
from earmark.server.dependencies import User, Uses, Wait

router = APIRouter(tags=["turns"])

# Small enough that a live turn does not wait long for the database.
_BATCH = 100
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


class Skipped(BaseModel):
    reason: str
    count: int


class Ingested(BaseModel):
    stored: int
    already_stored: int
    speakers: dict[str, int] = Field(description="Each speaker's newly stored turns.")
    skipped: list[Skipped]
    warnings: list[str]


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
    profiles: Uses[Profiles],
    wait: Wait = False,
) -> Ingested:
    """Store what is new in a transcript, a chat log or a Mem0 export."""
    data, given = await _upload(request)
    try:
        options = Options.model_validate(given)
        transcript = await asyncio.to_thread(read_transcript, data, options.hints())
        found = await asyncio.to_thread(lambda: [NewTurn(**turn) for turn in transcript.turns])
    except ValidationError as error:
        raise InvalidInput(describe(error.errors())) from error
    async with _locks.setdefault(user, asyncio.Lock()):
        if options.me:
            await _introduce(profiles, user, options.me)
        known = await asyncio.to_thread(_stored, conversations, user, found)
        new = [turn for turn in found if turn.id not in known]
        await _add(conversations, user, new)
    if wait:
        for session in {turn.session for turn in new if turn.session}:
            await conversations.close(user, session, wait=True)
    erased = sum(turn.erased for turn in known.values())
    skipped = transcript.skipped + Counter({"erased since an earlier import": erased})
    return Ingested(
        stored=len(new),
        already_stored=len(found) - len(new) - erased,
        speakers=await asyncio.to_thread(_speakers, conversations, user, new),
        skipped=[Skipped(reason=reason, count=count) for reason, count in skipped.items()],
        warnings=transcript.warnings,
    )


class _FormInMemory(MultiPartParser):
    """The file is read whole in any case, and must not spill into the system's temporary folder."""

    spool_max_size = 0


async def _upload(request: Request) -> tuple[bytes, dict[str, str]]:
    """The file and its options. A form's empty fields count as not given."""
    given = dict(request.query_params)
    given.pop("wait", None)
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        return await request.body(), given
    try:
        async with aclosing(request.stream()) as stream:
            form = await _FormInMemory(request.headers, stream).parse()
    except MultiPartException as error:
        raise HTTPException(400, error.message) from error
    files = [await part.read() for _, part in form.multi_items() if not isinstance(part, str)]
    await form.close()
    if len(files) != 1:
        raise InvalidInput(f"The form must hold one file, not {len(files)}")
    return files[0], given | {k: v for k, v in form.items() if isinstance(v, str) and v.strip()}


async def _introduce(profiles: Profiles, user: str, name: str) -> None:
    """Give the default speaker this name, so that the turns under it are the owner's."""
    known = (await profiles.settings(user)).name
    if known and known.casefold() != name.casefold():
        raise InvalidInput(f"--me {name}: the default speaker is already named {known}")
    await profiles.change(user, UserSettings(name=known or name))


async def _add(conversations: Conversations, user: str, new: list[NewTurn]) -> None:
    for session, group in groupby(new, lambda turn: turn.session or ""):
        said = [Said(turn) for turn in group]
        for start in range(0, len(said), _BATCH):
            await conversations.add(user, said[start : start + _BATCH])
        await conversations.close(user, session)


def _stored(conversations: Conversations, user: str, found: list[NewTurn]) -> dict[str, StoredTurn]:
    with conversations.db.read() as conn:
        return turns.by_ids(conn, user, (turn.id for turn in found if turn.id))


def _speakers(conversations: Conversations, user: str, new: list[NewTurn]) -> Counter[str]:
    with conversations.db.read() as conn:
        names = speakers.names(conn, user)
    stored = _stored(conversations, user, new)
    return Counter(names[stored[turn.id].speaker] for turn in new if turn.id in stored)
