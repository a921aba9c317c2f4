"""Results that only REST gives. Fields that a newer server adds are passed over."""

from datetime import datetime

from pydantic import BaseModel

from earmark.results import Memory


class Version(Memory):
    """A fact as it stood for a while."""

    action: str
    written_by: str
    valid_until: datetime | None


class Entity(BaseModel):
    id: str
    name: str
    kind: str
    aliases: list[str]
    schemas: list[str]
    related: list[str]
    mentions: int


class Schema(BaseModel):
    id: str
    name: str
    origin: str
    entities: list[str]


class Speaker(BaseModel):
    id: str
    name: str | None
    default: bool
    voiceprint: bool
    turns: int


class Context(BaseModel):
    """A conversation as a reply model sees it."""

    revision: int
    text: str
    tokens: int
    budget: int


class Consent(BaseModel):
    voiceprints: bool
    emotion: bool


class UserSettings(BaseModel):
    timezone: str
    language: str
    name: str | None
    vocabulary: list[str] = []
    eagerness: str = "medium"
    instructions: str | None = None
    voice: str | None = None
    speed: float = 1.0


class Token(BaseModel):
    value: str
    expires_at: datetime
