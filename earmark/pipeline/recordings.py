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
from earmark.pipeline.decoding import decode_with_gain
from earmark.pipeline.ears import Piece, Reading
from earmark.pipeline.formats import STORED
from earmark.pipeline.recorded_turns import find_turns
from earmark.pipeline.senses import Senses
from earmark.pipeline.tape import seconds
from earmark.pipeline.turn_machine import frames

_BLOCK = frames(120_000)
"""This much speech is diarized at once, so memory use does not grow with the recording."""
_LONGEST_SPAN = frames(600_000)
"""Sparse speech is stored at least this often, so that a client sees progress."""


@dataclass
class Recordings:
    conversations: Conversations
    profiles: Profiles
    senses: Senses

    async def ingest(
        self, user: str, file: BinaryIO, session: str | None, at: datetime | None, wait: bool
    ) -> list[Turn]:
        """`at` is when the recording began. Sending the same again stores nothing new."""
        digest = await asyncio.to_thread(_digest, file, f"{session}|{at}")
        conversations, hearing = self.conversations, self.senses.hearing
        transcriber = self.senses.transcriber
        session = session or await conversations.open_session(user)
        chunks, gain = await asyncio.to_thread(decode_with_gain, file)
        blocks = map(hearing.split, _blocks(find_turns(chunks, self.senses.vad)))
        stored: list[Turn] = []
        while pieces := await asyncio.to_thread(next, blocks, None):
            profile = await self.profiles.get(user)
            new: dict[str, tuple[Piece, str]] = {}
            for piece in pieces:
                turn_id = f"rec_{digest}_{piece.start}"
                if known := await conversations.turn(user, turn_id):
                    stored.append(known)
                elif text := await transcriber.draft(piece.clip.audio, profile.language):
                    new[turn_id] = replace(piece, gain=gain), text
            readings = await runtime.WRITES.run(
                profile.user, hearing.keep_recording, profile, session, list(new.values())
            )
            for (turn_id, (piece, text)), reading in zip(new.items(), readings, strict=True):
                said_at = at and at + timedelta(seconds=seconds(piece.start))
                turn = NewTurn(
                    text=text, id=turn_id, speaker=reading.speaker, session=session, at=said_at
                )
                stored += await conversations.add(user, [_said(turn, piece, reading)])
        return await conversations.settled(user, stored) if wait else stored


def _blocks(turns: Iterable[Piece]) -> Iterator[list[Piece]]:
    block: list[Piece] = []
    for turn in turns:
        block.append(turn)
        speech = sum(each.end - each.start for each in block)
        if speech >= _BLOCK or turn.end - block[0].start >= _LONGEST_SPAN:
            yield block
            block = []
    if block:
        yield block


def _said(turn: NewTurn, piece: Piece, reading: Reading) -> Said:
    span = {"start_s": seconds(piece.start), "end_s": seconds(piece.end)}
    audio = STORED.encode(piece.clip.audio, STORED.rate)
    return Said(turn, reading.heard.model_copy(update=span), audio)


def _digest(file: BinaryIO, placing: str) -> str:
    digest = hashlib.sha256(placing.encode())
    while block := file.read(1 << 20):
        digest.update(block)
    file.seek(0)
    return digest.hexdigest()[:20]
