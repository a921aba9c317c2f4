"""Models that a program brings, and the adapters that fit them into Earmark."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Protocol

from earmark.errors import Unavailable, cause_of
from earmark.models.audio import Audio
from earmark.models.chat import ChatModel, ChatRequest, Speech, ToolCall
from earmark.models.embedder import Embedder
from earmark.models.voice import Voice


class Recogniser(Protocol):
    def transcribe(self, audio: Audio, language: str, names: Sequence[str]) -> str:
        """The words in mono float32 audio at 16 kHz, or "" if there are none.

        Blocking. `names` are likely to be said. Two threads may call it at once.
        """


@dataclass(frozen=True, kw_only=True)
class Models:
    """Each takes the place of the model that the settings name. Earmark closes none of them."""

    speech: Recogniser | None = None
    """The live transcript, which is final unless there is a `careful_speech`."""
    careful_speech: Recogniser | None = None
    """Hears each whole turn again in the background."""
    voice: Voice | None = None
    chat: ChatModel | None = None
    """Writes replies, and does all else that EARMARK_LLM_MODEL would."""
    embedder: Embedder | None = None


class OwnChat:
    """Whatever the model raises becomes Unavailable, for which its callers have a fallback."""

    def __init__(self, model: ChatModel) -> None:
        self.name = model.name
        self._model = model

    async def stream(self, request: ChatRequest) -> AsyncGenerator[str | Speech | ToolCall]:
        try:
            async with aclosing(self._model.stream(request)) as pieces:
                async for piece in pieces:
                    yield piece
        except Exception as error:
            cause = cause_of(error)
            raise Unavailable(f"The language model {self.name} failed: {cause}") from error
