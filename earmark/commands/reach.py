"""Finds the server that has a data folder open, or stands in for it while a command runs."""

import asyncio
import json
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from earmark.clients.endpoint import Endpoint
from earmark.datafolder import is_in_use, keep_new_files_private
from earmark.errors import Conflict
from earmark.settings import Settings, revealed

if TYPE_CHECKING:
    from earmark.memory.assemble import TextModels

_LOADED: dict[tuple[Path, str], "TextModels"] = {}
_ADVERT = "server.json"
# Another command may have the folder, or a server that is still starting.
_PATIENCE_S = 60
_POLL_S = 0.25


@contextmanager
def advertised(data: Path, endpoint: Endpoint) -> Iterator[None]:
    path, draft = data / _ADVERT, data / f"{_ADVERT}.new"
    draft.touch(mode=0o600)
    draft.write_text(json.dumps(asdict(endpoint)))
    draft.replace(path)
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


@asynccontextmanager
async def reach(settings: Settings, url: str | None, *, audio: bool) -> AsyncIterator[Endpoint]:
    """The server at `url` if one is given. Otherwise, one on the data folder."""
    if url:
        yield Endpoint(url.rstrip("/"), revealed(settings.api_key))
        return
    async with AsyncExitStack() as stack:
        for _ in range(round(_PATIENCE_S / _POLL_S)):
            if endpoint := await _try_to_reach(stack, settings, audio):
                yield endpoint
                return
            await asyncio.sleep(_POLL_S)
    raise Conflict(f"A program that is not a server keeps {settings.data} open. Stop it first.")


def running_on(data: Path) -> Endpoint | None:
    """The server that has this folder open, once it is ready."""
    advert = data / _ADVERT
    if advert.exists() and is_in_use(data):
        return Endpoint(**json.loads(advert.read_text()))
    return None


async def _try_to_reach(stack: AsyncExitStack, settings: Settings, audio: bool) -> Endpoint | None:
    if is_in_use(settings.data):
        return running_on(settings.data)
    try:
        return await stack.enter_async_context(_stand_in(settings, audio))
    except Conflict:
        return None


def _text_models(settings: Settings) -> "TextModels":
    """Kept, for a command that reaches the folder again and again."""
    from earmark.memory.assemble import load_text_models

    key = settings.models, settings.embedder
    return _LOADED.get(key) or _LOADED.setdefault(key, load_text_models(settings))


@asynccontextmanager
async def _stand_in(settings: Settings, audio: bool) -> AsyncIterator[Endpoint]:
    # Imported here: talking to a running server should not load the models' runtimes.
    from earmark.memory.assemble import open_core
    from earmark.pipeline.assemble import load_models, open_pipeline, warm
    from earmark.server.app import create_app
    from earmark.server.hosting import access_for, bind, hosted, local_url

    async with AsyncExitStack() as stack:
        if audio:
            models = stack.enter_context(closing(load_models(settings)))
            await warm(models, settings)
            keep_new_files_private()
            pipeline = await stack.enter_async_context(open_pipeline(settings, models))
            memory = pipeline.memory
        else:
            pipeline, text_models = None, _text_models(settings)
            keep_new_files_private()
            memory = await stack.enter_async_context(open_core(settings, text_models))
        # Left by a server that was killed.
        (settings.data / _ADVERT).unlink(missing_ok=True)
        listener, key = stack.enter_context(bind("127.0.0.1", 0)), secrets.token_urlsafe(32)
        async with hosted(
            create_app(settings, access_for(settings, key), memory, pipeline), listener
        ):
            yield Endpoint(local_url(listener), key)
