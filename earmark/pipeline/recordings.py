"""Turns a recording into stored turns."""

import asyncio
import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import BinaryIO

from earmark import runtime
from earmark.memory.conversations import Conversations, Said
from earmark.memory.profiles import Profiles
from earmark.memory.types import NewTurn, Turn
from earmark.pipeline.audio_buffer import seconds
from earmark.pipeline.decoding import decode_with_gain
from earmark.pipeline.formats import STORED
from earmark.pipeline.hearing.interface import Reading, Segment
from earmark.pipeline.perception import Perception
from earmark.pipeline.recorded_turns import find_turns
from earmark.pipeline.turn_machine import frames

_BLOCK = frames(120_000)
"""This much speech is diarized at once, so memory use does not grow with the recording."""
_LONGEST_SPAN = frames(600_000)
"""Sparse speech is stored at least this often, so that a client sees progress."""


@dataclass
class Recordings:
    conversations: Conversations
    profiles: Profiles
    perception: Perception

    async def ingest(
        self, user: str, file: BinaryIO, session: str | None, at: datetime | None, wait: bool
    ) -> list[Turn]:
        """`at` is when the recording began. Sending the same again stores nothing new."""
        digest = await asyncio.to_thread(_digest, file, f"{session}|{at}")
        conversations, hearing = self.conversations, self.perception.hearing
        transcriber = self.perception.transcriber
        session = session or await conversations.open_session(user)
        chunks, gain = await asyncio.to_thread(decode_with_gain, file)
        blocks = map(hearing.split, _blocks(find_turns(chunks, self.perception.vad)))
        stored: list[Turn] = []
        while segments := await asyncio.to_thread(next, blocks, None):
            profile = await self.profiles.get(user)
            new: dict[str, tuple[Segment, str]] = {}
            for segment in segments:
                turn_id = f"rec_{digest}_{segment.start}"
                if known := await conversations.turn(user, turn_id):
                    stored.append(known)
                elif text := await transcriber.draft(segment.clip.audio, profile.language):
                    new[turn_id] = replace(segment, gain=gain), text
            readings = await runtime.WRITES.run(
                profile.user, hearing.keep_recording, profile, session, list(new.values())
            )
            for (turn_id, (segment, text)), reading in zip(new.items(), readings, strict=True):
                said_at = at and at + timedelta(seconds=seconds(segment.start))
                turn = NewTurn(
                    text=text, id=turn_id, speaker=reading.speaker, session=session, at=said_at
                )
                stored += await conversations.add(user, [_said(turn, segment, reading)])
        return await conversations.settled(user, stored) if wait else stored


def _blocks(turns: Iterable[Segment]) -> Iterator[list[Segment]]:
    block: list[Segment] = []
    for turn in turns:
        block.append(turn)
        speech = sum(each.end - each.start for each in block)
        if speech >= _BLOCK or turn.end - block[0].start >= _LONGEST_SPAN:
            yield block
            block = []
    if block:
        yield block


def _said(turn: NewTurn, segment: Segment, reading: Reading) -> Said:
    span = {"start_s": seconds(segment.start), "end_s": seconds(segment.end)}
    audio = STORED.encode(segment.clip.audio, STORED.rate)
    return Said(turn, reading.heard.model_copy(update=span), audio)


def _digest(file: BinaryIO, placing: str) -> str:
    digest = hashlib.sha256(placing.encode())
    while block := file.read(1 << 20):
        digest.update(block)
    file.seek(0)
    return digest.hexdigest()[:20]
