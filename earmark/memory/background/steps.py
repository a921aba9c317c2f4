"""What a background step is.

A step first prepares: it may read, run models and take its time, but it writes nothing. It returns
its writes, which run in the transaction that moves the job on. So a step takes effect exactly
once, whenever the process dies. A user's jobs run one at a time, in the order they arrived.
"""

from collections.abc import Callable
from typing import Protocol

from sqlalchemy import Connection

from earmark.memory.store.turns import StoredTurn
from earmark.memory.store.users import Profile

Commit = Callable[[Connection], None]
Fallback = Callable[[StoredTurn], Commit]
"""What is written in place of a step that keeps failing."""


class TurnStep(Protocol):
    """Runs for every turn, the assistant's too. If the turn changes meanwhile, it runs again."""

    async def prepare(self, turn: StoredTurn, profile: Profile) -> Commit | None: ...


class CloseStep(Protocol):
    """Runs when a conversation closes, which it can do again after further turns."""

    async def prepare(self, session: str, profile: Profile) -> Commit | None: ...
