"""What an application keeps in step with: the profile, the lists and the change feed."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, StrictBool

from earmark.memory.directory import Directory
from earmark.memory.findings.profile import ProfileWriter
from earmark.memory.tasks.lists import Lists
from earmark.memory.types import Name
from earmark.results import Change, Page, Task, UserProfile
from earmark.server.dependencies import Limit, User, Uses

router = APIRouter(tags=["application"])


class Tick(BaseModel, extra="forbid"):
    done: StrictBool


@router.get("/profile")
async def get_profile(
    user: User,
    profiles: Uses[ProfileWriter],
    speaker: Annotated[Name | None, Query(description="A name or an id.")] = None,
) -> UserProfile:
    """What a reply model should always know."""
    return await profiles.get(user, speaker)


@router.get("/tasks")
async def list_tasks(
    user: User,
    lists: Uses[Lists],
    name: Annotated[Name | None, Query(alias="list")] = None,
    done: bool = False,
) -> Page[Task]:
    """Reminders and items on lists, oldest first, on one page."""
    return Page(items=await lists.all(user, name, done=done), next=None)


@router.patch("/tasks/{id}")
async def tick_task(user: User, id: str, body: Tick, lists: Uses[Lists]) -> Task:
    return await lists.tick(user, id, done=body.done)


@router.get("/changes")
async def list_changes(
    user: User,
    directory: Uses[Directory],
    limit: Limit = 100,
    cursor: Annotated[str | None, Query(description="The `cursor` of the last one seen.")] = None,
) -> Page[Change]:
    """Facts added, superseded, corrected and erased, and alerts, oldest first."""
    return await directory.changes(user, limit, cursor)
