"""A typed client for a running server. Its calls match those of `earmark.memory.MemoryBank`."""

import os
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from datetime import datetime
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json, to_jsonable_python

from earmark.clients import records
from earmark.clients.endpoint import Endpoint, segment, user_path
from earmark.clients.live import Listener
from earmark.results import (
    Answer,
    Briefing,
    Change,
    Erasure,
    Imported,
    Memory,
    PersonaNode,
    Recall,
    Role,
    Session,
    Task,
    Turn,
    UserProfile,
)

Result = TypeVar("Result", bound=BaseModel)
When = datetime | str | None

DEFAULT_URL = "http://127.0.0.1:8765"
_TURNS = TypeAdapter(list[Turn])


class AsyncClient:
    """`url` and `key` default to `EARMARK_URL` and `EARMARK_API_KEY`. A key may be a token.

    `timeout_s` bounds each wait for the server. By default there is none, since a long recording
    takes minutes.
    """

    def __init__(
        self, url: str | None = None, key: str | None = None, *, timeout_s: float | None = None
    ) -> None:
        url = url or os.environ.get("EARMARK_URL") or DEFAULT_URL
        self._server = Endpoint(url.rstrip("/"), key or os.environ.get("EARMARK_API_KEY"))
        self._http = self._server.http(timeout_s)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._http.aclose()

    async def remember(
        self,
        user: str,
        text: str,
        *,
        id: str | None = None,
        role: Role = "user",
        speaker: str | None = None,
        session: str | None = None,
        at: When = None,
        metadata: Mapping[str, Any] | None = None,
        wait: bool = False,
    ) -> Turn:
        """Store one turn. With `wait`, return only once its facts have been drawn."""
        turn = _given(text=text, id=id, role=role, speaker=speaker, session=session, at=at)
        return (await self.remember_many(user, [turn | {"metadata": metadata}], wait=wait))[0]

    async def remember_many(
        self, user: str, turns: Iterable[BaseModel | Mapping[str, Any]], *, wait: bool = False
    ) -> list[Turn]:
        """Store up to 1,000 turns, all or none. Each has the fields that `remember` takes."""
        body = {"turns": [_given(**dict(turn)) for turn in turns]}
        stored = await self._call("POST", user, "/turns", json=body, params={"wait": wait})
        return _TURNS.validate_python(stored["turns"])

    async def remember_audio(
        self,
        user: str,
        audio: bytes,
        *,
        session: str | None = None,
        at: When = None,
        wait: bool = False,
    ) -> list[Turn]:
        """Split a recording, given as the bytes of an audio file, into turns and store them."""
        params = _given(session=session, at=at, wait=wait)
        stored = await self._call("POST", user, "/audio", content=audio, params=params)
        return _TURNS.validate_python(stored["turns"])

    async def recall(
        self,
        user: str,
        query: str,
        *,
        k: int = 5,
        at: When = None,
        speaker: str | None = None,
        session: str | None = None,
        filters: Mapping[str, Any] | None = None,
    ) -> Recall:
        """The best `k` memories, and a block of context for a reply model."""
        body = _given(query=query, k=k, at=at, speaker=speaker, session=session)
        body |= {"filters": _given(**filters)} if filters else {}
        return await self._one(Recall, "POST", user, "/recall", json=body)

    async def ask(
        self,
        user: str,
        question: str,
        *,
        at: When = None,
        speaker: str | None = None,
        session: str | None = None,
    ) -> Answer:
        """Answer from memory, or decline. Stores nothing."""
        body = _given(question=question, at=at, speaker=speaker, session=session)
        return await self._one(Answer, "POST", user, "/ask", json=body)

    async def briefing(self, user: str, *, at: When = None) -> Briefing:
        """What just happened, what is coming up, and how the person has been feeling."""
        return await self._one(Briefing, "GET", user, "/briefing", params=_given(at=at))

    async def memories(
        self,
        user: str,
        status: Literal["current", "superseded", "all"] = "current",
        *,
        metadata: Mapping[str, Any] | None = None,
    ) -> list[Memory]:
        """The user's facts, oldest first."""
        return await self._all(Memory, user, "/memories", status=status, metadata=_json(metadata))

    async def write(
        self,
        user: str,
        text: str,
        *,
        speaker: str | None = None,
        at: When = None,
        pinned: bool = False,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """Store a fact as it is written. Talk never supersedes a pinned one."""
        body = _given(text=text, speaker=speaker, at=at, pinned=pinned, metadata=metadata)
        return await self._one(Memory, "POST", user, "/memories", json=body)

    async def profile(self, user: str, *, speaker: str | None = None) -> UserProfile:
        """What a reply model should always know."""
        return await self._one(UserProfile, "GET", user, "/profile", params=_given(speaker=speaker))

    async def tasks(self, user: str, name: str | None = None, *, done: bool = False) -> list[Task]:
        """The open reminders and items, of all lists or of the one with this `name`."""
        return await self._all(Task, user, "/tasks", list=name, done=done)

    async def tick(self, user: str, id: str, *, done: bool = True) -> Task:
        return await self._one(Task, "PATCH", user, f"/tasks/{segment(id)}", json={"done": done})

    async def changes(self, user: str, cursor: str | None = None) -> list[Change]:
        """What has happened since the change with this `cursor`, oldest first."""
        return await self._all(Change, user, "/changes", cursor=cursor)

    async def users(self) -> list[str]:
        return [user["id"] async for user in self._server.items("/v1/users", http=self._http)]

    async def history(self, user: str, id: str) -> list[records.Version]:
        """What a fact superseded, its own wordings, and what superseded it, oldest first."""
        return await self._all(records.Version, user, f"/memories/{segment(id)}/history")

    async def correct(
        self,
        user: str,
        id: str,
        text: str | None = None,
        *,
        pinned: bool | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Memory:
        """Reword, pin or tag a fact. An old wording stays in its history."""
        body = _given(text=text, pinned=pinned, metadata=metadata)
        return await self._one(Memory, "PATCH", user, f"/memories/{segment(id)}", json=body)

    async def forget(self, user: str, id: str, *, preview: bool = False) -> Erasure:
        """Erase a fact or an episode, with all that rests on it. A `preview` erases nothing."""
        return await self._erase("DELETE", user, f"/memories/{segment(id)}", preview)

    async def forget_topic(self, user: str, about: str, *, confirm: str | None = None) -> Erasure:
        """Show what would go. Called again with the result's `confirm`, erase it."""
        body = _given(about=about, confirm=confirm)
        return await self._one(Erasure, "POST", user, "/forget", json=body)

    async def turns(
        self, user: str, *, session: str | None = None, filters: Mapping[str, Any] | None = None
    ) -> list[Turn]:
        given = _given(**filters or {})
        given["metadata"] = _json(given.get("metadata"))
        return await self._all(Turn, user, "/turns", session=session, **given)

    async def sessions(self, user: str) -> list[Session]:
        return await self._all(Session, user, "/sessions")

    async def persona(self, user: str) -> list[PersonaNode]:
        return await self._all(PersonaNode, user, "/persona")

    async def entities(self, user: str) -> list[records.Entity]:
        return await self._all(records.Entity, user, "/entities")

    async def schemas(self, user: str) -> list[records.Schema]:
        return await self._all(records.Schema, user, "/schemas")

    async def speakers(self, user: str) -> list[records.Speaker]:
        return await self._all(records.Speaker, user, "/speakers")

    async def context(self, user: str, session: str) -> records.Context:
        """A conversation as a reply model would see it now."""
        route = f"/sessions/{segment(session)}/context"
        return await self._one(records.Context, "GET", user, route)

    async def close_session(self, user: str, session: str) -> None:
        """End a conversation: finish its background work and consolidate it."""
        await self._call("POST", user, f"/sessions/{segment(session)}/close")

    async def consent(
        self, user: str, *, voiceprints: bool | None = None, emotion: bool | None = None
    ) -> records.Consent:
        """What the user allows, after any change. Withdrawing erases what was allowed."""
        change = _given(voiceprints=voiceprints, emotion=emotion) or None
        method = "PUT" if change else "GET"
        return await self._one(records.Consent, method, user, "/consent", json=change)

    async def withdraw_consent(
        self, user: str, to: Literal["voiceprints", "emotion"], *, preview: bool = False
    ) -> Erasure:
        """As `consent` with False, and says what that erases."""
        return await self._erase("PUT", user, "/consent", preview, json={to: False})

    async def settings(
        self,
        user: str,
        *,
        timezone: str | None = None,
        language: str | None = None,
        name: str | None = None,
        vocabulary: list[str] | None = None,
        eagerness: Literal["low", "medium", "high"] | None = None,
        instructions: str | None = None,
        voice: str | None = None,
        speed: float | None = None,
    ) -> records.UserSettings:
        """The user's settings, after any change."""
        change = (
            _given(
                timezone=timezone,
                language=language,
                name=name,
                vocabulary=vocabulary,
                eagerness=eagerness,
                instructions=instructions,
                voice=voice,
                speed=speed,
            )
            or None
        )
        method = "PATCH" if change else "GET"
        return await self._one(records.UserSettings, method, user, "/settings", json=change)

    async def export(self, user: str) -> bytes:
        """Everything about a user, as one JSON document."""
        return await self._server.fetch("GET", user_path(user, "/export"), http=self._http)

    async def restore(self, user: str, document: bytes) -> Imported:
        """Import an export into a user who has no data. It never widens their consent."""
        headers = {"Content-Type": "application/json"}
        return await self._one(Imported, "POST", user, "/import", content=document, headers=headers)

    async def erase_user(self, user: str, *, preview: bool = False) -> Erasure:
        """Erase everything about the user with exactly this id."""
        return await self._erase("DELETE", user, "", preview)

    async def token(self, user: str, *, seconds: int = 600) -> records.Token:
        """A short-lived key that opens only this user, to hand to a browser or a device."""
        body = {"expires_after": {"seconds": seconds}}
        return await self._one(records.Token, "POST", user, "/realtime/client_secrets", json=body)

    @asynccontextmanager
    async def listen(
        self, user: str, *, rate: int = 24_000, silence_ms: int = 500
    ) -> AsyncIterator[Listener]:
        """A conversation in which Earmark hears and remembers, and your own agent replies."""
        async with await self._server.connect(user) as socket:
            yield await Listener.over(socket, rate, silence_ms)

    async def _call(self, method: str, user: str, route: str, **arguments: Any) -> Any:
        path = user_path(user, route)
        return await self._server.request(method, path, http=self._http, **arguments)

    async def _one(
        self, shape: type[Result], method: str, user: str, route: str, **arguments: Any
    ) -> Result:
        return shape.model_validate(await self._call(method, user, route, **arguments))

    async def _erase(
        self, method: str, user: str, route: str, preview: bool, **arguments: Any
    ) -> Erasure:
        asked = {"preview" if preview else "report": True}
        return await self._one(Erasure, method, user, route, params=asked, **arguments)

    async def _all(self, shape: type[Result], user: str, route: str, **params: Any) -> list[Result]:
        pages = self._server.items(user_path(user, route), http=self._http, **_given(**params))
        return [shape.model_validate(item) async for item in pages]


def _json(value: object) -> str | None:
    return None if value is None else to_json(value).decode()


def _given(**fields: Any) -> dict[str, Any]:
    return {name: to_jsonable_python(value) for name, value in fields.items() if value is not None}
