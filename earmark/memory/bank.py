"""Memory as a library: no server, and no audio model."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from datetime import datetime
from functools import partial
from typing import Any, Literal, get_args

from earmark.errors import InvalidInput
from earmark.memory.assemble import MemoryCore, load_text_models, open_core
from earmark.memory.consent import Consent
from earmark.memory.conversations import Said
from earmark.memory.left.facts.editing import Correction, Which
from earmark.memory.left.facts.history import Version
from earmark.memory.left.facts.writing import NewMemory
from earmark.memory.requests import AskRequest, RecallRequest, When, checked, checked_user
from earmark.memory.store.paging import all_pages
from earmark.memory.stream import RecallStream
from earmark.memory.types import (
    Answer,
    Briefing,
    Erasure,
    Filters,
    Memory,
    NewTurn,
    PersonaNode,
    Recall,
    Role,
    Turn,
)
from earmark.models import Models
from earmark.results import Change, Session, Task, UserProfile
from earmark.settings import Settings, settings_for


class MemoryBank:
    """The memories in one data folder. Get one from `open_memory`."""

    def __init__(self, core: MemoryCore) -> None:
        self._core = core

    async def remember(
        self,
        user: str,
        text: str,
        *,
        id: str | None = None,
        role: Role = "user",
        speaker: str | None = None,
        session: str | None = None,
        at: datetime | str | None = None,
        metadata: Mapping[str, Any] | None = None,
        wait: bool = False,
    ) -> Turn:
        """Store one turn. With `wait`, return only once its facts have been drawn."""
        turn = {"id": id, "role": role, "speaker": speaker, "session": session, "at": at}
        return (
            await self.remember_many(
                user, [{"text": text, "metadata": metadata, **turn}], wait=wait
            )
        )[0]

    async def remember_many(
        self, user: str, turns: Iterable[NewTurn | Mapping[str, Any]], *, wait: bool = False
    ) -> list[Turn]:
        """Store up to 1,000 turns, all or none."""
        said = [Said(checked(NewTurn, turn)) for turn in turns]
        return await self._core.conversations.add(checked_user(user), said, wait=wait)

    async def recall(
        self,
        user: str,
        query: str,
        *,
        k: int = 5,
        at: datetime | str | None = None,
        speaker: str | None = None,
        session: str | None = None,
        filters: Mapping[str, Any] | None = None,
    ) -> Recall:
        """The best `k` memories, and a block of context for a reply model."""
        request: dict[str, Any] = {
            "query": query,
            "k": k,
            "at": at,
            "speaker": speaker,
            "session": session,
        }
        request["filters"] = filters
        recaller = self._core.recaller
        recalled = await recaller.recall(checked_user(user), checked(RecallRequest, request))
        await recaller.used(recalled)
        return recalled.recall

    def stream(
        self, user: str, *, session: str | None = None, speaker: str | None = None, k: int = 5
    ) -> RecallStream:
        """A conversation heard by your own recogniser, with recall made before each turn ends."""
        core = self._core
        return RecallStream(core.conversations, core.recaller, user, session, speaker, k)

    async def memories(
        self, user: str, status: Which = "current", *, metadata: Mapping[str, Any] | None = None
    ) -> list[Memory]:
        """The user's facts, oldest first: "current", "superseded" or "all"."""
        if status not in get_args(Which):
            raise InvalidInput(f"status must be one of {', '.join(get_args(Which))}")
        wanted = checked(Filters, {"metadata": metadata}).metadata
        return await self._core.facts.all(checked_user(user), status, wanted)

    async def write(
        self,
        user: str,
        text: str,
        *,
        speaker: str | None = None,
        at: datetime | str | None = None,
        pinned: bool = False,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """Store a fact as it is written. Talk never supersedes a pinned one."""
        fact = {"text": text, "speaker": speaker, "at": at, "pinned": pinned, "metadata": metadata}
        return await self._core.fact_writer.write(checked_user(user), checked(NewMemory, fact))

    async def history(self, user: str, id: str) -> list[Version]:
        """What a fact superseded, its own wordings, and what superseded it, oldest first."""
        return (await self._core.facts.history(checked_user(user), id, sys.maxsize, None)).items

    async def correct(
        self,
        user: str,
        id: str,
        text: str | None = None,
        *,
        pinned: bool | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """Reword, pin or tag a fact. An old wording stays in its history."""
        correction = checked(Correction, {"text": text, "pinned": pinned, "metadata": metadata})
        return await self._core.facts.correct(checked_user(user), id, correction)

    async def forget(self, user: str, id: str, *, preview: bool = False) -> Erasure:
        """Erase a fact or an episode, with all that rests on it. A `preview` erases nothing."""
        return await self._core.eraser.memory(checked_user(user), id, preview=preview)

    async def forget_topic(self, user: str, about: str, *, confirm: str | None = None) -> Erasure:
        """Show what would go. Called again with the result's `confirm`, erase it."""
        user, core = checked_user(user), self._core
        request = checked(RecallRequest, {"query": about})
        topic = await asyncio.to_thread(core.recaller.query, user, request)
        chosen = await core.topics.find_for_owner(topic)
        return await core.eraser.erase(user, chosen, preview=confirm is None, confirm=confirm)

    async def ask(
        self,
        user: str,
        question: str,
        *,
        at: datetime | str | None = None,
        speaker: str | None = None,
        session: str | None = None,
    ) -> Answer:
        """Answer from memory, or decline. Stores nothing."""
        request = checked(
            AskRequest, {"question": question, "at": at, "speaker": speaker, "session": session}
        )
        return await self._core.asker.ask(checked_user(user), request)

    async def profile(self, user: str, *, speaker: str | None = None) -> UserProfile:
        """What a reply model should always know."""
        return await self._core.profile.get(checked_user(user), speaker)

    async def tasks(self, user: str, name: str | None = None, *, done: bool = False) -> list[Task]:
        """The open reminders and items, of all lists or of the one with this `name`."""
        return await self._core.lists.all(checked_user(user), name, done=done)

    async def tick(self, user: str, id: str, *, done: bool = True) -> Task:
        return await self._core.lists.tick(checked_user(user), id, done=done)

    async def changes(self, user: str, cursor: str | None = None) -> list[Change]:
        """What has happened since the change with this `cursor`, oldest first."""
        return await all_pages(partial(self._core.directory.changes, checked_user(user)), cursor)

    async def sessions(self, user: str) -> list[Session]:
        """Conversations, oldest first. A closed one has a summary."""
        return await all_pages(partial(self._core.conversations.sessions, checked_user(user)))

    async def users(self) -> list[str]:
        return [user.id for user in await all_pages(self._core.directory.users)]

    async def persona(self, user: str) -> list[PersonaNode]:
        """The user's traits, and their present feelings about entities, oldest first."""
        return await self._core.persona.all(checked_user(user))

    async def briefing(self, user: str, *, at: datetime | str | None = None) -> Briefing:
        """What just happened, what is coming up, and how the person has been feeling."""
        return await self._core.briefings.get(checked_user(user), checked(When, {"at": at}).at)

    async def consent(
        self, user: str, *, voiceprints: bool | None = None, emotion: bool | None = None
    ) -> Consent:
        """What the user allows, after any change. Withdrawing erases what was allowed."""
        given = {"voiceprints": voiceprints, "emotion": emotion}
        change = checked(Consent, {name: v for name, v in given.items() if v is not None})
        await self._core.consents.change(checked_user(user), change)
        return await self._core.consents.get(checked_user(user))

    async def withdraw_consent(
        self, user: str, to: Literal["voiceprints", "emotion"], *, preview: bool = False
    ) -> Erasure:
        """As `consent` with False, and says what that erases."""
        change = checked(Consent, {to: False})
        return await self._core.consents.change(checked_user(user), change, preview=preview)

    async def close_session(self, user: str, session: str) -> None:
        """End a conversation: finish its background work and consolidate it."""
        await self._core.conversations.close(checked_user(user), session, wait=True)

    async def erase_user(self, user: str, *, preview: bool = False) -> Erasure:
        """Erase everything about the user with exactly this id."""
        return await self._core.eraser.user(checked_user(user, exact=True), preview=preview)


@asynccontextmanager
async def open_memory(
    data: str | os.PathLike[str] | None = None,
    *,
    settings: Settings | None = None,
    models: Models | None = None,
) -> AsyncIterator[MemoryBank]:
    """Open a data folder, by default that of the `settings`, which default to the environment's.

    Of the `models`, memory alone uses the chat model and the embedder.
    """
    settings = settings_for(data, settings)
    loaded = await asyncio.to_thread(load_text_models, settings, models)
    async with open_core(settings, loaded) as core:
        yield MemoryBank(core)
