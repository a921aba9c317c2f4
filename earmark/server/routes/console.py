"""What the console needs beyond the other routes: the newest of the record, and the demo."""

from asyncio import to_thread
from typing import Annotated, Generic

from fastapi import APIRouter, Query
from pydantic import BaseModel

from earmark.demo.loading import Demo, DemoLoader
from earmark.memory import overview
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.overview import FactFilter, KnownUser, State
from earmark.memory.store.database import Database
from earmark.memory.types import MAX_PAGE, Item, Memory, Name, Status, Turn
from earmark.server.dependencies import Limit, User, Uses

router = APIRouter(tags=["console"])
server_router = APIRouter(tags=["console"])


class Latest(BaseModel, Generic[Item]):
    items: list[Item]


@server_router.get("/v1/console/users")
async def recent_users(db: Uses[Database], limit: Limit = 20) -> Latest[KnownUser]:
    """Those who spoke last come first."""
    return Latest(items=await to_thread(overview.users, db, limit))


@router.get("/console/state")
async def state(user: User, db: Uses[Database]) -> State:
    """Poll it to learn when memory has changed."""
    return await to_thread(overview.state, db, user)


@router.get("/console/turns")
async def latest_turns(
    user: User,
    db: Uses[Database],
    id: Annotated[list[Name] | None, Query(max_length=MAX_PAGE, description="Only these.")] = None,
    limit: Limit = 50,
) -> Latest[Turn]:
    """The latest turns of all conversations, oldest first."""
    return Latest(items=await to_thread(overview.latest_turns, db, user, id or [], limit))


@router.get("/console/facts")
async def latest_facts(
    user: User,
    db: Uses[Database],
    graph: Uses[EntityGraph],
    status: Status | None = None,
    speaker: str | None = None,
    schema: str | None = None,
    entity: str | None = None,
    words: Annotated[str, Query(max_length=1000, description="All must occur.")] = "",
    limit: Limit = 50,
) -> Latest[Memory]:
    """The latest facts that pass every filter, newest first."""
    wanted = FactFilter(status, speaker, schema, entity, words)
    found = await to_thread(overview.latest_facts, db, graph, user, wanted, limit)
    return Latest(items=found)


@router.get("/demo")
async def demo_progress(user: User, loader: Uses[DemoLoader]) -> Demo:
    """How much of the fictional household this user holds, and what to ask about it."""
    return await loader.progress(user)


@router.post("/demo")
async def load_demo(user: User, loader: Uses[DemoLoader]) -> Demo:
    """Remember a few weeks of a fictional household. Refused if the user has other turns."""
    return await loader.load(user)
