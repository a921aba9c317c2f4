"""Facts: listing, tracing, correcting and erasing them."""

from typing import Annotated

from fastapi import APIRouter, Path, Response

from earmark.memory.erasure.eraser import Eraser
from earmark.memory.left.facts.editing import Correction, Facts, Which
from earmark.memory.left.facts.history import Version
from earmark.memory.left.facts.reread import Rereader
from earmark.memory.left.facts.writing import FactWriter, NewMemory
from earmark.memory.types import Memory, Name, Page
from earmark.results import Erasure, Reread
from earmark.server.dependencies import Cursor, Limit, Tagged, User, Uses, wanted_metadata
from earmark.server.erasing import Erasing

router = APIRouter(tags=["memories"])

# An episode's id is its turn's, which the caller chose and may hold a slash.
MemoryId = Annotated[Name, Path()]


@router.get("/memories")
async def list_memories(
    user: User,
    facts: Uses[Facts],
    status: Which = "current",
    limit: Limit = 100,
    cursor: Cursor = None,
    metadata: Tagged = None,
) -> Page[Memory]:
    """Facts, oldest first."""
    return await facts.page(user, status, limit, cursor, wanted_metadata(metadata))


@router.post("/memories")
async def write_memory(user: User, body: NewMemory, writer: Uses[FactWriter]) -> Memory:
    """Store a fact as it is written."""
    return await writer.write(user, body)


@router.post("/reread")
async def reread(user: User, rereader: Uses[Rereader]) -> Reread:
    """Draw the user's facts again from their turns, keeping corrections and erasures."""
    return await rereader.reread(user)


@router.get("/memories/{id:path}/history")
async def memory_history(
    user: User, id: MemoryId, facts: Uses[Facts], limit: Limit = 100, cursor: Cursor = None
) -> Page[Version]:
    """What a fact superseded, its own wordings, and what superseded it, oldest first."""
    return await facts.history(user, id, limit, cursor)


@router.get("/memories/{id:path}")
async def get_memory(user: User, id: MemoryId, facts: Uses[Facts]) -> Memory:
    return await facts.get(user, id)


@router.patch("/memories/{id:path}")
async def correct_memory(user: User, id: MemoryId, body: Correction, facts: Uses[Facts]) -> Memory:
    """Reword, pin or tag a fact. It keeps its id, and an old wording stays in its history."""
    return await facts.correct(user, id, body)


@router.delete(
    "/memories/{id:path}",
    response_model=Erasure,
    responses={204: {"description": "With neither `preview` nor `report`."}},
)
async def erase_memory(
    user: User, id: MemoryId, eraser: Uses[Eraser], asked: Erasing
) -> Erasure | Response:
    """Erase a fact or an episode, with all that rests on it."""
    done = await eraser.memory(user, id, preview=asked.preview)
    return asked.answer(done, Response(status_code=204))
