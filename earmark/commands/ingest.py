"""`earmark ingest`."""

import asyncio
import hashlib
import sys
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass
from pathlib import Path

from earmark.clients.endpoint import Endpoint, segment, user_path
from earmark.clients.progress import Meter, meter
from earmark.clients.terminal import plain
from earmark.clients.transcripts import Hints, is_text, read_transcript
from earmark.clients.transcripts.reading import ARCHIVES, HEAD, MAX_BYTES
from earmark.clients.transcripts.report import ERASED, Report, Skipped
from earmark.commands.reach import reach
from earmark.errors import EarmarkError, InvalidInput
from earmark.settings import Settings

_CHUNK = 1 << 20
_POLL_S = 2


@dataclass(frozen=True)
class Recording:
    seconds: float
    digest: str
    unit: str = "turn"


@dataclass(frozen=True)
class Text:
    data: bytes
    sessions: list[str]
    unit: str


async def ingest(
    settings: Settings, url: str | None, user: str, files: list[Path], hints: Hints, me: str | None
) -> None:
    """Every file is read before any model is loaded, so that a mistake shows at once."""
    user_path(user)
    readable: list[tuple[Path, Recording | Text]] = []
    for file in files:
        try:
            readable.append((file, _read(file, hints)))
        except (EarmarkError, OSError) as error:
            _complain(file, error)
    reports = []
    if readable:
        audio = any(isinstance(content, Recording) for _, content in readable)
        async with reach(settings, url, audio=audio) as server:
            sender = _Sender(server, user, hints)
            if me:
                await sender.introduce(me)
            for file, content in readable:
                try:
                    reports.append(await sender.send(file, content))
                except (EarmarkError, OSError) as error:
                    _complain(file, error)
                else:
                    _tell(str(file), reports[-1], content.unit)
    if len(reports) > 1:
        units = {content.unit for _, content in readable}
        _tell("In all", Report.total(reports), units.pop() if len(units) == 1 else "item")
    if len(reports) < len(files):
        raise EarmarkError(f"{len(files) - len(reports)} of {_count(len(files), 'file')} failed")


def _read(path: Path, hints: Hints) -> Recording | Text:
    with path.open("rb") as file:
        head = file.read(HEAD)
        if is_text(head) or head.startswith(ARCHIVES):
            data = head + file.read(MAX_BYTES)
            transcript = read_transcript(data, hints)
            sessions = list(dict.fromkeys(turn["session"] for turn in transcript.turns))
            return Text(data, sessions, "fact" if transcript.memories else "turn")
        # Imported here: transcripts should not wait for FFmpeg to load.
        from earmark.pipeline.decoding import duration

        seconds = duration(file)
        file.seek(0)
        return Recording(seconds, hashlib.file_digest(file, "sha256").hexdigest()[:20])


def _tell(title: str, report: Report, unit: str) -> None:
    separator = "; " if any("," in name for name in report.speakers) else ", "
    speakers = separator.join(f"{name} {count}" for name, count in report.speakers.items())
    summary = f"{title}: {_count(report.stored, unit)} stored" + (
        f" ({speakers})" if speakers else ""
    )
    lines = [
        summary + (f", {report.already_stored} already stored" if report.already_stored else "")
    ]
    lines += [f"  Skipped {each.count}: {each.reason}" for each in report.skipped]
    lines += [f"  Warning: {warning}" for warning in report.warnings]
    print(*map(plain, lines), sep="\n", flush=True)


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

    async def send(self, file: Path, content: Recording | Text) -> Report:
        with meter(file.name) as progress:
            if isinstance(content, Recording):
                return await self._recording(file, content, progress)
            return await self._text(content, progress)

    async def _text(self, text: Text, progress: Meter) -> Report:
        options = {name: str(value) for name, value in asdict(self.hints).items() if value}
        path = user_path(self.user, "/transcripts")
        progress("storing", 0)
        report = await self.server.request("POST", path, data=options, files={"file": text.data})
        for done, session in enumerate(text.sessions):
            progress("remembering", done / len(text.sessions))
            await self._close(session)
        return Report.model_validate(report)

    async def _speakers(self, session: str) -> dict[str, str]:
        """Who said each of the conversation's turns."""
        turns = self.server.items(user_path(self.user, "/turns"), session=session)
        return {turn["id"]: turn["speaker"] async for turn in turns}

    async def _recording(self, file: Path, recording: Recording, progress: Meter) -> Report:
        session = self.hints.session or f"file_{recording.digest}"
        placing = {"session": session} | ({"at": at.isoformat()} if (at := self.hints.at) else {})
        size = (await asyncio.to_thread(file.stat)).st_size
        before = await self._speakers(session)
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
        heard, now = {turn["id"] for turn in stored["turns"]}, await self._speakers(session)
        new = Counter(name for id, name in now.items() if id in heard and id not in before)
        erased = len(heard - now.keys())
        return Report(
            stored=new.total(),
            already_stored=len(heard & before.keys()),
            speakers=new,
            skipped=[Skipped(reason=ERASED, count=erased)] if erased else [],
            warnings=[] if heard else ["No speech was heard, or all of it was erased earlier."],
        )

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
