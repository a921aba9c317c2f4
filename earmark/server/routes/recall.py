"""Questions put to memory."""

from fastapi import APIRouter

from earmark.memory.answering.asker import Asker
from earmark.memory.recall import Recaller
from earmark.memory.requests import AskRequest, RecallRequest
from earmark.memory.types import Answer, Recall
from earmark.server.dependencies import User, Uses

router = APIRouter(tags=["recall"])


@router.post("/recall")
async def recall(user: User, body: RecallRequest, recaller: Uses[Recaller]) -> Recall:
    """The best k memories, and the block of context that a reply model gets."""
    recalled = await recaller.recall(user, body)
    await recaller.used(recalled)
    return recalled.recall


@router.post("/ask")
async def ask(user: User, body: AskRequest, asker: Uses[Asker]) -> Answer:
    """Answer from memory, or decline. Stores nothing."""
    return await asker.ask(user, body)
