"""The right brain, the briefing, and consent."""

from typing import Annotated

from fastapi import APIRouter, Query

from earmark.memory.briefing import Briefings
from earmark.memory.consent import Consent, Consents
from earmark.memory.right.persona import Persona
from earmark.memory.types import Briefing, Feeling, Moment, Page, PersonaNode
from earmark.results import Erasure
from earmark.server.dependencies import Cursor, Limit, User, Uses
from earmark.server.erasing import Erasing

router = APIRouter(tags=["persona"])


@router.get("/persona")
async def list_persona(
    user: User, persona: Uses[Persona], limit: Limit = 100, cursor: Cursor = None
) -> Page[PersonaNode]:
    """Traits, and present feelings about entities, oldest first."""
    return await persona.page(user, limit, cursor)


@router.get("/persona/{id}/history")
async def persona_history(
    user: User, id: str, persona: Uses[Persona], limit: Limit = 100, cursor: Cursor = None
) -> Page[Feeling]:
    """A node's evidence, and the opposite feelings that it replaced, oldest first."""
    return await persona.history(user, id, limit, cursor)


@router.get("/feelings")
async def list_feelings(
    user: User, persona: Uses[Persona], limit: Limit = 100, cursor: Cursor = None
) -> Page[Feeling]:
    """Every feeling that a turn showed, with or without a target, oldest first."""
    return await persona.feelings(user, limit, cursor)


@router.get("/briefing")
async def get_briefing(
    user: User,
    briefings: Uses[Briefings],
    at: Annotated[Moment | None, Query(description='What "now" is.')] = None,
) -> Briefing:
    """What just happened, what is coming up, and how the person has been feeling."""
    return await briefings.get(user, at)


@router.get("/consent")
async def get_consent(user: User, consents: Uses[Consents]) -> Consent:
    return await consents.get(user)


@router.put("/consent")
async def change_consent(
    user: User, body: Consent, consents: Uses[Consents], asked: Erasing
) -> Consent | Erasure:
    """A field left out stays as it is. Withdrawing consent erases what it allowed."""
    done = await consents.change(user, body, preview=asked.preview)
    return asked.answer(done, await consents.get(user))
