"""What a column holds, where its SQL type does not say it all. An import is checked against it."""

from typing import Annotated, Any, Literal

from pydantic import Field

from earmark.locales import Language, Timezone
from earmark.memory.left.facts.claims import Claim
from earmark.memory.left.graph.mentions import Form
from earmark.memory.right.emotions import KINDS
from earmark.memory.types import (
    Eagerness,
    Emotion,
    Instructions,
    Metadata,
    Name,
    Role,
    Sound,
    Speed,
    Status,
    Vocabulary,
)
from earmark.memory.working import document
from earmark.models.chat import Tool
from earmark.results import AlertKind, ChangeType

_Offset = Annotated[int, Field(gt=-86_400, lt=86_400)]
_Vector = Annotated[list[float], Field(min_length=1)]
_Place = Annotated[int, Field(ge=0, le=1 << 20)]

SHAPES: dict[str, Any] = {
    "users.timezone": Timezone,
    "users.language": Language,
    "users.vocabulary": Vocabulary,
    "users.eagerness": Eagerness,
    "users.instructions": Instructions,
    "users.voice": Name,
    "users.speed": Speed,
    "turns.metadata": Metadata,
    "facts.metadata": Metadata,
    "feed.type": ChangeType,
    "feed.alert": AlertKind,
    "reply_prompts.profile_lines": _Place,
    "reply_prompts.exchange_lines": _Place,
    "speakers.id": Name,
    "speakers.name": Name,
    "sessions.id": Name,
    "turns.id": Name,
    "turns.session": Name,
    "turns.role": Role,
    "turns.utc_offset_s": _Offset,
    "turns.emotion": Emotion,
    "turns.word_emotion": Emotion,
    "turns.voice_emotion": Emotion,
    "turns.style": list[str],
    "turns.sounds": list[Sound],
    "turns.language": Language,
    "turns.confidence": Annotated[float, Field(ge=0, le=1)],
    "facts.utc_offset_s": _Offset,
    "facts.status": Status,
    "facts.closed_how": Literal["UPDATE", "DELETE"],
    "facts.claim": Claim,
    "fact_revisions.claim": Claim,
    "fact_sources.spans": list[tuple[_Place, _Place]],
    "heat.heat": Annotated[float, Field(ge=0)],
    "entities.form": Form,
    "schemas.origin": Literal["preset", "emerged", "rejected"],
    "activations.entities": list[int],
    "feelings.emotion": Literal[tuple(KINDS)],
    "voiceprints.vector": _Vector,
    "voice_baselines.tones": list[tuple[float, float, float]],
    "voice_baselines.rates": list[float],
    "taught_sounds.vectors": list[_Vector],
    "context_blocks.kind": document.Kind,
    "context_blocks.origin": document.Origin,
    "context_revisions.author": document.Author,
    "context_revisions.blocks": list[int],
    "reply_preambles.tools": list[Tool],
    "reply_prompts.memory_ids": list[str],
    "reply_prompts.line_turns": list[list[str]],
}

LOOSE_KEYS = {"feelings.entity": "entities", "activations.entities": "entities"}
"""Columns that hold another table's keys with no foreign key, and may outlive those rows."""

NOT_EXPORTED = frozenset({"changes", "constants", "leases", "erasures", "prompt_sources"})
"""Tables that belong to the data folder, or that an import derives."""
