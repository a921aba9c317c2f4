"""A question put to memory, and what the left brain's search gives back."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from time import perf_counter
from typing import NamedTuple, Protocol

from earmark.language.plans.plan import Plan
from earmark.memory.store.turns import Heard, StoredTurn
from earmark.memory.store.users import Profile
from earmark.memory.types import Filters, Memory


@dataclass(frozen=True)
class Query:
    text: str
    profile: Profile
    at: datetime
    """Now, in the asker's zone."""
    speaker: str
    """The id of whoever "I" is."""
    k: int = 5
    session: str | None = None
    asking_turn: str | None = None
    """The id of the turn that asks, if it is stored already. It is never among the results."""
    heard: Heard | None = None
    """How the asking turn sounded, if it was spoken."""
    filters: Filters | None = None
    plan: Plan | None = None
    """From a language model. Without one, the analysis has the plan."""


class Lead(NamedTuple):
    speaker: str
    text: str
    replied_to: bool = False


@dataclass(frozen=True)
class Hit:
    memory: Memory
    key: int
    """The row of the fact, or of the episode's turn."""
    speaker: str
    """The speaker's id."""
    similarity: float
    """Cosine between the query and the memory."""
    attribute: str = ""
    """What a fact sets, such as "home" or "employer"."""
    beside: tuple["Hit", ...] = ()
    """The turn's other forms, which one slot had no room for. A fact may say who "she" is."""
    retold: bool = False
    """An episode whose text is what was meant, and not word for word what was said."""
    lead: Sequence[Lead] = ()
    """The turns that it builds on, and what it asks itself. They are read, and never told."""
    supposed: Sequence[tuple[int, int]] = ()
    """Where an episode retells somebody's words, or a dream or a fear."""


def as_hit(turn: StoredTurn, profile: Profile, outdated: bool = False) -> Hit:
    """A turn that was found by other means than search."""
    memory = Memory(
        id=turn.id,
        kind="episode",
        text=turn.text,
        status="superseded" if outdated else "current",
        speaker=profile.names[turn.speaker],
        said_at=turn.at,
        turn_ids=[turn.id],
        metadata=turn.metadata or {},
    )
    return Hit(memory, turn.key, turn.speaker, 0)


class Timings(dict[str, float]):
    """Milliseconds by stage."""

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = perf_counter()
        yield
        self[name] = round(self.get(name, 0) + (perf_counter() - started) * 1000, 2)


class Search(Protocol):
    """Blocking, and safe to call from any thread."""

    @property
    def failure(self) -> str | None:
        """Why the Qdrant server is being done without, if it is."""

    def search(self, query: Query, timings: Timings) -> list[Hit]:
        """The best k of all that the record holds now. Leaves no trace, so it can speculate."""

    def note_recalled(self, query: Query, hits: Sequence[Hit]) -> None:
        """Count a recall that was really used."""

    def catch_up(self, user: str) -> None:
        """Index the user's latest changes now, so that the next search need not."""

    def keep_up(self) -> None:
        """Finish erasures that were made elsewhere, and make up for an outage. Call it often."""

    def rebuild(self) -> None:
        """Drop the index and build it again from the record."""

    def close(self) -> None: ...
