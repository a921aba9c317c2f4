"""Stores a history as a live conversation would, and asks the question."""

import asyncio
import tempfile
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import groupby
from pathlib import Path

from earmark.bench.voxmem.clips import UNHEARD, Clips
from earmark.bench.voxmem.messages import Line, Message, Recording, read_messages
from earmark.memory.assemble import MemoryCore, TextModels, load_text_models, open_core
from earmark.memory.consent import Consent
from earmark.memory.conversations import Said
from earmark.memory.requests import AskRequest
from earmark.memory.store.turns import Heard
from earmark.memory.types import NewTurn
from earmark.pipeline.hearing.local import LocalHearing
from earmark.pipeline.hearing.models import load_hearing_models
from earmark.settings import Settings

ABSTENTION = "insufficient evidence"
USER = "voxmem"

_BETWEEN_TURNS = timedelta(seconds=5)
# Whatever database the environment names, a history goes into a folder of its own.
_STORAGE = ("database_url", "qdrant_url", "retention_days")


class Adapter:
    """Keeps the latest history, so that another question about it costs only the question."""

    def __init__(self, settings: Settings, text: TextModels | None = None) -> None:
        self.core: MemoryCore | None = None
        self.clips = Clips(settings, settings.models / "voxmem-clips")
        self._settings = settings.model_copy(update=dict.fromkeys(_STORAGE))
        self._text = text or load_text_models(settings)
        self._hearing = load_hearing_models(settings)
        self._runner, self._stack = asyncio.Runner(), AsyncExitStack()
        self._stored: tuple[list[Line], bool] | None = None

    def answer(self, messages: Sequence[Message], *, listens: bool = True) -> str:
        """Without `listens`, Earmark gets the transcripts alone."""
        return self._runner.run(self._answer(*read_messages(messages), listens))

    def close(self) -> None:
        self._runner.run(self._stack.aclose())
        self._runner.close()

    async def _answer(self, history: list[Line], question: Line, listens: bool) -> str:
        if self.core is None or self._stored != (history, listens):
            self._stored = None
            self.core = await self._remember(history, listens)
            self._stored = history, listens
        assert isinstance(question.said, Recording)
        text = self.clips.words(question.said)
        if not text:
            return ABSTENTION
        speaker = None
        if listens:
            speaker, _ = await self._hear(self.core, "question", question.said, text, keep=False)
        asked = AskRequest(question=text, at=question.began, speaker=speaker)
        answer = await self.core.asker.ask(USER, asked)
        return ABSTENTION if answer.abstained else answer.answer

    async def _remember(self, history: list[Line], listens: bool) -> MemoryCore:
        await self._stack.aclose()
        folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="earmark-")))
        settings = self._settings.model_copy(update={"data": folder})
        core = await self._stack.enter_async_context(open_core(settings, self._text))
        await core.consents.change(USER, Consent(voiceprints=True))
        for number, lines in groupby(history, lambda line: line.conversation):
            session, said = f"session-{number}", []
            for place, line in enumerate(lines):
                at = line.began and line.began + place * _BETWEEN_TURNS
                said += await self._said(core, session, line.said, at, listens)
            await core.conversations.add(USER, said)
            await core.conversations.close(USER, session, wait=True)
        return core

    async def _said(
        self,
        core: MemoryCore,
        session: str,
        said: Recording | str,
        at: datetime | None,
        listens: bool,
    ) -> list[Said]:
        if isinstance(said, str):
            return [Said(NewTurn(text=said, role="assistant", session=session, at=at))]
        if not (text := self.clips.words(said)):
            return []
        speaker, heard = await self._hear(core, session, said, text) if listens else (None, Heard())
        return [Said(NewTurn(text=text, speaker=speaker, session=session, at=at), heard)]

    async def _hear(
        self, core: MemoryCore, session: str, recording: Recording, text: str, keep: bool = True
    ) -> tuple[str, Heard]:
        hearing = LocalHearing(core.voices, core.sounds, self._hearing, self._text)
        turn_hearing = hearing.turn(await core.profiles.get(USER), session)
        replay = self.clips.analysis(recording, turn_hearing.tracker)
        turn_hearing = replace(turn_hearing, tracker=replay)
        reading = turn_hearing.read(UNHEARD, text)
        speaker = turn_hearing.keep(reading) if keep else reading.speaker
        return speaker, reading.heard.model_copy(update={"start_s": 0, "end_s": replay.seconds})
