"""The client for programs that do not use asyncio."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from functools import wraps
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from earmark.clients.rest import AsyncClient
from earmark.errors import Conflict

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def _blocking(
    call: Callable[Concatenate[AsyncClient, Arguments], Coroutine[Any, Any, Result]],
) -> Callable[Concatenate["Client", Arguments], Result]:
    @wraps(call)
    def method(self: "Client", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if self._loop.is_closed():
            raise Conflict("This client is closed")
        work = call(self._client, *args, **kwargs)
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    return method


class Client:
    """`AsyncClient`'s calls, apart from `listen`. Safe to share between threads."""

    def __init__(
        self, url: str | None = None, key: str | None = None, *, timeout_s: float | None = None
    ) -> None:
        self._client = AsyncClient(url, key, timeout_s=timeout_s)
        # A thread of its own, since the caller's may be running a loop already, as in a notebook.
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if not self._loop.is_closed():
            _blocking(AsyncClient.close)(self)
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    remember = _blocking(AsyncClient.remember)
    remember_many = _blocking(AsyncClient.remember_many)
    remember_audio = _blocking(AsyncClient.remember_audio)
    recall = _blocking(AsyncClient.recall)
    ask = _blocking(AsyncClient.ask)
    briefing = _blocking(AsyncClient.briefing)
    memories = _blocking(AsyncClient.memories)
    write = _blocking(AsyncClient.write)
    profile = _blocking(AsyncClient.profile)
    tasks = _blocking(AsyncClient.tasks)
    tick = _blocking(AsyncClient.tick)
    changes = _blocking(AsyncClient.changes)
    users = _blocking(AsyncClient.users)
    history = _blocking(AsyncClient.history)
    correct = _blocking(AsyncClient.correct)
    forget = _blocking(AsyncClient.forget)
    forget_topic = _blocking(AsyncClient.forget_topic)
    turns = _blocking(AsyncClient.turns)
    sessions = _blocking(AsyncClient.sessions)
    persona = _blocking(AsyncClient.persona)
    entities = _blocking(AsyncClient.entities)
    schemas = _blocking(AsyncClient.schemas)
    speakers = _blocking(AsyncClient.speakers)
    context = _blocking(AsyncClient.context)
    close_session = _blocking(AsyncClient.close_session)
    consent = _blocking(AsyncClient.consent)
    withdraw_consent = _blocking(AsyncClient.withdraw_consent)
    settings = _blocking(AsyncClient.settings)
    export = _blocking(AsyncClient.export)
    restore = _blocking(AsyncClient.restore)
    erase_user = _blocking(AsyncClient.erase_user)
    token = _blocking(AsyncClient.token)
