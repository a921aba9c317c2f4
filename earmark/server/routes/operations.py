"""Routes about the server itself."""

from fastapi import APIRouter
from fastapi.responses import JSONResponse, PlainTextResponse, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from earmark import runtime
from earmark.memory.health import Health
from earmark.server.dependencies import Audio, Core

router = APIRouter(tags=["server"])


@router.get("/healthz", response_model=Health)
async def health(memory: Core) -> Health | Response:
    """Answers once the models are warm. A store that cannot be written makes it a 503."""
    found = await memory.health.check()
    if found.store_failure:
        return JSONResponse({**found.model_dump(), "error": {"message": found.store_failure}}, 503)
    return found


@router.get("/metrics", response_class=PlainTextResponse)
async def metrics(pipeline: Audio, memory: Core) -> Response:
    """In Prometheus's text format."""
    perception = pipeline.perception
    pending, _ = await memory.health.backlog()
    for queue, depth in {**perception.scheduler.depths, "background": pending}.items():
        perception.metrics.queues.labels(queue).set(depth)
    return Response(generate_latest(perception.metrics.registry), media_type=CONTENT_TYPE_LATEST)


@router.post("/v1/reindex", status_code=204)
async def reindex(memory: Core) -> None:
    """Build the search index again from the record."""
    await runtime.INDEXING.run("", memory.search.rebuild)
