"""The entities and schemas that a user's memories are linked to."""

import asyncio

from fastapi import APIRouter

from earmark.memory.left.graph import listing
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.left.graph.listing import Entity, Schema
from earmark.memory.types import Page
from earmark.server.dependencies import Cursor, Limit, User, Uses

router = APIRouter(tags=["graph"])


@router.get("/entities")
async def list_entities(
    user: User, graph: Uses[EntityGraph], limit: Limit = 100, cursor: Cursor = None
) -> Page[Entity]:
    """People, places and things, oldest first. The ways of naming one person are one item."""
    return await asyncio.to_thread(listing.entities, graph, user, limit, cursor)


@router.get("/schemas")
async def list_schemas(
    user: User, graph: Uses[EntityGraph], limit: Limit = 100, cursor: Cursor = None
) -> Page[Schema]:
    """The presets, then those that emerged from the user's conversations."""
    return await asyncio.to_thread(listing.schemas, graph, user, limit, cursor)
