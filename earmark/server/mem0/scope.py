"""Which memory space, and which conversation in it, Mem0's ids and filters stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from earmark.errors import InvalidInput
from earmark.memory.requests import checked, checked_user
from earmark.memory.store.filters import has_all
from earmark.memory.types import Memory, Name

ANY = "*"
TELLERS = ("agent_id", "app_id")
"""Beside a user_id, they are kept in the metadata."""
_TAG = "metadata."
_IDS = ("user_id", "agent_id", "app_id", "run_id")


class Ids(BaseModel, coerce_numbers_to_str=True):
    user_id: Name | None = None
    agent_id: Name | None = None
    app_id: Name | None = None
    run_id: Name | None = None


@dataclass(frozen=True)
class Narrowing:
    """One of a filter's alternatives, within a user."""

    session: str | None = None
    by: Mapping[str, str] = field(default_factory=dict)
    """The agent and the app. They pass a memory that was added with none."""
    metadata: Mapping[str, Any] = field(default_factory=dict)

    def passes(self, memory: Memory) -> bool:
        told = all(memory.metadata.get(name, id) == id for name, id in self.by.items())
        return told and has_all(memory.metadata, self.metadata)


@dataclass(frozen=True)
class Scope:
    user: str
    alternatives: Sequence[Narrowing]
    """They share one session, or have none."""

    @property
    def session(self) -> str | None:
        return self.alternatives[0].session

    @property
    def by_agent(self) -> bool:
        return any(each.by for each in self.alternatives)

    @property
    def by_metadata(self) -> bool:
        return any(each.metadata for each in self.alternatives)


def scope_of(ids: Ids, filters: dict[str, Any] | None) -> Scope:
    """Among alternatives only the most specific id counts: a user's, if one is named.

    So `OR: [user_id, agent_id]` never reaches what other people told the same agent.
    """
    given = ids.model_dump(include=set(_IDS), exclude_none=True)
    choices = _alternatives({"AND": [given, filters or {}]})
    owner = next((name for name in _IDS if any(name in choice for choice in choices)), None)
    if owner is None:
        raise InvalidInput(f"Name one of {', '.join(_IDS)}")
    named = [choice for choice in choices if owner in choice]
    if len({choice[owner] for choice in named}) > 1:
        raise InvalidInput(f"filters: Earmark reads one {owner} at a time")
    prefix = "" if owner == "user_id" else f"{owner.removesuffix('_id')}:"
    found = [_narrowing(choice, owner) for choice in named]
    found = [Narrowing()] if Narrowing() in found else found
    if len({each.session for each in found}) > 1:
        raise InvalidInput("filters: name one run_id, or none")
    return Scope(checked_user(prefix + named[0][owner]), found)


def _narrowing(choice: dict[str, Any], owner: str) -> Narrowing:
    return Narrowing(
        None if owner == "run_id" else choice.get("run_id"),
        {name: choice[name] for name in TELLERS if name in choice and name != owner},
        {name.removeprefix(_TAG): v for name, v in choice.items() if name.startswith(_TAG)},
    )


def _alternatives(filters: object) -> list[dict[str, Any]]:
    """The filter as an OR of ANDs."""
    if not isinstance(filters, dict):
        raise InvalidInput("filters: each condition must be an object")
    result: list[dict[str, Any]] = [{}]
    for name, value in filters.items():
        if name in ("AND", "OR") and isinstance(value, list):
            parts = [_alternatives(part) for part in value]
            if name == "OR":
                parts = [[each for part in parts for each in part]]
            for part in parts:
                result = _both(result, part)
        elif name == "metadata" and isinstance(value, dict):
            if any(isinstance(each, dict) or each == ANY for each in value.values()):
                raise InvalidInput("filters: a key of metadata can only be compared with a value")
            result = _both(result, [{f"{_TAG}{key}": each for key, each in value.items()}])
        elif name not in _IDS:
            known = ", ".join(_IDS)
            raise InvalidInput(f"filters: Earmark filters only by {known}, metadata, AND and OR")
        elif value == ANY and name == "user_id":
            raise InvalidInput("filters: Earmark reads one user_id at a time")
        elif value != ANY:
            result = _both(result, [checked(Ids, {name: value}).model_dump(exclude_none=True)])
    return result


def _both(these: list[dict[str, Any]], those: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if len(these) * len(those) > 100:
        raise InvalidInput("filters: there are more than 100 alternatives")
    joined = [one | other for one in these for other in those if one | other == other | one]
    if these and those and not joined:
        raise InvalidInput("filters: the ids contradict each other")
    return joined
