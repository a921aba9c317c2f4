"""Routes about the server itself."""

from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from earmark import runtime
from earmark.memory.directory import Directory
from earmark.memory.health import Health, HealthCheck
from earmark.memory.query import Search
from earmark.memory.types import Name
from earmark.results import KnownUser, Page
from earmark.server.dependencies import Audio, Limit, Uses

router = APIRouter(tags=["server"])


@router.get("/healthz", response_model=Health)
async def healthz(health: Uses[HealthCheck]) -> Health | Response:
    """Answers once the models are warm. A store that cannot be written makes it a 503."""
    found = await health.check()
    if found.store_failure:
        return JSONResponse({**found.model_dump(), "error": {"message": found.store_failure}}, 503)
    return found


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(pipeline: Audio, health: Uses[HealthCheck]) -> Response:
    """In Prometheus's text format."""
    perception = pipeline.perception
    pending, _ = await health.backlog()
    for queue, depth in {**perception.scheduler.depths, "background": pending}.items():
        perception.metrics.queues.labels(queue).set(depth)
    return Response(generate_latest(perception.metrics.registry), media_type=CONTENT_TYPE_LATEST)


@router.get("/v1/users")
async def list_users(
    directory: Uses[Directory], limit: Limit = 100, cursor: Annotated[Name | None, Query()] = None
) -> Page[KnownUser]:
    """Everyone for whom anything is stored. A token cannot see this."""
    return await directory.users(limit, cursor)


@router.post("/v1/reindex", status_code=204)
async def reindex(search: Uses[Search]) -> None:
    """Build the search index again from the record."""
    await runtime.INDEXING.run("", search.rebuild)
