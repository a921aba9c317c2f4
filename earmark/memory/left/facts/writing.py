"""Facts that an application or a reply model writes, in place of their being drawn from talk."""

from dataclasses import dataclass, replace

from pydantic import BaseModel, Field, StrictBool
from sqlalchemy import Connection

from earmark import runtime
from earmark.errors import NotFound
from earmark.language.dates.expressions import guess_tense
from earmark.language.statements import Statement
from earmark.language.writing import dated
from earmark.memory.conversations import Conversations, Said
from earmark.memory.left.facts import ledger
from earmark.memory.left.facts.editing import Facts
from earmark.memory.left.facts.ledger import Entry
from earmark.memory.left.facts.step import FactStep
from earmark.memory.left.graph.step import EntityStep
from earmark.memory.store import facts, sessions, turns, users
from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile
from earmark.memory.types import Memory, Metadata, Moment, Name, NewTurn, Text


class NewMemory(BaseModel, extra="forbid"):
    text: Text = Field(max_length=1000)
    speaker: Name | None = Field(default=None, description='Who "I" is.')
    at: Moment | None = None
    pinned: StrictBool = Field(default=False, description="Talk never supersedes it.")
    metadata: Metadata | None = None


@dataclass(frozen=True)
class FactWriter:
    conversations: Conversations
    facts: Facts
    step: FactStep
    entities: EntityStep

    async def write(self, user: str, new: NewMemory, session: str | None = None) -> Memory:
        """As written, with a turn of the same words for it to rest on."""
        fields = new.model_dump(exclude={"pinned"})
        said = Said(NewTurn(**fields, session=session or sessions.WRITTEN), read=False)

        def write() -> str:
            # The models run on a draft of the turn, so that no write waits for them.
            with self.facts.db.read() as conn:
                profile = users.profile(conn, user, self.facts.defaults)
            entry = self._entry(new.text, self.conversations.draft(profile, said), profile)
            with self.facts.db.write(user) as tx:
                (stored,) = self.conversations.add_in(tx, user, [said])
                turn = turns.by_ids(tx, user, [stored.id])[stored.id]
                if session is None:
                    sessions.close(tx, user, sessions.WRITTEN)
                return self._record(tx, turn, replace(entry, pinned=new.pinned, repeats=None))

        return await self._shown(user, await runtime.WRITES.run(user, write))

    async def note(self, user: str, turn_id: str, text: str) -> Memory:
        """A model's wording of something that this turn says. It goes when the turn does."""

        def turn(conn: Connection) -> StoredTurn:
            found = turns.by_ids(conn, user, [turn_id]).get(turn_id)
            if found is None or found.erased:
                raise NotFound("The turn has been erased")
            return found

        def write() -> str:
            with self.facts.db.read() as conn:
                said, profile = turn(conn), users.profile(conn, user, self.facts.defaults)
            entry = self._entry(text, said, profile)
            if entry.repeats:
                return entry.repeats.id
            with self.facts.db.write(user) as tx:
                if turn(tx).text != said.text:
                    raise NotFound("The turn has changed")
                return self._record(tx, said, replace(entry, written_by="model"))

        return await self._shown(user, await runtime.WRITES.run(user, write))

    def _entry(self, text: str, turn: StoredTurn, profile: Profile) -> Entry:
        today = turn.at.date()
        statement = Statement(
            text, [(0, len(turn.text))], dated(text, today, guess_tense(text.lower()))[1]
        )
        entry = Entry(statement, self.step.extractor.claims.read(statement, today), "application")
        if profile.language == "en":
            self.step.place(entry, turn, profile)
        return entry

    def _record(self, tx: Connection, turn: StoredTurn, entry: Entry) -> str:
        if entry.pinned:
            entry.closed_by = []
        ledger.record(tx, turn, [entry])
        fact = facts.of_turn(tx, turn.key)[-1]
        self.entities.relink(tx, fact)
        return fact.id

    async def _shown(self, user: str, id: str) -> Memory:
        await runtime.INDEXING.run(user, self.facts.search.catch_up, user)
        return await self.facts.get(user, id)
