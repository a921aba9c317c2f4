"""Mem0's requests and results. Options that Earmark has no use for are accepted and dropped."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from earmark.memory.store import speakers
from earmark.memory.types import Memory, Metadata, Moment, Text
from earmark.server.chat_messages import ChatMessage
from earmark.server.mem0.scope import TELLERS, Ids

# About what a memory scores when it meets every word of a query. Mem0's scores end at 1.
_FULL_SCORE = 16


class Scoped(Ids):
    filters: dict[str, Any] | None = None


class Add(Scoped):
    messages: list[ChatMessage]
    timestamp: Moment | None = None
    metadata: Metadata | None = None
    infer: bool = Field(default=True, description="False stores each message as a fact.")
    immutable: bool = Field(default=False, description="Pins the facts.")
    # Refused, since ignoring it would keep what the caller wants gone.
    expiration_date: None = None


class Listing(Scoped):
    metadata: Metadata | None = None
    # Refused, since ignoring them would give more than was asked for.
    categories: None = None
    start_date: None = None
    end_date: None = None
    keywords: None = None


class Search(Listing):
    query: Text
    top_k: int = Field(default=10, ge=1)
    threshold: float = Field(default=0, ge=0, le=1)
    reference_date: Moment | None = None


class Update(BaseModel):
    text: Text | None = Field(default=None, max_length=1000)
    metadata: Metadata | None = None


class Item(BaseModel):
    id: str
    memory: str
    user_id: str
    created_at: datetime
    updated_at: datetime
    categories: list[str] = Field(description="Its schemas.")
    metadata: dict[str, Any] = Field(description="Its kind and speaker, and what `add` was sent.")
    agent_id: str | None = None
    app_id: str | None = None
    score: float | None = None

    @classmethod
    def of(cls, user: str, memory: Memory, owner: str) -> "Item":
        """`owner` names the default speaker. Anyone else's "I" is marked as theirs."""
        by = "" if memory.speaker in (owner, speakers.DEFAULT) else f"{memory.speaker}: "
        ids = {k: v for k, v in memory.metadata.items() if k in TELLERS and isinstance(v, str)}
        tags = {name: value for name, value in memory.metadata.items() if name not in ids}
        return cls(
            id=memory.id,
            memory=by + memory.text,
            user_id=user,
            created_at=memory.said_at,
            updated_at=memory.said_at,
            categories=memory.schemas,
            metadata={"kind": memory.kind, "speaker": memory.speaker, **tags},
            **ids,
            score=None if memory.score is None else min(max(memory.score / _FULL_SCORE, 0), 1),
        )


class Added(Item):
    event: Literal["ADD"] = "ADD"


class AddResult(BaseModel):
    status: Literal["SUCCEEDED"] = "SUCCEEDED"
    results: list[Added]


class Found(BaseModel):
    results: list[Item]


class Listed(Found):
    count: int
    next: str | None
    previous: str | None


class Change(BaseModel):
    id: str
    memory_id: str
    event: str
    old_memory: str | None
    new_memory: str
    created_at: datetime


class Entity(BaseModel):
    id: str
    name: str
    type: Literal["user"] = "user"


class Entities(BaseModel):
    results: list[Entity]
    count: int
    next: None = None
    previous: None = None


class Done(BaseModel):
    message: str
