"""Long-term memory. The names below are the public API; the modules behind them are not.

async with open_memory("./data") as memory:
    await memory.remember("ana", "My sister lives in Lisbon")
    recall = await memory.recall("ana", "Where does my sister live?")
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from earmark.memory.bank import MemoryBank, open_memory
    from earmark.memory.consent import Consent
    from earmark.memory.left.facts.history import Version
    from earmark.memory.stream import RecallStream
    from earmark.memory.types import (
        Answer,
        Briefing,
        Erasure,
        Memory,
        NewTurn,
        PersonaNode,
        Recall,
        Turn,
        TurnRecall,
    )
    from earmark.models import Models
    from earmark.results import Change, Session, Task, UserProfile
    from earmark.settings import Settings

__all__ = [
    "Answer",
    "Briefing",
    "Change",
    "Consent",
    "Erasure",
    "Memory",
    "MemoryBank",
    "Models",
    "NewTurn",
    "PersonaNode",
    "Recall",
    "RecallStream",
    "Session",
    "Settings",
    "Task",
    "Turn",
    "TurnRecall",
    "UserProfile",
    "Version",
    "open_memory",
]


def __getattr__(name: str) -> Any:
    # Importing one of memory's modules should not load all the others, and their models' runtimes.
    if name in __all__:
        types = import_module("earmark.memory.types")
        return getattr(
            types if hasattr(types, name) else import_module("earmark.memory.bank"), name
        )
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
