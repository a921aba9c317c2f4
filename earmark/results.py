"""What memory gives: the same shapes in the library, in REST, on the socket and in the client."""

import re
from datetime import date, datetime
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, Field

Role = Literal["user", "assistant"]
Status = Literal["current", "superseded"]
ChangeType = Literal["added", "superseded", "corrected", "erased", "alert"]
AlertKind = Literal["self_harm", "medical", "overdose", "fall", "help"]


class Emotion(BaseModel):
    label: str
    valence: float = Field(ge=-1, le=1)
    arousal: float = Field(ge=0, le=1)


class Sound(BaseModel):
    label: str
    score: float


class Turn(BaseModel):
    id: str
    session: str
    role: Role
    speaker: str
    at: datetime
    text: str
    final: bool = Field(description="False until the careful transcript has replaced the fast one.")
    start_s: float | None = None
    end_s: float | None = None
    emotion: Emotion | None = None
    word_emotion: Emotion | None = Field(default=None, description="From the words alone.")
    voice_emotion: Emotion | None = Field(default=None, description="From the voice alone.")
    style: list[str] = []
    sounds: list[Sound] = []
    language: str | None = Field(
        default=None, description="What it was spoken in, if that is not the user's language."
    )
    doubtful: bool = Field(
        default=False, description="It was probably misheard, so no facts are drawn from it."
    )
    live_text: str | None = Field(
        default=None, description="What a reply answered, if the careful transcript differs."
    )
    metadata: dict[str, Any] = {}


class Memory(BaseModel):
    """A fact drawn from turns, or an episode: a turn as it was said."""

    id: str
    kind: Literal["fact", "episode"]
    text: str
    status: Status
    speaker: str
    said_at: datetime
    event_date: date | None = None
    turn_ids: list[str] = Field(description="The turn it came from, then any that confirm it.")
    entities: list[str] = []
    schemas: list[str] = []
    score: float | None = None
    route: list[str] = Field(default=[], description="In a recall, the ways that led to it.")
    pinned: bool = Field(default=False, description="Talk never supersedes it.")
    metadata: dict[str, Any] = Field(default={}, description="What an application stored with it.")


class Task(BaseModel):
    """A reminder, or an item on a list. It is also a fact, with the same id."""

    id: str
    text: str
    list: str = Field(description='Such as "shopping". Reminders are on "to-do".')
    speaker: str
    due: date | None
    done: bool


class UserProfile(BaseModel):
    """What a reply model should always know."""

    text: str
    tokens: int


class KnownUser(BaseModel):
    id: str


class Change(BaseModel):
    """An entry of the change feed."""

    cursor: str = Field(description="Pass it back to get what came after this.")
    type: ChangeType
    at: datetime
    memory_id: str | None = None
    memory: Memory | None = Field(default=None, description="As it is now. Null once erased.")
    kind: AlertKind | None = Field(default=None, description="Of an alert.")
    item_id: str | None = Field(default=None, description="The turn that raised an alert.")


class PersonaNode(BaseModel):
    """A stable trait (independent) or a feeling about an entity (cross_entity)."""

    id: str
    kind: Literal["independent", "cross_entity"]
    speaker: str
    text: str
    entity: str | None
    emotion: str
    valence: float
    confidence: float
    turn_ids: list[str]


class Feeling(BaseModel):
    """One piece of evidence: what a turn showed its speaker to feel."""

    id: str
    turn_id: str
    session: str
    speaker: str
    at: datetime
    emotion: str
    valence: float
    confidence: float
    target: str | None = Field(description="Null for a mood that is about nothing in particular.")
    cause: str | None
    quote: str = Field(description="The words that showed it.")
    current: bool = Field(default=True, description="False once the opposite has replaced it.")


class Briefing(BaseModel):
    """What is worth bringing up unasked."""

    recent: list[Memory] = Field(description="Events of the last week, nearest first.")
    upcoming: list[Memory] = Field(description="Events of the next two weeks, nearest first.")
    persona: list[PersonaNode]
    context: str = Field(description="The same as a block for a reply model.")


class Recall(BaseModel):
    memories: list[Memory]
    persona: list[PersonaNode]
    context: str = Field(description="The block that a reply model gets.")
    tokens: int
    sufficient: bool = Field(description="Whether the memories answer the query.")
    finding: str | None = Field(
        default=None, description="An answer from the whole record: a set, an agenda, who spoke."
    )
    standalone: str | None = Field(
        default=None, description="What was searched for, if the query was a follow-up."
    )
    timings: dict[str, float] = Field(description="Milliseconds for each stage.")


class TurnRecall(Recall):
    """A turn that has just been stored, and what memory held for it."""

    turn: Turn


class Answer(BaseModel):
    answer: str
    abstained: bool
    memories: list[Memory]


class Session(BaseModel):
    id: str
    started_at: datetime
    closed: bool
    summary: str | None = Field(default=None, description="Once it is closed.")


class ErasureItem(BaseModel):
    kind: Literal["fact", "turn", "reply", "feeling", "trait", "entity"]
    id: str | None = None
    text: str = Field(description="Of a turn or a reply that goes in part, only that part.")
    speaker: str | None = None


class Erasure(BaseModel):
    """What an erasure removed or, in a preview, would remove."""

    erased: bool = Field(default=False, description="False in a preview, and if there was nothing.")
    texts: list[str] = Field(description="The words that go, each once.")
    confirm: str = Field(description="Sent back with a topic, it erases just what was shown.")
    counts: dict[str, int] = Field(description="How many of each kind.")
    items: list[ErasureItem] = Field(description="Empty for a whole user, and for consent.")
    related: list[ErasureItem] = Field(
        default=[], description="The nearest memories that stay. Each can be erased by its id."
    )

    def in_words(self) -> str:
        """The counts: "1 fact, 2 turns and 1 reply"."""
        *others, last = [
            f"{count} {kind if count == 1 else re.sub('y$', 'ie', kind) + 's'}"
            for kind, count in self.counts.items()
        ] or ["nothing"]
        return f"{', '.join(others)} and {last}" if others else last


class Reread(BaseModel):
    turns: int = Field(default=0, description="How many were read again.")
    left: int = Field(
        default=0, description="Turns left as they were, to keep what was done to them."
    )
    added: int = Field(default=0, description="Facts that the earlier reading had not given.")
    removed: int = Field(default=0, description="Facts that today's reading does not give.")


class Imported(BaseModel):
    id: str
    turns: int
    facts: int
    warnings: list[str] = Field(
        default=[], description="What was left out for want of consent. Absent if nothing was."
    )


Item = TypeVar("Item")


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next: str | None = Field(description="The cursor of the next page.")
