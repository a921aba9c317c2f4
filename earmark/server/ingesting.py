"""Stores what is new in a file that has been read."""

import asyncio
from collections import Counter
from dataclasses import dataclass
from itertools import groupby

from earmark import runtime
from earmark.clients.transcripts import Transcript
from earmark.clients.transcripts.report import ERASED, Report, Skipped
from earmark.memory.conversations import Conversations, Said
from earmark.memory.left.facts.writing import FactWriter, NewMemory
from earmark.memory.store import jobs, sessions, speakers, turns
from earmark.memory.store.turns import StoredTurn
from earmark.memory.types import Name, NewTurn

# Small enough that a live turn does not wait long for the database.
_BATCH = 100


class ImportedMemory(NewMemory):
    id: Name
    """Becomes the id of the turn that the fact rests on, by which a second import knows it."""


def validated(transcript: Transcript) -> tuple[list[NewTurn], list[ImportedMemory]]:
    """Blocking. All is checked first, so that a refused file leaves nothing behind."""
    memories = [ImportedMemory(**memory) for memory in transcript.memories]
    return [NewTurn.model_validate(turn) for turn in transcript.turns], memories


@dataclass(frozen=True)
class Ingester:
    conversations: Conversations
    writer: FactWriter
    user: str

    async def store(
        self, transcript: Transcript, said: list[NewTurn], memories: list[ImportedMemory]
    ) -> Report:
        ids = [turn.id or "" for turn in said] + [memory.id for memory in memories]
        known = await asyncio.to_thread(self._stored, ids)
        unnamed = {id for id, t in known.items() if t.speaker == speakers.UNKNOWN and not t.erased}
        named = [t for t in said if t.id in unnamed and t.speaker != speakers.UNKNOWN]
        for start in range(0, len(named), _BATCH):
            await runtime.WRITES.run(self.user, self._name, named[start : start + _BATCH])
        for session, group in groupby(said, lambda turn: turn.session or ""):
            batch = [Said(turn) for turn in group if turn.id not in known]
            for start in range(0, len(batch), _BATCH):
                await self.conversations.add(self.user, batch[start : start + _BATCH])
            if batch or named:
                await self.conversations.close(self.user, session)
        for memory in memories:
            if memory.id not in known:
                await self.writer.write(self.user, memory)
        new = await asyncio.to_thread(self._speakers, [id for id in ids if id not in known])
        erased = sum(turn.erased for turn in known.values())
        skipped = transcript.notes.skipped + Counter({ERASED: erased})
        naming = [f"Earlier turns that now have a speaker: {len(named)}."] if named else []
        return Report(
            stored=new.total(),
            already_stored=len(known) - erased,
            speakers=new,
            skipped=[Skipped(reason=reason, count=count) for reason, count in skipped.items()],
            warnings=transcript.notes.warnings + naming,
        )

    def _stored(self, ids: list[str]) -> dict[str, StoredTurn]:
        with self.conversations.db.read() as conn:
            return turns.by_ids(conn, self.user, ids)

    def _speakers(self, ids: list[str]) -> Counter[str]:
        with self.conversations.db.read() as conn:
            names = speakers.names(conn, self.user)
        stored = self._stored(ids)
        return Counter(names[stored[id].speaker] for id in ids if id in stored)

    def _name(self, named: list[NewTurn]) -> None:
        """Gives stored turns the speaker whom they lacked, and has their facts drawn."""
        with self.conversations.db.write(self.user) as tx:
            stored = turns.by_ids(tx, self.user, (new.id or "" for new in named))
            for new in named:
                turn = stored.get(new.id or "")
                if turn is None or turn.erased:
                    continue
                found = speakers.names(tx, self.user).find(new.speaker or speakers.DEFAULT)
                turns.change(tx, turn, speaker=found or speakers.add(tx, self.user, new.speaker))
                sessions.touch(tx, self.user, turn.session, turn.at, self.conversations.clock())
                if step := self.conversations.first_turn_step:
                    jobs.add(tx, self.user, step, turn.session, turn.key)
