"""Which memory space, and which conversation in it, Mem0's ids and filters stand for."""

from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel

from earmark.errors import InvalidInput
from earmark.memory.requests import checked, checked_user
from earmark.memory.types import Name

ANY = "*"
_IDS = ("user_id", "agent_id", "app_id", "run_id")


class Ids(BaseModel, coerce_numbers_to_str=True):
    user_id: Name | None = None
    agent_id: Name | None = None
    app_id: Name | None = None
    run_id: Name | None = None


@dataclass(frozen=True)
class Scope:
    user: str
    session: str | None
    by_agent: bool
    """Narrowed to an agent or an app, which Earmark does not record."""


def scope_of(ids: Ids, filters: dict[str, Any] | None) -> Scope:
    """Among alternatives only the most specific id counts: a user's, if one is named.

    So `OR: [user_id, agent_id]` never reaches what other people told the same agent.
    """
    given = ids.model_dump(include=set(_IDS), exclude_none=True)
    choices = _alternatives({"AND": [given, filters or {}]})
    owner = next((name for name in _IDS if any(name in choice for choice in choices)), None)
    if owner is None:
        raise InvalidInput(f"Name one of {', '.join(_IDS)}")
    scopes = [_scope(choice, owner) for choice in choices if owner in choice]
    if len({scope.user for scope in scopes}) > 1:
        raise InvalidInput(f"filters: Earmark reads one {owner} at a time")
    whole = replace(scopes[0], session=None, by_agent=False)
    if len(set(scopes)) > 1 and whole not in scopes:
        raise InvalidInput("filters: name one run_id, or none")
    return whole if whole in scopes else scopes[0]


def _scope(ids: dict[str, str], owner: str) -> Scope:
    user = ids[owner] if owner == "user_id" else f"{owner.removesuffix('_id')}:{ids[owner]}"
    session = None if owner == "run_id" else ids.get("run_id")
    return Scope(checked_user(user), session, bool(ids.keys() - {owner, "run_id"}))


def _alternatives(filters: object) -> list[dict[str, str]]:
    """The filter as an OR of ANDs."""
    if not isinstance(filters, dict):
        raise InvalidInput("filters: each condition must be an object")
    result: list[dict[str, str]] = [{}]
    for name, value in filters.items():
        if name in ("AND", "OR") and isinstance(value, list):
            parts = [_alternatives(part) for part in value]
            if name == "OR":
                parts = [[each for part in parts for each in part]]
            for part in parts:
                result = _both(result, part)
        elif name not in _IDS:
            raise InvalidInput(f"filters: Earmark filters only by {', '.join(_IDS)}, AND and OR")
        elif value == ANY and name == "user_id":
            raise InvalidInput("filters: Earmark reads one user_id at a time")
        elif value != ANY:
            result = _both(result, [checked(Ids, {name: value}).model_dump(exclude_none=True)])
    return result


def _both(these: list[dict[str, str]], those: list[dict[str, str]]) -> list[dict[str, str]]:
    if len(these) * len(those) > 100:
        raise InvalidInput("filters: there are more than 100 alternatives")
    joined = [one | other for one in these for other in those if one | other == other | one]
    if these and those and not joined:
        raise InvalidInput("filters: the ids contradict each other")
    return joined
