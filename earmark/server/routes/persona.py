"""The right brain, the briefing, and consent."""

from typing import Annotated

from fastapi import APIRouter, Query

from earmark.memory.consent import Consent
from earmark.memory.types import Briefing, Feeling, Moment, Page, PersonaNode
from earmark.results import Erasure
from earmark.server.dependencies import Core, Cursor, Limit, User
from earmark.server.erasing import Erasing

router = APIRouter(tags=["persona"])


@router.get("/persona")
async def list_persona(
    user: User, memory: Core, limit: Limit = 100, cursor: Cursor = None
) -> Page[PersonaNode]:
    """Traits, and present feelings about entities, oldest first."""
    return await memory.persona.page(user, limit, cursor)


@router.get("/persona/{id}/history")
async def persona_history(
    user: User, id: str, memory: Core, limit: Limit = 100, cursor: Cursor = None
) -> Page[Feeling]:
    """A node's evidence, and the opposite feelings that it replaced, oldest first."""
    return await memory.persona.history(user, id, limit, cursor)


@router.get("/feelings")
async def list_feelings(
    user: User, memory: Core, limit: Limit = 100, cursor: Cursor = None
) -> Page[Feeling]:
    """Every feeling that a turn showed, with or without a target, oldest first."""
    return await memory.persona.feelings(user, limit, cursor)


@router.get("/briefing")
async def get_briefing(
    user: User,
    memory: Core,
    at: Annotated[Moment | None, Query(description='What "now" is.')] = None,
) -> Briefing:
    """What just happened, what is coming up, and how the person has been feeling."""
    return await memory.briefings.get(user, at)


@router.get("/consent")
async def get_consent(user: User, memory: Core) -> Consent:
    return await memory.consents.get(user)


@router.put("/consent")
async def change_consent(
    user: User, body: Consent, memory: Core, asked: Erasing
) -> Consent | Erasure:
    """A field left out stays as it is. Withdrawing consent erases what it allowed."""
    done = await memory.consents.change(user, body, preview=asked.preview)
    return asked.answer(done, await memory.consents.get(user))
