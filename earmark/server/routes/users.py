"""A user's settings, and the user as a whole."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Path, Request, Response
from pydantic import BaseModel, Field

from earmark.memory.erasure.eraser import Eraser
from earmark.memory.forgetting.topics import Topics
from earmark.memory.profiles import Profiles, UserSettings
from earmark.memory.recall import Recaller
from earmark.memory.requests import RecallRequest
from earmark.memory.transfer.export_import import Transfer
from earmark.memory.types import ExactName, Text
from earmark.models.voices import Voices
from earmark.results import Erasure, Imported
from earmark.server.dependencies import User, Uses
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
async def get_settings(user: User, profiles: Uses[Profiles]) -> UserSettings:
    return await profiles.settings(user)


@router.patch("/settings")
async def change_settings(
    user: User, body: UserSettings, profiles: Uses[Profiles], voices: Uses[Voices]
) -> UserSettings:
    if body.voice:
        voices.check(body.voice)
    return await profiles.change(user, body)


@router.get("/export", response_class=Response, responses={200: _DOCUMENT})
async def export_user(user: User, transfer: Uses[Transfer]) -> Response:
    """Everything about this user, as one document."""
    headers = {"Content-Disposition": 'attachment; filename="earmark-export.json"'}
    return Response(await transfer.export(user), 200, headers, "application/json")


@router.post(
    "/import",
    openapi_extra={"requestBody": {"required": True, **_DOCUMENT}},
    response_model_exclude_defaults=True,
)
async def import_user(user: User, request: Request, transfer: Uses[Transfer]) -> Imported:
    """Restore an export, of any user, into one who has no data. It never widens their consent."""
    return await transfer.restore(user, await request.body())


@router.post("/forget")
async def forget(
    user: User,
    body: Forget,
    recaller: Uses[Recaller],
    topics: Uses[Topics],
    eraser: Uses[Eraser],
    asked: Erasing,
) -> Erasure:
    """Show what memory holds on a topic. Sent again with the answer's `confirm`, erase it."""
    topic = await asyncio.to_thread(recaller.query, user, RecallRequest(query=body.about))
    chosen = await topics.find_for_owner(topic)
    preview = asked.preview or body.confirm is None
    return await eraser.erase(user, chosen, preview=preview, confirm=body.confirm)


@router.delete("")
async def erase_user(
    user: Annotated[ExactName, Path()], eraser: Uses[Eraser], asked: Erasing
) -> Erased | Erasure:
    """Erase everything about the user with exactly this id."""
    return asked.answer(await eraser.user(user, preview=asked.preview), Erased(id=user))
