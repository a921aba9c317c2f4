"""`earmark forget`."""

import sys

from earmark.clients.endpoint import user_path
from earmark.clients.terminal import plain
from earmark.commands.reach import reach
from earmark.errors import InvalidInput
from earmark.results import Erasure
from earmark.settings import Settings


async def forget(
    settings: Settings,
    url: str | None,
    user: str,
    about: str | None,
    yes: bool,
    preview: bool = False,
) -> None:
    """`about` is a topic or a memory's id. None is the whole user."""
    async with reach(settings, url, audio=False) as server:

        async def call(shown: Erasure | None) -> Erasure:
            """The preview, or after one the erasure."""
            if about is None:
                asked = {"report" if shown else "preview": True}
                answer = await server.request("DELETE", user_path(user), params=asked)
            else:
                body = {"about": about, "confirm": shown and shown.confirm}
                answer = await server.request("POST", user_path(user, "/forget"), json=body)
            return Erasure.model_validate(answer)

        shown = await call(None)
        if not shown.counts:
            if about is None:
                print(plain(f"There is no user {user}, so nothing was erased."))
                return
            raise InvalidInput(plain(f"The user {user} has no memory about that, or with that id"))
        for item in shown.items:
            print(plain(f"- {item.kind}: {item.text}"))
        print(f"This would erase {shown.in_words()}.")
        if not preview:
            question = (
                f"Erase everything about the user {user}?" if about is None else "Erase this?"
            )
            _confirm(question, yes)
            shown = await call(shown)
            print(f"Erased {shown.in_words()}.")
    if shown.related:
        print("These related memories stay, unless you forget them by id:")
    for item in shown.related:
        print(plain(f"- {item.id}: {item.text}"))


def _confirm(question: str, yes: bool) -> None:
    if yes:
        return
    print(plain(f"{question} This cannot be undone. [y/N] "), end="", flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InvalidInput("Nothing was erased. Answer yes, or pass --yes.")
