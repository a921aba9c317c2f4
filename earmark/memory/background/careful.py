"""The first step for a spoken turn: a careful transcript replaces the fast one."""

import asyncio
from typing import NamedTuple, Protocol

from earmark.memory.background.steps import Commit, Fallback
from earmark.memory.store import jobs, turns
from earmark.memory.store.database import Database
from earmark.memory.store.turns import Heard, StoredTurn
from earmark.memory.store.users import Profile
from earmark.text import bare_words

STEP = "transcribe"


class Correction(NamedTuple):
    text: str
    heard: Heard


class CarefulTranscriber(Protocol):
    async def correct(self, audio: bytes, turn: StoredTurn, profile: Profile) -> Correction | None:
        """From the audio that was stored with a turn, which memory never looks inside."""


class CarefulStep:
    def __init__(self, db: Database, transcriber: CarefulTranscriber) -> None:
        self._db = db
        self._transcriber = transcriber

    async def prepare(self, turn: StoredTurn, profile: Profile) -> Commit:
        audio = await asyncio.to_thread(self._audio, turn)
        # A turn is already final if words were erased from it, and its audio would restore them.
        if turn.final or not audio:
            return _finalise(turn)
        return _finalise(turn, await self._transcriber.correct(audio, turn, profile))

    def _audio(self, turn: StoredTurn) -> bytes:
        with self._db.read() as conn:
            return jobs.audio(conn, turn.key) or b""


def _finalise(turn: StoredTurn, correction: Correction | None = None) -> Commit:
    """With no correction, the live transcript stands."""
    text, heard = correction or (turn.text, turn.heard)
    misheard = turn.live and bare_words(text) != bare_words(turn.text)
    columns = heard.model_dump(include={"language", "confidence", "doubtful"})
    live_text = turn.text if misheard else None
    return lambda tx: turns.change(tx, turn, text=text, final=True, live_text=live_text, **columns)


FALLBACKS: dict[str, Fallback] = {STEP: _finalise}
