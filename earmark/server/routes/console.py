"""What the console needs beyond the other routes: the newest of the record, and the demo."""

from asyncio import to_thread
from datetime import date
from typing import Annotated

from fastapi import APIRouter, Depends, Query

from earmark.demo.loading import Demo, DemoLoader
from earmark.memory import overview, upcoming
from earmark.memory.explanations import Explanation, explain
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.overview import Alert, FactFilter, Latest, State, TurnFilter, Window
from earmark.memory.profiles import Profiles
from earmark.memory.recall import Recaller
from earmark.memory.requests import RecallRequest
from earmark.memory.store.database import Database
from earmark.memory.types import MAX_PAGE, Memory, Name, Session, Status, Turn
from earmark.models.voices import Voices
from earmark.results import KnownUser
from earmark.server.dependencies import Limit, User, Uses

router = APIRouter(tags=["console"])
server_router = APIRouter(tags=["console"])

Offset = Annotated[int, Query(ge=0, lt=2**31, description="Leave out this many of the newest.")]


async def _window(limit: Limit = 50, offset: Offset = 0) -> Window:
    return Window(limit, offset)


Newest = Annotated[Window, Depends(_window)]


@server_router.get("/v1/console/users")
async def recent_users(db: Uses[Database], limit: Limit = 20) -> Latest[KnownUser]:
    """Those who spoke last come first."""
    return await to_thread(overview.users, db, Window(limit))


@router.get("/console/state")
async def state(user: User, db: Uses[Database]) -> State:
    """Poll it to learn when memory has changed."""
    return await to_thread(overview.state, db, user)


@router.get("/console/turns")
async def latest_turns(
    user: User,
    graph: Uses[EntityGraph],
    window: Newest,
    id: Annotated[list[Name] | None, Query(max_length=MAX_PAGE, description="Only these.")] = None,
    session: Annotated[Name | None, Query()] = None,
    entity: Annotated[str | None, Query(description="Only those that mention it.")] = None,
) -> Latest[Turn]:
    """The latest turns that pass every filter, oldest first."""
    wanted = TurnFilter(id or (), session, entity)
    return await to_thread(overview.latest_turns, graph, user, wanted, window)


@router.get("/console/facts")
async def latest_facts(
    user: User,
    graph: Uses[EntityGraph],
    window: Newest,
    status: Status | None = None,
    speaker: str | None = None,
    schema: str | None = None,
    entity: str | None = None,
    words: Annotated[str, Query(max_length=1000, description="All must occur.")] = "",
    dated_from: Annotated[date | None, Query(description="About this day or a later one.")] = None,
) -> Latest[Memory]:
    """The latest facts that pass every filter, newest first."""
    wanted = FactFilter(status, speaker, schema, entity, words, dated_from)
    return await to_thread(overview.latest_facts, graph, user, wanted, window)


@router.get("/console/plans")
async def coming_plans(user: User, recaller: Uses[Recaller]) -> Latest[Memory]:
    """All that the agenda holds from today on, for every speaker, soonest first."""
    query = await to_thread(recaller.query, user, RecallRequest(query="What is planned?"))
    return Latest(items=await to_thread(upcoming.plans, recaller.finder, query), more=False)


@router.get("/console/sessions")
async def latest_sessions(
    user: User,
    db: Uses[Database],
    profiles: Uses[Profiles],
    window: Newest,
    summaries: bool = False,
) -> Latest[Session]:
    """Conversations, newest first."""
    profile = await profiles.get(user)
    return await to_thread(overview.latest_sessions, db, profile, window, summaries)


@router.get("/console/alerts")
async def latest_alerts(user: User, db: Uses[Database], window: Newest) -> Latest[Alert]:
    """Newest first, each with the turn that raised it."""
    return await to_thread(overview.latest_alerts, db, user, window)


@router.get("/console/why")
async def explain_reply(
    user: User,
    db: Uses[Database],
    profiles: Uses[Profiles],
    id: Annotated[Name | None, Query(description="Of a reply, or the turn before it.")] = None,
) -> Explanation:
    """What a reply answered and was given. Without `id`, the latest."""
    return await to_thread(explain, db, await profiles.get(user), id)


@router.get("/console/voices")
async def list_voices(user: User, voices: Uses[Voices]) -> Latest[str]:
    """What the setting `voice` can choose besides the server's own, each voice once."""
    return Latest(items=voices.others(), more=False)


@router.get("/demo")
async def demo_progress(user: User, loader: Uses[DemoLoader]) -> Demo:
    """How much of the fictional household this user holds, and what to ask about it."""
    return await loader.progress(user)


@router.post("/demo")
async def load_demo(user: User, loader: Uses[DemoLoader]) -> Demo:
    """Remember a few weeks of a fictional household. Refused if the user has other turns."""
    return await loader.load(user)
