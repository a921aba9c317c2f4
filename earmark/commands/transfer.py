"""`earmark export` and `earmark import`."""

import asyncio
import os
import sys
import tempfile
from pathlib import Path

from earmark.clients.endpoint import user_path
from earmark.clients.terminal import plain
from earmark.commands.reach import reach
from earmark.errors import InvalidInput, Unavailable
from earmark.settings import Settings

_STANDARD_STREAM = Path("-")


async def export(settings: Settings, url: str | None, user: str, file: Path | None) -> None:
    async with reach(settings, url, audio=False) as server:
        document = await server.fetch("GET", user_path(user, "/export"))
        turns = await server.request("GET", user_path(user, "/turns?limit=1"))
    if not turns["items"]:
        print(plain(f"earmark: the user {user} has no turns"), file=sys.stderr)
    if file is None or file == _STANDARD_STREAM:
        sys.stdout.buffer.write(document + b"\n")
    else:
        await asyncio.to_thread(_save, file, document)


async def restore(settings: Settings, url: str | None, user: str, file: Path) -> None:
    document = await asyncio.to_thread(_load, file)
    async with reach(settings, url, audio=False) as server:
        done = await server.request(
            "POST",
            user_path(user, "/import"),
            content=document,
            headers={"Content-Type": "application/json"},
        )
    print(plain(f"Imported {done['turns']} turns and {done['facts']} facts for the user {user}."))
    for warning in done.get("warnings", []):
        print(plain(f"earmark: {warning}"), file=sys.stderr)


def _load(file: Path) -> bytes:
    try:
        return sys.stdin.buffer.read() if file == _STANDARD_STREAM else file.read_bytes()
    except OSError as error:
        raise InvalidInput(f"Cannot read {file}: {error.strerror}") from error


def _save(file: Path, document: bytes) -> None:
    """Private to its owner, and an earlier export of that name survives a failure."""
    try:
        if file.exists() and not file.is_file():
            file.write_bytes(document)
            return
        with tempfile.TemporaryDirectory(dir=file.parent) as folder:
            draft = Path(folder) / "export"
            draft.touch(mode=0o600)
            with draft.open("wb") as stream:
                stream.write(document)
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(file)
    except OSError as error:
        raise Unavailable(f"Cannot write {file}: {error.strerror}") from error
