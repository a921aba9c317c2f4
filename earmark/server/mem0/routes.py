"""A token opens these routes for its own user only, which each of them has to check."""

import ast
from asyncio import to_thread
from typing import Annotated

from fastapi import APIRouter, HTTPException, Path, Query, Request

from earmark.errors import Conflict, InvalidInput, NotFound
from earmark.memory import lookup
from earmark.memory.bank import MemoryBank
from earmark.memory.left.facts.editing import Correction
from earmark.memory.left.facts.writing import NewMemory
from earmark.memory.requests import RecallRequest, checked
from earmark.memory.store import speakers
from earmark.memory.types import MAX_K, MAX_PAGE, ExactName, Memory, Name, NewTurn
from earmark.results import Erasure
from earmark.server.chat_messages import spoken
from earmark.server.dependencies import Uses
from earmark.server.erasing import Erasing
from earmark.server.mem0 import deletion, shapes
from earmark.server.mem0.parts import Parts
from earmark.server.mem0.scope import TELLERS, Scope, scope_of
from earmark.server.mem0.shapes import Item

router = APIRouter(tags=["mem0"])

MemoryId = Annotated[Name, Path()]
Id = Annotated[str | None, Query()]

_MEMORY = "/v1/memories/{id:path}/"
_NOT_SELECTING = ("org_id", "project_id", "preview", "report")
_DELETED = shapes.Done(message="Deleted.")


@router.get("/v1/ping/")
async def ping() -> dict[str, str]:
    return {"status": "ok", "org_id": "earmark", "project_id": "earmark"}


@router.post("/v3/memories/add/")
async def add(request: Request, body: shapes.Add, memory: Parts) -> shapes.AddResult:
    """Store the messages that are new. Returns once their facts are drawn."""
    scope = _scope(request, body)
    tags = {**(body.metadata or {}), **scope.alternatives[0].by} or None
    messages = spoken(body.messages, session=scope.session, at=body.timestamp, metadata=tags)
    if not body.infer:
        drawn = await _written(memory, scope, messages, body.immutable)
    else:
        ids = [turn.id for turn in await memory.conversations.add_unseen(scope.user, messages)]
        drawn = await to_thread(lookup.drawn_from, memory.db, scope.user, ids)
        for fact in drawn if body.immutable else ():
            await memory.facts.correct(scope.user, fact.id, Correction(pinned=True))
    items = await _items(memory, scope.user, drawn)
    return shapes.AddResult(results=[shapes.Added(**dict(item)) for item in items])


@router.post("/v3/memories/search/")
async def search(request: Request, body: shapes.Search, memory: Parts) -> shapes.Found:
    """Facts and episodes, best first. Mem0 cannot mark one as superseded, so those are left out."""
    scope = _scope(request, body)
    narrowed = scope.session or scope.by_agent or scope.by_metadata
    k = MAX_K if narrowed else min(2 * body.top_k, MAX_K)
    asked = RecallRequest(query=body.query, k=k, at=body.reference_date)
    recalled = await memory.recaller.recall(scope.user, asked)
    items = await _items(memory, scope.user, await _within(memory, scope, recalled.recall.memories))
    return shapes.Found(
        results=[item for item in items if (item.score or 0) >= body.threshold][: body.top_k]
    )


@router.post("/v3/memories/")
async def get_all(
    request: Request,
    body: shapes.Listing,
    memory: Parts,
    page: Annotated[int, Query(ge=1)] = 1,
    page_size: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100,
) -> shapes.Listed:
    """Current facts, oldest first."""
    scope = _scope(request, body)
    facts = await _within(memory, scope, await memory.facts.all(scope.user, "current"))
    end = page * page_size
    return shapes.Listed(
        results=await _items(memory, scope.user, facts[end - page_size : end]),
        count=len(facts),
        next=str(request.url.include_query_params(page=page + 1)) if end < len(facts) else None,
        previous=str(request.url.include_query_params(page=page - 1)) if page > 1 else None,
    )


@router.delete("/v1/memories/")
async def delete_all(
    request: Request,
    memory: Parts,
    asked: Erasing,
    user_id: Id = None,
    agent_id: Id = None,
    app_id: Id = None,
    run_id: Id = None,
    filters: Annotated[str | None, Query(max_length=1000)] = None,
) -> shapes.Done | Erasure:
    """Erase the user, or with a `run_id` that one conversation."""
    ids = {"user_id": user_id, "agent_id": agent_id, "app_id": app_id, "run_id": run_id}
    if unknown := request.query_params.keys() - {*ids, "filters", *_NOT_SELECTING}:
        raise InvalidInput(f"Nothing was erased: Earmark cannot select by {min(unknown)}")
    conditions = _literal(filters)
    scope = _scope(request, checked(shapes.Scoped, {**ids, "filters": conditions}))
    done = await deletion.delete_all(memory, scope, [ids, conditions], asked.preview)
    return asked.answer(done, _DELETED)


