"""What memory takes, with its limits, and what it gives."""

import json
import re
from datetime import datetime
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    JsonValue,
    StringConstraints,
    WithJsonSchema,
)

from earmark.results import Answer as Answer
from earmark.results import Briefing as Briefing
from earmark.results import Emotion as Emotion
from earmark.results import Erasure as Erasure
from earmark.results import Feeling as Feeling
from earmark.results import Item as Item
from earmark.results import Memory as Memory
from earmark.results import Page as Page
from earmark.results import PersonaNode as PersonaNode
from earmark.results import Recall as Recall
from earmark.results import Role as Role
from earmark.results import Session as Session
from earmark.results import Sound as Sound
from earmark.results import Status as Status
from earmark.results import Turn as Turn
from earmark.results import TurnRecall as TurnRecall

MAX_TEXT = 20_000
MAX_TURNS = 1_000
MAX_VOCABULARY = 1_000
MAX_K = 100
MAX_PAGE = 500
MAX_METADATA_BYTES = 8192

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_LOST_PLUS = re.compile(r"(?<=T)([\d:.]+) (?=\d\d:?\d\d$)")


def _printable(name: str) -> str:
    if _CONTROL.search(name):
        raise ValueError("must not hold control characters")
    return name


def _untrimmed(name: object) -> object:
    if isinstance(name, str) and name != name.strip():
        raise ValueError("must be the exact id, with no spaces around it. Nothing was erased")
    return name


def _without_nul(text: str) -> str:
    if "\x00" in text:
        raise ValueError("must not hold a NUL character")
    return text


def _with_plus(moment: object) -> object:
    """In a URL's query, the "+" of an offset arrives as a space unless it was escaped."""
    return _LOST_PLUS.sub(r"\1+", moment) if isinstance(moment, str) else moment


def _plausible(moment: datetime) -> datetime:
    if not 1900 <= moment.year <= 2200:
        raise ValueError("must lie between the years 1900 and 2200")
    return moment


def _storable(metadata: dict[str, JsonValue]) -> dict[str, JsonValue]:
    written = json.dumps(metadata, allow_nan=False, ensure_ascii=False)
    if len(written.encode()) > MAX_METADATA_BYTES:
        raise ValueError(f"must be at most {MAX_METADATA_BYTES} bytes of JSON")
    if "\\u0000" in written:
        raise ValueError("must not hold a NUL character")
    return metadata


Name = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=256),
    AfterValidator(_printable),
]
ExactName = Annotated[Name, BeforeValidator(_untrimmed)]
"""For erasing a user, where a stray space must not reach somebody else."""
Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TEXT),
    AfterValidator(_without_nul),
]
Moment = Annotated[datetime, BeforeValidator(_with_plus), AfterValidator(_plausible)]
Vocabulary = Annotated[
    list[Annotated[Name, StringConstraints(max_length=64)]], Field(max_length=MAX_VOCABULARY)
]
Metadata = Annotated[
    dict[str, JsonValue], AfterValidator(_storable), WithJsonSchema({"type": "object"})
]
Instructions = Annotated[Text, StringConstraints(max_length=2000)]
Speed = Annotated[float, Field(ge=0.25, le=1.5)]
Eagerness = Literal["low", "medium", "high"]
Style = Literal["whispering", "shouting", "fast_speech", "slow_speech", "pause_heavy"]


class NewTurn(BaseModel, extra="forbid", coerce_numbers_to_str=True):
    """Something that was said, ready to be remembered."""

    text: Text
    id: Name | None = Field(default=None, description="A repeated id is stored once.")
    role: Role = "user"
    speaker: Name | None = Field(default=None, description="Defaults to the default speaker.")
    session: Name | None = Field(default=None, description="Defaults to the open conversation.")
    at: Moment | None = Field(default=None, description="With no offset, in the user's zone.")
    metadata: Metadata | None = Field(default=None, description="Its facts get it too.")


class Filters(BaseModel, extra="forbid", frozen=True):
    """Narrows turns. A turn must pass every filter that is given."""

    speaker: Name | None = Field(default=None, description="Who spoke: a name or an id.")
    emotion: Name | None = Field(default=None, description="The label of the turn's emotion.")
    style: Style | None = None
    sound: Name | None = Field(default=None, description="A sound's label, built in or taught.")
    since: Moment | None = Field(default=None, description="Said at this time or later.")
    until: Moment | None = Field(default=None, description="Said before this time.")
    metadata: Metadata | None = Field(default=None, description="Each key must have this value.")
