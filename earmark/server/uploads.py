"""An uploaded file, whether it came as the raw body or as multipart.

A large one waits in a nameless file in the data folder, never in the system's temporary folder.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable
from contextlib import ExitStack, aclosing, asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import BinaryIO, cast

from fastapi import HTTPException, Request
from starlette.datastructures import Headers, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from earmark.errors import InvalidInput

_IN_MEMORY = 8 << 20
_BINARY = {"type": "string", "format": "binary"}

FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {
            "application/octet-stream": {"schema": _BINARY},
            "multipart/form-data": {"schema": {"type": "object", "properties": {"file": _BINARY}}},
        },
    }
}
"""A route's `openapi_extra`."""


@asynccontextmanager
async def uploaded_file(request: Request) -> AsyncIterator[BinaryIO]:
    async with uploaded_form(request) as (file, _):
        yield file


@asynccontextmanager
async def uploaded_form(request: Request) -> AsyncIterator[tuple[BinaryIO, dict[str, str]]]:
    """One file, and the fields beside it that are not empty."""
    async with _uploaded(request) as (files, fields):
        if len(files) != 1:
            raise InvalidInput(f"The form must hold one file, not {len(files)}")
        yield files[0], fields


@asynccontextmanager
async def uploaded_files(request: Request) -> AsyncIterator[list[BinaryIO]]:
    async with _uploaded(request) as (files, _):
        yield files


@asynccontextmanager
async def _uploaded(request: Request) -> AsyncIterator[tuple[list[BinaryIO], dict[str, str]]]:
    with ExitStack() as files:

        def new_file() -> BinaryIO:
            folder = request.app.state.settings.data
            return cast(BinaryIO, files.enter_context(SpooledTemporaryFile(_IN_MEMORY, dir=folder)))

        if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
            try:
                async with aclosing(request.stream()) as stream:
                    form = await _FormParser(request.headers, stream, new_file).parse()
            except MultiPartException as error:
                raise HTTPException(400, error.message) from error
            sent = [part.file for _, part in form.multi_items() if isinstance(part, UploadFile)]
            yield sent, {k: v for k, v in form.items() if isinstance(v, str) and v.strip()}
            return
        file = new_file()
        async for chunk in request.stream():
            await asyncio.to_thread(file.write, chunk)
        if not file.tell():
            raise InvalidInput("The file is empty: the request's body holds nothing")
        file.seek(0)
        yield [file], {}


class _FormParser(MultiPartParser):
    """Starlette's own has no setting for the folder that files spill into."""

    def __init__(
        self, headers: Headers, stream: AsyncGenerator[bytes], new_file: Callable[[], BinaryIO]
    ) -> None:
        super().__init__(headers, stream)
        self._new_file = new_file

    def on_headers_finished(self) -> None:
        super().on_headers_finished()
        if upload := self._current_part.file:
            upload.file.close()
            upload.file = self._new_file()
