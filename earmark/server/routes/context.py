"""Working contexts, their history, and what each reply was given."""

from typing import Annotated, Literal

from fastapi import APIRouter, Path, Query
from fastapi.responses import PlainTextResponse

from earmark.memory.types import Name, Page
from earmark.memory.working.history import Context, History, Restored, Revision
from earmark.memory.working.replies import ReplyRecord
from earmark.server.dependencies import Cursor, Limit, User, Uses

router = APIRouter(tags=["context"])

Session = Annotated[Name, Path()]
Number = Annotated[int, Path(ge=1, lt=2**31)]
Format = Annotated[Literal["json", "text"], Query(description="`text` gives the document alone.")]

_CONTEXT = "/sessions/{session:path}/context"


@router.get(_CONTEXT, response_model=Context)
async def get_context(
    user: User, session: Session, context_history: Uses[History], format: Format = "json"
) -> Context | PlainTextResponse:
    """The conversation as a reply model would see it now."""
    context = await context_history.current(user, session)
    return PlainTextResponse(context.text) if format == "text" else context


@router.get(f"{_CONTEXT}/revisions")
async def list_revisions(
    user: User,
    session: Session,
    context_history: Uses[History],
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[Revision]:
    """Oldest first."""
    return await context_history.revisions(user, session, limit, cursor)


@router.get(f"{_CONTEXT}/revisions/{{revision}}", response_model=Revision)
async def get_revision(
    user: User,
    session: Session,
    revision: Number,
    context_history: Uses[History],
    format: Format = "json",
) -> Revision | PlainTextResponse:
    found = await context_history.revision(user, session, revision)
    return PlainTextResponse(found.text) if format == "text" else found


@router.post(f"{_CONTEXT}/revisions/{{revision}}/restore")
async def restore_revision(
    user: User, session: Session, revision: Number, context_history: Uses[History]
) -> Restored:
    """Add a revision: as many of this one's blocks as fit, and then the latest exchange."""
    return await context_history.restore(user, session, revision)


@router.get("/replies")
async def list_replies(
    user: User,
    context_history: Uses[History],
    session: Annotated[Name | None, Query()] = None,
    limit: Limit = 100,
    cursor: Cursor = None,
) -> Page[ReplyRecord]:
    """What each reply was given, oldest first."""
    return await context_history.replies(user, session, limit, cursor)


@router.get("/replies/{id}")
async def get_reply(
    user: User, id: Annotated[Name, Path()], context_history: Uses[History]
) -> ReplyRecord:
    """Exactly what a reply was given. `id` is its item's, and its turn's."""
    return await context_history.reply(user, id)