@router.get("/v1/entities/")
async def users(memory: Uses[MemoryBank]) -> shapes.Entities:
    """Every user. A token cannot see this."""
    found = [shapes.Entity(id=user, name=user) for user in await memory.users()]
    return shapes.Entities(results=found, count=len(found))


@router.delete("/v2/entities/user/{id:path}/")
async def delete_user(
    request: Request, id: Annotated[ExactName, Path()], memory: Parts, asked: Erasing
) -> shapes.Done | Erasure:
    user = _scope(request, shapes.Scoped(user_id=id)).user
    return asked.answer(await memory.eraser.user(user, preview=asked.preview), _DELETED)


@router.get(f"{_MEMORY}history/")
async def history(request: Request, id: MemoryId, memory: Parts) -> list[shapes.Change]:
    user, found = await _find(request, memory, id)
    if found.kind == "episode":
        return []
    versions = (await memory.facts.history(user, id, MAX_PAGE, None)).items
    return [
        shapes.Change(
            id=f"{version.id}.{at}",
            memory_id=version.id,
            event="UPDATE" if version.action == "EDIT" else version.action,
            old_memory=versions[at - 1].text if at else None,
            new_memory=version.text,
            created_at=(versions[at - 1].valid_until if at else None) or version.said_at,
        )
        for at, version in enumerate(versions)
    ]


@router.get(_MEMORY)
async def get(request: Request, id: MemoryId, memory: Parts) -> Item:
    user, found = await _find(request, memory, id)
    return (await _items(memory, user, [found]))[0]


@router.put(_MEMORY)
async def update(request: Request, id: MemoryId, body: shapes.Update, memory: Parts) -> Item:
    user, found = await _find(request, memory, id)
    ids = {name: found.metadata[name] for name in TELLERS if name in found.metadata}
    change = {"text": body.text, "metadata": None if body.metadata is None else body.metadata | ids}
    corrected = await memory.facts.correct(user, id, checked(Correction, change))
    return (await _items(memory, user, [corrected]))[0]


@router.delete(_MEMORY)
async def delete(
    request: Request, id: MemoryId, memory: Parts, asked: Erasing
) -> shapes.Done | Erasure:
    """Erase a fact or an episode, with all that rests on it."""
    user, _ = await _find(request, memory, id)
    return asked.answer(await memory.eraser.memory(user, id, preview=asked.preview), _DELETED)


def _scope(request: Request, body: shapes.Scoped) -> Scope:
    tagged = {"metadata": body.metadata or {}} if isinstance(body, shapes.Listing) else {}
    scope, grant = scope_of(body, {"AND": [body.filters or {}, tagged]}), request.state.grant
    if grant and grant.user != scope.user:
        raise HTTPException(403, "This token opens only its own user's memories")
    return scope


async def _written(
    memory: Parts, scope: Scope, messages: list[NewTurn], pinned: bool
) -> list[Memory]:
    """The assistant's words are kept as turns, since they are no facts about the user."""
    fields = {"text", "speaker", "at", "metadata"}
    own = [turn.model_dump(include=fields) for turn in messages if turn.role == "user"]
    facts = [checked(NewMemory, {**fact, "pinned": pinned}) for fact in own]
    await memory.conversations.add_unseen(scope.user, [t for t in messages if t.role != "user"])
    return [await memory.writer.write(scope.user, fact, scope.session) for fact in facts]


async def _find(request: Request, memory: Parts, id: str) -> tuple[str, Memory]:
    """Mem0 names a memory without its user."""
    grant = request.state.grant
    found = await to_thread(lookup.by_id, memory.db, id, grant.user if grant else None)
    if not found:
        raise NotFound(f"No memory has the id {id}")
    if len(found) > 1:
        raise Conflict(f"Several users have a memory {id}. Use /v1/users/USER/memories/ID.")
    user, only = found.popitem()
    return user, await memory.facts.get(user, id) if only.kind == "fact" else only


async def _within(memory: Parts, scope: Scope, found: list[Memory]) -> list[Memory]:
    current = [each for each in found if each.status == "current"]
    current = [each for each in current if any(way.passes(each) for way in scope.alternatives)]
    if scope.session is None:
        return current
    said = set(await to_thread(lookup.turn_ids, memory.db, scope.user, scope.session))
    return [each for each in current if said.intersection(each.turn_ids)]


async def _items(memory: Parts, user: str, found: list[Memory]) -> list[Item]:
    owner = (await memory.profiles.get(user)).names[speakers.DEFAULT]
    return [Item.of(user, each, owner) for each in found]


def _literal(filters: str | None) -> object:
    """Mem0's client puts a dictionary into the query as Python prints it."""
    try:
        return ast.literal_eval(filters) if filters else None
    except (ValueError, SyntaxError, TypeError, RecursionError) as error:
        raise InvalidInput("filters must be an object, such as {'user_id': 'ana'}") from error
