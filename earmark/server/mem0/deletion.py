"""Mem0's `delete_all`. It erases what the ids select and no more, or refuses."""

import re
from asyncio import to_thread
from collections.abc import Iterator

from earmark.errors import InvalidInput
from earmark.memory import lookup
from earmark.memory.requests import checked_user
from earmark.results import Erasure
from earmark.server.mem0.parts import Parts
from earmark.server.mem0.scope import ANY, Scope

# The id that Earmark gives a conversation for which the caller named no run.
_NO_RUN = re.compile(r"sess_[0-9a-f]{20}")


async def delete_all(memory: Parts, scope: Scope, given: object, preview: bool) -> Erasure:
    """`given` holds the ids and filters as they were sent, wildcards and spaces included."""
    sent = list(_ids(given))
    named = {name: value for name, value in sent if value != ANY}
    wildcards = {name for name, value in sent if value == ANY}
    if scope.by_metadata:
        raise InvalidInput("Nothing was erased: Earmark does not erase by metadata")
    if scope.session:
        return await memory.eraser.conversations(scope.user, [scope.session], preview=preview)
    if scope.by_agent or wildcards - {"run_id"}:
        raise InvalidInput(
            "Nothing was erased: a user has one memory, whichever agent or app was told. "
            "Name the user_id alone, or with a run_id."
        )
    sessions = await to_thread(lookup.sessions, memory.db, scope.user)
    if "user_id" not in named:
        run = named.get("run_id", "").strip()
        shared = named.keys() == {"run_id"} and await to_thread(lookup.has_session, memory.db, run)
        if shared or not sessions:
            raise InvalidInput(
                "Nothing was erased: memories that were added with a user_id are erased with that "
                "user_id. Name it too."
            )
    if wildcards and named.keys() != {"run_id"}:
        runs = [id for id in sessions if not _NO_RUN.fullmatch(id)]
        return await memory.eraser.conversations(scope.user, runs, preview=preview)
    for _, value in sent:
        checked_user(value, exact=True)
    return await memory.eraser.user(scope.user, preview=preview)


def _ids(given: object) -> Iterator[tuple[str, str]]:
    if isinstance(given, list):
        for part in given:
            yield from _ids(part)
    elif isinstance(given, dict):
        for name, value in given.items():
            if isinstance(value, list):
                yield from _ids(value)
            elif value is not None:
                yield name, str(value)
