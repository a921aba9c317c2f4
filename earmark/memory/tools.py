"""Memory as functions that a reply model may call. Each gives lines of text, which are data."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, Literal

from pydantic import BaseModel, Field, ValidationError

from earmark.errors import Conflict, InvalidInput, NotFound, describe
from earmark.memory import context, earlier_turns
from earmark.memory.left.facts.claims import key_of
from earmark.memory.left.facts.editing import Correction, Facts
from earmark.memory.left.facts.writing import FactWriter
from earmark.memory.left.search.words import content_words
from earmark.memory.query import Query
from earmark.memory.recall import Recaller
from earmark.memory.types import Memory, Text
from earmark.models.chat import Tool, ToolCall

_LISTED = 20
_DEEPER = 8
# The share of a new wording that must be the user's own words.
_THEIR_WORDS = 0.6


class Search(BaseModel):
    """Search long-term memory, if <memory> lacks what you need."""

    name: ClassVar = "memory_search"
    query: Text = Field(description="A question, as the user would ask it.")


class List(BaseModel):
    """List the user's latest facts, or their reminders and lists."""

    name: ClassVar = "memory_list"
    what: Literal["facts", "lists"] = "facts"
    containing: str = Field(default="", description="Only facts that hold these words.")


class Remember(BaseModel):
    """Store a fact that the user has just asked you to keep. All else is stored anyway."""

    name: ClassVar = "memory_remember"
    text: Text = Field(max_length=1000, description="In the user's first person and own words.")


class Correct(BaseModel):
    """Reword a stored fact that the user has just said is wrong."""

    name: ClassVar = "memory_correct"
    id: str = Field(description="From memory_search or memory_list.")
    text: Text = Field(max_length=1000, description="In the user's first person and own words.")


class ProposeErasure(BaseModel):
    """Offer to erase a topic that the user wants forgotten. The server asks them to confirm."""

    name: ClassVar = "memory_propose_erasure"
    topic: Text = Field(max_length=200)


_READING: tuple[type[Search | List], ...] = (Search, List)
_WRITING: tuple[type[Remember | Correct | ProposeErasure], ...] = (
    Remember,
    Correct,
    ProposeErasure,
)


@dataclass(frozen=True)
class Result:
    text: str
    turn_ids: Sequence[str] = field(default_factory=list)
    offer: str | None = None
    """Words for the user, which end the reply."""


Propose = Callable[[str], Awaitable[str]]


@dataclass(frozen=True)
class MemoryTools:
    recaller: Recaller
    facts: Facts
    writer: FactWriter

    def offered(self, writes: bool) -> list[Tool]:
        return [_tool(shape) for shape in (*_READING, *(_WRITING if writes else ()))]

    async def run(self, call: ToolCall, query: Query, propose: Propose | None) -> Result:
        """A call that cannot be carried out gives the reason, for the model to read."""
        shape = next(shape for shape in (*_READING, *_WRITING) if shape.name == call.name)
        try:
            match asked := shape.model_validate_json(call.arguments):
                case Search():
                    return await self._search(asked.query, query)
                case List():
                    return await self._list(asked, query)
                case Remember():
                    await self._require_said(asked.text, query)
                    kept = await self.writer.note(
                        query.profile.user, str(query.asking_turn), asked.text
                    )
                    return _listing([kept], "Stored:")
                case Correct():
                    return await self._correct(asked, query)
                case ProposeErasure():
                    assert propose is not None
                    return Result("The user is asked.", offer=await propose(asked.topic))
        except ValidationError as error:
            return Result(f"Refused: {describe(error.errors())}")
        except (InvalidInput, NotFound, Conflict) as error:
            return Result(f"Refused: {error}")

    async def _search(self, text: str, query: Query) -> Result:
        recalled = await self.recaller.answering(replace(query, text=text, k=_DEEPER, heard=None))
        found, listed = recalled.finding, _listing(recalled.recall.memories)
        if found is None:
            return listed
        sources = [id for hit in found.evidence for id in hit.memory.turn_ids]
        return Result(f"{found.answer}\n{listed.text}", [*sources, *listed.turn_ids])

    async def _list(self, asked: List, query: Query) -> Result:
        if asked.what == "lists":
            found = await asyncio.to_thread(self.recaller.finder.listed, "", None, query)
            return Result(
                found.answer, [id for hit in found.evidence for id in hit.memory.turn_ids]
            )
        wanted = asked.containing.casefold().split()
        known = await self.facts.all(query.profile.user, "current")
        fitting = [m for m in known if all(w in f"{m.text} {m.schemas}".casefold() for w in wanted)]
        more = len(fitting) - _LISTED
        return _listing(
            fitting[-_LISTED:], f"The latest. There are {more} more:" if more > 0 else ""
        )

    async def _correct(self, asked: Correct, query: Query) -> Result:
        before = await self.facts.get(query.profile.user, asked.id)
        if before.pinned or before.speaker != query.profile.names[query.speaker]:
            raise Conflict("That fact is pinned, or is somebody else's.")
        await self._require_said(asked.text, query, before.text)
        corrected = await self.facts.correct(
            query.profile.user, asked.id, Correction(text=asked.text)
        )
        return _listing([corrected], "Corrected:")

    async def _require_said(self, text: str, query: Query, besides: str = "") -> None:
        """So that neither the model's fancy nor a document that it read becomes a fact."""

        def words(text: str) -> set[str]:
            found = content_words(text, query.profile.language)
            return {key_of(text[word.start : word.end]) for word in found}

        def said() -> list[str]:
            with self.facts.db.read() as conn:
                return [turn.text for turn in earlier_turns.of(conn, query).earlier if turn.own]

        own = words(" ".join([query.text, *await asyncio.to_thread(said)]))
        new = words(text) - words(besides)
        if not new or len(new & own) < _THEIR_WORDS * len(new):
            raise InvalidInput("The user did not say that. Use their own words.")


def _tool(shape: type[Search | List | Remember | Correct | ProposeErasure]) -> Tool:
    schema = json.loads(json.dumps(shape.model_json_schema()), object_hook=_without_notes)
    return Tool(shape.name, schema.pop("description"), schema)


def _without_notes(part: dict[str, object]) -> dict[str, object]:
    """They cost tokens in every prompt, and llama.cpp drops a grammar over a large bound."""
    return {
        k: v for k, v in part.items() if k not in ("title", "minLength", "maxLength", "default")
    }


def _listing(memories: Sequence[Memory], heading: str = "") -> Result:
    lines = [
        " ".join(f"- {context.memory_line(m)[:600]}{f' (id {m.id})' * (m.kind == 'fact')}".split())
        for m in memories
    ]
    text = "\n".join(filter(None, [heading, *lines])) or "Nothing found."
    return Result(text, [id for memory in memories for id in memory.turn_ids])
