"""Mem0's memories, as `get_all`, its REST API and OpenMemory's backup give them."""

import hashlib
import textwrap
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from earmark.clients.transcripts.entry import Notes, Stamp
from earmark.clients.transcripts.first_person import in_first_person
from earmark.clients.transcripts.hints import Hints
from earmark.clients.transcripts.json_values import Fields, as_written
from earmark.clients.transcripts.text import tidy
from earmark.clients.transcripts.times import Calendar
from earmark.errors import InvalidInput

_KEPT = ("categories", "agent_id", "app_id", "run_id", "updated_at", "expiration_date")
# The server takes 1,000, and the first person can be longer.
_MAX_TEXT = 900
_NAMES_SHOWN = 10


def find_memories(value: Any, notes: Notes, listed: bool = False) -> Iterator[Fields]:
    """Nothing if this is not an export. `listed`: it stands under "memories"."""
    if isinstance(value, list):
        for item in value:
            yield from find_memories(item, notes, listed)
    elif not isinstance(value, Fields) or value.first("earmarkexport messages turns mapping"):
        return
    elif _is_memory(value, listed):
        yield value
    else:
        inside = (find_memories(item, notes, key == "memories") for key, item in value.items())
        found = [memory for memories in inside for memory in memories]
        yield from found
        if found and isinstance(relations := value.get("relations"), list):
            notes.skip("graph relation, which Earmark draws anew", len(relations))
        if found and value.get("next"):
            notes.warnings.append("This is one page of a longer list. Import the others too.")


def _is_memory(value: Fields, listed: bool) -> bool:
    if isinstance(value.get("memory"), str):
        return not value.first("text content message")
    backed_up = listed or ("state" in value and "categories" in value)
    # "data" is what Mem0 calls the text in its vector store.
    return (backed_up and isinstance(value.first("content text"), str)) or (
        "hash" in value and isinstance(value.get("data"), str)
    )


def read_memories(found: list[Fields], hints: Hints, notes: Notes) -> list[dict[str, Any]]:
    """Bodies for `POST /memories`, each with an id, oldest first."""
    owner = _chosen(found, hints.mem0_user)
    calendar = Calendar(
        filter(None, (_stamp(each, "createdat") for each in found)), hints.date_order
    )
    dated = []
    for memory in found:
        text = tidy(memory.first("memory content text data") or "")
        if reason := _left_out(memory, owner, calendar) or (not text and "memory with no text"):
            notes.skip(reason)
            continue
        stamp = _stamp(memory, "createdat updatedat")
        at = calendar.read(stamp) if stamp else hints.at
        speaker = memory.first("actorid")
        for part in textwrap.wrap(text, _MAX_TEXT):
            digest = hashlib.sha256(f"{at}|{speaker}|{part}".encode(errors="replace")).hexdigest()
            body = {
                "id": f"mem0_{digest[:20]}",
                "text": in_first_person(part, str(speaker or owner or "")),
                "speaker": speaker and str(speaker),
                "at": at and at.isoformat(),
                "pinned": memory.get("immutable") is True,
                "metadata": _metadata(memory),
            }
            dated.append((at.timestamp() if at else float("inf"), body))
    bodies = {body["id"]: body for _, body in sorted(dated, key=lambda pair: pair[0])}
    notes.skip("repeated memory", len(dated) - len(bodies))
    return list(bodies.values())


def _owner(memory: Fields) -> str | None:
    owner = memory.first("userid agentid")
    return None if owner is None else str(owner)


def _chosen(found: list[Fields], wanted: str | None) -> str | None:
    owners = sorted({owner for memory in found if (owner := _owner(memory))})
    users = {str(user) for memory in found if (user := memory.first("userid")) is not None}
    if wanted in owners or not owners:
        return wanted
    if wanted is None and len(users) == 1:
        return users.pop()
    named = ", ".join(owners[:_NAMES_SHOWN]) + (", ..." if len(owners) > _NAMES_SHOWN else "")
    raise InvalidInput(
        f"the export holds the memories of {named}. Say whose to import with --mem0-user."
    )


def _left_out(memory: Fields, owner: str | None, calendar: Calendar) -> str | None:
    if _owner(memory) not in (owner, None):
        return "memory of another user or an agent"
    if memory.first("role attributedto") == "assistant":
        return "memory of what the assistant said"
    expiry = _stamp(memory, "expirationdate")
    expired = expiry and calendar.read(expiry).timestamp() < datetime.now(UTC).timestamp()
    if expired or memory.get("state") in ("deleted", "archived") or memory.get("event") == "DELETE":
        return "deleted, archived or expired memory"
    return None


def _stamp(memory: Fields, keys: str) -> Stamp | None:
    when = memory.first(keys)
    return Stamp(str(when).strip(), f"memory {memory.get('id', '')}".strip()) if when else None


def _metadata(memory: Fields) -> dict[str, Any]:
    kept = {key: as_written(memory.first(key.replace("_", ""))) for key in _KEPT}
    own = as_written(memory.first("metadata")) or {}
    own = own if isinstance(own, dict) else {"metadata": own}
    return {key: value for key, value in kept.items() if value is not None} | own
