"""What routes are handed."""

from typing import TYPE_CHECKING, Annotated, TypeVar

from fastapi import Depends, Path, Query
from pydantic import JsonValue, TypeAdapter, ValidationError
from starlette.requests import HTTPConnection

from earmark.errors import InvalidInput, Unavailable, describe
from earmark.memory.requests import checked_user
from earmark.memory.types import MAX_PAGE, Metadata, Name
from earmark.pipeline.assemble import Pipeline

DEFAULT_USER = "default"

Part = TypeVar("Part")
_METADATA: TypeAdapter[dict[str, JsonValue]] = TypeAdapter(Metadata)

if TYPE_CHECKING:
    Uses = Annotated[Part, "handed in by the application"]
else:

    class Uses:
        """`facts: Uses[Facts]` hands a route the application's one `Facts`."""

        def __class_getitem__(cls, kind):
            async def provide(request: HTTPConnection):
                return request.app.state.parts[kind]

            return Annotated[kind, Depends(provide)]


def wanted_metadata(tagged: str | None) -> dict[str, JsonValue] | None:
    try:
        return None if tagged is None else _METADATA.validate_json(tagged)
    except ValidationError as error:
        raise InvalidInput(f"metadata: {describe(error.errors())}") from error


async def _pipeline(request: HTTPConnection) -> Pipeline:
    pipeline: Pipeline | None = request.app.state.pipeline
    if pipeline is None:
        raise Unavailable("This server was started without the audio models")
    return pipeline


async def _caller(request: HTTPConnection) -> str:
    """The user in the path. With none there, the token's, or else the default one."""
    grant = request.state.grant
    return checked_user(request.path_params.get("user") or (grant.user if grant else DEFAULT_USER))


Caller = Annotated[str, Depends(_caller)]
Audio = Annotated[Pipeline, Depends(_pipeline)]
User = Annotated[Name, Path(description="One memory space: a person or a household.")]
Wait = Annotated[bool, Query(description="Return only when the background work is done.")]
Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
Tagged = Annotated[
    str | None, Query(description="A JSON object. Each key must have this value in the metadata.")
]
Cursor = Annotated[str | None, Query(description="The `next` of the previous page.")]


async def named_user(user: User) -> None:
    """Documents the path's user for a route that takes a `Caller`."""
