"""The parts of memory that Mem0's routes translate onto."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends

from earmark.memory.conversations import Conversations
from earmark.memory.erasure.eraser import Eraser
from earmark.memory.left.facts.editing import Facts
from earmark.memory.left.facts.writing import FactWriter
from earmark.memory.profiles import Profiles
from earmark.memory.recall import Recaller
from earmark.memory.store.database import Database
from earmark.server.dependencies import Uses


@dataclass(frozen=True)
class _Parts:
    db: Uses[Database]
    conversations: Uses[Conversations]
    recaller: Uses[Recaller]
    facts: Uses[Facts]
    writer: Uses[FactWriter]
    eraser: Uses[Eraser]
    profiles: Uses[Profiles]


Parts = Annotated[_Parts, Depends()]
