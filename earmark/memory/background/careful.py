"""The first step for a spoken turn: a careful transcript replaces the fast one."""

import asyncio
from typing import Protocol

from earmark.memory.background.steps import Commit, Fallback
from earmark.memory.store import jobs, turns
from earmark.memory.store.database import Database
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile

STEP = "transcribe"


class CarefulTranscriber(Protocol):
    async def transcribe(self, audio: bytes, profile: Profile) -> str:
        """The words in audio that was stored with a turn. Memory never looks inside it."""


class CarefulStep:
    def __init__(self, db: Database, transcriber: CarefulTranscriber) -> None:
        self._db = db
        self._transcriber = transcriber

    async def prepare(self, turn: StoredTurn, profile: Profile) -> Commit:
        audio = await asyncio.to_thread(self._audio, turn)
        # A turn is already final if words were erased from it, and its audio would restore them.
        listen = audio and not turn.final
        text = await self._transcriber.transcribe(audio, profile) if listen else ""
        return _finalise(turn, text)

    def _audio(self, turn: StoredTurn) -> bytes:
        with self._db.read() as conn:
            return jobs.audio(conn, turn.key) or b""


def _finalise(turn: StoredTurn, text: str = "") -> Commit:
    """With no text, the live transcript stands."""
    return lambda tx: turns.change(tx, turn, text=text or turn.text, final=True)


FALLBACKS: dict[str, Fallback] = {STEP: _finalise}
