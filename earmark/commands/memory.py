"""`earmark recall`, `earmark reread` and `earmark reindex`."""

import json
from typing import Any

from earmark.clients import AsyncClient
from earmark.clients.endpoint import user_path
from earmark.clients.terminal import plain
from earmark.commands.reach import reach
from earmark.results import Reread
from earmark.settings import Settings


async def recall(
    settings: Settings, url: str | None, user: str, request: dict[str, Any], as_json: bool
) -> None:
    async with (
        reach(settings, url, audio=False) as server,
        AsyncClient(server.url, server.key) as client,
    ):
        found = await client.recall(user, **request)
    if as_json:
        print(json.dumps(found.model_dump(mode="json"), indent=2))
        return
    for memory in found.memories:
        outdated = " (superseded)" if memory.status == "superseded" else ""
        print(plain(f"{memory.said_at.date()}  {memory.speaker}: {memory.text}{outdated}"))
    for node in found.persona:
        print(plain(f"{'persona':10}  {node.speaker}: {node.text}"))
    if found.finding:
        print(plain(found.finding))
    elif not found.memories:
        passing = " that passes these filters" if request.get("filters") else ""
        print(plain(f"Nothing{passing} is remembered for the user {user}."))
    elif not found.sufficient:
        print("These are the nearest memories, but they do not seem to hold the answer.")


async def reread(settings: Settings, url: str | None, user: str) -> None:
    async with reach(settings, url, audio=False) as server:
        done = Reread.model_validate(await server.request("POST", user_path(user, "/reread")))
    print(f"Turns read again: {done.turns}. Facts added: {done.added}, removed: {done.removed}.")
    if done.left:
        print(f"Turns left as they were (corrected, erased, queued or unreadable): {done.left}.")


async def reindex(settings: Settings, url: str | None) -> None:
    async with reach(settings, url, audio=False) as server:
        await server.request("POST", "/v1/reindex")
    print("The index is rebuilt.")
