"""What one conversation asks of memory about its turns. No failed look-up costs a turn."""

import asyncio
import logging
from collections.abc import Awaitable
from dataclasses import dataclass, replace

from earmark.errors import Unavailable, cause_of
from earmark.memory.alerts import Alerts
from earmark.memory.conversations import Conversations
from earmark.memory.left.graph.entity_graph import EntityGraph
from earmark.memory.profiles import Profiles
from earmark.memory.query import Query
from earmark.memory.recall import Recalled, Recaller
from earmark.memory.requests import RecallRequest, checked
from earmark.memory.store.turns import Heard
from earmark.memory.store.users import Profile
from earmark.memory.types import Recall
from earmark.pipeline import events
from earmark.pipeline.speech.transcript import Hints, Vocabulary
from earmark.pipeline.speech.vocabulary import UserVocabulary
from earmark.results import AlertKind

log = logging.getLogger(__name__)

# A recall waits for the index, which may be minutes behind after a large import.
_PATIENCE_S = 8


@dataclass(frozen=True)
class TurnMemory:
    user: str
    session: str
    conversations: Conversations
    recaller: Recaller
    profiles: Profiles
    graph: EntityGraph
    alerts: Alerts

    async def query(self) -> Query:
        """With no words: only who the owner is, and the time."""
        asked = RecallRequest(query="-", session=self.session)
        return replace(await asyncio.to_thread(self.recaller.query, self.user, asked), text="")

    async def profile(self) -> Profile:
        return await self.profiles.get(self.user)

    async def vocabulary(self, profile: Profile) -> Vocabulary:
        try:
            return await asyncio.to_thread(UserVocabulary, self.graph, profile)
        except Exception:
            log.exception("A turn is transcribed without the words that memory knows")
            return Hints()

    async def recall(
        self,
        text: str,
        turn: str | None = None,
        speaker: str | None = None,
        heard: Heard | None = None,
    ) -> Recalled:
        """If the search fails, the result is empty and its `failure` says why."""
        asked = checked(RecallRequest, {"query": text, "speaker": speaker, "session": self.session})
        danger = asyncio.ensure_future(self._danger(text))
        try:
            recalled = await _in_time(self.recaller.recall(self.user, asked, turn, heard))
        except Exception as error:
            log.exception("Recall failed during a turn")
            query = await asyncio.to_thread(self.recaller.query, self.user, asked, turn)
            recalled = _failed(replace(query, heard=heard), error)
        # The index is in the user's language, but the reply is in the turn's.
        profile = recalled.query.profile.speaking(heard.language if heard else None)
        query = replace(recalled.query, profile=profile)
        return replace(
            recalled, query=query, danger=await danger if profile.language == "en" else None
        )

    async def refreshed(self, recalled: Recalled) -> Recalled:
        """The same recall, unless it had failed or the user's memory has changed since."""
        try:
            if recalled.failure:
                fresh = await _in_time(self.recaller.answering(recalled.query))
            else:
                fresh = await _in_time(self.recaller.refreshed(recalled))
        except Exception as error:
            log.exception("Recall failed during a turn")
            fresh = _failed(recalled.query, error)
        return replace(fresh, danger=recalled.danger)

    async def raise_alert(self, recalled: Recalled, emit: events.Emit) -> None:
        """Of a turn that has just been stored. The client is told before anything is written."""
        if (kind := recalled.danger) and (item := recalled.query.asking_turn):
            await emit(events.Alert(kind, item))
            try:
                await self.alerts.record(self.user, item, kind)
            except Unavailable as error:
                await emit(events.Degraded(f"The alert is not in the change feed: {error}"))

    async def _danger(self, text: str) -> AlertKind | None:
        try:
            return await self.alerts.check(self.user, text)
        except Exception:
            log.exception("A turn could not be checked for danger")
            return None


async def _in_time(recall: Awaitable[Recalled]) -> Recalled:
    try:
        return await asyncio.wait_for(recall, _PATIENCE_S)
    except TimeoutError as error:
        raise Unavailable(f"it gave no answer in {_PATIENCE_S} s") from error


def _failed(query: Query, error: Exception) -> Recalled:
    nothing = Recall(memories=[], persona=[], context="", tokens=0, sufficient=False, timings={})
    return Recalled(query, [], nothing, failure=f"Memory could not be searched: {cause_of(error)}")
