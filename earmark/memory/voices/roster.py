"""Listing, enrolling, renaming, merging and deleting a user's speakers."""

from dataclasses import dataclass

from pydantic import BaseModel, Field
from sqlalchemy import Connection, func, select

from earmark.errors import Conflict, InvalidInput, NotFound
from earmark.memory.erasure import contexts
from earmark.memory.erasure import names as erased_names
from earmark.memory.erasure.eraser import Eraser
from earmark.memory.store import speakers, users, voices
from earmark.memory.store.database import Database
from earmark.memory.store.paging import paged
from earmark.memory.store.tables import core
from earmark.memory.store.users import Defaults, Profile
from earmark.memory.types import Page
from earmark.memory.voices import merging
from earmark.memory.voices.known import KnownVoices
from earmark.models.hearing.speakers import Voice
from earmark.results import Erasure


class Speaker(BaseModel):
    id: str
    name: str | None
    default: bool = Field(description="Whether typed turns and a main voice are theirs.")
    voiceprint: bool
    turns: int


@dataclass
class Roster:
    """Blocking. A speaker is given by id or by name."""

    db: Database
    defaults: Defaults
    known: KnownVoices
    reconciler: merging.Reconciler
    eraser: Eraser

    def page(self, user: str, limit: int = 100, cursor: str | None = None) -> Page[Speaker]:
        self.known.settle(user)
        query = select(core.speakers).filter_by(user=user)
        with self.db.read() as conn:
            return paged(
                conn,
                query,
                [core.speakers.c.key],
                lambda rows: _describe(conn, user, [row.id for row in rows]),
                limit,
                cursor,
            )

    def require_consent(self, user: str) -> None:
        with self.db.read() as conn:
            self._consenting(conn, user)

    def enrol(self, user: str, label: str, model: str, voice: Voice) -> Speaker:
        """Add to a speaker's voiceprint. A name that nobody has makes a new speaker."""
        with self.db.write(user) as tx:
            profile = self._consenting(tx, user)
            speaker = profile.names.find(label) or speakers.add(tx, user, label)
            if speaker in (speakers.ASSISTANT, speakers.UNKNOWN):
                raise InvalidInput(f"The name {label} is reserved")
            voices.add_to_print(tx, user, speaker, model, voice)
            return _describe(tx, user, [speaker])[0]

    def rename(self, user: str, label: str, name: str | None) -> Speaker:
        with self.db.write(user) as tx:
            speaker = _find(tx, user, label)
            if name:
                merging.read_again(tx, user, speaker)
            speakers.rename(tx, user, speaker, name)
            return _describe(tx, user, [speaker])[0]

    def merge(self, user: str, label: str, into: str) -> Speaker:
        """Two speakers are one person. The default speaker is always the one who stays."""
        self.known.settle(user)
        with self.db.write(user) as tx:
            gone, kept = _find(tx, user, label), _find(tx, user, into)
            if gone == kept:
                raise InvalidInput("A speaker cannot be merged with themselves")
            names = speakers.names(tx, user)
            name = names.given(kept) or names.given(gone)
            if gone == speakers.DEFAULT:
                gone, kept = kept, gone
            for speaker in (gone, kept) if name or kept == speakers.DEFAULT else ():
                merging.read_again(tx, user, speaker)
            voices.move_prints(tx, user, gone, kept)
            moved = _remove(tx, user, gone, kept)
            speakers.rename(tx, user, kept, name)
            merged = _describe(tx, user, [kept])[0]
        self.known.reassign(user, gone, kept)
        self.reconciler.reconcile(user, moved)
        return merged

    def delete(self, user: str, label: str, *, preview: bool = False) -> Erasure:
        """Erase a speaker's voice, name and feelings. What they said stays, from nobody known.

        The default speaker cannot go, so their memories stay theirs.
        """
        self.known.settle(user)
        with self.db.read() as conn:
            speaker = _find(conn, user, label)
            shown, steps = erased_names.trace(conn, user, speaker)
        if preview:
            return shown
        with self.db.write(user) as tx:
            contexts.erase_name_in_blocks(
                tx, user, speaker, speakers.names(tx, user).given(speaker)
            )
            self.eraser.steps.begin(tx, user, steps)
            if speaker == speakers.DEFAULT:
                voices.forget_voice(tx, user, speaker)
                speakers.rename(tx, user, speaker, None)
            else:
                _remove(tx, user, speaker, speakers.UNKNOWN)
        self.known.reassign(user, speaker, None)
        self.eraser.finish(user)
        shown.erased = True
        return shown

    def _consenting(self, conn: Connection, user: str) -> Profile:
        profile = users.profile(conn, user, self.defaults)
        if not profile.voiceprints:
            raise Conflict('Voiceprints need consent: PUT /consent with {"voiceprints": true}')
        return profile


def _remove(tx: Connection, user: str, speaker: str, heir: str) -> list[int]:
    voices.forget_voice(tx, user, speaker)
    moved = merging.hand_over(tx, user, speaker, heir)
    speakers.remove(tx, user, speaker)
    return moved


def _find(conn: Connection, user: str, label: str) -> str:
    names = speakers.names(conn, user)
    speaker = names.find(label)
    if speaker is None or speaker not in names:
        raise NotFound(f"There is no speaker {label}")
    return speaker


def _describe(conn: Connection, user: str, ids: list[str]) -> list[Speaker]:
    names, printed = speakers.names(conn, user), voices.printed(conn, user)
    counting = select(core.turns.c.speaker, func.count()).where(core.turns.c.user == user)
    turns = {row[0]: row[1] for row in conn.execute(counting.group_by(core.turns.c.speaker))}
    return [
        Speaker(
            id=id,
            name=names.given(id),
            default=id == speakers.DEFAULT,
            voiceprint=id in printed,
            turns=turns.get(id, 0),
        )
        for id in ids
    ]
