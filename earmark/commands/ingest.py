"""`earmark ingest`."""

import asyncio
import hashlib
import sys
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

from earmark.clients.endpoint import Endpoint, segment, user_path
from earmark.clients.progress import Meter, meter
from earmark.clients.terminal import plain
from earmark.clients.transcripts import Hints, Transcript, is_text, read_transcript
from earmark.commands.reach import reach
from earmark.errors import EarmarkError, InvalidInput
from earmark.settings import Settings

_HEAD = 4096
_CHUNK = 1 << 20
_MAX_TRANSCRIPT = 512 << 20
_BATCH = 100
_POLL_S = 2


@dataclass(frozen=True)
class Recording:
    seconds: float
    digest: str


async def ingest(
    settings: Settings, url: str | None, user: str, files: list[Path], hints: Hints, me: str | None
) -> None:
    """Every file is read before any model is loaded, so that a mistake shows at once."""
    user_path(user)
    readable: list[tuple[Path, Recording | Transcript]] = []
    for file in files:
        try:
            readable.append((file, _read(file, hints)))
        except (EarmarkError, OSError) as error:
            _complain(file, error)
    stored = 0
    if readable:
        audio = any(isinstance(content, Recording) for _, content in readable)
        async with reach(settings, url, audio=audio) as server:
            sender = _Sender(server, user, hints)
            if me:
                await sender.introduce(me)
            for file, content in readable:
                try:
                    print(plain(f"{file}: {await sender.send(file, content)}"), flush=True)
                    stored += 1
                except (EarmarkError, OSError) as error:
                    _complain(file, error)
    if stored < len(files):
        raise EarmarkError(f"{len(files) - stored} of {_count(len(files), 'file')} failed")


def _read(path: Path, hints: Hints) -> Recording | Transcript:
    with path.open("rb") as file:
        head = file.read(_HEAD)
        if is_text(head):
            data = head + file.read(_MAX_TRANSCRIPT)
            if file.read(1):
                raise InvalidInput(f"a transcript can be {_MAX_TRANSCRIPT >> 20} MB at most")
            return read_transcript(data, hints)
        # Imported here: transcripts should not wait for FFmpeg to load.
        from earmark.pipeline.decoding import duration

        seconds = duration(file)
        file.seek(0)
        return Recording(seconds, hashlib.file_digest(file, "sha256").hexdigest()[:20])


def _complain(file: Path, error: Exception) -> None:
    cause = error.strerror if isinstance(error, OSError) and error.strerror else error
    print(plain(f"earmark: {file}: {cause}"), file=sys.stderr, flush=True)


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


@dataclass
class _Sender:
    server: Endpoint
    user: str
    hints: Hints

    async def introduce(self, name: str) -> None:
        """Give the default speaker this name, so that the turns under it are the owner's."""
        settings = user_path(self.user, "/settings")
        known = (await self.server.request("GET", settings))["name"]
        if known and known.casefold() != name.casefold():
            raise InvalidInput(f"--me {name}: the default speaker is already named {known}")
        await self.server.request("PATCH", settings, json={"name": known or name})

    async def send(self, file: Path, content: Recording | Transcript) -> str:
        with meter(file.name) as progress:
            if isinstance(content, Recording):
                count = await self._recording(file, content, progress)
                return _count(count, "turn") if count else "no speech was heard"
            await self._transcript(content, progress)
        return "\n  ".join([_count(len(content.turns), "turn"), *content.warnings])

    async def _transcript(self, transcript: Transcript, progress: Meter) -> None:
        turns, path = transcript.turns, user_path(self.user, "/turns?wait=true")
        last = {turn["session"]: index for index, turn in enumerate(turns)}
        for start in range(0, len(turns), _BATCH):
            progress("remembering", start / len(turns))
            batch = turns[start : start + _BATCH]
            await self.server.request("POST", path, json={"turns": batch})
            for index, turn in enumerate(batch, start):
                if last[turn["session"]] == index:
                    await self._close(turn["session"])

    async def _recording(self, file: Path, recording: Recording, progress: Meter) -> int:
        session = self.hints.session or f"file_{recording.digest}"
        placing = {"session": session} | ({"at": at.isoformat()} if (at := self.hints.at) else {})
        size = (await asyncio.to_thread(file.stat)).st_size
        watching = asyncio.create_task(self._watch(session, recording.seconds, progress))
        try:
            stored = await self.server.request(
                "POST",
                user_path(self.user, "/audio"),
                params=placing,
                content=_chunks(file, size, progress),
                headers={"Content-Length": str(size), "Content-Type": "application/octet-stream"},
            )
            await self._close(session)
        finally:
            watching.cancel()
            # If the server has gone, the upload's own error says so.
            await asyncio.gather(watching, return_exceptions=True)
        return len(stored["turns"])

    async def _watch(self, session: str, seconds: float, progress: Meter) -> None:
        """A turn is stored when first heard, and becomes final with its careful transcript."""
        path = user_path(self.user, "/turns")
        while seconds:
            await asyncio.sleep(_POLL_S)
            turns = [turn async for turn in self.server.items(path, session=session)]
            heard = max((turn["end_s"] or 0 for turn in turns), default=0)
            final = max((turn["end_s"] or 0 for turn in turns if turn["final"]), default=0)
            progress("transcribing", (heard + final) / 2 / seconds)

    async def _close(self, session: str) -> None:
        route = f"/sessions/{segment(session)}/close"
        await self.server.request("POST", user_path(self.user, route))


async def _chunks(path: Path, size: int, progress: Meter) -> AsyncIterator[bytes]:
    with await asyncio.to_thread(path.open, "rb") as file:
        while chunk := await asyncio.to_thread(file.read, _CHUNK):
            progress("sending", file.tell() / size)
            yield chunk
