"""A user's settings, and the user as a whole."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from pydantic import BaseModel, Field

from earmark.memory.profiles import UserSettings
from earmark.memory.requests import RecallRequest
from earmark.memory.types import ExactName, Text
from earmark.results import Erasure, Imported
from earmark.server.dependencies import Core, User
from earmark.server.erasing import Erasing

router = APIRouter(tags=["user"])


class Erased(BaseModel):
    id: str
    erased: bool = True


class Forget(BaseModel, extra="forbid"):
    about: Text = Field(description="A topic, or a memory's id.")
    confirm: str | None = Field(default=None, description="From the answer without it.")


_DOCUMENT = {"content": {"application/json": {"schema": {"type": "object"}}}}


@router.get("/settings")
async def get_settings(user: User, memory: Core) -> UserSettings:
    return await memory.profiles.settings(user)


@router.patch("/settings")
async def change_settings(user: User, body: UserSettings, memory: Core) -> UserSettings:
    return await memory.profiles.change(user, body)


@router.get("/export", response_class=Response, responses={200: _DOCUMENT})
async def export_user(user: User, memory: Core) -> Response:
    """Everything about this user, as one document."""
    headers = {"Content-Disposition": 'attachment; filename="earmark-export.json"'}
    return Response(await memory.transfer.export(user), 200, headers, "application/json")


@router.post(
    "/import",
    openapi_extra={"requestBody": {"required": True, **_DOCUMENT}},
    response_model_exclude_defaults=True,
)
async def import_user(user: User, request: Request, memory: Core) -> Imported:
    """Restore an export, of any user, into one who has no data. It never widens their consent."""
    return await memory.transfer.restore(user, await request.body())


@router.post("/forget")
async def forget(user: User, body: Forget, memory: Core, asked: Erasing) -> Erasure:
    """Show what memory holds on a topic. Sent again with the answer's `confirm`, erase it."""
    topic = await asyncio.to_thread(memory.recaller.query, user, RecallRequest(query=body.about))
    chosen = await memory.topics.find_for_owner(topic)
    preview = asked.preview or body.confirm is None
    return await memory.eraser.erase(user, chosen, preview=preview, confirm=body.confirm)


@router.delete("")
async def erase_user(
    user: Annotated[ExactName, Path()], memory: Core, asked: Erasing
) -> Erased | Erasure:
    """Erase everything about the user with exactly this id."""
    return asked.answer(await memory.eraser.user(user, preview=asked.preview), Erased(id=user))
