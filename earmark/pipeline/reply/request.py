"""What a reply is written from, and who can write one."""

from collections.abc import AsyncGenerator, Awaitable, Sequence
from dataclasses import dataclass
from typing import Protocol

from earmark.memory.briefing import Opening
from earmark.memory.query import Query
from earmark.memory.recall import Recalled
from earmark.memory.tools import Propose
from earmark.memory.working.edited_context import Given
from earmark.memory.working.messages import Recollection
from earmark.memory.working.replies import recollection
from earmark.models.audio import Audio
from earmark.models.chat import Speech, ToolCall
from earmark.pipeline.options import ReplyOptions
from earmark.pipeline.reply.head_start import HeadStart

ReplyPart = Given | str | Speech | ToolCall


@dataclass(frozen=True)
class Aside:
    """Something to bring up after the answer, such as a reminder that is due."""

    text: str
    turn_ids: Sequence[str]


@dataclass(frozen=True)
class ReplyRequest:
    user: str
    session: str
    item: str
    """The id of the turn that the reply becomes."""
    options: ReplyOptions
    query: Query
    """Who is answered, and when. It has no words if there is no turn to answer."""
    recalled: Recalled | None
    """For the turn to answer. None before any turn, or if the last audio held no words."""
    opening: bool = False
    idle: bool = False
    """It breaks a silence."""
    audio: Audio | None = None
    """Of the turn to answer, if it was spoken."""
    briefing: Opening | None = None
    aside: Aside | None = None
    prepared: Awaitable[str] | None = None
    """The built-in reply, if it was begun during the silence."""
    head_start: HeadStart | None = None
    """A model's reply, if it was begun during the silence."""
    propose_erasure: Propose | None = None

    @property
    def language(self) -> str:
        return self.query.profile.language

    @property
    def memory(self) -> Recollection:
        found = recollection(self.recalled) if self.recalled else Recollection()
        if briefing := self.briefing:
            lines = briefing.context.split("\n")
            found = Recollection(briefing.context, line_turns=[briefing.turn_ids] * len(lines))
        if aside := self.aside:
            found = found.plus(f"- [due now, bring it up] {aside.text}", aside.turn_ids)
        return found


class Writer(Protocol):
    @property
    def speaks(self) -> bool:
        """Whether it is asked for audio of its own."""

    @property
    def listens(self) -> bool:
        """Whether it is given the turn's audio."""

    def write(self, request: ReplyRequest) -> AsyncGenerator[ReplyPart]:
        """First what the reply is written from, then the reply. Writing stores no turn."""
