"""Each neural model behind a small Protocol. The names below are public, to bring your own."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from earmark.models.chat import ChatModel, ChatRequest, ToolCall
    from earmark.models.embedder import Embedder, Embedding
    from earmark.models.own import Models, Recogniser
    from earmark.models.voice import Voice

__all__ = [
    "ChatModel",
    "ChatRequest",
    "Embedder",
    "Embedding",
    "Models",
    "Recogniser",
    "ToolCall",
    "Voice",
]


def __getattr__(name: str) -> Any:
    # Importing one model's module should not load the runtimes of the others.
    if name in __all__:
        module = "embedder" if name == "Embedding" else "own"
        return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
